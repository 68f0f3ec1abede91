#include "support/programs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DIMS = 9
};

#define TABLE(rows) "ConstantOfShape([" #rows "])"
#define POSITIONS "Range(0, Size(x), 1)"
#define BRANCHES(then, otherwise)                                                                  \
    "x = float32[n]; on = bool[]; If(on, then_branch={return " then                                \
    "}, else_branch={return " otherwise "})"
#define NINE                                                                                       \
    "float32[a], float32[b], float32[c], float32[d], float32[e], float32[f], float32[g], "         \
    "float32[h], float32[i]"
#define SOME_ROWS                                                                                  \
    "x = float32[n]; kept = Cast(Greater(x, 0.0), to=7); Gather(" TABLE(100) ", CumSum(kept, 0))"

/* `sizes` is "n=3" or "n=1:2:3", joined by spaces. `found` is the failing sizes and the op's type,
 * or the first unchecked op's type and reason. */
static const struct {
    const char *program, *sizes;
    dx_verdict verdict;
    const char *found;
} rows[] = {
    {"x = float32[n]; Gather(" TABLE(8) ", " POSITIONS ")", "n=8", DX_VERDICT_RUNS, ""},
    {"x = float32[n]; Gather(" TABLE(8) ", " POSITIONS ")", "n=9", DX_VERDICT_FAILS, "9 Gather"},
    {"x = float32[n]; Gather(" TABLE(8) ", " POSITIONS ")", "n=1:4:8", DX_VERDICT_RUNS, ""},
    {"x = float32[n]; Gather(" TABLE(8) ", " POSITIONS ")", "", DX_VERDICT_UNKNOWN, ""},
    {"MatMul(float32[n, 3], float32[4, 2])", "n=1", DX_VERDICT_FAILS, "1 MatMul"},

    /* Between the three points, whatever the number of dims. */
    {"Reshape(Concat(" NINE ", axis=0), [-1, 2])",
     "a=2:4:8 b=2:4:8 c=2:4:8 d=2:4:8 e=2:4:8 f=2:4:8 g=2:4:8 h=2:4:8 i=2:4:8", DX_VERDICT_FAILS,
     "2 2 2 2 2 2 2 2 3 Reshape"},
    {"Add(float32[a], float32[b])", "a=1:5:1000000 b=1:5:1000000", DX_VERDICT_FAILS, "2 3 Add"},
    {"Reshape(float32[n], [-1, 16])", "n=16:32:64", DX_VERDICT_FAILS, "17 Reshape"},
    {"assume n % 16 == 0; Reshape(float32[n], [-1, 16])", "n=16:32:64", DX_VERDICT_RUNS, ""},
    {"x = float32[n]; Reshape(Expand(x, Concat(Add(Shape(x), 1), [1], axis=0)), [-1, 2])",
     "n=1:2:20000", DX_VERDICT_RUNS, ""},

    /* Flags, and failures inside branches. */
    {BRANCHES("Gather(" TABLE(8) ", " POSITIONS ")", "x"), "n=9 on=0", DX_VERDICT_RUNS, ""},
    {BRANCHES("Gather(" TABLE(8) ", " POSITIONS ")", "x"), "n=9 on=1", DX_VERDICT_FAILS,
     "9 1 Gather"},
    {BRANCHES("Gather(" TABLE(8) ", " POSITIONS ")", "x"), "n=9", DX_VERDICT_UNKNOWN, ""},
    {BRANCHES("Gather(" TABLE(8) ", " POSITIONS ")", "Gather(" TABLE(5) ", " POSITIONS ")"),
     "n=1:2:9", DX_VERDICT_FAILS, "9 Gather"},
    {BRANCHES("Transpose(x, perm=[1, 0])", "x"), "on=1", DX_VERDICT_FAILS, "1 Transpose"},

    /* What is unchecked is never taken to run. */
    {"my.Op(float32[n])", "n=3", DX_VERDICT_UNKNOWN, "my.Op has no rule"},
    {"Relu(float32[...])", "", DX_VERDICT_UNKNOWN, "Relu has an operand of unknown rank"},
    {"opset 30; Relu(float32[n])", "n=3", DX_VERDICT_UNKNOWN, "Relu is of an opset"},
    {"pd_op.relu(float32[n])", "n=3", DX_VERDICT_UNKNOWN, "pd_op.relu has a rule that may not"},
    {"x = float32[n]; If(Cast(ReduceSum(x, keepdims=0), to=9), then_branch={return Reshape(x, "
     "[4])}, else_branch={return x})",
     "n=4", DX_VERDICT_RUNS, ""},
    {"x = float32[n]; If(Cast(ReduceSum(x, keepdims=0), to=9), then_branch={return Reshape(x, "
     "[4])}, else_branch={return x})",
     "n=3:4:5", DX_VERDICT_UNKNOWN, "Reshape needs something on only some"},
    {"x = float32[n]; Reshape(NonZero(x), [1, 4])", "n=9", DX_VERDICT_UNKNOWN,
     "Reshape needs something of a size that depends on contents"},
    {SOME_ROWS, "n=1:5:99", DX_VERDICT_RUNS, ""},
    {SOME_ROWS, "n=1:5:100", DX_VERDICT_UNKNOWN, "Gather takes indices that are not proved"},
};

static size_t read_sizes(const char *text, dx_sizes *sizes, bool *has_ranges)
{
    size_t count = 0;
    for (char *end; *text; text = end + (*end == ' '), count++) {
        char name[8] = {0};
        memcpy(name, text, strcspn(text, "="));
        int64_t min = strtoll(text + strlen(name) + 1, &end, 10);
        *has_ranges |= *end == ':';
        int64_t opt = *end == ':' ? strtoll(end + 1, &end, 10) : min;
        sizes[count] =
            (dx_sizes){parse(name), min, opt, *end == ':' ? strtoll(end + 1, &end, 10) : min};
    }
    return count;
}

START_TEST(gives_a_verdict)
{
    dx_analysis *analysis = dx_graph_analysis(build_program(rows[_i].program));
    dx_analysis_infer(analysis, NULL);
    dx_sizes sizes[MAX_DIMS];
    bool has_ranges = false;
    size_t count = read_sizes(rows[_i].sizes, sizes, &has_ranges);
    dx_check *check = (has_ranges ? dx_check_profile : dx_check_sizes)(analysis, sizes, count);
    ck_assert_msg(check, "%s", dx_context_message(ctx));
    ck_assert_msg(dx_check_verdict(check) == rows[_i].verdict, "%s",
                  keep_text(dx_report_check(check, 0)));

    char found[200] = "";
    const char *reason;
    const dx_op *unchecked = dx_check_unchecked(check, 0, &reason);
    for (size_t i = 0; dx_check_failing_size(check, i) >= 0; i++)
        (void)snprintf(found + strlen(found), sizeof found - strlen(found), "%d ",
                       (int)dx_check_failing_size(check, i));
    if (dx_check_broken_guard(check))
        (void)snprintf(found + strlen(found), sizeof found - strlen(found), "%s",
                       dx_op_type(dx_guard_op(dx_check_broken_guard(check))));
    else if (unchecked)
        (void)snprintf(found, sizeof found, "%s %s", dx_op_type(unchecked), reason);
    ck_assert_msg(strstr(found, rows[_i].found) == found && !*found == !*rows[_i].found, "%s",
                  found);
    ck_assert_int_eq(dx_check_has_only_holes(check), strcmp(found, "17 Reshape") == 0);
    dx_check_free(check);
}
END_TEST

START_TEST(lists_the_contract_and_what_is_open)
{
    dx_analysis *analysis = dx_graph_analysis(build_program("Reshape(float32[n], [-1, 16])"));
    dx_check *check = dx_check_sizes(analysis, NULL, 0);
    const dx_guard *clause = dx_check_contract(check, 0);
    ck_assert_str_eq(show(dx_guard_condition(clause)), "n % 16 == 0");
    assert_contains(keep_text(dx_guard_reason(analysis, clause)), "16");
    ck_assert_uint_eq(dx_guard_condition(dx_check_open_guard(check, 0)),
                      dx_guard_condition(clause));
    ck_assert(!dx_check_contract(check, 1) && !dx_check_open_guard(check, 1));
    ck_assert_ptr_null(dx_check_suggestion(check, 0));
    dx_check_free(check);

    check = dx_check_sizes(analysis, &(dx_sizes){parse("n"), 20, 20, 20}, 1);
    ck_assert_int_eq(*dx_check_suggestion(check, 0), 16);
    ck_assert_int_eq(*dx_check_suggestion(check, 1), 32);
    ck_assert_ptr_null(dx_check_suggestion(check, 2));
    dx_check_free(check);
}
END_TEST

START_TEST(passes_a_failure_on)
{
    dx_analysis *analysis = dx_graph_analysis(build_program("float32[n]"));
    ck_assert_ptr_null(dx_check_sizes(analysis, NULL, 1));
    ck_assert_ptr_null(dx_check_profile(analysis, &(dx_sizes){parse("n"), 3, 2, 1}, 1));
    ck_assert_ptr_null(dx_report_check(dx_check_sizes(NULL, NULL, 0), 0));
    ck_assert_int_eq(dx_check_verdict(NULL), DX_VERDICT_UNKNOWN);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_a_verdict, 0, COUNT(rows));
    tcase_add_test(tests, lists_the_contract_and_what_is_open);
    tcase_add_test(tests, passes_a_failure_on);
}
