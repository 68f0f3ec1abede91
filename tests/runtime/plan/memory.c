#include "support/programs.h"

#include <stdio.h>
#include <stdlib.h>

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
    ck_assert_uint_eq(dx_memory_unsized_count(memory), 0);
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

/* The two slots of the first half are too small for the second half's one large buffer. */
#define TWO_HALVES(x)                                                                              \
    "x = " x "; a = Tile(x, [4]); b = " STEP(                                                      \
        "a") "; s = ArgMax(Concat(ArgMax(a), ArgMax(b), axis=0)); c = Expand(Cast(s, to=3), "      \
             "Mul(Shape(x), 8)); d = ArgMax(c)"

static int64_t number(dx_expr e)
{
    int64_t value = -1;
    ck_assert(dx_expr_as_int64(ctx, e, &value));
    return value;
}

START_TEST(packs_buffers_whose_sizes_are_numbers)
{
    plan(TWO_HALVES("int8[1000]"));
    ck_assert_int_ge(number(dx_memory_total_bytes(memory)), 13000);
    ck_assert_int_le(number(dx_memory_arena_bytes(memory)), 9032);
    ck_assert_int_ge(llabs(number(dx_memory_offset_of(memory, dx_graph_find_value(graph, "a"))) -
                           number(dx_memory_offset_of(memory, dx_graph_find_value(graph, "b")))),
                     4000);
    assert_contains(keep_text(dx_report_memory(memory, DX_REPORT_JSON)),
                    "\"offset_of\": {\"x\": 0,");
    finish();
}
END_TEST

START_TEST(packs_at_sizes_that_come_later)
{
    plan(TWO_HALVES("int8[n]"));
    dx_expr n = parse("n");
    int64_t size = 1000, by_slots, packed;
    dx_placement *placement = dx_memory_place(memory, &n, &size, 1, 256);
    ck_assert_int_le(dx_placement_bytes(placement), 10000);
    ck_assert_int_eq(dx_placement_offset_of(placement, dx_graph_find_value(graph, "b")) % 256, 0);
    ck_assert_int_eq(dx_placement_offset_of(placement, NULL), -1);
    dx_placement_free(placement);
    ck_assert_ptr_null(dx_memory_place(memory, &n, &size, 1, 3));
    ck_assert_ptr_null(dx_memory_place(memory, NULL, NULL, 0, 1));
    ck_assert_int_eq(dx_memory_largest_size(memory, n, 9100, &by_slots), DX_OK);
    ck_assert_int_eq(dx_memory_largest_packed_size(memory, n, 9100, &packed), DX_OK);
    ck_assert(by_slots <= 700 && packed >= 1000 && packed <= 1011);
    finish();
}
END_TEST

START_TEST(puts_sizes_that_depend_on_contents_above_what_is_live_with_them)
{
    plan("x = int8[96]; a = " STEP("x") "; c = NonZero(a)");
    ck_assert_str_eq(show(dx_memory_offset_of(memory, dx_graph_find_value(graph, "c"))), "192");
    ck_assert_uint_eq(dx_memory_arena_bytes(memory), dx_memory_peak_bytes(memory));
    finish();
}
END_TEST

START_TEST(sums_the_bytes_of_many_sizes)
{
    enum {
        INPUTS = 300
    };
    graph = build_program("int8[n0]");
    dx_expr expected = parse("n0");
    for (int i = 1; i < INPUTS; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "n%d", i);
        dx_expr size = parse(name);
        ck_assert_ptr_nonnull(dx_block_add_input(dx_graph_block(graph), name, DX_INT8, 1, &size));
        expected = dx_expr_add(ctx, expected, size);
    }
    fusion = dx_fusion_plan(dx_graph_analysis(graph));
    memory = dx_memory_plan(fusion);
    ck_assert_uint_eq(dx_memory_peak_bytes(memory), expected);
    ck_assert_uint_eq(dx_memory_total_bytes(memory), expected);
    ck_assert_uint_eq(dx_memory_offset_of(memory, dx_graph_find_value(graph, "n299")),
                      dx_expr_sub(ctx, expected, parse("n299")));
    ck_assert_str_eq(show(dx_memory_offset_of(memory, dx_graph_find_value(graph, "n2"))),
                     "n0 + n1");
    finish();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, packs_buffers_whose_sizes_are_numbers);
    tcase_add_test(tests, sums_the_bytes_of_many_sizes);
    tcase_add_test(tests, packs_at_sizes_that_come_later);
    tcase_add_test(tests, puts_sizes_that_depend_on_contents_above_what_is_live_with_them);
    tcase_add_loop_test(tests, reuses_only_what_is_proved_to_fit, 0, COUNT(rows));
    tcase_add_loop_test(tests, a_budget_holds_for_every_flag_and_all_contents, 0, COUNT(budgets));
    tcase_add_test(tests, finds_the_largest_size_that_fits_and_runs);
}
