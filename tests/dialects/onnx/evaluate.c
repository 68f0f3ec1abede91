/* What make-static computes for an op on constants. */
#include "base/text.h"
#include "passes/array.h"
#include "support/pir_texts.h"

#define M "Reshape([1, 2, 3, 4, 5, 6], [2, 3])"
#define F "Reshape([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [2, 3])"
#define SQUARE "Reshape([1, 2, 3, 4], [2, 2])"
#define ROW(list) "Reshape(" list ", [1, 1, 1, -1])"
#define WIDTH(n) ", _, _, [1, 1, 1, " n "]"

/* The elements, to four digits. Or else the ops that stay. */
/* clang-format off */
static const struct {
    const char *program, *result;
} rows[] = {
    {"Range(0.5, 2.0, 0.5)", "0.5 1 1.5"},
    {"Range(7, 0, -3)", "7 4 1"},
    {"ConstantOfShape([2], value=tensor([2.5]))", "2.5 2.5"},
    {"Neg(Constant(value_floats=[1.0, 2.0]))", "-1 -2"},
    {"Sin(Constant(value=tensor([0.0, 1.0])))", "0 0.8415"},
    {"Shape(float32[2, 3, 4], start=-2)", "3 4"},
    {"Size(float32[2, 3])", "6"},
    {"EyeLike(float32[2, 3], k=1)", "0 1 0 0 0 1"},
    {"OneHot([1, -1], 3, [5, 7])", "5 7 5 5 5 7"},
    {"Neg(NonZero(Reshape([0.0, 2.0, 3.0, 0.0], [2, 2])))", "0 -1 -1 0"},

    {"Cos(Mul(Cast(Range(0, 3, 1), to=1), Pow(100.0, -0.5)))", "1 0.995 0.9801"},
    {"Div([7, -7], [2])", "3 -3"},
    {"Mod([7, -7], [3])", "1 2"},
    {"Mod([7.5, -7.5], [2.0], fmod=1)", "1.5 -1.5"},
    {"Pow([2, 3], [3])", "8 27"},
    {"Sign([-2.5, 0.0, 3.0])", "-1 0 1"},
    {"Abs(Sub([1, 9], [4]))", "3 5"},
    {"Max([1, 5], [3], [4, 0])", "4 5"},
    {"Sum([1.0], [2.0, 3.0], [4.0])", "7 8"},
    {"Round([0.5, 1.5, -2.7])", "0 2 -3"},
    {"Add(Floor(Exp([1.0])), Ceil(Log([2.0])))", "3"},
    {"Clip([-3.0, 0.5, 3.0], -1.0, 1.0)", "-1 0.5 1"},
    {"Atan([1.0])", "0.7854"},
    {"IsInf(Log([0.0, 1.0]))", "1 0"},
    {"BitwiseXor(BitwiseAnd([12], [10]), BitwiseOr([1], [2]))", "11"},
    {"Not(Less(Sin([0.5, 4.0]), [0.0]))", "1 0"},
    {"Or(GreaterOrEqual([1, 2], [2]), [false])", "0 1"},
    {"Cast(Sin([0.0, 1.0]), to=9)", "0 1"},
    {"Cast(Cast([1.5, 70000.0], to=10), to=11)", "Cast Cast"},
    {"Cast([0.1, -65504.0, 0.00001], to=10)", "0.09998 -6.55e+04 1.001e-05"},
    {"Cast([3], to=16)", "3"},
    {"Softmax([0.0, 0.0, 1.0])", "0.2119 0.2119 0.5761"},
    {"LeakyRelu([-2.0, 2.0], alpha=0.25)", "-0.5 2"},
    {"BatchNormalization(Reshape([1.0, 2.0], [1, 2, 1]), [2.0, 3.0], [1.0, 1.0], [0.0, 0.0], [4.0, 1.0], epsilon=0.0)", "2 7"},

    {"Transpose(" M ")", "1 4 2 5 3 6"},
    {"Slice(" M ", [-1], [-9], [1], [-2])", "3 1 6 4"},
    {"Expand([1, 2], [2, 1])", "1 2 1 2"},
    {"Tile(" SQUARE ", [1, 2])", "1 2 1 2 3 4 3 4"},
    {"Concat(" M ", " SQUARE ", axis=-1)", "1 2 3 1 2 4 5 6 3 4"},
    {"a, b = Split(Sin(" F "), [2, 1], axis=1); Neg(b)", "-0.1411 0.2794"},
    {"Trilu(" M ", 1)", "0 2 3 0 0 6"},
    {"Trilu(" M ", upper=0)", "1 0 0 4 5 0"},
    {"Pad([1, 2, 3], [2, -1], 9)", "9 9 1 2"},
    {"Pad([1, 2, 3], [2, 1], mode='reflect')", "3 2 1 2 3 2"},
    {"Pad(" SQUARE ", [1, 0], _, [1], mode='edge')", "1 1 2 3 3 4"},
    {"Gather(" M ", [-1, 0], axis=1)", "3 1 6 4"},
    {"GatherElements(" M ", Reshape([2, 0], [2, 1]), axis=1)", "3 4"},
    {"GatherND(" M ", Reshape([1, 2, 0, 1], [2, 2]))", "6 2"},
    {"GatherND(" M ", Reshape([2, 0], [2, 1]), batch_dims=1)", "3 4"},
    {"ScatterND(" M ", Reshape([1], [1, 1]), Reshape([7, 8, 9], [1, 3]))", "1 2 3 7 8 9"},
    {"ScatterElements([1.0, 2.0], [1, 1], [5.0, 6.0], reduction='add')", "1 13"},

    {"ReduceMean(" F ", [1])", "2 5"},
    {"ReduceProd(" F ", [1])", "6 120"},
    {"ReduceMax(" M ", [0])", "4 5 6"},
    {"ArgMin([3, 1, 1], select_last_index=1)", "2"},
    {"ArgMax(" F ", axis=1)", "2 2"},
    {"CumSum(" F ", 1)", "1 3 6 4 9 15"},
    {"CumSum(" M ", 0, exclusive=1, reverse=1)", "4 5 6 0 0 0"},
    {"MatMul(" SQUARE ", " M ")", "9 12 15 19 26 33"},
    {"MatMul([1, 2], Reshape(" M ", [1, 2, 3]))", "9 12 15"},
    {"Gemm(" F ", " F ", [1.0], transB=1)", "15 33 33 78"},
    {"Einsum(" SQUARE ", " M ", equation='ij,jk->ki')", "9 19 12 26 15 33"},

    {"Resize(" ROW("[1.0, 3.0]") WIDTH("4") ")", "1 1 3 3"},
    {"Resize(" ROW("[1.0, 3.0]") ", _, [1.0, 1.0, 1.0, 2.0], mode='linear')", "1 1.5 2.5 3"},
    {"Resize(" ROW("[1.0, 3.0]") WIDTH("3") ", mode='linear', coordinate_transformation_mode='align_corners')", "1 2 3"},
    {"Resize(" ROW("[1.0, 3.0]") WIDTH("4") ", mode='cubic', coordinate_transformation_mode='asymmetric')", "1 2 3 3.188"},
    {"Resize(" ROW("[1.0, 3.0]") WIDTH("4") ", mode='linear', antialias=1)", "Resize"},

    /* Runtimes disagree on these, unless the result leaves that element out. */
    {"Cast(Div(Log([4.0]), Log([2.0])), to=7)", "Log Log Div Cast"},
    {"Cast(Log([0.0, 3.0]), to=7)", "Log Cast"},
    {"Where([false, true], Cast(Log([0.0, 3.0]), to=7), [5])", "5 1"},
    {"Add([9223372036854775807], [1])", "Add"},
    {"Cast([300], to=3)", "Cast"},
    {"Sqrt([-1.0])", "Sqrt"},
    {"Min(Neg([0.0]), [0.0])", "Min"},
    {"Clip(Log([0.0]), _, 1.0)", "Clip"},
    {"ScatterElements([1, 2], [0, 0], [5, 6])", "ScatterElements"},
    {"opset 9; OneHot(Cast(Mul(Sin([4.0]), 2.0), to=7), 3, [5, 7])", "Sin Mul Cast OneHot"},
    {"Sin(Exp([20.0]))", "Exp Sin"},

    /* A quantised model keeps its form, and chance is no constant. */
    {"DequantizeLinear(int8([1, 2]), 0.5)", "DequantizeLinear"},
    {"RandomUniformLike([1.0])", "RandomUniformLike"},
};
/* clang-format on */

static const char *show_result(dx_graph *graph)
{
    const char *ops = show_op_types(graph);
    if (strcmp(ops, "Identity") != 0)
        return ops;
    dx_array y;
    ck_assert(dx_read_contents(graph, &graph->arena,
                               graph->top->ops.items[0]->operands[0]->constant, &y));
    dx_text text = {.ctx = ctx};
    for (int64_t i = 0; i < y.count; i++) {
        dx_element x = dx_array_get(&y, i);
        dx_text_format(&text, "%s%.4g", i ? " " : "",
                       dx_dtype_is_float(y.dtype) ? x.real : (double)x.integer);
    }
    return keep_text(dx_text_finish(&text));
}

START_TEST(computes)
{
    dx_graph *graph = build_program(rows[_i].program);
    assert_succeeds(dx_pass_make_static(dx_graph_analysis(graph), 0, NULL));
    const char *result = show_result(graph);
    ck_assert_msg(strcmp(result, rows[_i].result) == 0, "%s gives %s", rows[_i].program, result);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, computes, 0, COUNT(rows));
}
