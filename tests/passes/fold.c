#include "base/text.h"
#include "ir/ir.h"
#include "support/programs.h"

#define DIM(x, axis) "Unsqueeze(Gather(Shape(" x "), " axis "), [0])"

static const struct {
    const char *program, *ops, *result;
} rows[] = {
    {"x = float32[2, 3]; ConstantOfShape(Mul(Shape(x), [2]))", "ConstantOfShape", "float32[4, 6]"},
    {"x = float32[b, s, 32]; Reshape(x, Concat(" DIM("x", "0") "," DIM("x",
                                                                       "1") ", [4, 8], axis=0))",
     "Reshape", "float32[b, s, 4, 8]"},
    {"x = float32[b, s, 8]; Reshape(x, Concat(Mul(" DIM("x", "0") "," DIM(
         "x", "1") "), [8], axis=0), allowzero=1)",
     "Reshape", "float32[b*s, 8]"},
    {"x = float32[b, s, t]; Reshape(x, Concat(" DIM("x", "0") ", Mul(" DIM("x", "1") "," DIM(
         "x", "2") "), axis=0), allowzero=1)",
     "Shape Gather Gather Gather Mul Concat Reshape", "float32[b, s*t]"},
    {"assume b >= 1; x = float32[b, s, t]; Reshape(x, Concat(" DIM("x", "0") ", Mul(" DIM(
         "x", "1") "," DIM("x", "2") "), axis=0), allowzero=1)",
     "Reshape", "float32[b, s*t]"},
    {"s = Shape(float32[a, b]); Expand(float32[1], Where(Equal(s, [-1]), [1], s))", "Shape Expand",
     "float32[a, b]"},
    {"f = Cast(Shape(float32[n]), to=1); ConstantOfShape(Cast(Ceil(Div(Add(Mul(f, 2.0), 0.0), "
     "8.0)), to=7))",
     "Shape Gather Add Div ConstantOfShape", "float32[(n + 3) // 4]"},
    {"x = float32[a, b]; Neg(Cast(Expand(Reshape(Identity(x), Shape(x)), [1, 1]), to=1))", "Neg",
     "float32[a, b]"},
    {"Neg(Slice(float32[n], [0], [9223372036854775807]))", "Neg", "float32[n]"},
    {"Neg(Slice(float32[n], [-1], [-9223372036854775807], [0], [-1]))", "Slice Neg", "float32[n]"},
    {"Neg(Transpose(float32[n, n]))", "Transpose Neg", "float32[n, n]"},
    {"Neg(Transpose(float32[n, n], perm=[0, 1]))", "Neg", "float32[n, n]"},
    {"Neg(Slice(float32[n], [0], [1]))", "Slice Neg", "float32[1]"},
    {"Neg(Reshape(float32[a], Shape(float32[b]), allowzero=1))", "Shape Reshape Neg", "float32[a]"},
    {"x = float32[n]; Add(x, Slice(x, [0], [512]))", "Slice Add", "float32[n]"},
    {"x = float32[n]; unused = Gather(x, 5); Identity(x)", "Identity", "float32[n]"},
    {"x = float32[n, 3]; y = If(Equal(Gather(Shape(x), 1), 3), then_branch={return Add(Relu(x), "
     "1.0)}, else_branch={return Neg(x)})",
     "Relu Add", "float32[n, 3]"},
    {"x = float32[n]; Abs(If(true, then_branch={return If(false, then_branch={return x}, "
     "else_branch={return Neg(x)})}, else_branch={return x}))",
     "Neg Abs", "float32[n]"},
    {"x = float32[n]; If(Greater(Size(x), 0), then_branch={return Relu(x)}, else_branch={return "
     "Neg(x)})",
     "Size Greater If { Neg } { Relu }", "float32[n]"},
    {"assume n == 6; x = float32[n, m]; y = float32[k]; MatMul(y, Reshape(x, [6, -1]))", "MatMul",
     "float32[m]"},

    /* It enters subgraphs. What one of them holds is of no use to another. */
    {"x = float32[n]; If(bool[], then_branch={return Neg(Reshape(x, Shape(x)))}, "
     "else_branch={return Expand(Abs(x), Shape(x))})",
     "If { Abs Shape Expand } { Neg }", "float32[n]"},
    {"x = float32[n, 3]; Loop(4, _, x, body={i = int64[]; c = bool[]; v = float32[...]; y = "
     "If(Equal(Gather(Shape(v), 1), 3), then_branch={return Relu(v)}, else_branch={return "
     "Neg(v)}); return c, y})",
     "Loop { Relu }", "float32[n, 3]"},
    {"x = float32[n]; y = float32[m]; If(bool[], then_branch={return Neg(Reshape(x, Shape(y), "
     "allowzero=1))}, else_branch={return x})",
     "If { } { Shape Reshape Neg }", "float32[n]"},

    /* Sequences of known length */
    {"s = SplitToSequence(float32[n, 6], 4, axis=1); Concat(SequenceAt(s, -1), SequenceAt(s, 0), "
     "axis=1)",
     "Split Concat", "float32[n, 6]"},
    {"x = float32[n]; s = SplitToSequence(x, Concat([0], Shape(x), axis=0)); Neg(SequenceAt(s, 1))",
     "Shape Concat Split Neg", "float32[n]"},
    {"SequenceAt(SplitToSequence(float32[3, n], keepdims=0), 1)", "Gather", "float32[n]"},
    {"Neg(SequenceAt(SplitToSequence(float32[n, 3]), 0))", "SplitToSequence SequenceAt Neg",
     "float32[1, 3]"},
    {"s = SequenceInsert(SequenceInsert(SequenceEmpty(), float32[a]), float32[b], 0); "
     "Neg(SequenceAt(SequenceErase(s), 0))",
     "Neg", "float32[b]"},
    {"SequenceLength(Identity(SequenceConstruct(float32[a], float32[b])))", "Identity",
     "int64[] = 2"},
    {"ConcatFromSequence(SequenceConstruct(float32[a], float32[b]), axis=0)", "Concat",
     "float32[a + b]"},
    {"x = float32[n, 3]; ConcatFromSequence(SequenceConstruct(x, x), axis=1, new_axis=1)",
     "Concat Reshape", "float32[n, 2, 3]"},
    /* This one would take more ops. */
    {"x = float32[a, b]; ConcatFromSequence(SequenceConstruct(x, x), axis=0, new_axis=1)",
     "SequenceConstruct ConcatFromSequence", "float32[2, a, b]"},
    /* An optional is no constant, whatever it holds. */
    {"OptionalGetElement(Optional([1]))", "Optional OptionalGetElement", "int64[1] = [1]"},

    /* Runtimes disagree on these. */
    {"Mul(float32[n], Min(Neg([0.0]), [0.0]))", "Min Mul", "float32[n]"},
    {"Mul(float32[n], Relu(Neg([0.0])))", "Relu Mul", "float32[n]"},
    {"Mul(float32[n], Where([true], Neg([0.0]), [1.0]))", "Where Mul", "float32[n]"},
    {"Mul(float32[n], Div([0.0], [0.0]))", "Div Mul", "float32[n]"},
    {"Mul(float32[n], Clip(Div([1.0], [0.0]), 0.0))", "Clip Mul", "float32[n]"},
    {"Mul(int32[n], ReduceProd(int32([100000, 100000])))", "ReduceProd Mul", "int32[n]"},
    {"Mul(int64[n], ReduceSum([9007199254740993]))", "ReduceSum Mul", "int64[n]"},
    {"Mul(float32[n], Relu(Neg([2.0])))", "Mul", "float32[n]"},

    /* What a branch that cannot run would be invalid for stays as it is, even an input. */
    {"x = float32[n, 3]; r = Reshape(x, Shape(x)); If(bool[], then_branch={return Squeeze(r, "
     "[1])}, "
     "else_branch={return r})",
     "Shape Reshape If { } { Squeeze }", "float32[n, 3]"},

    /* onnxruntime would make [0, -1] of a copied dim and one computed part. */
    {"x = float32[b, s, t]; Reshape(x, Concat(" DIM("x", "0") ", Unsqueeze(int64[], [0]), axis=0))",
     "Shape Unsqueeze Gather Concat Reshape", "float32[b, s*t]"},
};

static void put_ops(dx_text *text, const dx_block *block)
{
    for (uint32_t i = 0; i < block->ops.count; i++) {
        dx_text_format(text, "%s%s", text->bytes.count ? " " : "", dx_op_type(block->ops.items[i]));
        DX_EACH_REGION (a, block->ops.items[i]) {
            dx_text_put(text, " {");
            put_ops(text, a->block);
            dx_text_put(text, " }");
        }
    }
}

static const char *show_ops(dx_graph *graph)
{
    dx_text text = {.ctx = ctx};
    put_ops(&text, graph->top);
    return keep_text(dx_text_finish(&text));
}

START_TEST(folds)
{
    dx_graph *graph = build_program(rows[_i].program);
    const char *name = dx_value_name(dx_block_output(dx_graph_block(graph), 0));
    ck_assert_int_eq(dx_pass_fold(dx_graph_analysis(graph)), DX_OK);
    ck_assert_msg(strcmp(show_ops(graph), rows[_i].ops) == 0, "%s leaves %s", rows[_i].program,
                  show_ops(graph));
    ck_assert_str_eq(show_value(graph, dx_block_output(dx_graph_block(graph), 0)), rows[_i].result);
    ck_assert_str_eq(dx_value_name(dx_block_output(dx_graph_block(graph), 0)), name);
}
END_TEST

/* The second is a check, which -1 makes too. */
static const char *const with_one_free_size[] = {
    "x = float32[b, 2, 4]; Reshape(x, Concat(" DIM("x", "0") ", [8], axis=0))",
    "x = float32[n]; Reshape(x, Concat(Div(Shape(x), [8]), [8], axis=0), allowzero=1)"};

START_TEST(writes_minus_one_for_a_free_size)
{
    dx_graph *graph = build_program(with_one_free_size[_i]);
    ck_assert_int_eq(dx_pass_fold(dx_graph_analysis(graph)), DX_OK);
    ck_assert_str_eq(show_ops(graph), "Reshape");
    ck_assert_str_eq(show_value(graph, graph->top->ops.items[0]->operands[1]),
                     "int64[2] = [-1, 8]");
}
END_TEST

START_TEST(fixes_an_input_once_what_pinned_it_is_gone)
{
    dx_graph *graph = build_program("assume n == 6; x = float32[n]; unused = NonZero(1.0); Neg(x)");
    ck_assert_int_eq(dx_pass_fold(dx_graph_analysis(graph)), DX_OK);
    ck_assert_str_eq(show(dx_graph_find_value(graph, "x")->type->dims[0]), "6");
}
END_TEST

START_TEST(fixes_the_inputs_that_follow_from_a_size)
{
    dx_graph *graph = build_program("assume n == 6; x = float32[n]; y = float32[k]; MatMul(x, y)");
    ck_assert_int_eq(dx_pass_fold(dx_graph_analysis(graph)), DX_OK);
    ck_assert_str_eq(show_value(graph, dx_graph_find_value(graph, "y")), "float32[6]");
    ck_assert_uint_eq(dx_analysis_guard_count(dx_graph_analysis(graph)), 0);
}
END_TEST

START_TEST(leaves_a_pinned_input_dynamic_and_keeps_the_fact)
{
    dx_graph *graph = build_program("assume n == 6; x = float32[n]; If(bool[], then_branch={return "
                                    "Squeeze(x, [0])}, else_branch={return x})");
    ck_assert_int_eq(dx_pass_fold(dx_graph_analysis(graph)), DX_OK);
    ck_assert_str_eq(show(dx_graph_find_value(graph, "x")->type->dims[0]), "n");
    ck_assert_str_eq(show_guards(graph, DX_GUARD_STATED), "n == 6");
}
END_TEST

START_TEST(keeps_the_assumptions_of_what_it_removes)
{
    dx_graph *graph = build_program(rows[6].program);
    ck_assert_int_eq(dx_pass_fold(dx_graph_analysis(graph)), DX_OK);
    assert_contains(show_guards(graph, DX_GUARD_ASSUMED), "n <= ");
}
END_TEST

static void infer_inconsistently(dx_rule *rule, void *unused)
{
    (void)unused;
    dx_expr size = dx_shape_dim(dx_rule_operand(rule, 0), 0);
    size = dx_expr_get_kind(ctx, size) == DX_EXPR_INTEGER ? dx_expr_add(ctx, size, size) : size;
    dx_rule_set_result(rule, 0,
                       dx_shape_new_tensor(dx_rule_analysis(rule), DX_FLOAT32, 1, &size, NULL));
}

START_TEST(checking_inference_finds_a_rule_that_disagrees_with_itself)
{
    dx_analysis *analysis =
        dx_graph_analysis(build_program("x = float32[n]; y = Relu(Slice(x, [1], [9])); Shape(y)"));
    dx_sizes sizes = {parse("n"), 5, 5, 5};
    size_t compared;
    ck_assert_int_eq(dx_check_inference(analysis, &sizes, 1, &compared), DX_OK);
    ck_assert_uint_eq(compared, 4);
    dx_analysis_register_rule(analysis, "Relu", infer_inconsistently, NULL);
    ck_assert_int_eq(dx_check_inference(analysis, &sizes, 1, &compared), DX_ERROR_CONTRADICTION);
    assert_contains(dx_context_message(ctx), "y is float32[min(n, 9) - 1], but");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, folds, 0, COUNT(rows));
    tcase_add_loop_test(tests, writes_minus_one_for_a_free_size, 0, COUNT(with_one_free_size));
    tcase_add_test(tests, fixes_an_input_once_what_pinned_it_is_gone);
    tcase_add_test(tests, fixes_the_inputs_that_follow_from_a_size);
    tcase_add_test(tests, leaves_a_pinned_input_dynamic_and_keeps_the_fact);
    tcase_add_test(tests, keeps_the_assumptions_of_what_it_removes);
    tcase_add_test(tests, checking_inference_finds_a_rule_that_disagrees_with_itself);
}
