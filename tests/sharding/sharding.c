#include "base/text.h"
#include "support/pir_texts.h"

/* clang-format off */
#define X(dims) "^%x : tensor<" dims "f32>;"
#define G(dims) "^%g : tensor<" dims "f32>;"
#define RESHAPE(target) "(%y) = pd_op.reshape (%x) {shape:" target "}"
#define BIG X("6x12x48x24x") RESHAPE("[1,72,48,4,6]")
#define ONES X("1x8x1x16x")

/* The mesh is 2 by 3. A mapping is written as one character for each axis, with - for none. What
 * is expected are the mappings of the last op's operands and results. */
static const struct {
    const char *program, *fact, *name, *mapping, *expected;
} rows[] = {
    {BIG, NULL, "x", "0-1-", "0-1- > -01--"},
    {BIG, NULL, "x", "1--0", "1--0 > -1-0-"},
    {BIG, NULL, "x", "-0-1", "---- > -----"}, /* 12 is inside the 72, and 3 does not divide 4. */
    {BIG, NULL, "y", "-01--", "0-1- > -01--"},
    {BIG, NULL, "y", "---01", "---0 > ---0-"},
    {X("3x4x") RESHAPE("[12]"), NULL, "x", "0-", "-- > -"},
    {X("3x4x") RESHAPE("[3,2,2]"), NULL, "x", "0-", "0- > 0--"}, /* Uneven, but on both sides alike. */
    {X("0x4x6x") RESHAPE("[0,4,6,1]"), NULL, "x", "-0-", "-0- > -0--"}, /* It is no XShape. */

    {X("(n)x(m)x12x") RESHAPE("[0,0,3,4]"), NULL, "x", "0-1", "0-1 > 0-1-"},
    {X("(n)x(m)x") RESHAPE("[-1]"), NULL, "x", "0-", "-- > -"},
    {X("(n)x(m)x") RESHAPE("[-1]"), "n % 4 == 0", "x", "0-", "0- > 0"},
    {X("(n)x(m)x") RESHAPE("[-1]"), "n % 4 == 0", "x", "1-", "-- > -"},
    {X("(n)x") RESHAPE("[-1,4]"), NULL, "x", "0", "- > --"},
    {X("(n)x") RESHAPE("[-1,4]"), "n % 8 == 0", "y", "0-", "0 > 0-"},

    {ONES "(%y) = pd_op.squeeze (%x) {axis:[]}", NULL, "x", "-0-1", "-0-1 > 01"},
    {ONES "(%y) = pd_op.squeeze (%x) {axis:[2]}", NULL, "x", "-01-", "-0-- > -0-"},
    {ONES "(%y) = pd_op.squeeze (%x) {axis:[0]}", NULL, "y", "1-0", "-1-0 > 1-0"},
    {X("(n)x16x") "(%y) = pd_op.unsqueeze (%x) {axis:[0,2]}", NULL, "x", "01", "01 > -0-1"},
    {X("(n)x16x") "(%y) = pd_op.unsqueeze (%x) {axis:[-1]}", NULL, "y", "1-0", "1- > 1--"},
    {X("4x6x") "(%y) = pd_op.flatten (%x) {start_axis:0,stop_axis:1}", NULL, "x", "0-", "0- > 0"},
    {X("4x6x") "(%y) = Flatten (%x) {axis:0}", NULL, "x", "0-", "0- > -0"},
    {X("4x6x") "(%y, %s) = reshape2 (%x) {shape:[24]}", NULL, "x", "0-", "0- > 0 -0-"},

    {X("4x6x") G("24x") "(%y) = pd_op.reshape_grad (%x, %g)", NULL, "x", "0-", "0- 0 > 0-"},
    {X("4x6x") G("24x") "(%y) = pd_op.reshape_grad (%x, %g)", NULL, "g", "0", "0- 0 > 0-"},
    {X("4x6x") G("24x") "(%y) = pd_op.reshape_grad (%x, %g)", NULL, "y", "0-", "0- 0 > 0-"},
    {X("0x4x6x") G("24x") "(%y) = reshape2_grad (%x, %g)", NULL, "x", "-0-", "-0- 0 > 0-"},
    {ONES G("8x16x") "(%y) = pd_op.squeeze_grad (%x, %g)", NULL, "g", "10", "-1-0 10 > -1-0"},
    {X("8x") G("1x8x") "(%y) = pd_op.unsqueeze_grad (%x, %g)", NULL, "g", "01", "1 -1 > 1"},

    /* Elementwise ops. An axis that broadcasts stays whole, and one that may cannot be split. */
    {X("(n)x6x") "(%y) = pd_op.relu (%x)", NULL, "x", "01", "01 > 01"},
    {X("(n)x6x") "(%y) = pd_op.relu (%x)", NULL, "y", "1-", "1- > 1-"},
    {X("(n)x6x") G("6x") "(%y) = pd_op.add (%x, %g)", NULL, "x", "01", "01 1 > 01"},
    {X("(n)x6x") G("6x") "(%y) = Mul (%x, %g)", NULL, "g", "0", "-0 0 > -0"},
    {X("(n)x6x") G("(n)x1x") "(%y) = pd_op.add (%x, %g)", NULL, "x", "01", "01 0- > 01"},
    {X("(n)x6x") G("(n)x1x") "(%y) = pd_op.add (%x, %g)", NULL, "g", "01", "0- 0- > 0-"},
    {X("(n)x6x") G("(m)x6x") "(%y) = pd_op.add (%x, %g)", NULL, "x", "01", "-1 -1 > -1"},
    {X("(n)x6x") G("(m)x6x") "(%y) = pd_op.add (%x, %g)", "m == n", "x", "01", "01 01 > 01"},
    {X("4x6x") G("6x") "^%c : tensor<4x1xb>; (%y) = Where (%c, %x, %g)", NULL, "x", "01", "0- 01 1 > 01"},
    {X("1x2x") "^const:%s : tensor<2xi64> = [4,2]; (%y) = Expand (%x, %s)", NULL, "y", "10", "-0 - > 10"},

    {X("4x(n)x6x") "(%y) = pd_op.transpose (%x) {perm:[2,0,1]}", NULL, "x", "0-1", "0-1 > 10-"},
    {X("4x(n)x6x") "(%y) = Transpose (%x) {perm:[2,0,1]}", NULL, "y", "-01", "01- > -01"},
    {X("4x6x") "(%y) = pd_op.slice (%x) {axes:[1],starts:[1],ends:[4]}", NULL, "x", "01", "0- > 0-"},

    /* A + marks each axis of the mesh over which the result is partial. */
    {X("(n)x(m)x6x") "(%y) = pd_op.sum (%x) {axis:[1]}", NULL, "x", "0-1", "0-1 > 01"},
    {X("(n)x(m)x6x") "(%y) = pd_op.sum (%x) {axis:[1]}", NULL, "x", "01-", "01- > 0- +1"},
    {X("(n)x(m)x") "(%y) = pd_op.max (%x) {axis:[0],keepdim:true}", NULL, "x", "01", "01 > -1 +0"},
    {X("(n)x(m)x") "(%y) = pd_op.max (%x) {axis:[0],keepdim:true}", NULL, "y", "01", "-1 > -1"},
    {X("(n)x(m)x") "(%y) = pd_op.mean (%x) {axis:[1]}", NULL, "x", "01", "0- > 0"},
    {X("(n)x(m)x") "(%y) = pd_op.mean (%x) {axis:[1]}", "m % 3 == 0", "x", "01", "01 > 0 +1"},
    {X("(n)x6x") "(%y) = ReduceL2 (%x) {axes:[1],keepdims:0}", NULL, "x", "01", "0- > 0"},
    {X("(n)x6x") "(%y) = pd_op.softmax (%x) {axis:-1}", NULL, "x", "01", "0- > 0-"},
    {X("(n)x6x") G("6x") "(%y) = LayerNormalization (%x, %g)", NULL, "x", "01", "0- - > 0-"},

    {X("(n)x4x") G("4x6x") "(%y) = pd_op.matmul (%x, %g)", NULL, "x", "0-", "0- -- > 0-"},
    {X("(n)x4x") G("4x6x") "(%y) = pd_op.matmul (%x, %g)", NULL, "g", "-1", "-- -1 > -1"},
    {X("(n)x4x") G("4x6x") "(%y) = MatMul (%x, %g)", NULL, "x", "10", "10 0- > 1- +0"},
    {X("(n)x4x") G("4x6x") "(%y) = MatMul (%x, %g)", NULL, "y", "01", "0- -1 > 01"},
    {X("4x4x") G("4x4x") "(%y) = pd_op.matmul (%x, %g) {transpose_x:true}", NULL, "x", "01", "01 0- > 1- +0"},
    {X("4x4x") G("4x4x") "(%y) = pd_op.matmul (%x, %g) {transpose_y:true}", NULL, "g", "01", "-1 01 > -0 +1"},
    {X("(b)x2x3x4x") G("1x4x6x") "(%y) = MatMul (%x, %g)", NULL, "x", "01--", "01-- --- > 01--"},
    {X("(b)x3x4x") G("(c)x4x6x") "(%y) = MatMul (%x, %g)", NULL, "x", "01-", "-1- --- > -1-"},
    {X("4x") G("(b)x4x6x") "(%y) = MatMul (%x, %g)", NULL, "g", "10-", "0 10- > 1- +0"},
    {X("(n)x4x") G("4x") "(%y) = MatMul (%x, %g)", NULL, "x", "10", "10 0 > 1 +0"},
    {X("4x4x") "(%y) = MatMul (%x, %x)", NULL, "x", "0-", "0- -- > 0-"},
    {X("(n)x4x") G("6x4x") "^%b : tensor<6xf32>; (%y) = Gemm (%x, %g, %b) {transB:1}", NULL, "g", "10", "-- 1- 1 > -1"},

    /* Two layers whose weights are split by columns and then by rows. */
    {X("(n)x4x") G("4x6x") "^%w : tensor<6x4xf32>; (%h) = MatMul (%x, %g); (%a) = Relu (%h);"
     "(%y) = MatMul (%a, %w)", NULL, "g", "-1", "-1 1- > -- +1"},
    {X("4x6x") "(%y) = pd_op.cumsum (%x) {axis:0}", NULL, "x", "01", " >"},

    /* Back to x, and from there forward again. */
    {X("4x6x") RESHAPE("[24]") "; (%z) = pd_op.unsqueeze (%x) {axis:[0]}", NULL, "y", "0", "0- > -0-"},
};
/* clang-format on */

static dx_sharding *sharding;

static void free_sharding(void)
{
    dx_sharding_free(sharding);
    sharding = NULL;
}

static dx_status state(dx_graph *graph, const char *name, const char *axes)
{
    int mapping[8];
    for (size_t i = 0; axes[i]; i++)
        mapping[i] = axes[i] == '-' ? -1 : axes[i] - '0';
    if (!sharding)
        sharding = dx_sharding_new(dx_graph_analysis(graph), (int64_t[]){2, 3}, 2);
    return dx_sharding_set(sharding, dx_graph_find_value(graph, name), mapping, strlen(axes));
}

static void put_mapping(dx_text *out, dx_graph *graph, const dx_value *value, const int *mapping)
{
    dx_text_put(out, mapping && out->bytes.count ? " " : "");
    for (int i = 0; mapping && i < dx_shape_rank(dx_analysis_get(dx_graph_analysis(graph), value));
         i++)
        dx_text_format(out, "%c", mapping[i] < 0 ? '-' : '0' + mapping[i]);
}

static const char *show_last_op(dx_graph *graph)
{
    const dx_block *top = dx_graph_block(graph);
    const dx_op *op = dx_block_op(top, dx_block_op_count(top) - 1);
    dx_text out = {.ctx = ctx};
    for (size_t i = 0; i < dx_op_operand_count(op); i++)
        put_mapping(&out, graph, dx_op_operand(op, i), dx_sharding_operand(sharding, op, i));
    dx_text_put(&out, " >");
    for (size_t i = 0; i < dx_op_result_count(op); i++)
        put_mapping(&out, graph, dx_op_result(op, i), dx_sharding_result(sharding, op, i));
    for (size_t axis = 0; axis < 2; axis++)
        if (dx_sharding_is_partial(sharding, op, axis))
            dx_text_format(&out, " +%zu", axis);
    return keep_text(dx_text_finish(&out));
}

START_TEST(propagates)
{
    dx_graph *graph = build_pir(rows[_i].program);
    if (rows[_i].fact)
        assert_succeeds(dx_analysis_assume(dx_graph_analysis(graph), parse(rows[_i].fact)));
    assert_succeeds(state(graph, rows[_i].name, rows[_i].mapping));
    assert_succeeds(dx_pass_sharding(sharding));
    ck_assert_str_eq(show_last_op(graph), rows[_i].expected);
}
END_TEST

START_TEST(a_reshapes_gradient_follows_x)
{
    dx_graph *graph = build_pir(X("4x6x") G("24x") "(%y) = pd_op.reshape_grad (%x, %g)");
    assert_succeeds(state(graph, "x", "--"));
    assert_succeeds(state(graph, "g", "0"));
    assert_succeeds(dx_pass_sharding(sharding));
    ck_assert_str_eq(show_last_op(graph), "-- - > --");
    ck_assert_int_eq(dx_sharding_get(sharding, dx_graph_find_value(graph, "g"))[0], 0);

    assert_succeeds(state(graph, "x", "-1"));
    ck_assert_int_eq(dx_pass_sharding(sharding), DX_ERROR_CONTRADICTION);
    assert_contains(dx_context_message(ctx), "would have to reshard x");
}
END_TEST

START_TEST(a_squeezes_gradient_leaves_x_alone)
{
    dx_graph *graph = build_pir(ONES G("8x16x") "(%y) = pd_op.squeeze_grad (%x, %g)");
    assert_succeeds(state(graph, "x", "---1"));
    assert_succeeds(state(graph, "g", "0-"));
    assert_succeeds(dx_pass_sharding(sharding));
    ck_assert_str_eq(show_last_op(graph), "---1 0- > -0--");
}
END_TEST

START_TEST(refuses_bad_mappings)
{
    dx_graph *graph = build_pir(X("4x6x"));
    static const char *const bad[][2] = {
        {"0", "one entry for each"}, {"2-", "has no axis 2"}, {"11", "splits two axes"}};
    for (size_t i = 0; i < DX_COUNT(bad); i++) {
        ck_assert_int_eq(state(graph, "x", bad[i][0]), DX_ERROR_ARGUMENT);
        assert_contains(dx_context_message(ctx), bad[i][1]);
    }
    ck_assert_ptr_null(dx_sharding_new(dx_graph_analysis(graph), (int64_t[]){2, 0}, 2));
}
END_TEST

START_TEST(the_first_operand_wins_a_conflict)
{
    dx_graph *graph = build_pir(X("4x6x") G("4x6x") "(%y) = pd_op.add (%x, %g)");
    assert_succeeds(state(graph, "x", "0-"));
    assert_succeeds(state(graph, "g", "10"));
    assert_succeeds(dx_pass_sharding(sharding));
    ck_assert_str_eq(show_last_op(graph), "0- 0- > 0-");
    assert_succeeds(state(graph, "g", "-1"));
    assert_succeeds(dx_pass_sharding(sharding));
    ck_assert_str_eq(show_last_op(graph), "01 01 > 01");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, free_sharding);
    tcase_add_loop_test(tests, propagates, 0, DX_COUNT(rows));
    tcase_add_test(tests, a_reshapes_gradient_follows_x);
    tcase_add_test(tests, a_squeezes_gradient_leaves_x_alone);
    tcase_add_test(tests, the_first_operand_wins_a_conflict);
    tcase_add_test(tests, refuses_bad_mappings);
}
