#include "support/programs.h"

/* CumSum is in no group, so each result needs memory. */
#define STEP(x) "CumSum(" x ", 0)"

static dx_graph *graph;
static dx_fusion *fusion;
static dx_memory *memory;

static void plan(const char *program)
{
    graph = build_program(program);
    fusion = dx_fusion_plan(dx_graph_analysis(graph));
    memory = dx_memory_plan(fusion);
    ck_assert_ptr_nonnull(memory);
}

static void finish(void)
{
    dx_memory_free(memory);
    dx_fusion_free(fusion);
}

static int64_t slot(const char *name)
{
    return dx_memory_slot_of(memory, dx_graph_find_value(graph, name));
}

static const struct {
    const char *program, *peak, *total;
    bool shares; /* Whether a and c have one slot. */
} rows[] = {
    {"a = " STEP("int8[n]") "; b = " STEP("a") "; c = " STEP("b"), "3*n", "3*n", true},
    {"a = " STEP("int8[n]") "; b = " STEP("a") "; c = Concat(a, b, axis=0)", "5*n", "5*n", false},
    {"a = " STEP("int8[n]") "; v = Flatten(a); b = " STEP("a") "; c = " STEP(
         "b") "; Concat(v, Flatten(c), axis=0)",
     "5*n", "5*n", false},
    {"a = " STEP("int8[n]") "; b = " STEP("a") "; c = Concat(b, b, axis=0)", "4*n", "4*n", true},
    {"a = " STEP("int8[n]") "; b = " STEP("a") "; c = Gather(b, int32[m])", "4*m + 2*n + max(m, n)",
     "5*m + 3*n", false},
    {"a = " STEP("int8[n]") "; c = pd_op.abs_(a)", "2*n", "2*n", true},
    {"a = Relu(float32[n]); c = Neg(Abs(a))", "8*n", "8*n", false},
    {"x = int8[n]; a = If(Cast(float32[], to=9), then_branch={y = " STEP(
         STEP(STEP("x"))) "; return y}, "
                          "else_branch={y = " STEP("x") "; return y}); c = Concat(a, a, axis=0)",
     "4*n + 5", "4*n + 5", false},
};

START_TEST(reuses_only_what_is_proved_to_fit)
{
    plan(rows[_i].program);
    ck_assert_str_eq(show(dx_memory_peak_bytes(memory)), show(parse(rows[_i].peak)));
    ck_assert_str_eq(show(dx_memory_total_bytes(memory)), rows[_i].total);
    ck_assert_int_eq(slot("a") == slot("c"), rows[_i].shares);
    finish();
}
END_TEST

START_TEST(finds_the_largest_size_that_fits_and_runs)
{
    plan("x = float32[1, 1, h, 16]; a = SpaceToDepth(x, blocksize=16); v = Flatten(a)");
    ck_assert_int_eq(slot("v"), slot("a"));
    ck_assert_uint_eq(dx_memory_slot_count(memory), 2);
    ck_assert_str_eq(show(dx_memory_slot_bytes(memory, (size_t)slot("a"))), "64*h");
    int64_t size;
    ck_assert_int_eq(dx_memory_largest_size(memory, parse("h"), 12800, &size), DX_OK);
    ck_assert_int_eq(size, 96);
    ck_assert_int_eq(dx_memory_largest_size(memory, parse("h"), 2000, &size), DX_OK);
    ck_assert_int_eq(size, -1);
    ck_assert_int_eq(dx_memory_largest_size(memory, parse("w"), 2000, &size), DX_ERROR_ARGUMENT);
    assert_contains(keep_text(dx_report_memory(memory, 0)),
                    "planned   128*h bytes\n2 tensors in 2 slots\n");
    assert_contains(keep_text(dx_report_memory(memory, DX_REPORT_JSON)),
                    "\"slot_of\": {\"a\": 1, \"v\": 1}");
    finish();
}
END_TEST

#define EITHER(then, otherwise)                                                                    \
    "x = int8[n]; If(bool[], then_branch={y = " then "; return y}, else_branch={y = " otherwise    \
    "; return y})"

static const struct {
    const char *program;
    int64_t budget, size;
    const char *note;
} budgets[] = {
    {"Add(int8[n], int8[8])", 1 << 20, 8, ""},
    {"Add(int8[n], int8[8])", 23, 1, ""},
    {"x = int8[n]; Reshape(x, [-1, 10007]); " STEP("x"), 1 << 20, INT64_C(52) * 10007, ""},
    {EITHER("Concat(x, x, axis=0)", STEP("x")), 301, 100, ""},
    {EITHER(STEP("x"), "Concat(x, x, axis=0)"), 301, 100, ""},
    {EITHER(STEP("x"), STEP(STEP("x"))), 301, 100, ""},
    {EITHER(STEP("x"), "Add(x, Cast(int64([1, 2, 3]), to=3))"), 1000, 3, ""},
    {"NonZero(int8[n])", 900, 100, ""},
    {"x = int8[n]; y = my.Op(x)", 100, 100, "1 value of unknown size is left out\nunchecked "},
    {"x = int8[n]; Tile(int8[1], ReduceMax(Cast(x, to=7)))", 1000, 991, "has no upper bound"},
};

START_TEST(a_budget_holds_for_every_flag_and_all_contents)
{
    plan(budgets[_i].program);
    int64_t size;
    dx_expr n = dx_memory_free_dim(memory);
    ck_assert_str_eq(show(n), "n");
    ck_assert_int_eq(dx_memory_largest_size(memory, n, budgets[_i].budget, &size), DX_OK);
    ck_assert_int_eq(size, budgets[_i].size);
    assert_contains(keep_text(dx_report_budget(memory, n, size, 0)), budgets[_i].note);
    finish();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reuses_only_what_is_proved_to_fit, 0, COUNT(rows));
    tcase_add_loop_test(tests, a_budget_holds_for_every_flag_and_all_contents, 0, COUNT(budgets));
    tcase_add_test(tests, finds_the_largest_size_that_fits_and_runs);
}
