/* Both PIR readers, and all that follows them. The seeds decide which one a run works on. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dx_context *ctx = dx_context_new();
    exercise(ctx, dx_pir_read_bytes(ctx, data, size, 0));
    dx_context_free(ctx);
    return 0;
}
