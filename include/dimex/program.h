/* Shape programs: expressions compiled to straight-line code that a runtime calls for every
 * request.
 *
 * A program needs nothing else once it is compiled: it outlives its graph, running it allocates
 * nothing, and any number of threads may run it at once. Free it before its context. */
#ifndef DIMEX_PROGRAM_H
#define DIMEX_PROGRAM_H

#include <dimex/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dx_program dx_program;

/* A run gives each parameter a number. The first parameter that is a bare symbol binds that symbol;
 * every other is checked. The guards are checked in order, and then the results are computed. */
DX_API dx_program *dx_program_compile(dx_context *ctx, const dx_expr *parameters,
                                      size_t parameter_count, const dx_expr *guards,
                                      size_t guard_count, const dx_expr *results,
                                      size_t result_count);

/* Infers the graph, and compiles its guards with these results. The parameters are the dims of all
 * inputs in order, then any other symbols that are needed: dx_analysis_origin says where each is.
 */
DX_API dx_program *dx_program_for_graph(dx_analysis *analysis, const dx_expr *results,
                                        size_t result_count);

DX_API void dx_program_free(dx_program *program);

DX_API size_t dx_program_parameter_count(const dx_program *program);
DX_API dx_expr dx_program_parameter(const dx_program *program, size_t index);
DX_API size_t dx_program_result_count(const dx_program *program);

/* How many int64_t a run needs for `registers`. */
DX_API size_t dx_program_register_count(const dx_program *program);

/* Returns NULL, or why the arguments are refused, in text that lives as long as the program.
 * Overflow and division by zero are refused too, unless a select discards their result. */
DX_API const char *dx_program_run(const dx_program *program, const int64_t *arguments,
                                  int64_t *registers, int64_t *results);

/* The program as C that needs only <stdint.h>: `const char *NAME(const int64_t *arguments, int64_t
 * *results)`, which does what dx_program_run does. Free it with dx_string_free. */
DX_API char *dx_program_to_c(const dx_program *program, const char *name);

#ifdef __cplusplus
}
#endif
#endif
