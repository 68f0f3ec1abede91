#include "base/text.h"
#include "support/programs.h"

#define HEADS(x) "Transpose(Reshape(" x ", [0, 0, 4, 8]), perm=[0, 2, 1, 3])"

enum {
    BOTH = DX_HOST_BIAS | DX_HOST_STRIDES
};

/* Each part of the matmul that gives p, as base+offset[strides]. */
static const struct {
    unsigned host;
    const char *program, *parts;
    size_t groups;
} rows[] = {
    {BOTH,
     "x = float32[m, k]; w = float32[k, 8]; c = float32[1, 8]; p = MatMul(x, w); y = Add(c, p)",
     "x+0[k, 1] w+0[8, 1] c+0[1] y+0[8, 1]", 0},
    {BOTH, "x = float32[b, s, 32]; w = float32[8, n]; p = MatMul(" HEADS("x") ", w)",
     "x+0[32*s, 8, 32, 1] w+0[n, 1] p+0[4*n*s, n*s, n, 1]", 0},
    {BOTH,
     "x = float32[h, s, s]; w = float32[h, s, 8]; p = MatMul(x, w); y = Transpose(p, perm=[1, 0, "
     "2]); Flatten(y)",
     "x+0[s**2, s, 1] w+0[8*s, 8, 1] y+0[8, 8*h, 1]", 0},
    {BOTH,
     "x = float32[m, 9]; w = float32[n, 4]; p = MatMul(Slice(x, [2], [6], [1]), Transpose(w))",
     "x+2[9, 1] w+0[1, 4] p+0[n, 1]", 0},
    {BOTH, "x = float32[3, m, 4]; w = float32[4, n]; p = MatMul(x, Expand(w, [3, 1, 1]))",
     "x+0[4*m, 4, 1] w+0[0, n, 1] p+0[m*n, n, 1]", 0},
    {BOTH, "x = float32[m, m]; t = Transpose(x); p = Gemm(t, x); Add(p, t)",
     "x+0[1, m] x+0[m, 1] p+0[m, 1]", 1},
    {BOTH,
     "x = float32[m, k]; w = float32[k, 8]; c = float32[8]; p = pd_op.matmul(x, w); y = "
     "pd_op.add(p, c)",
     "x+0[k, 1] w+0[8, 1] c+0[1] y+0[8, 1]", 0},

    {DX_HOST_STRIDES, "p = MatMul(float32[m, k], float32[k, 8]); Add(p, float32[8])", "", 1},
    {DX_HOST_BIAS, "p = MatMul(Transpose(float32[k, m]), float32[k, 8])", "", 1},
    {BOTH, "p = MatMul(float32[8, k], float32[k, 8]); Add(p, float32[8, 1])", "", 1},
    {BOTH, "p = MatMul(float32[m, k], float32[k, n]); Add(p, float32[c])", "", 1},
    {BOTH, "p = MatMul(float32[8, k], float32[k]); Add(p, float32[8])", "", 1},
    {BOTH, "p = MatMul(float32[m, k], float32[k, 8]); Sub(p, float32[8])", "", 1},
    {BOTH, "p = MatMul(float32[m, k], float32[k, 8]); Mul(Add(p, float32[8]), p)", "", 1},
    {BOTH, "p = Gemm(float32[m, k], float32[k, 8], float32[8]); Add(p, float32[8])", "", 1},
    {BOTH, "p = MatMul(Slice(float32[m, 8], [0], [8], [1], [2]), float32[4, n])", "", 1},
    {BOTH, "p = MatMul(Slice(float32[4, 8], [-1], [-9], [0], [-1]), float32[8, n])", "", 1},
    {BOTH, "p = MatMul(Expand(float32[1, 8], [4, 8]), float32[8, n])", "", 1},
    {BOTH, "p = MatMul(Cast(float16[m, 8], to=1), float32[8, n])", "", 1},
    {BOTH, "p = MatMul(Flatten(Transpose(float32[m, 2, 4], perm=[0, 2, 1])), float32[8, n])", "",
     1},
    {BOTH, "p = MatMul(float32[b, s, k], float32[k, 32]); " HEADS("p"), "", 1},
    {BOTH,
     "x = float32[m, m]; t = pd_op.transpose(x, perm=[1, 0]); pd_op.exp_(x); p = pd_op.matmul(t, "
     "t)",
     "", 1},
};

static const char *show_parts(const dx_matmul *matmul)
{
    dx_text text = {.ctx = ctx};
    for (dx_matmul_part part = DX_MATMUL_LEFT; part <= DX_MATMUL_RESULT; part++) {
        if (!dx_matmul_base(matmul, part))
            continue;
        dx_text_format(&text, "%s%s+%s[", part ? " " : "",
                       dx_value_name(dx_matmul_base(matmul, part)),
                       show(dx_matmul_offset(matmul, part)));
        for (int axis = 0; axis < dx_matmul_rank(matmul, part); axis++)
            dx_text_format(&text, "%s%s", axis ? ", " : "",
                           show(dx_matmul_stride(matmul, part, axis)));
        dx_text_put(&text, "]");
    }
    return keep_text(dx_text_finish(&text));
}

START_TEST(takes_over_what_the_host_can)
{
    dx_graph *graph = build_program(rows[_i].program);
    dx_fusion *fusion = dx_fusion_plan_for(dx_graph_analysis(graph), rows[_i].host);
    const dx_op *op = dx_value_op(dx_graph_find_value(graph, "p"));
    ck_assert_str_eq(show_parts(dx_fusion_matmul(fusion, op)), rows[_i].parts);
    ck_assert_uint_eq(dx_fusion_group_count(fusion), rows[_i].groups);
    const char *text = keep_text(dx_report_fusion(fusion, 0));
    ck_assert_int_eq(strstr(text, "host  ") != NULL, *rows[_i].parts != 0);
    dx_fusion_free(fusion);
}
END_TEST

START_TEST(refuses_flags_that_it_does_not_know)
{
    dx_analysis *analysis = dx_graph_analysis(build_program("Neg(float32[n])"));
    ck_assert_ptr_null(dx_fusion_plan_for(analysis, 1U << 30));
    ck_assert_int_eq(dx_context_status(ctx), DX_ERROR_ARGUMENT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, takes_over_what_the_host_can, 0, COUNT(rows));
    tcase_add_test(tests, refuses_flags_that_it_does_not_know);
}
