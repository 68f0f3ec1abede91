#include "base/text.h"
#include "support/pir_texts.h"

#include <stdlib.h>

enum {
    MAX_INPUTS = 4
};

typedef struct row {
    const char *program;
    const char *dims;    /* The inputs' new ones, joined by |. NULL asks for the batch. */
    const char *outputs; /* NULL for a refusal. */
    const char *ops;
    const char *part; /* Of the refusal, or else of the notices and the printed graph. */
} row;

/* clang-format off */
static const row rows[] = {
    /* Ops that are maps stay as they are. */
    {"Flatten(Relu(Conv(float32[1, 3, 8, 8], Cast(Expand([1], [4, 3, 3, 3]), to=1))))", NULL,
     "float32[batch, 144]", "Cast Conv Relu Flatten", ""},
    {"Softmax(Transpose(float32[1, 5, 4], perm=[1, 0, 2]))", NULL, "float32[5, batch, 4]", "Transpose Softmax", ""},
    {"Einsum(float32[1, 5, 4], float32[1, 4, 2], equation='bik, bkj -> bij')", NULL,
     "float32[batch, 5, 2]", "Einsum", ""},
    {"Pad(Unsqueeze(float32[1, 5], [0]), [0, 0, 1, 0, 0, 1])", NULL, "float32[1, batch, 7]", "Unsqueeze Pad", ""},
    {"a, b = TopK(CumSum(LayerNormalization(float32[1, 2], [1.0, 2.0]), 1), [1]); OneHot(b, 3, [0.0, 1.0])", NULL,
     "float32[batch, 1, 3]", "LayerNormalization CumSum TopK OneHot", ""},
    {"GatherElements(float32[1, 5], ArgMax(float32[1, 4], axis=1), axis=1)", NULL,
     "float32[batch, 1]", "ArgMax GatherElements", ""},
    {"DequantizeLinear(QuantizeLinear(float32[1, 2], [0.5, 2.0]), 0.5)", NULL,
     "float32[batch, 2]", "QuantizeLinear DequantizeLinear", ""},
    {"MatMulInteger(uint8[1, 2, 3], uint8[1, 3, 4])", NULL, "int32[batch, 2, 4]", "MatMulInteger", ""},
    {"com.microsoft.FusedMatMul(float32[1, 3, 2], float32[1, 3, 4], transA=1)", NULL,
     "float32[batch, 2, 4]", "com.microsoft.FusedMatMul", ""},
    {"BatchNormalization(float32[1, 1, 3], [1.0], [0.0], [0.0], [1.0])", NULL,
     "float32[batch, 1, 3]", "BatchNormalization", ""},
    {"Resize(float32[1, 2, 3, 3], _, [1.0, 1.0, 2.0, 2.0])", NULL, "float32[batch, 2, 6, 6]", "Resize", ""},
    {"ReverseSequence(float32[1, 3], [3], batch_axis=0, time_axis=1)", NULL,
     "float32[batch, 3]", "Shape Gather Expand ReverseSequence", ""},
    {"RotaryEmbedding(float32[1, 2, 3, 4], float32[1, 3, 2], float32[1, 3, 2])", NULL,
     "float32[batch, 2, 3, 4]", "RotaryEmbedding", ""},
    {"com.microsoft.DynamicQuantizeMatMul(float32[1, 2], Reshape(int8([1, 2]), [2, 1]), 0.5)", NULL,
     "float32[batch, 1]", "com.microsoft.DynamicQuantizeMatMul", "keeps one scale for the whole batch, like all of its type, so"},

    /* Sizes that held the 1. */
    {"Reshape(float32[1, 6, 4], [1, 6, 2, 2])", NULL, "float32[batch, 6, 2, 2]", "Reshape", ""},
    {"Reshape(float32[1, 6, 4], [1, -1, 2], allowzero=1)", NULL, "float32[batch, 12, 2]", "Reshape", ""},
    {"Reshape(Relu(Reshape(float32[1, 6, 4], [6, 4])), [1, 24])", NULL,
     "float32[batch, 24]", "Reshape Relu Reshape", ""},
    {"Squeeze(float32[1, 1, 4])", NULL, "float32[4*batch]", "Reshape", ""},
    {"Flatten(float32[1, 3, 4], axis=2)", NULL, "float32[3*batch, 4]", "Reshape", ""},
    {"Slice(float32[1, 6], [0, 1], [1, 3])", NULL, "float32[batch, 2]", "Slice", ""},
    {"Slice(float32[1, 6], int32([0, 1]), int32([1, 3]))", NULL, "float32[batch, 2]", "Slice", ""},
    {"opset 9; Slice(float32[1, 6], starts=[0, 1], ends=[1, 3])", NULL, "float32[batch, 2]", "Slice", ""},
    {"Resize(float32[1, 2, 3, 3], _, _, [1, 2, 5, 5])", NULL,
     "float32[batch, 2, 5, 5]", "Shape Gather Concat Resize", ""},
    {"Expand(float32[1, 1, 4], [1, 3, 4])", NULL, "float32[batch, 3, 4]", "Expand", ""},
    {"x = float32[1, n, 4]; Reshape(x, Concat([1], Slice(Shape(x), [1], [2]), [2, 2], axis=0))", NULL,
     "float32[batch, n, 2, 2]", "Reshape", ""},
    {"x = float32[1, n, m]; Reshape(Transpose(x, perm=[0, 2, 1]), Shape(x))", NULL,
     "float32[batch, n, m]", "Transpose Shape Gather Concat Reshape", "the result is only for n >= 1, m >= 1"},
    {"Shape(float32[1, n])", NULL,
     "int64[2] = [1, n]", "Shape Gather Concat Identity", "is the same for all rows, and has no batch"},

    /* Constants that all rows share. */
    {"Add(float32[1, 2], [1.0, 2.0])", NULL, "float32[batch, 2]", "Add", ""},
    {"Concat(Reshape([1.0, 2.0], [1, 1, 2]), float32[1, 3, 2], axis=1)", NULL,
     "float32[batch, 4, 2]", "Shape Gather Concat Expand Concat", ""},
    {"opset 7; Concat(Reshape([1.0, 2.0], [1, 2]), float32[1, 3], axis=1)", NULL,
     "float32[batch, 5]", "Shape Gather Concat Tile Concat", ""},
    {"w = Expand([0.5], [1, 2, 2]); y, h = RNN(Transpose(float32[1, 3, 2], perm=[1, 0, 2]), w, w, _, _, Expand([0.0], [1, 1, 2]), hidden_size=2)", NULL,
     "float32[3, 1, batch, 2]; float32[1, batch, 2]", "Transpose Shape Gather Concat Expand RNN", ""},
    {"Mul(Reshape(float32[1, 2, 3], [2, 3]), Reshape([1.0, 2.0], [2, 1]))", NULL,
     "float32[2*batch, 3]", "Reshape Reshape Shape Gather Concat Expand Reshape Mul", ""},
    {"x = float32[1, 2]; Expand([1.0], [1, 3])", NULL, "float32[batch, 3]", "Shape Gather Concat Expand Expand", ""},
    {"x = float32[1, 2]; Neg([1.0, 2.0])", NULL, "float32[2]", "Neg", "is the same for all rows, and has no batch"},

    /* The batch moves, or is merged into another axis. */
    {"x = Reshape(Transpose(float32[1, 3, 4], perm=[1, 0, 2]), [3, 4]); Reshape(Gemm(x, Expand([1.0], [4, 2])), [3, 1, 2])", NULL,
     "float32[3, batch, 2]", "Transpose Reshape Gemm Reshape", ""},
    {"Reshape(Transpose(float32[1, 3, 4], perm=[1, 0, 2]), [4, 3])", NULL,
     "float32[4*batch, 3]", "Transpose Reshape Transpose Reshape Reshape", ""},
    {"Add(float32[1, 1, 4], Transpose(float32[1, 1, 4], perm=[1, 0, 2]))", NULL,
     "float32[batch, 1, 4]", "Transpose Reshape Add", ""},
    {"Add(Transpose(float32[1, 3, 1], perm=[2, 1, 0]), float32[1, 3, 1])", NULL,
     "float32[batch, 3, 1]", "Transpose Transpose Add", ""},
    {"Add(Reshape(float32[1, 2, 3], [2, 3]), float32[1, 3])", NULL,
     "float32[2*batch, 3]", "Reshape Reshape Expand Reshape Add", ""},
    {"Gather(float32[1, 3, 4], 0)", NULL, "float32[3*batch, 4]", "Reshape Gather", ""},
    {"Softmax(Reshape(float32[1, 2, 3], [2, 3]), axis=0)", NULL,
     "float32[2*batch, 3]", "Reshape Reshape Transpose Reshape Reshape Transpose Reshape Softmax", ""},
    {"Transpose(Reshape(float32[1, 2, 3], [2, 3]))", NULL,
     "float32[3*batch, 2]", "Reshape Reshape Transpose Reshape Transpose", ""},
    {"Neg(Reshape(float32[1, 1], []))", NULL, "float32[batch]", "Reshape Neg", ""},
    {"Reshape(Slice(float32[1, 4], [2], [2], [1]), [0, 1], allowzero=1)", NULL, "float32[0, 1]", "Slice Reshape", ""},

    /* Indices get their row's offset. */
    {"Gather(Reshape(float32[1, 5, 2], [5, 2]), int32[1, 3])", NULL,
     "float32[batch, 3, 2]", "Reshape Reshape Cast Mod Shape Gather Range Reshape Mul Add Reshape Gather", ""},
    {"GatherND(float32[1, 4], Reshape([0, 3, 0, -1], [2, 2]))", NULL,
     "float32[2*batch]", "Mod Shape Gather Range Reshape Mul Add Reshape GatherND", ""},
    {"ScatterND(float32[1, 4], Reshape([0, 3], [1, 2]), [7.0])", NULL,
     "float32[batch, 4]", "Mod Shape Gather Range Reshape Mul Add Gather Concat Expand ScatterND", ""},

    /* What is no map runs row by row. */
    {"x = float32[1, 4]; Sub(x, ReduceMean(x, keepdims=0))", NULL,
     "float32[batch, 4]", "Reshape Scan Reshape Sub", "has no axis for the batch, so it runs once for each row, in a"},
    {"x = float32[1, 4]; If(Reshape(bool[1], []), then_branch={return Neg(x)}, else_branch={return x})", NULL,
     "float32[batch, 4]", "Reshape Reshape Scan Reshape", "has no axis for the batch, so it runs once for each row, in a"},
    {"opset 8; ReduceMean(float32[1, 4])", NULL,
     NULL, NULL, "cannot be batched: it has no axis for that, and no loop can"},
    {"y, s, z = DynamicQuantizeLinear(float32[1, 4]); DequantizeLinear(y, s, z)", NULL,
     "float32[batch, 4]", "DynamicQuantizeLinear DequantizeLinear", "keeps one scale for the whole batch, like all of its type, so"},
    {"Add(float32[1, 4], RandomNormal(shape=[1, 4]))", NULL,
     "float32[batch, 4]", "RandomNormal Add", "runs once, and all rows share what it gives"},
    {"NonZero(float32[1, 4])", NULL, NULL, NULL, "cannot be batched: the shape of"},
    {"NonMaxSuppression(float32[1, 9, 4], float32[1, 2, 9], [5])", NULL,
     NULL, NULL, "cannot be batched: the shape of"},
    {"ConstantOfShape(int64[1])", NULL, NULL, NULL, "cannot be batched: the shape of"},
    {"my.Op(float32[1, 4])", NULL, NULL, NULL, "cannot be batched: dimex has no rule for it"},
    {"OptionalGetElement(Optional(float32[1, 4]))", NULL, NULL, NULL, "cannot be batched: it gives no tensor"},
    {"Add(float32[1, 4], float32[2, 4])", NULL,
     NULL, NULL, "has another size on axis 0 than the others that are to be"},
    {"Add(float32[1, 4], float32[...])", NULL, NULL, NULL, "is no tensor of a known rank"},

    /* A batch other than 1 is a dim like any other. */
    {"Reshape(Concat(Expand([1.0, 2.0], [4, 1, 2]), float32[4, 3, 2], axis=1), [16, 2])", NULL,
     "float32[4*batch, 2]", "Shape Gather Concat Expand Concat Reshape", "gave [4, 1, 2], which stood for [batch, 1, 2]"},

    /* The file says n, but a constant holds it at 1. */
    {"Reshape(float32[n, 6], [1, 2, 3])", NULL, "float32[batch, 2, 3]", "Reshape", ""},

    /* Reshapes regroup factors. */
    {"Reshape(Transpose(Reshape(float32[1, 2, 5, 5], [1, 2, 25]), perm=[0, 2, 1]), [1, 5, 5, 2])", "batch, 2, h, w",
     "float32[batch, h, w, 2]", "Reshape Transpose Shape Gather Concat Reshape", "gave [1, 2, 25], which stood for [1, 2, h*w]"},
    {"Reshape(InstanceNormalization(Reshape(float32[1, 4, 3, 5], [0, 2, -1]), [1.0, 1.0], [0.0, 0.0]), [1, 4, 3, 5])", "1, 4, h, w",
     "float32[1, 4, h, w]", "Reshape InstanceNormalization Shape Gather Concat Reshape", "gave [1, 4, 3, 5], which stood for [1, 4, h, w]"},
    {"Reshape(float32[12, 4], [-1, 3, 4])", "n, 4", "float32[n // 3, 3, 4]", "Reshape", ""},
    {"Reshape(float32[12, 4], [4, 3, 4])", "n, 4", NULL, NULL, "which does not show what [n, 4] turns into"},
    {"Reshape(float32[12, 4], [6, -1])", "n, 4", NULL, NULL, "which does not show what [n, 4] turns into"},
    {"Squeeze(float32[1, 5])", "1, n", "float32[n]", "Reshape", "gave [5], which stood for [n]"},
    {"x = float32[6, 6]; Reshape(x, Gather(Shape(x), [1, 0]))", "n, m", "float32[m, n]", "Shape Gather Reshape", ""},
    {"Reshape(float32[6, 4], [6, 2, 2])", "10, 4",
     "float32[10, 2, 2]", "Reshape", "gave [6, 2, 2], which stood for [10, 2, 2]"},

    /* Slices. */
    {"Slice(float32[6, 4], [0], [6])", "n, 4", "float32[n, 4]", "Slice", "took 6 of axis 0, which stood for all n"},
    {"Slice(float32[6, 4], [1], [-1])", "n, 4", "float32[max(n, 2) - 2, 4]", "Slice", ""},
    {"Slice(float32[6, 4], [0], [3])", "n, 4", NULL, NULL, "which does not show where to cut n"},
    {"Slice(float32[6, 4], [5], [6])", "n, 4", NULL, NULL, "which does not show where to cut n"},
    {"Add(float32[3], Slice([1.0, 2.0, 3.0, 4.0, 5.0], [0], [3]))", "n",
     "float32[n]", "Shape Gather Slice Add", "took 3 of axis 0, which stood for n"},
    {"Gather(float32[6, 4], -1)", "n, 4", "float32[4]", "Gather", ""},
    {"Gather(float32[6, 4], 5)", "n, 4", NULL, NULL, "which were made for an axis of 6, not of n"},
    {"a, b = Split(float32[6, 4], [2, 4])", "n, 4", NULL, NULL, "which does not show how to split n"},
    {"a, b = TopK(float32[6], [2])", "n", "float32[2]; int64[2]", "TopK", "still takes 2 of a free axis"},
    {"a, b = TopK(float32[6], [6])", "n", NULL, NULL, "which may be fixed or may have stood for all"},

    /* New axes are what they meet. */
    {"x = float32[5]; Add(Expand(x, [5, 5]), Unsqueeze(x, [1]))", "n",
     "float32[n, n]", "Shape Gather Concat Expand Unsqueeze Add", "gave [5, 5], which stood for [n, n]"},
    {"Expand(float32[5], [3, 5])", "n", "float32[3, n]", "Expand", "gave [3, 5], which stood for [3, n]"},
    {"x = float32[5]; Expand(float32[m], [2])", "n", "float32[2]", "Expand", ""},
    {"Expand(float32[5], [5, 5])", "n", NULL, NULL, "which may be fixed or may have stood for n"},
    {"Add(int64[5], Range(0, 5, 1))", "n", "int64[n]", "Shape Gather Range Add", "gave [5], which stood for [n]"},
    {"Add(int64[5], Range(2, 7, 1))", "n", NULL, NULL, "is no int64 range from 0, so nothing shows where it starts"},
    {"Concat(float32[5, 2], ConstantOfShape([5, 1]), axis=1)", "n, 2",
     "float32[n, 3]", "Shape Gather Concat ConstantOfShape Concat", "gave [5, 1], which stood for [n, 1]"},
    {"Add(float32[5], Tile([1.0], [5]))", "n",
     NULL, NULL, "gives [5], which stood for [n], and dimex cannot rewrite it"},
    {"x = float32[1, 1, 9]; Add(Resize(MaxPool(x, kernel_shape=[2], strides=[2]), _, _, [1, 1, 9]), Relu(x))", "1, 1, n",
     "float32[1, 1, n]", "MaxPool Shape Gather Concat Resize Relu Add", "gave [1, 1, 9], which stood for [1, 1, n]"},
    {"Resize(MaxPool(float32[1, 1, 9], kernel_shape=[2], strides=[2]), _, _, [1, 1, 9])", "1, 1, n",
     "float32[1, 1, n]", "MaxPool Shape Gather Concat Resize", "gave [1, 1, 9], which stood for [1, 1, n]"},
    {"Resize(MaxPool(float32[1, 1, 8], kernel_shape=[2], strides=[2]), _, _, [1, 1, 8])", "1, 1, n",
     NULL, NULL, "which does not show what max(n // 2, 1) is resized to"},
    {"Resize(MaxPool(float32[1, 1, 8], kernel_shape=[2], strides=[2]), _, _, [1, 1, 8])", "1, 1, 2*n",
     "float32[1, 1, n0_2]", "MaxPool Shape Gather Concat Resize", "gave [1, 1, 8], which stood for [1, 1"},
    {"Resize(float32[1, 1, 8], _, _, [1, 1, 5])", "1, 1, n", NULL, NULL, "which does not show what n is resized to"},

    /* Constants that were made for the size. */
    {"Add(float32[3], [2.0, 2.0, 2.0])", "n", "float32[n]", "Add", "of [3], whose equal slices stood for [n]"},
    {"Einsum(float32[3], [2.0, 2.0, 2.0], equation='i,i->i')", "n",
     "float32[n]", "Shape Gather Expand Einsum", "of [3], whose equal slices stood for [n]"},
    {"Add(float32[3], [1.0, 2.0, 3.0])", "n", NULL, NULL, "of [3], which was made for an axis of 3, not of n"},
    {"Add(float32[3], float32[3])", "n", NULL, NULL, "of [3], which was made for an axis of 3, not of n"},
    {"MatMul(float32[2, 3], [1.0, 2.0, 3.0])", "2, n", NULL, NULL, "which fits only n == 3"},
    {"Div(ReduceSum(float32[5]), 5.0)", "n", NULL, NULL, "scales what is reduced from 5 elements by"},
    {"Div(ReduceSum(float32[5]), 2.0)", "n", "float32[1]", "ReduceSum Div", ""},
    {"Concat([1.0], Pad(float32[5], [1, 2]), axis=0)", "n",
     "float32[n + 4]", "Pad Concat", "still pads the free axis 0 by [1, 2]"},

    /* Windows. */
    {"MaxPool(float32[1, 1, 7], kernel_shape=[7])", "1, 1, n",
     NULL, NULL, "has a window of 7, which may be fixed or may have stood for"},
    {"AveragePool(float32[1, 1, 8], kernel_shape=[4], strides=[4])", "1, 1, n",
     "float32[1, 1, max(n // 4, 1)]", "AveragePool", "still has a window of 4 on axis 2; an adaptive pool would"},
    {"MaxPool(float32[1, 1, 8], kernel_shape=[3], strides=[2], pads=[0, 1])", "1, 1, n",
     NULL, NULL, "has the uneven pads [0, 1], which made its stride of 2 fit"},
    {"MaxPool(float32[1, 1, 8], kernel_shape=[3], strides=[2], pads=[0, 1])", "1, 1, 2*n",
     "float32[1, 1, n0_2 // 2]", "MaxPool", ""},
    {"MaxPool(Pad(float32[1, 1, 7], [0, 0, 0, 0, 0, 1]), kernel_shape=[2], strides=[2])", "1, 1, n",
     NULL, NULL, "which made its stride of 2 fit, and so may have followed from"},
    {"ConvTranspose(float32[1, 1, 4], Reshape([1.0, 1.0], [1, 1, 2]), output_shape=[5])", "1, 1, n",
     NULL, NULL, "has an output_shape, which does not show what it gives for a"},

    /* What cannot be asked for. */
    {"x = float32[5]; If(bool[], then_branch={return Neg(x)}, else_branch={return x})", "n",
     NULL, NULL, "takes x, whose size is now free, and dimex cannot tell what"},
    {"Relu(float32[1, 1])", "batch, n", NULL, NULL, "has a dim of 1 besides the batch, and nothing shows which"},
    {"Relu(float32[1, 1])", "batch, batch", NULL, NULL, "can have the batch only as a factor of one dim"},
    {"Relu(float32[1, 4])", "n", NULL, NULL, "has another rank than its new shape"},

    /* The batch is found on any axis, and as a factor. */
    {"Softmax(float32[5, 1, 4])", "5, n, 4", "float32[5, n, 4]", "Softmax", ""},
    {"Add(float32[1, 4], float32[3, 4])", "b, 4|3*b, 4", "float32[3*b, 4]", "Reshape Expand Reshape Add", ""},
    {"Relu(float32[1, 4])", "?, ?", "float32[batch, size]", "Relu", ""},
};
/* clang-format on */

static const dx_shape *parse_shape(dx_analysis *analysis, char *text)
{
    dx_expr dims[8];
    int rank = 0;
    for (char *rest, *dim = strtok_r(text, ", ", &rest); dim; dim = strtok_r(NULL, ", ", &rest))
        dims[rank++] = *dim == '?' ? DX_NO_EXPR : parse(dim);
    return dx_shape_new_tensor(analysis, DX_DTYPE_UNKNOWN, rank, dims, NULL);
}

static void collect(const char *text, void *notices)
{
    dx_text_format(notices, "%s\n", text);
}

START_TEST(frees_or_refuses)
{
    row r = rows[_i];
    dx_graph *graph = build_program(r.program);
    dx_analysis *analysis = dx_graph_analysis(graph);
    const dx_shape *shapes[MAX_INPUTS] = {0};
    char *rest = (char *)keep_text(strdup(r.dims ? r.dims : ""));
    for (int i = 0; *rest && i < MAX_INPUTS; i++)
        shapes[i] = parse_shape(analysis, strtok_r(rest, "|", &rest));

    dx_text said = {.ctx = ctx};
    dx_status status =
        dx_pass_make_dynamic(analysis, shapes, r.dims ? NULL : "batch", collect, &said);
    const char *notices = keep_text(dx_text_finish(&said));
    if (!r.outputs) {
        ck_assert_int_ne(status, DX_OK);
        assert_contains(dx_context_message(ctx), r.part);
        return;
    }
    assert_succeeds(status);
    ck_assert_str_eq(show_outputs(graph), r.outputs);
    ck_assert_str_eq(show_op_types(graph), r.ops);
    if (!strstr(notices, r.part))
        assert_contains(print_pir(graph), r.part);
}
END_TEST

START_TEST(takes_only_onnx)
{
    dx_graph *graph =
        build_pir("^%x : tensor<1x4xf32>; (%y) = pd_op.relu (%x); () = cf.yield (%y)");
    ck_assert_int_eq(dx_pass_make_dynamic(dx_graph_analysis(graph), NULL, "batch", NULL, NULL),
                     DX_ERROR_ARGUMENT);
    assert_contains(dx_context_message(ctx), "ONNX");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, frees_or_refuses, 0, COUNT(rows));
    tcase_add_test(tests, takes_only_onnx);
}
