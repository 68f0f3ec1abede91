#include "kernel_graphs.h"

#include <string.h>

static dx_value *apply(dx_block *block, const char *type, dx_value *x, dx_value *y)
{
    return dx_op_result(dx_block_add_op(block, type, NULL, (dx_value *[]){x, y}, y ? 2 : 1, 1), 0);
}

/* In the dtype of the first input, to which it is cut short. It must be normal in float16. */
static dx_value *number(dx_block *block, float value)
{
    dx_dtype dtype = dx_value_dtype(dx_block_input(block, 0));
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint16_t half = (uint16_t)(dtype == DX_BFLOAT16 ? bits >> 16 : (bits >> 13) - (112 << 10));
    return dx_block_add_constant(block, NULL, dtype, 0, NULL,
                                 dtype == DX_FLOAT32 ? (void *)&value : &half);
}

static dx_value *axis(dx_block *block, int64_t index)
{
    return dx_block_add_constant(block, NULL, DX_INT64, 1, (int64_t[]){1}, &index);
}

static dx_value *bias_gelu(dx_block *b, dx_value *const *x)
{
    return apply(b, "Gelu", apply(b, "Add", x[0], x[1]), NULL);
}

static dx_value *silu_mul(dx_block *b, dx_value *const *x)
{
    return apply(b, "Mul", apply(b, "Mul", x[0], apply(b, "Sigmoid", x[0], NULL)), x[1]);
}

static dx_value *outer_add(dx_block *b, dx_value *const *x)
{
    return apply(b, "Add", x[0], x[1]);
}

static dx_value *masked_softmax(dx_block *b, dx_value *const *x)
{
    dx_value *scaled = apply(b, "Mul", x[0], number(b, 0.125F));
    return apply(b, "Softmax", apply(b, "Add", scaled, x[1]), NULL);
}

static dx_value *add_layernorm(dx_block *b, dx_value *const *x)
{
    dx_value *operands[] = {apply(b, "Add", x[0], x[1]), x[2], x[3]};
    return dx_op_result(dx_block_add_op(b, "LayerNormalization", NULL, operands, 3, 1), 0);
}

static dx_value *rmsnorm(dx_block *b, dx_value *const *x)
{
    dx_value *mean = apply(b, "ReduceMean", apply(b, "Mul", x[0], x[0]), axis(b, -1));
    dx_value *root = apply(b, "Sqrt", apply(b, "Add", mean, number(b, 0x1p-14F)), NULL);
    return apply(b, "Mul", apply(b, "Mul", x[0], apply(b, "Reciprocal", root, NULL)), x[1]);
}

static dx_value *column_sum(dx_block *b, dx_value *const *x)
{
    return apply(b, "ReduceSum", apply(b, "Mul", x[0], x[1]), axis(b, 0));
}

static dx_value *negate(dx_block *b, dx_value *const *x)
{
    return apply(b, "Neg", x[0], NULL);
}

static dx_value *transpose(dx_block *b, dx_value *const *x)
{
    return apply(b, "Transpose", x[0], NULL);
}

static dx_value *add_to_bytes(dx_block *b, dx_value *const *x)
{
    dx_value *bytes = apply(b, "Cast", outer_add(b, x), NULL);
    dx_op_set_int(dx_value_op(bytes), "to", DX_INT8);
    return bytes;
}

const kernel_graph kernel_graphs[GRAPH_COUNT] = {
    {"bias_gelu", "mv", 'm', bias_gelu},           {"silu_mul", "mm", 'm', silu_mul},
    {"outer_add", "rv", 'm', outer_add},           {"masked_softmax", "mv", 'm', masked_softmax},
    {"add_layernorm", "mmvv", 'm', add_layernorm}, {"rmsnorm", "mv", 'm', rmsnorm},
    {"column_sum", "mm", 'v', column_sum},
};

const kernel_graph transposition = {"transpose", "m", 'm', transpose};
const kernel_graph negation = {"negation", "v", 'v', negate};
const kernel_graph outer_bytes = {"outer_bytes", "rv", 'm', add_to_bytes};

dx_graph *build_kernel_graph(dx_context *ctx, const kernel_graph *g, dx_dtype dtype)
{
    dx_graph *graph = dx_graph_new(ctx);
    dx_block *block = dx_graph_block(graph);
    dx_value *inputs[MAX_INPUTS];
    for (int i = 0; g->inputs[i]; i++) {
        dx_expr dims[] = {dx_expr_parse(ctx, "rows"),
                          dx_expr_parse(ctx, g->inputs[i] == 'r' ? "1" : "cols")};
        int skipped = g->inputs[i] == 'v';
        inputs[i] = dx_block_add_input(block, (char[]){g->inputs[i], (char)('0' + i), 0}, dtype,
                                       2 - skipped, dims + skipped);
    }
    dx_block_add_output(block, g->build(block, inputs));
    return graph;
}
