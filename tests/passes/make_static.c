#include "passes/array.h"
#include "support/pir_texts.h"
#include "support/protos.h"

#define X "x = float32[2, 3, 4]; "
#define CONV "c = Conv(float32[1, 1, 3, 3], Reshape([2.0, 3.0], [2, 1, 1, 1])); "
#define LINEAR "m = Add(MatMul(float32[2, 3, 1], Reshape([2.0, 3.0], [1, 2])), [1.0, 5.0]); "
#define PER_CHANNEL(list) "Reshape(" list ", [2, 1, 1])"

/* clang-format off */
static const struct {
    const char *program, *ops;
} rows[] = {
    {"assume s == 600; x = float32[s]; Mul(x, Sin(Cast(Range(0, Size(x), 1), to=1)))", "Mul"},
    {X "Add(Relu(x), Relu(x))", "Relu Add"},
    {X "Add(Softmax(x, axis=0), Softmax(x, axis=1))", "Softmax Softmax Add"},
    {X "Sub(Add(x, [1.5]), Add(x, [1.5]))", "Add Sub"},
    {X "Add(RandomUniformLike(x), RandomUniformLike(x))", "RandomUniformLike RandomUniformLike Add"},
    {X "Identity(Relu(x))", "Relu"},
    {X "Identity(x)", "Identity"},

    {X "Flatten(Unsqueeze(Reshape(x, [6, 4]), [0]))", "Reshape"},
    {X "Neg(Transpose(Transpose(x)))", "Neg"},
    {X "Transpose(Transpose(x, perm=[1, 0, 2]), perm=[0, 2, 1])", "Transpose"},
    {X "Reshape(Transpose(Reshape(x, [6, 4])), [4, 2, 3])", "Transpose"},
    {X "Reshape(Transpose(Reshape(x, [2, 1, 12]), perm=[1, 0, 2]), [24])", "Reshape"},
    {X "Transpose(Reshape(Transpose(x), [2, 6, 2]))", "Transpose Reshape Transpose"},
    {X "r = Reshape(x, [24]); Concat(Reshape(r, [6, 4]), Relu(Reshape(r, [-1, 4])), axis=0)", "Reshape Relu Concat"},
    {"Reshape(Gather(float32[1, 6], 0), [2, 3])", "Reshape"},
    {"Gather(float32[2, 6], [1, 0])", "Gather"},

    {X "Neg(Div(Mul([1.0], Pow(x, 1.0)), [1.0]))", "Neg"},
    {"Neg(Mul(float32[1], [1.0, 1.0]))", "Mul Neg"},
    {X "Neg(Add(x, [0.0]))", "Add Neg"},
    {X "Softmax(Add(x, [0.0]))", "Softmax"},
    {"Neg(Add(int64[3], [0]))", "Neg"},
    {X "Neg(Where([false], [1.0], x))", "Neg"},
    {X "Where(Not(bool[4]), [1.0], x)", "Where"},
    {X "Add(x, Expand(float32[4], [2, 3, 4]))", "Add"},
    {"Add(float32[1], Expand(float32[4], [2, 4]))", "Expand Add"},
    {X "Neg(Dropout(Pad(x, [0, 0, 0, 0, 0, 0])))", "Neg"},
    {X "Neg(Dropout(x, 0.5, true))", "Dropout Neg"},
    {"Not(Cast(Cast(bool[30], to=7), to=9))", "Not"},
    {X "Cast(Cast(x, to=10), to=1)", "Cast Cast"},

    {"assume n == 5; Neg(Slice(float32[n], [-1], [2147483647], [0], [-1]))", "Slice Neg"},
    {X "Concat(Concat(x, x, axis=2), float32[2, 3, 0], x, axis=-1)", "Concat"},
    {X "Concat(Concat(x, x, axis=0), float32[4, 1, 4], axis=1)", "Concat Concat"},
    {X "Slice(Slice(x, [1], [3], [1]), [0], [4], [2], [2])", "Slice"},
    {X "Sub(Slice(x, [2], [4], [2]), Slice(x, [0], [2], [2]))", "Split Sub"},
    {"opset 11; " X "Sub(Slice(x, [2], [4], [2]), Slice(x, [0], [2], [2]))", "Split Sub"},
    {X "Sub(Slice(x, [1], [3], [2]), Slice(x, [0], [2], [2]))", "Slice Slice Sub"},

    {"Conv(Pad(float32[1, 1, 3, 3], [0, 0, 1, 0, 0, 0, 2, 1]), float32[1, 1, 2, 2], pads=[1, 1, 0, 0])", "Conv"},
    {"Conv(Pad(float32[1, 1, 3, 3], [0, 0, 1, 0, 0, 0, 2, 1], 1.0), float32[1, 1, 2, 2])", "Pad Conv"},
    {CONV "Add(c, [1.0, 2.0, 3.0])", "Conv Add"},
    {CONV "Add(c, Mul(c, 2.0))", "Conv Mul Add"},
    {"Add(MatMul(float32[2, 3], float32[3, 2]), [1.0, 2.0])", "Gemm"},
    {LINEAR "Mul(Transpose(m), [2.0, 3.0])", "MatMul Add Transpose Mul"},
    {X "ConcatFromSequence(SequenceConstruct(x, x, x), axis=-1, new_axis=1)", "Unsqueeze Concat"},
};

/* The weights and the bias of the first op, and of the second if there is one. */
static const struct {
    const char *program;
    double constants[4];
} layers[] = {
    {CONV "BatchNormalization(c, [4.0, 1.0], [1.0, 2.0], [1.0, 0.0], [4.0, 1.0], epsilon=0.0)", {4, 3, -1, 2}},
    {CONV "Mul(Add(c, " PER_CHANNEL("[1.0, 2.0]") "), " PER_CHANNEL("[2.0, 3.0]") ")", {4, 9, 2, 6}},
    {LINEAR "Mul(m, [2.0, 3.0])", {4, 9, 2, 15}},
    {LINEAR "Mul(Transpose(m), 0.5)", {1, 1.5, 0.5, 2.5}},
};
/* clang-format on */

static dx_status make_static(dx_analysis *analysis)
{
    return dx_pass_make_static(analysis, 0, NULL);
}

START_TEST(leaves)
{
    dx_graph *graph = build_program(rows[_i].program);
    const char *name = dx_value_name(dx_block_output(graph->top, 0));
    apply_pass(graph, make_static);
    ck_assert_msg(strcmp(show_op_types(graph), rows[_i].ops) == 0, "%s leaves %s", rows[_i].program,
                  show_op_types(graph));
    ck_assert_str_eq(dx_value_name(dx_block_output(graph->top, 0)), name);
}
END_TEST

START_TEST(reweights_a_layer)
{
    dx_graph *graph = build_program(layers[_i].program);
    apply_pass(graph, make_static);
    const dx_op *first = graph->top->ops.items[0];
    const dx_value *constants[] = {first->operands[1], first->operand_count > 2
                                                           ? first->operands[2]
                                                           : graph->top->ops.items[1]->operands[1]};
    for (int i = 0; i < 4; i++)
        ck_assert_double_eq(dx_tensor_float(constants[i / 2]->constant, i % 2),
                            layers[_i].constants[i]);
}
END_TEST

START_TEST(composes_transposes)
{
    dx_graph *graph =
        build_program("Transpose(Transpose(float32[2, 2, 2], perm=[1, 0, 2]), perm=[0, 2, 1])");
    apply_pass(graph, make_static);
    size_t count;
    const int64_t *order = dx_op_get_ints(graph->top->ops.items[0], "perm", &count);
    ck_assert_mem_eq(order, ((int64_t[]){1, 2, 0}), 3 * sizeof *order);
}
END_TEST

START_TEST(keeps_to_the_limit_and_says_so)
{
    dx_graph *graph = build_program("Add(float32[1], Expand(Sin([1.0]), [300]))");
    char *notes;
    assert_succeeds(dx_pass_make_static(dx_graph_analysis(graph), 1199, &notes));
    ck_assert_str_eq(show_op_types(graph), "Expand Add");
    assert_contains(keep_text(notes), "would be too large");
    assert_succeeds(dx_pass_make_static(dx_graph_analysis(graph), 1200, &notes));
    ck_assert_str_eq(show_op_types(graph), "Add");
    ck_assert_str_eq(keep_text(notes), "");
}
END_TEST

/* Contents that are too many for the analysis, as a list of numbers and in a file of their own. */
START_TEST(reads_and_writes_large_constants)
{
    enum {
        SIZE = 300
    };
    int32_t numbers[SIZE];
    dx_text text = {.ctx = ctx};
    dx_text_put(&text,
                "input{x = int32[300]} node{a = Neg(w)} node{y = Add(x, a)} output{y = int32[300]} "
                "initializer{1:300 2:6 8:'w' ");
    for (int i = 0; i < SIZE; i++) {
        numbers[i] = i;
        if (_i == 0)
            dx_text_format(&text, "5:%d ", i);
    }
    dx_text_put(&text, _i == 0 ? "}" : "13{1:'location' 2:'w.bin'} 14:1}");
    put_file("w.bin", (dx_span){(const char *)numbers, sizeof numbers});
    put_file("m.onnx", encode_model(keep_text(dx_text_finish(&text)), ""));
    dx_graph *graph = dx_read_file(ctx, "m.onnx");
    assert_succeeds(make_static(dx_graph_analysis(graph)));
    dx_onnx_write_options options = {.size = sizeof options, .data_file = _i ? "out.bin" : NULL};
    assert_succeeds(dx_onnx_write_file(graph, "out.onnx", &options, NULL));
    dx_graph_free(graph);

    graph = dx_read_file(ctx, "out.onnx");
    ck_assert_str_eq(show_op_types(graph), "Add");
    dx_array a;
    ck_assert(
        dx_read_contents(graph, &graph->arena, dx_graph_find_value(graph, "a")->constant, &a));
    ck_assert_int_eq(dx_array_get(&a, SIZE - 1).integer, 1 - SIZE);
    dx_graph_free(graph);
}
END_TEST

START_TEST(names_the_dims_that_have_no_size)
{
    dx_graph *graph = build_program("assume b == 2; x = float32[b, s]; Neg(Identity(x))");
    ck_assert_int_eq(make_static(dx_graph_analysis(graph)), DX_ERROR_ARGUMENT);
    assert_contains(dx_context_message(ctx), "x is float32[2, s]");
    ck_assert_str_eq(show_op_types(graph), "Identity Neg");
}
END_TEST

START_TEST(refuses_an_input_that_a_runtime_must_not_know)
{
    dx_graph *graph = build_program(
        "assume n == 6; x = float32[n]; If(bool[], then_branch={return Squeeze(Neg(x), "
        "[0])}, else_branch={return x})");
    if (_i)
        dx_value_set_type(dx_graph_find_value(graph, "x"), DX_FLOAT32, 1, (dx_expr[]){parse("6")});
    ck_assert_int_eq(make_static(dx_graph_analysis(graph)), DX_ERROR_LIMIT);
    assert_contains(dx_context_message(ctx), "input x cannot become static");
    assert_contains(dx_context_message(ctx), "If");
}
END_TEST

START_TEST(folds_the_shapes_of_a_paddle_program)
{
    dx_graph *graph =
        build_pir("^%x : tensor<2x3xf32>; (%s) = pd_op.shape64 (%x); (%y) = pd_op.reshape (%x, "
                  "%s); (%z) = pd_op.exp (%y); () = cf.yield (%z)");
    char *notes;
    assert_succeeds(dx_pass_make_static(dx_graph_analysis(graph), 0, &notes));
    ck_assert_str_eq(show_op_types(graph), "pd_op.exp");
    assert_contains(keep_text(notes), "only shapes are folded");
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, reads_and_writes_large_constants, 0, 2);
    tcase_add_loop_test(tests, leaves, 0, COUNT(rows));
    tcase_add_loop_test(tests, reweights_a_layer, 0, COUNT(layers));
    tcase_add_test(tests, composes_transposes);
    tcase_add_test(tests, keeps_to_the_limit_and_says_so);
    tcase_add_test(tests, names_the_dims_that_have_no_size);
    tcase_add_loop_test(tests, refuses_an_input_that_a_runtime_must_not_know, 0, 2);
    tcase_add_test(tests, folds_the_shapes_of_a_paddle_program);
}
