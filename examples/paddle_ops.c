/* Builds a few of Paddle's ops by hand, as a compiler that has them in memory would. */
#include <dimex/dimex.h>

#include <stdio.h>

static dx_op *add(dx_block *block, const char *type, dx_value *a, dx_value *b, size_t results)
{
    return dx_block_add_op(block, type, NULL, (dx_value *[]){a, b}, b ? 2 : 1, results);
}

/* A list of tensors is one operand. */
static dx_value *doubled(dx_block *block, dx_value *x)
{
    dx_value *list = dx_op_result(add(block, "builtin.combine", x, x, 1), 0);
    dx_op *concat = add(block, "pd_op.concat", list, NULL, 1);
    dx_op_set_int(concat, "axis", 0);
    return dx_op_result(concat, 0);
}

static void build(dx_context *ctx, dx_block *top)
{
    dx_expr dims[] = {dx_expr_parse(ctx, "batch"), dx_expr_integer(ctx, 8)};
    dx_value *x = dx_block_add_input(top, "x", DX_FLOAT32, 2, dims);
    dx_value *twice = dx_block_add_input(top, "twice", DX_BOOL, 0, NULL);

    /* A shape, an axis or a number may be an operand, as here, or an attribute, as above. */
    dx_value *shape =
        dx_block_add_constant(top, "shape", DX_INT64, 1, (int64_t[]){2}, (int64_t[]){-1, 4});
    dx_value *rows = dx_op_result(add(top, "pd_op.reshape", x, shape, 1), 0);

    dx_op *cast = add(top, "pd_op.cast", rows, NULL, 1);
    dx_op_set_int(cast, "dtype", DX_FLOAT16);
    dx_value *halves = dx_op_result(cast, 0);

    /* A block's outputs stand for its cf.yield. */
    dx_op *branch = add(top, "pd_op.if", twice, NULL, 1);
    dx_block *then = dx_op_add_block(branch, "(region 0)");
    dx_block_add_output(then, doubled(then, halves));
    dx_block_add_output(dx_op_add_block(branch, "(region 1)"), halves);

    dx_value_set_name(dx_op_result(branch, 0), "y");
    dx_block_add_output(top, dx_op_result(branch, 0));
}

int main(void)
{
    dx_context *ctx = dx_context_new();
    dx_graph *graph = dx_graph_new(ctx);
    build(ctx, dx_graph_block(graph));

    dx_analysis *analysis = dx_graph_analysis(graph);
    const dx_shape *y = dx_analysis_get(analysis, dx_graph_find_value(graph, "y"));
    char *rows = dx_expr_print(ctx, dx_shape_dim(y, 0));
    if (rows)
        printf("y is %s, and its rows are %s\n", dx_dtype_name(dx_shape_dtype(y)), rows);
    else
        puts(dx_context_message(ctx));
    int status = rows ? 0 : 1;
    dx_string_free(rows);
    dx_graph_free(graph);
    dx_context_free(ctx);
    return status;
}
