/* Paddle's PIR: the JSON that it saves and the text that it prints. Weights are never read. */
#ifndef DIMEX_PIR_H
#define DIMEX_PIR_H

#include <dimex/ir.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reads JSON or text, which may be part of a log. A text can hold several programs: `program`
 * counts them from 0, or if it is negative from the end. The bytes are not kept. */
DX_API dx_graph *dx_pir_read_bytes(dx_context *ctx, const void *bytes, size_t size, int program);
DX_API dx_graph *dx_pir_read_file(dx_context *ctx, const char *path, int program);

/* Printing. A graph of any dialect can be printed, and read back. */

typedef struct dx_printer dx_printer;

/* Called for each op. What it puts becomes a comment after the op. It may not change the graph. */
typedef void dx_print_hook(dx_printer *printer, const dx_op *op, void *user);

DX_API void dx_printer_put(dx_printer *printer, const char *text);

/* A hook that puts each result's shape-or-data. It takes no user data. */
DX_API void dx_print_shapes(dx_printer *printer, const dx_op *op, void *unused);

/* `hook` may be NULL. Free the result with dx_string_free. */
DX_API char *dx_pir_print(dx_graph *graph, dx_print_hook *hook, void *user);

/* Saving. A failure leaves no file half written. */

DX_API dx_status dx_pir_write_text(dx_graph *graph, const char *path, dx_print_hook *hook,
                                   void *user);

/* In the version that was read. Refuses what Paddle cannot load, such as cinn_op. */
DX_API dx_status dx_pir_write_json(dx_graph *graph, const char *path);

#ifdef __cplusplus
}
#endif
#endif
