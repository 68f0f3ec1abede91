/* The algebra against direct evaluation in GMP. */
#include "harness.h"
#include "support/laws.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static forest f;
    dx_context *ctx = dx_context_new();
    choose_from(data, size);
    f.large_constants = random_between(0, 1);
    verdict result =
        (random_between(0, 2) ? facts_are_used_soundly : construction_keeps_values)(ctx, &f);
    insist(!result.broken, "the law holds", ctx);
    dx_context_free(ctx);
    return 0;
}
