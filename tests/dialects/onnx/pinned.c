#include "dialects/onnx/pinned.h"
#include "passes/edit.h"
#include "support/programs.h"

/* clang-format off */
#define X "assume n >= 0; x = float32[n, 3]; r = Neg(x); other = Abs(x); "
#define IF(condition, then) "If(" condition ", then_branch={return " then "}, else_branch={return x})"
#define STACK(trips) "Loop(" trips ", true, body={i = int64[]; c = bool[]; y = Relu(r); return c, y})"
#define SIZE(x, axis) "Unsqueeze(Gather(Shape(" x "), " axis "), [0])"

/* Whether r is pinned, and with it x. */
static const struct {
    const char *program;
    bool pins, pins_all;
} rows[] = {
    {X IF("bool[]", "Squeeze(r, [1])"), true, false},
    {X IF("false", "Transpose(r)"), true, false},
    {X "y = " IF("Equal(Size(x), 3)", "Squeeze(r, [0])") "; Add(Split(x, [2]), y)", true, false},
    {X IF("false", "Identity(r)"), false, false},
    {X IF("bool[]", "Squeeze(r, [0])"), false, false},
    {X IF("bool[]", IF("false", "Squeeze(r, [1])")), true, false},
    {X "twin = Neg(x);" IF("false", "Transpose(twin)"), true, false},
    {X "my.Search(x, decoder={return Relu(r)})", true, false},

    {"opset 10; " X IF("bool[]", "Transpose(r)"), true, false},
    {"opset 10; " X IF("bool[]", "Relu(r)"), false, false},

    {X STACK("Size(x)"), true, false},
    {X STACK("2"), false, false},

    {X "Slice(r, [2], [9223372036854775807], [1], [-1])", true, true},
    {X "Slice(r, [2], [9223372036854775807], [1], [1])", false, false},
    {X "Gather(r, Range(-2, 0, 1), axis=1)", true, true},
    {X "Gather(r, Range(0, 2, 1), axis=1)", false, false},
    {X "Concat(r, Unsqueeze(x, [0]), axis=0)", true, false},
    {X "Concat(r, float32[2, 4], axis=0)", true, false},
    {X "Concat(r, float32[n, 4], axis=-1)", false, false},
    {X "Reshape(Slice(r, [0], [0]), [-1, 0], allowzero=1)", true, false},
    {X "MaxPool(Unsqueeze(r, [0]), kernel_shape=[2], dilations=[2], auto_pad='SAME_UPPER')", true, true},
    {X "Resize(r, _, _, [6], axes=[-1], keep_aspect_ratio_policy='not_larger')", true, true},
    {X "ConvTranspose(float32[1, 1, 4], float32[1, 1, 1], output_shape=[3])", true, true},
    {"opset 18; " X "MaxPool(Unsqueeze(r, [0]), kernel_shape=[3], strides=[2], pads=[2, 2], ceil_mode=1)", true, true},
    {"opset 18; " X "MaxPool(Unsqueeze(r, [0]), kernel_shape=[3], strides=[2], ceil_mode=1)", false, false},
    {X "AveragePool(Slice(Unsqueeze(r, [0, 1]), [0, 0], [0, 0]), kernel_shape=[1, 1])", true, false},
    {"opset 10; " X "Flatten(r, axis=-1)", true, false},
    {X "NonZero(float32[])", true, true},

    /* Once the 3 is folded, the target has one computed part beside a copied dim. */
    {X "Reshape(r, Concat(" SIZE("r", "0") ", int64[1], Mul(" SIZE("x", "1") ", 1), axis=0))", true, false},
    {X "Reshape(r, Concat(" SIZE("x", "0") ", Mul(" SIZE("x", "1") ", 1), axis=0))", true, false},
    {X "Reshape(r, Concat(" SIZE("r", "0") ", [-1], axis=0))", false, false},
};
/* clang-format on */

START_TEST(row)
{
    dx_graph *graph = build_program(rows[_i].program);
    dx_analysis *analysis = dx_graph_analysis(graph);
    ck_assert_msg(dx_analysis_infer_all(analysis) == DX_OK, "%s", dx_context_message(ctx));
    dx_editor e = {.analysis = analysis,
                   .ctx = ctx,
                   .graph = graph,
                   .build = graph->dialect->builders,
                   .arena.ctx = ctx};
    dx_find_pinned(&e, NULL);
    const bool *pinned = e.pinned;
    ck_assert_int_eq(pinned[dx_graph_find_value(graph, "r")->id], rows[_i].pins);
    ck_assert_int_eq(pinned[dx_graph_find_value(graph, "x")->id], rows[_i].pins);
    ck_assert_int_eq(pinned[dx_graph_find_value(graph, "other")->id], rows[_i].pins_all);
    dx_arena_free(&e.arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, row, 0, COUNT(rows));
}
