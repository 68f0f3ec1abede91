/* Any text is refused with a message, or is an expression that prints as text which parses. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dx_context *ctx = dx_context_new();
    char *text = strndup((const char *)data, size);
    dx_expr e = dx_expr_parse(ctx, text);
    insist(e || *dx_context_message(ctx), "a refusal has a message", ctx);
    char *printed = dx_expr_print(ctx, e);
    insist(!e || dx_expr_parse(ctx, printed) || dx_context_status(ctx) == DX_ERROR_LIMIT,
           "what is printed parses", ctx);

    dx_env *env = dx_env_new(ctx);
    dx_range range;
    (void)dx_env_range(env, e, &range);
    if (dx_env_assume(env, e) == DX_OK)
        (void)dx_env_simplify(env, e);
    dx_env_free(env);
    dx_string_free(printed);
    free(text);
    dx_context_free(ctx);
    return 0;
}
