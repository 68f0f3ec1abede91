#include "support/programs.h"

static dx_graph *graph;
static dx_analysis *analysis;
static uint64_t runs_seen;

static void build(const char *program)
{
    graph = build_program(program);
    analysis = dx_graph_analysis(graph);
    ck_assert_int_eq(dx_analysis_infer_all(analysis), DX_OK);
    runs_seen = dx_analysis_rule_runs(analysis);
}

static dx_value *v(const char *name)
{
    return dx_graph_find_value(graph, name);
}

static const char *shape_of(const char *name)
{
    return show_value(graph, v(name));
}

/* Asks for every value, and counts the rules that this has needed since last time. */
static uint64_t runs_to_catch_up(void)
{
    const dx_block *top = dx_graph_block(graph);
    for (size_t i = 0; i < dx_block_op_count(top); i++)
        ck_assert_int_eq(dx_analysis_infer(analysis, dx_op_result(dx_block_op(top, i), 0)), DX_OK);
    uint64_t before = runs_seen;
    runs_seen = dx_analysis_rule_runs(analysis);
    return runs_seen - before;
}

static const char linked[] =
    "x = float32[a]; y = float32[b]; z = float32[c]; early = Neg(y); tie = MatMul(x, y);"
    "late = Add(x, y); other = Abs(z); again = MatMul(early, x)";

START_TEST(a_change_outdates_what_is_downstream)
{
    build("x = float32[n, 3]; a = Relu(x); b = Neg(a); c = Abs(b); d = Abs(a)");
    dx_value *a = v("a");
    dx_op *flip = dx_op_insert_before(dx_value_op(v("b")), "Transpose", NULL, &a, 1, 1);
    ck_assert_ptr_eq(dx_block_op(dx_graph_block(graph), 1), flip);
    ck_assert_int_eq(dx_op_set_operand(dx_value_op(v("b")), 0, dx_op_result(flip, 0)), DX_OK);
    ck_assert(!dx_analysis_has(analysis, v("c")) && dx_analysis_has(analysis, v("d")));
    ck_assert_uint_eq(runs_to_catch_up(), 3);
    ck_assert_str_eq(shape_of("c"), "float32[3, n]");
    ck_assert_uint_eq(dx_value_user_count(a), 2);
}
END_TEST

START_TEST(erasing_retracts_a_fact_and_checks_again_what_it_had_discharged)
{
    build(linked);
    ck_assert_str_eq(shape_of("early"), "float32[a]");
    ck_assert_int_eq(dx_op_erase(dx_value_op(v("tie"))), DX_OK);
    ck_assert_str_eq(shape_of("early"), "float32[b]");
    ck_assert_str_eq(shape_of("late"), "float32[broadcast(a, b)]");
    ck_assert_uint_eq(runs_to_catch_up(), 2);
    ck_assert_ptr_eq(
        dx_guard_op(dx_analysis_guard(analysis, dx_analysis_guard_count(analysis) - 1)),
        dx_value_op(v("again")));
}
END_TEST

START_TEST(replacing_keeps_the_facts_and_outdates_nothing)
{
    build("x = float32[a]; y = float32[b]; r = Reshape(x, Shape(y)); s = Neg(r); t = Abs(y)");
    dx_value *x = v("x");
    ck_assert_int_eq(dx_analysis_replace_op(analysis, dx_value_op(v("r")), &x), DX_OK);
    ck_assert_uint_eq(runs_to_catch_up(), 0);
    ck_assert_ptr_eq(dx_op_operand(dx_value_op(v("s")), 0), x);
    ck_assert_int_eq(dx_analysis_infer_all(analysis), DX_OK);
    ck_assert_str_eq(show_guards(graph, DX_GUARD_REQUIRED), "a == b");
    ck_assert_str_eq(shape_of("t"), "float32[a]");
}
END_TEST

START_TEST(a_change_inside_a_block_reaches_its_op)
{
    build("x = float32[n, 2]; t = Transpose(x); y = If(true, then_branch={return Relu(x)}, "
          "else_branch={return x})");
    dx_op *inner = dx_block_op(dx_op_get_block(dx_value_op(v("y")), "then_branch"), 0);
    ck_assert_int_eq(dx_op_set_operand(inner, 0, v("t")), DX_OK);
    ck_assert_str_eq(shape_of("y"), "float32[2, n]");
    ck_assert_int_eq(dx_op_erase(dx_value_op(v("t"))), DX_ERROR_ARGUMENT);
    ck_assert_int_eq(dx_op_set_operand(dx_value_op(v("t")), 0, dx_op_result(inner, 0)),
                     DX_ERROR_ARGUMENT);
}
END_TEST

START_TEST(an_erased_op_cannot_be_used)
{
    build(linked);
    dx_value *gone = v("other");
    ck_assert_int_eq(dx_op_erase(dx_value_op(gone)), DX_OK);
    ck_assert_int_eq(dx_op_erase(dx_value_op(gone)), DX_ERROR_ARGUMENT);
    ck_assert_int_eq(dx_value_replace_uses(v("x"), gone), DX_ERROR_ARGUMENT);
    ck_assert_ptr_null(dx_block_add_op(dx_graph_block(graph), "Neg", NULL, &gone, 1, 1));
    ck_assert_uint_eq(dx_value_user_count(v("z")), 0);
}
END_TEST

START_TEST(a_rollback_forgets_only_what_was_assumed)
{
    build("x = float32[s]; z = float32[c]; cut = Slice(x, [0], [512])");
    ck_assert_int_eq(dx_analysis_checkpoint(analysis), DX_OK);
    ck_assert_int_eq(dx_analysis_assume(analysis, parse("s <= 100")), DX_OK);
    ck_assert_int_eq(dx_analysis_assume(analysis, parse("s > 200")), DX_ERROR_CONTRADICTION);
    dx_value *inputs[] = {v("cut"), v("z")};
    for (int i = 0; i < 2; i++)
        dx_value_set_name(
            dx_op_result(dx_block_add_op(dx_graph_block(graph), "Neg", NULL, &inputs[i], 1, 1), 0),
            i ? "unrelated" : "related");
    ck_assert_uint_eq(runs_to_catch_up(), 2);
    ck_assert_str_eq(shape_of("related"), "float32[s]");

    ck_assert_int_eq(dx_analysis_rollback(analysis), DX_OK);
    ck_assert_uint_eq(runs_to_catch_up(), 1);
    ck_assert_str_eq(shape_of("related"), "float32[min(s, 512)]");
    ck_assert_str_eq(show_guards(graph, DX_GUARD_STATED), "");
    ck_assert_int_eq(dx_analysis_rollback(analysis), DX_ERROR_ARGUMENT);
}
END_TEST

START_TEST(one_rewrite_in_a_large_graph_runs_few_rules)
{
    enum {
        CHAINS = 1000,
        LENGTH = 100
    };
    build("x = float32[n, 3]; w = float32[k, 4]");
    dx_block *top = dx_graph_block(graph);
    for (int chain = 0; chain < CHAINS; chain++) {
        dx_value *value = v("x");
        for (int i = 0; i < LENGTH; i++)
            value = dx_op_result(dx_block_add_op(top, "Relu", NULL, &value, 1, 1), 0);
    }
    dx_op *product = dx_block_add_op(top, "MatMul", NULL, (dx_value *[]){v("x"), v("w")}, 2, 1);
    ck_assert_uint_eq(runs_to_catch_up(), CHAINS * LENGTH + 1);
    dx_op_set_operand(dx_block_op(top, 7 * LENGTH - 10), 0, v("w"));
    ck_assert_uint_eq(runs_to_catch_up(), 10);
    ck_assert_str_eq(show_value(graph, dx_op_result(dx_block_op(top, 7 * LENGTH - 1), 0)),
                     "float32[3, 4]");
    dx_op_erase(product);
    ck_assert_uint_eq(runs_to_catch_up(), 10);
    ck_assert_str_eq(show_value(graph, dx_op_result(dx_block_op(top, 7 * LENGTH - 1), 0)),
                     "float32[k, 4]");
}
END_TEST

static dx_value *random_value_before(size_t op)
{
    const dx_block *top = dx_graph_block(graph);
    size_t inputs = dx_block_input_count(top),
           at = (size_t)random_between(0, (int64_t)(inputs + op) - 1);
    return at < inputs ? dx_block_input(top, at) : dx_op_result(dx_block_op(top, at - inputs), 0);
}

static void rewrite_at_random(void)
{
    static const char *const types[] = {"Transpose", "Relu", "MatMul", "Concat"};
    const dx_block *top = dx_graph_block(graph);
    size_t at = (size_t)random_between(0, (int64_t)dx_block_op_count(top) - 1);
    dx_op *op = dx_block_op(top, at);
    dx_value *operands[] = {random_value_before(at), random_value_before(at)};
    int64_t action = random_between(0, 6);
    if (action < COUNT(types)) {
        dx_op_set_int(dx_op_insert_before(op, types[action], NULL, operands, action < 2 ? 1 : 2, 1),
                      "axis", random_between(0, 1));
    } else if (action == 4 || at + 1 == dx_block_op_count(top)) {
        dx_op_set_operand(op, 0, operands[0]);
    } else {
        dx_value_replace_uses(dx_op_result(op, 0), operands[0]);
        ck_assert_int_eq(dx_op_erase(op), DX_OK);
    }
}

/* The two may solve a fact for different symbols, so each must prove what the other says. */
START_TEST(after_random_rewrites_it_agrees_with_a_fresh_analysis)
{
    enum {
        MAX_CLAIMS = 512
    };
    build("x = float32[a, b]; y = float32[c, d]; z = float32[e, f]; Relu(x)");
    seed_random((uint64_t)_i);
    const dx_block *top = dx_graph_block(graph);
    for (int i = 0; i < 24; i++) {
        rewrite_at_random();
        (void)dx_analysis_infer(analysis, random_value_before(dx_block_op_count(top)));
    }
    dx_expr live[MAX_CLAIMS], guards[MAX_CLAIMS];
    size_t count = dx_block_op_count(top);
    for (size_t i = 0; i < 2 * count; i++)
        live[i] = dx_shape_dim(dx_analysis_get(analysis, dx_op_result(dx_block_op(top, i / 2), 0)),
                               (int)(i % 2));
    size_t guard_count = dx_analysis_guard_count(analysis);
    dx_env *known_live = dx_env_new(ctx);
    for (size_t i = 0; i < guard_count; i++)
        dx_env_assume(known_live, guards[i] = dx_guard_condition(dx_analysis_guard(analysis, i)));

    dx_analysis_allow_empty_inputs(analysis, true); /* There and back, to start again. */
    dx_analysis_allow_empty_inputs(analysis, false);
    bool runs = dx_analysis_infer_all(analysis) == DX_OK;
    for (size_t i = 0; runs && live[2 * count - 1] && i < 2 * count; i++) {
        dx_expr fresh = dx_shape_dim(
            dx_analysis_get(analysis, dx_op_result(dx_block_op(top, i / 2), 0)), (int)(i % 2));
        ck_assert_int_eq(dx_analysis_prove(analysis, dx_expr_equal(ctx, live[i], fresh)),
                         DX_TRUTH_TRUE);
        ck_assert_int_eq(dx_env_prove(known_live, dx_expr_equal(ctx, live[i], fresh)),
                         DX_TRUTH_TRUE);
    }
    for (size_t i = 0; runs && i < guard_count; i++)
        ck_assert_int_eq(dx_analysis_prove(analysis, guards[i]), DX_TRUTH_TRUE);
    ck_assert_int_eq(runs, live[2 * count - 1] != DX_NO_EXPR);
    dx_env_free(known_live);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_change_outdates_what_is_downstream);
    tcase_add_test(tests, erasing_retracts_a_fact_and_checks_again_what_it_had_discharged);
    tcase_add_test(tests, replacing_keeps_the_facts_and_outdates_nothing);
    tcase_add_test(tests, a_change_inside_a_block_reaches_its_op);
    tcase_add_test(tests, an_erased_op_cannot_be_used);
    tcase_add_test(tests, a_rollback_forgets_only_what_was_assumed);
    tcase_add_test(tests, one_rewrite_in_a_large_graph_runs_few_rules);
    tcase_add_loop_test(tests, after_random_rewrites_it_agrees_with_a_fresh_analysis, 0,
                        rounds(300));
}
