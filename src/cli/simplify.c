/* dimex simplify */
#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>

/* Names are sizes, unless a fact has bounded one from below or says that it is negative. */
static void treat_as_sizes(dx_context *ctx, dx_env *env, dx_expr e)
{
    size_t count = dx_expr_symbols(ctx, e, NULL, 0), unbounded = 0;
    dx_expr *symbols = calloc(count + 1, sizeof *symbols);
    if (!symbols)
        return;
    dx_expr_symbols(ctx, e, symbols, count);
    for (size_t i = 0; i < count; i++) {
        dx_range range;
        if (dx_env_range(env, symbols[i], &range) == DX_OK && range.min == INT64_MIN)
            symbols[unbounded++] = symbols[i];
    }
    for (size_t i = 0; i < unbounded; i++)
        (void)dx_env_assume(env, dx_expr_less_equal(ctx, dx_expr_integer(ctx, 0), symbols[i]));
    free(symbols);
}

static exit_code simplify(const invocation *call, dx_env *env)
{
    dx_context *ctx = call->ctx;
    dx_expr e = dx_expr_parse(ctx, call->operands[0]);
    if (!e || !env)
        return fail(ctx);
    const char *fact;
    for (int at = 0; (fact = next_flag(call, OPTION_ASSUME, &at));)
        if (dx_env_assume(env, dx_expr_parse(ctx, fact)) != DX_OK)
            return refuse("--assume: %s", dx_context_message(ctx));
    treat_as_sizes(ctx, env, e);
    for (int at = 0; (fact = next_flag(call, OPTION_ASSUME, &at));)
        treat_as_sizes(ctx, env, dx_expr_parse(ctx, fact));

    exit_code code = print_result(call, dx_expr_print(ctx, dx_env_simplify(env, e)));
    if (code == EXIT_OK)
        (void)putchar('\n');
    return code;
}

static exit_code run(const invocation *call)
{
    dx_env *env = dx_env_new(call->ctx);
    exit_code code = simplify(call, env);
    dx_env_free(env);
    return code;
}

static const struct option options[] = {
    {"help", no_argument, NULL, OPTION_HELP},
    {"assume", required_argument, NULL, OPTION_ASSUME},
    {0},
};

const command simplify_command = {
    .name = "simplify",
    .synopsis = "EXPR [--assume FACT]...",
    .summary = "simplify an expression, or decide a condition",
    .help = "Prints an expression in its simplest form. A condition that can be decided prints as\n"
            "True or False. The syntax is Python's: + - * ** // %, min, max, broadcast, a if c "
            "else b,\n"
            "comparisons, and, or, not.\n\n"
            "  --assume FACT  take a fact as given: 'h % 16 == 0', 'a >= 1'\n\n"
            "Names are sizes, 0 or more, unless a fact gives another lower bound.\n",
    .short_options = "+h",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .takes_expressions = true,
    .run = run,
};
