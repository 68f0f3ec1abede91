/* The MLIR reader, and all that follows it. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dx_context *ctx = dx_context_new();
    exercise(ctx, dx_mlir_read_bytes(ctx, data, size));
    dx_context_free(ctx);
    return 0;
}
