#include "support/programs.h"

#define SAME DX_DIFF_SAME
#define DIFFERENT DX_DIFF_DIFFERENT
#define UNKNOWN DX_DIFF_UNKNOWN

#define X "x = float32[n]; "
#define UP_TO(limit) "y = Add(x, Slice(ConstantOfShape([" #limit "]), [0], Shape(x)))"
#define FLAGGED(then)                                                                              \
    X "f = bool[]; y = If(f, then_branch={z = " then                                               \
      "; return z}, else_branch={z = Neg(x); return z})"
#define LOOKS_UP(rows) "i = int64[n, 2]; y = Gather(ConstantOfShape([" #rows "]), i)"

static const struct {
    const char *a, *b;
    dx_sameness verdict;
    const char *part; /* Of the text. */
} rows[] = {
    {X "y = Neg(x)", "x = float32[other]; y = Abs(Abs(x))", SAME, "assumes n >= 1"},
    {"x = float32[a, b]; y = Transpose(x)", "x = float32[b, a]; y = Transpose(x)", SAME, ""},
    {X "z = float32[n]; y = Add(x, z)", X "z = float32[m]; y = Add(z, x)", SAME, ""},
    {X "y = Reshape(Reshape(x, [-1, 6]), [-1])",
     X "a = Reshape(x, [-1, 2]); b = Reshape(x, [-1, 3]); y = Neg(x)", SAME, ""},
    {"x = float32[4]; y = Neg(x)", X "y = Reshape(x, [4])", SAME, ""},
    {FLAGGED("Tile(x, [2])"), FLAGGED("Concat(x, x, axis=0)"), SAME, ""},
    {X "y = Neg(x)", X "z = Neg(x)", SAME, "output y of A is called z in B"},

    {X UP_TO(512), X UP_TO(256), DIFFERENT, "witness x float32[257]\n A runs there, and B fails"},
    {X UP_TO(256), X UP_TO(512), DIFFERENT, "B runs there, and A fails"},
    {X "y = Neg(x)", X "a = Reshape(x, [-1, 2]); y = Neg(x)", DIFFERENT, "witness x float32[1]"},
    {"x = float32[1]; y = Neg(x)", X "y = Neg(x)", DIFFERENT,
     "A fixes x_dim0 at 1\nwitness x float32[2]"},
    {"x = float32[2]; y = Neg(x)", "x = float32[3]; y = Neg(x)", DIFFERENT, "witness x float32[2]"},
    {X "y = Neg(x)", X "y = Slice(x, [0], [5000])", DIFFERENT,
     "output y is float32[5001] in A and float32[5000] in B"},
    {X "y = Neg(x)", X "y = Unsqueeze(x, [0])", DIFFERENT, "both run there"},
    {"x = float32[a, b]; y = Neg(x)", "x = float32[b, a]; y = Transpose(x)", DIFFERENT,
     "float32[1, 2]"},
    {FLAGGED("Tile(x, [2])"), FLAGGED("Tile(x, [3])"), DIFFERENT, "f bool[] = [True]"},
    {X "y = Neg(x)", X "y = MatMul(Tile(ReduceSum(x), [2]), [1.0, 2.0, 3.0])", DIFFERENT,
     "A runs there"},
    {X "y = Neg(x)", X "y = Cast(x, to=10)", DIFFERENT, "float32[n] in A and float16[n] in B"},
    {X "y = Neg(x)", "x = float32[n, 1]; y = Neg(x)", DIFFERENT, "input x is float32[n] in A"},
    {X "y = Neg(x)", X "z = float32[1]; y = Add(x, z)", DIFFERENT, "input z is only in B"},
    {X "y, z = TopK(x, [1])", X "z, y = TopK(x, [1])", DIFFERENT, "another order"},

    {X "y = my.Op(x)", X "y = my.Op(x)", UNKNOWN, "has no rule"},
    {X "y = NonZero(x)", X "y = NonZero(x)", UNKNOWN, "not proved equal"},
    {X "a = my.Op(x); y = Neg(x)", X UP_TO(8), UNKNOWN,
     "at n = 9, but A is not proved to run there"},
    {LOOKS_UP(100), LOOKS_UP(50), UNKNOWN, "from -100 to 99 in A, and from -50 to 49 in B"},
    {X "y = Neg(x)", X "y = Expand(x, Cast(Cast(Shape(x), to=6), to=7))", DIFFERENT,
     "witness x float32[2147483648]"},
    {X "y = Neg(x)", X "y = Expand(x, Cast(Mul(Cast(Shape(x), to=1), 1.0), to=7))", UNKNOWN,
     "A is not proved to assume n <= "},
    {"x = sequence float32[n]; y = SequenceLength(x)",
     "x = sequence float32[n]; y = SequenceLength(x)", UNKNOWN, "cannot be compared"},
};

static dx_analysis *analysis_of(const char *program)
{
    return dx_graph_analysis(build_program(program));
}

START_TEST(gives_a_verdict_and_its_grounds)
{
    dx_diff *diff = dx_diff_graphs(analysis_of(rows[_i].a), analysis_of(rows[_i].b), 0);
    ck_assert_msg(diff, "%s", dx_context_message(ctx));
    const char *text = squeeze_spaces(keep_text(dx_report_diff(diff, DX_REPORT_ALL)));
    ck_assert_msg(dx_diff_verdict(diff) == rows[_i].verdict, "%s", text);
    assert_contains(text, rows[_i].part);
    ck_assert(!dx_diff_witness(diff, 0) ==
              !!strstr(keep_text(dx_report_diff(diff, DX_REPORT_JSON)), "\"witness\": null"));
    dx_diff_free(diff);
}
END_TEST

START_TEST(what_is_assumed_of_the_first_holds_for_both)
{
    dx_graph *second = build_program("x = float32[m]; " UP_TO(256));
    dx_analysis *a = analysis_of(X UP_TO(512)), *b = dx_graph_analysis(second);
    dx_diff *diff = dx_diff_graphs(a, b, 0);
    ck_assert(dx_diff_takes_witness(diff, 0) && !dx_diff_takes_witness(diff, 1));
    ck_assert_str_eq(show(dx_shape_dim(dx_diff_witness(diff, 0), 0)), "257");
    dx_diff_free(diff);

    ck_assert_int_eq(dx_analysis_assume(a, parse("n <= 256")), DX_OK);
    diff = dx_diff_graphs(a, b, 0);
    ck_assert_int_eq(dx_diff_verdict(diff), DX_DIFF_SAME);
    ck_assert_str_eq(dx_diff_finding(diff, DX_FINDING_ASSUMPTION, 0), "n <= 256");
    dx_diff_free(diff);
    ck_assert_str_eq(show_value(second, dx_graph_find_value(second, "x")), "float32[m]");
    ck_assert_ptr_null(dx_diff_graphs(b, a, 0));
}
END_TEST

START_TEST(names_can_be_made_to_count)
{
    dx_diff *diff =
        dx_diff_graphs(analysis_of(X "y = Neg(x)"), analysis_of(X "z = Neg(x)"), DX_DIFF_NAMES);
    ck_assert_int_eq(dx_diff_verdict(diff), DX_DIFF_DIFFERENT);
    dx_diff_free(diff);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_a_verdict_and_its_grounds, 0, COUNT(rows));
    tcase_add_test(tests, what_is_assumed_of_the_first_holds_for_both);
    tcase_add_test(tests, names_can_be_made_to_count);
}
