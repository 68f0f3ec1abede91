#include "query/contract.h"
#include "support/programs.h"

#define POOL(x) "MaxPool(" x ", kernel_shape=[2], strides=[2])"
#define UP(x) "Resize(" x ", _, [1.0, 1.0, 2.0])"

static const char *const rows[][2] = {
    {"x = float32[1, 1, h]; a = " POOL("x") "; b = " POOL("a") "; Concat(x, " UP(
         "Concat(a, " UP("b") ", axis=1)") ", axis=1)",
     "h % 4 == 0"},
    {"x = float32[1, 1, n]; Conv(" POOL(POOL("x")) ", float32[1, 1, 2])", "n >= 8"},
    {"x = float32[s]; r = Range(0, Size(x), 1); Gather(float32[512], r); Gather(float32[77], r)",
     "s <= 77"},
    {"assume s <= 50; x = float32[s]; Gather(float32[77], Range(0, Size(x), 1))", ""},
    {"p = float32[past]; x = float32[seq]; Gather(float32[total], Range(Size(p), Add(Size(p), "
     "Size(x)), 1))",
     "total >= past + seq"},
    {"x = float32[a, b]; MatMul(x, float32[3, 4]); Gather(x, 4)", "b == 3; a >= 5"},
    {"x = Flatten(float32[h, w], axis=0); Add(x, Slice(float32[256], [0], Shape(x, start=1)))",
     "h*w <= 256"},
    /* Either half may be 0, which copies a dim; but then the counts differ. */
    {"x = float32[h, w, 8]; s = Div(Shape(x), 2); "
     "Reshape(x, Concat(Gather(s, [0]), [2], Gather(s, [1]), [2, 8], axis=0))",
     "h % 2 == 0; w % 2 == 0"},
    /* Rows 4 - n to 3 + n of 7. For n == 5 that is the last row alone. */
    {"n = Shape(float32[n]); y = Slice(float32[7], Sub(4, n), Add(3, n)); "
     "Reshape(y, Sub(Mul(n, 2), 1))",
     "n <= 4"},
    {"x = float32[n]; Gather(NonZero(x), 3, axis=1)", ""},
};

START_TEST(is_short)
{
    dx_analysis *analysis = dx_graph_analysis(build_program(rows[_i][0]));
    ck_assert_int_eq(dx_analysis_infer_all(analysis), DX_OK);
    dx_guard_list contract = dx_contract(analysis, DX_GUARD_REQUIRED);
    dx_text text = {.ctx = ctx};
    for (uint32_t i = 0; i < contract.count; i++) {
        ck_assert_ptr_nonnull(contract.items[i].op);
        dx_text_format(&text, "%s%s", i ? "; " : "", show(contract.items[i].condition));
    }
    free(contract.items);
    ck_assert_str_eq(keep_text(dx_text_finish(&text)), rows[_i][1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, is_short, 0, COUNT(rows));
}
