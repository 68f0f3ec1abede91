#ifndef DIMEX_PIR_H
#define DIMEX_PIR_H
#include <dimex/ir.h>
#ifdef __cplusplus
extern "C" {
#endif
DX_API dx_graph *dx_pir_read_bytes(dx_context *ctx, const void *bytes, size_t size, int program);
DX_API dx_graph *dx_pir_read_file(dx_context *ctx, const char *path, int program);
typedef struct dx_printer dx_printer;
typedef void dx_print_hook(dx_printer *printer, const dx_op *op, void *user);
DX_API void dx_printer_put(dx_printer *printer, const char *text);
DX_API void dx_print_shapes(dx_printer *printer, const dx_op *op, void *unused);
DX_API char *dx_pir_print(dx_graph *graph, dx_print_hook *hook, void *user);
DX_API dx_status dx_pir_write_text(dx_graph *graph, const char *path, dx_print_hook *hook,
                                   void *user);
DX_API dx_status dx_pir_write_json(dx_graph *graph, const char *path);
#ifdef __cplusplus
}
#endif
#endif
