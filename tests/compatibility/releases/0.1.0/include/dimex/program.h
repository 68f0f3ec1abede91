#ifndef DIMEX_PROGRAM_H
#define DIMEX_PROGRAM_H
#include <dimex/analysis.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef struct dx_program dx_program;
DX_API dx_program *dx_program_compile(dx_context *ctx, const dx_expr *parameters,
                                      size_t parameter_count, const dx_expr *guards,
                                      size_t guard_count, const dx_expr *results,
                                      size_t result_count);
DX_API dx_program *dx_program_for_graph(dx_analysis *analysis, const dx_expr *results,
                                        size_t result_count);
DX_API void dx_program_free(dx_program *program);
DX_API size_t dx_program_parameter_count(const dx_program *program);
DX_API dx_expr dx_program_parameter(const dx_program *program, size_t index);
DX_API size_t dx_program_result_count(const dx_program *program);
DX_API size_t dx_program_register_count(const dx_program *program);
DX_API const char *dx_program_run(const dx_program *program, const int64_t *arguments,
                                  int64_t *registers, int64_t *results);
DX_API char *dx_program_to_c(const dx_program *program, const char *name);
#ifdef __cplusplus
}
#endif
#endif
