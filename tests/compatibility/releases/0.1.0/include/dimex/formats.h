#ifndef DIMEX_FORMATS_H
#define DIMEX_FORMATS_H
#include <dimex/ir.h>
#ifdef __cplusplus
extern "C" {
#endif
DX_API dx_graph *dx_read_file(dx_context *ctx, const char *path);
#ifdef __cplusplus
}
#endif
#endif
