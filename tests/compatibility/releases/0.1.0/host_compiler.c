/* A compiler with an IR of its own mirrors it in dimex, gives one op a rule, and rewrites. */
#include <dimex/dimex.h>

#include <stdio.h>
#include <stdlib.h>

/* The host's IR: instruction i defines register i, and a negative operand is none. */
typedef struct instruction {
    const char *opcode;
    int operands[2];
    dx_value *mirror;
} instruction;

static instruction code[] = {
    {"input", {-1, -1}, NULL},    {"host.Pairs", {0, -1}, NULL}, {"Transpose", {1, -1}, NULL},
    {"Transpose", {2, -1}, NULL}, {"Add", {1, 3}, NULL},
};

enum {
    LENGTH = sizeof code / sizeof *code
};

/* [n, c] -> [n // 2, 2*c], for an even n. */
static void infer_pairs(dx_rule *rule, void *user)
{
    dx_context *ctx = user;
    const dx_shape *x = dx_rule_operand(rule, 0);
    dx_expr n = dx_shape_dim(x, 0), two = dx_expr_integer(ctx, 2);
    dx_expr dims[] = {dx_expr_floor_div(ctx, n, two), dx_expr_mul(ctx, dx_shape_dim(x, 1), two)};
    dx_rule_require(rule, dx_expr_equal(ctx, dx_expr_mul(ctx, dims[0], two), n));
    dx_rule_set_result(
        rule, 0, dx_shape_new_tensor(dx_rule_analysis(rule), dx_shape_dtype(x), 2, dims, NULL));
}

static void mirror(dx_context *ctx, dx_block *block)
{
    dx_expr dims[] = {dx_expr_parse(ctx, "n"), dx_expr_integer(ctx, 8)};
    code[0].mirror = dx_block_add_input(block, "x", DX_FLOAT32, 2, dims);
    for (int i = 1; i < LENGTH; i++) {
        dx_value *operands[2];
        size_t count = 0;
        for (; count < 2 && code[i].operands[count] >= 0; count++)
            operands[count] = code[code[i].operands[count]].mirror;
        code[i].mirror =
            dx_op_result(dx_block_add_op(block, code[i].opcode, NULL, operands, count, 1), 0);
    }
}

static void print(dx_context *ctx, const char *label, dx_expr e)
{
    char *text = dx_expr_print(ctx, e);
    if (!text) {
        (void)fprintf(stderr, "%s\n", dx_context_message(ctx));
        exit(EXIT_FAILURE);
    }
    printf("%s: %s\n", label, text);
    dx_string_free(text);
}

int main(void)
{
    dx_context *ctx = dx_context_new();
    dx_graph *graph = dx_graph_new(ctx);
    dx_analysis *analysis = dx_graph_analysis(graph);
    dx_analysis_register_rule(analysis, "host.Pairs", infer_pairs, ctx);
    mirror(ctx, dx_graph_block(graph));

    dx_expr rows = dx_shape_dim(dx_analysis_get(analysis, code[4].mirror), 0);
    print(ctx, "rows", rows);
    print(ctx, "guard",
          dx_guard_condition(dx_analysis_guard(analysis, dx_analysis_guard_count(analysis) - 1)));

    /* Two transposes cancel. The host changes its own IR, and tells dimex. */
    uint64_t runs = dx_analysis_rule_runs(analysis);
    code[4].operands[1] = 1;
    dx_analysis_replace_op(analysis, dx_value_op(code[3].mirror), &code[1].mirror);
    dx_op_erase(dx_value_op(code[2].mirror));
    bool same = dx_analysis_shapes_equal(analysis, code[4].mirror, code[1].mirror) == DX_TRUTH_TRUE;
    printf("same shape: %s, after %d more rules\n", same ? "proved" : "unknown",
           (int)(dx_analysis_rule_runs(analysis) - runs));

    /* A specialised version of a kernel may assume more, for a while. */
    dx_analysis_checkpoint(analysis);
    dx_analysis_assume(analysis, dx_expr_parse(ctx, "n == 64"));
    print(ctx, "rows if n is 64", dx_analysis_simplify(analysis, rows));
    dx_analysis_rollback(analysis);

    dx_graph_free(graph);
    dx_context_free(ctx);
    return EXIT_SUCCESS;
}
