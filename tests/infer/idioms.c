/* The ways in which exporters compute sizes, indices and conditions. */
#include "analysis/analysis.h"
#include "support/programs.h"

#define N "x = float32[n]; n = Size(x); "
#define AS_FLOAT(x) "Cast(" x ", to=1)"
#define AS_INT(x) "Cast(" x ", to=7)"
#define ONES "Expand(1, Shape(x))"
#define BODY "body={i = int64[]; go = bool[]; "
#define SQUEEZED                                                                                   \
    "x = float32[b, t]; y = If(Equal(Gather(Shape(x), 1), 1), then_branch={return Squeeze(x, "     \
    "[1])}, else_branch={return x}); "

static const program_row rows[] = {
    /* Constants that libraries round differently */
    {AS_INT("Pow(577.0, 0.5)"), "int64[] = 24", ""},
    {AS_INT("Ceil(Div(Log(1000.0), Log(2.0)))"), "int64[] = 10", ""},
    {AS_INT("Exp(3.0)"), "int64[] = 20", ""},
    {"Less(Pow(2.0, 1.5), 3.0)", "bool[] = True", ""},
    {AS_INT("Ceil(Div(Log(1024.0), Log(2.0)))"), "int64[]", ""},
    {AS_INT("Log(-1.0)"), "int64[]", ""},

    /* Rounding that cannot change the integer */
    {N AS_INT("Round(Div(" AS_FLOAT("n") ", 7.0))"), "int64[] = (n + 3) // 7", ""},
    {N AS_INT("Add(Div(" AS_FLOAT("n") ", 6.0), 0.5)"), "int64[] = (n + 3) // 6", ""},
    {N AS_INT("Mul(Div(" AS_FLOAT("n") ", 3.0), 2.0)"), "int64[] = (2*n) // 3", ""},
    {N AS_INT("Mul(Div(" AS_FLOAT("n") ", 11.0), 13.0)"), "int64[]", ""},
    {AS_INT("ReduceProd(" AS_FLOAT("Shape(float32[a, b, 3])") ", keepdims=0)"), "int64[] = 3*a*b",
     ""},

    {N "y = Cast(Mul(Div(" AS_FLOAT("n") ", 11.0), 3.0), to=6); Less(Cast(Add(n, 1), to=6), y)",
     "bool[] = False", ""},

    {"s = " AS_FLOAT("Shape(float32[h, w])") "; Less(" AS_INT(
         "Round(Mul(s, ReduceMin(Div(224.0, s))))") ", 226)",
     "bool[2] = [True, True]", ""},

    /* What has overflowed may be the least integer, which is its own negative */
    {"Less(Abs(Mul(3, 9223372036854775807)), 0)", "bool[] = $0 <= -1", ""},

    /* Conditions as 0 or 1, and masks */
    {N "c = Less(n, 3); Add(Mul(" AS_INT("c") ", 7), Mul(n, " AS_INT("Not(c)") "))",
     "int64[] = n if n >= 3 else 7", ""},
    {N "Greater(ReduceSum(" AS_FLOAT("Less(Shape(x), 9)") ", keepdims=0), 0.0)", "bool[] = n <= 8",
     ""},
    {N "Greater(ReduceSum(" AS_FLOAT("Not(Expand(false, Shape(x)))") ", keepdims=0), 0.0)",
     "bool[] = True", ""},

    /* Ends that stand for none */
    {N "Add(x, Slice(x, [0], [1000000000]))", "float32[n]", ""},
    {N "Slice(x, [-1000000000], [2147483646])", "float32[n]", ""},
    {N "Slice(x, [0], [1000000])", "float32[min(n, 1000000)]", ""},
    {N "p = Mod(Shape(x), 3); Slice(x, [0], Where(Equal(p, 0), [9223372036854775807], Neg(p)))",
     "float32[3*(n // 3)]", ""},

    {N "p = Mod(Shape(x), 2); c = Equal(p, 0); end = Sub(Mul(" AS_INT(
         "c") ", 2147483647), Mul(p, " AS_INT("Not(c)") ")); Slice(Pad(x, Concat([0], p, axis=0)), "
                                                        "[0], end)",
     "float32[n]", ""},

    /* Indices */
    {N "Gather(float32[9], CumSum(" ONES ", 0))", "float32[n]", "n <= 8"},
    {"x = float32[b, n]; Gather(float32[9], CumSum(" ONES ", 1, exclusive=1))", "float32[b, n]",
     "n <= 9"},
    {N "Gather(CumSum(" ONES ", 0, reverse=1), 0)", "int64[] = n", ""},
    {N "r = Range(0, n, 1); Gather(float32[9], Add(r, Mul(r, 3)))", "float32[n]", "n <= 3"},
    {N "r = Cast(Range(0, n, 1), to=6); Gather(float32[9], Add(Unsqueeze(r, [1]), int32([0, 2])))",
     "float32[n, 2]", "n <= 7"},

    /* A branch that later ops rule out */
    {SQUEEZED "Transpose(y, perm=[1, 0])", "float32[t, b]", "t >= 2"},
    {SQUEEZED "Concat(Relu(y), [1.0], axis=0)", "float32[b + 1]", "t == 1"},
    {SQUEEZED "Relu(y)", "float32[...]", ""},

    /* A first trip unlike the others: a counter gains an axis, or a cache takes a prompt */
    {N "k, y = Loop(_, true, 0, x, " BODY "k = int64[...]; y = float32[...]; next = Add(k, [1]);"
       "return Less(next, n), next, Concat(y, [1.0], axis=0)})",
     "int64[1] = [n]; float32[2*n]", ""},
    {N "new, cache = Loop(Size(float32[m]), true, x, float32[0], " BODY
       "new = float32[...]; cache = float32[...]; return go, [1.0], Concat(cache, new, axis=0)})",
     "float32[1]; float32[m + n - 1]", ""},

    /* A loop that may stop early has at most the trips that it counts */
    {N "y = Loop(_, true, " BODY "return And(Less(Add(i, 1), n), "
       "Cast(ReduceSum(x, keepdims=0), to=9)), i});"
       "Less(n, Size(y))",
     "bool[] = False", ""},
    {N "Loop(4, true, " BODY "return And(Less(n, 3), Cast(ReduceSum(x, keepdims=0), to=9)), i})",
     "int64[$0]", ""},
    {N "assume n <= 2; y = Loop(4, true, " BODY
       "return And(Less(n, 3), Cast(ReduceSum(x, keepdims=0), to=9)), i}); Less(Size(y), 2)",
     "bool[] = $0 == 1", ""},
};

START_TEST(a_far_end_is_a_listed_assumption)
{
    dx_graph *graph = build_program("Slice(float32[n], [0], [1000000000])");
    ck_assert_int_eq(dx_analysis_infer_all(dx_graph_analysis(graph)), DX_OK);
    ck_assert_str_eq(show_guards(graph, DX_GUARD_ASSUMED), "n <= 1000000000");
}
END_TEST

START_TEST(nothing_is_assumed_of_what_has_overflowed)
{
    dx_graph *graph =
        build_program("a = Cast(Mul([3], [9223372036854775807]), to=6);"
                      "c = CumSum(Abs(Sub(int32([-2147483648, 7]), int32([1073741824]))), 0);"
                      "b = Mul(int32[1], int32([-2147483647]));"
                      "CumSum(Mul(int32([100000, 100000]), int32([100000, 100000])), 0)");
    ck_assert_int_eq(dx_analysis_infer_all(dx_graph_analysis(graph)), DX_OK);
    ck_assert_str_eq(show_guards(graph, DX_GUARD_ASSUMED), "");
}
END_TEST

START_TEST(a_branch_is_possible_again_without_the_op_that_ruled_it_out)
{
    dx_graph *graph = build_program(SQUEEZED "z = Transpose(y, perm=[1, 0]); Relu(y)");
    const dx_value *y = dx_graph_find_value(graph, "y");
    ck_assert_str_eq(show_value(graph, y), "float32[b, t]");
    ck_assert_int_eq(dx_op_erase(dx_value_op(dx_graph_find_value(graph, "z"))), DX_OK);
    ck_assert_str_eq(show_value(graph, y), "float32[...]");
}
END_TEST

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
    tcase_add_test(tests, a_far_end_is_a_listed_assumption);
    tcase_add_test(tests, nothing_is_assumed_of_what_has_overflowed);
    tcase_add_test(tests, a_branch_is_possible_again_without_the_op_that_ruled_it_out);
}
