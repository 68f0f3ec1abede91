#include "support/programs.h"

#include <stdio.h>
#include <string.h>

#define SAME "my.Op: [...] -> [...]"
#define UNFIT "has shapes that are not proved to fit its formula"

/* Whether the op fuses with a Neg after it, and if not, why. */
static const struct {
    const char *rule, *op, *refusal;
} rows[] = {
    {SAME "; = 2*x", "my.Op(float32[n])", NULL},
    {SAME "; pure; = gain*x", "my.Op(float32[n], gain=2.0)", NULL},
    {SAME "; = x - amax(x)", "my.Op(float32[n, m], axis=0)", NULL},
    {"my.Op: [n, m] -> [n]; = reshape(sum(x))", "my.Op(float32[n, m])", NULL},
    {"my.Op: [n], [n] -> [n]; = x + y", "my.Op(float32[a], float32[b])", NULL},

    {SAME, "my.Op(float32[n])", "is opaque"},
    {SAME "; writes(0); = 2*x", "my.Op(float32[n])", "is opaque"},
    {SAME "; = gain*x", "my.Op(float32[n])", "lacks an operand"},
    {"my.Op: [n], _ -> [n]; = x + y", "my.Op(float32[a], float32[b])", UNFIT},
    {"my.Op: [n, m] -> [n]; = 2*x", "my.Op(float32[n, m])", UNFIT},
    {"my.Op: [n] -> [n + 1]; = reshape(x)", "my.Op(float32[n])", UNFIT},

    /* A built-in op's formula is for its own rule, and for the attributes that it knows. */
    {"Relu: [...] -> [...]", "Relu(float32[n])", "is opaque"},
    {SAME, "Relu(float32[n], leak=0.5)", "has an attribute that its formula does not account for"},
};

START_TEST(fuses_or_says_why_not)
{
    char program[200];
    ck_assert_int_lt(snprintf(program, sizeof program, "y = %s; Neg(y)", rows[_i].op),
                     sizeof program);
    dx_graph *graph = build_program(program);
    dx_analysis *analysis = dx_graph_analysis(graph);
    ck_assert_msg(dx_analysis_register_signature(analysis, rows[_i].rule) == DX_OK, "%s",
                  dx_context_message(ctx));
    dx_fusion *fusion = dx_fusion_plan(analysis);
    ck_assert_ptr_nonnull(fusion);
    ck_assert_pstr_eq(dx_fusion_refusal(fusion, dx_value_op(dx_graph_find_value(graph, "y"))),
                      rows[_i].refusal);
    dx_fusion_free(fusion);
}
END_TEST

static const char *const malformed[][2] = {
    {SAME "; puer", "a trait such as"},
    {SAME "; pure,", "a trait such as"},
    {SAME "; view", "an operand's number in parentheses at column 5"},
    {SAME "; pure view(0)", "',' or the end"},
    {SAME "; pure, writes(0)", "is not pure"},
    {SAME "; = x * sqrt(1 + 1)", "gives integers to sqrt, which takes floats"},
    {SAME "; pure; effects", "one list of traits and one formula"},
    {SAME "; = x +", "a number, a name or '(' at column 5"},
    {SAME "; = sigmoid(x)", "a known function at column 2"},
    {SAME "; = max(x)", "expected ','"},
    {SAME "; = (x", "expected ')'"},
    {SAME "; = x y", "an operator or the end"},
    {SAME "; = 1e", "an exponent"},
    {SAME "; = transpose(x)", "only a built-in rule"},
};

START_TEST(a_malformed_rule_changes_nothing)
{
    dx_graph *graph = build_program("my.Op(float32[n])");
    ck_assert_int_ne(dx_analysis_register_signature(dx_graph_analysis(graph), malformed[_i][0]),
                     DX_OK);
    assert_contains(dx_context_message(ctx), malformed[_i][1]);
    check_graph(graph, (program_row){malformed[_i][0], "?[...]", ""});
}
END_TEST

START_TEST(refuses_a_deep_formula)
{
    char formula[2000] = {0};
    memset(formula, _i ? '(' : '-', sizeof formula - 1);
    dx_analysis *analysis = dx_graph_analysis(build_program("1"));
    ck_assert_int_eq(dx_analysis_register_formula(analysis, "my.Op", formula), DX_ERROR_SYNTAX);
    assert_contains(dx_context_message(ctx), "a shorter formula");
    ck_assert_int_eq(dx_analysis_register_formula(analysis, "my.Op", NULL), DX_ERROR_ARGUMENT);
    ck_assert_int_eq(dx_analysis_register_traits(analysis, NULL, "pure"), DX_ERROR_ARGUMENT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, fuses_or_says_why_not, 0, COUNT(rows));
    tcase_add_loop_test(tests, a_malformed_rule_changes_nothing, 0, COUNT(malformed));
    tcase_add_loop_test(tests, refuses_a_deep_formula, 0, 2);
}
