#include "support/pir_texts.h"
#include "support/protos.h"

#define MS "com.microsoft."
#define X "x = float32[n, 4]; w = float32[4, 4]; rows = Gather(Shape(x), 0); "
#define BODY "body={i = int64[]; go = bool[]; "
#define EITHER(condition)                                                                          \
    X "If(" condition                                                                              \
      ", then_branch={y = MatMul(x, w); return y}, else_branch={y = Neg(x); return y})"

typedef struct row {
    const char *program, *figure;
    const char *left_out; /* A part of the first reason. */
} row;

static const row flops[] = {
    {"Softmax(Relu(float32[n, 4]))", "0"},
    {"MatMul(float32[b, 1, m, k], float32[h, k, n])", "2*b*h*m*k*n"},
    {"MatMul(float32[k], float32[k])", "2*k"},
    {"Gemm(float32[k, m], float32[n, k], transA=1, transB=1)", "2*m*k*n"},
    {"QLinearMatMul(uint8[m, 8], 1.0, uint8(0), uint8[8, 3], 1.0, uint8(0), 1.0, uint8(0))",
     "48*m"},
    {MS "FusedMatMul(float32[k, b, m], float32[b, k, n], transA=1, transBatchA=1)", "2*b*m*k*n"},
    {MS "FusedMatMul(float32[m, b, k], float32[b, k, n], transBatchA=1)", "2*b*m*k*n"},
    {MS "MatMulNBits(float32[m, 32], uint8[5, 1, 16], float32[5], K=32, N=5, block_size=32)",
     "320*m"},
    {"q, k, v = " MS "MatMulNBitsQkv(float32[m, 8], K=8, Nq=4, Nkv=2)", "128*m"},
    {MS "MoE(float32[t, 4], float32[t, 8], float32[8, 4, 6], _, float32[8, 6, 4], k=2)", "192*t"},
    {"Einsum(float32[b, i, j], float32[1, j, k], equation='bij,bjk->bik')", "2*b*i*j*k"},
    {"Einsum(float32[a, b, i, j], float32[b, j], equation='...ij,...j')", "2*a*b*i*j"},
    {"Einsum(float32[i, j], float32[j, k], float32[k, m], equation='ij,jk,km')",
     "2*i*j*k + 2*i*k*m"},
    {"Einsum(float32[i, j], equation='ij->ji')", "0"},
    {"Conv(float32[n, 6, h], float32[4, 3, 3], group=2, pads=[1, 1])", "72*n*h"},
    {"QLinearConv(uint8[n, 2, 5], 1.0, uint8(0), uint8[4, 2, 3], 1.0, uint8(0), 1.0, uint8(0))",
     "144*n"},
    {"ConvTranspose(float32[n, 6, h], float32[6, 2, 4], strides=[2])", "96*n*h"},
    {"GRU(float32[t, b, 5], float32[2, 6, 5], float32[2, 6, 2], hidden_size=2, "
     "direction='bidirectional')",
     "168*t*b"},
    {"y, k, v = Attention(float32[b, 4, s, 8], float32[b, 2, s, 8], float32[b, 2, s, 6], _, "
     "float32[b, 2, p, 8], float32[b, 2, p, 6])",
     "112*b*s*(p + s)"},
    {MS "Attention(float32[b, s, 8], float32[8, 24], float32[24], num_heads=2)",
     "384*b*s + 32*b*s*s"},
    {MS "Attention(float32[b, s, 8], float32[8, 12], float32[12], num_heads=2, "
        "qkv_hidden_sizes=[2, 2, 8])",
     "192*b*s + 20*b*s*s"},
    {MS "QAttention(uint8[b, s, 8], uint8[8, 24], float32[24], 1.0, 1.0, num_heads=2)",
     "384*b*s + 32*b*s*s"},
    {MS "MultiHeadAttention(float32[b, s, 8], float32[b, t, 8], float32[b, t, 4], num_heads=2)",
     "24*b*s*t"},
    {MS "MultiHeadAttention(float32[b, s, 2, 3, 4], num_heads=2)", "32*b*s*s"},
    {MS "GroupQueryAttention(float32[b, 1, 32], _, _, _, _, int32[b], int32(9), num_heads=2, "
        "kv_num_heads=1)",
     "576*b"},

    {EITHER("Greater(rows, 2)"), "32*n if n >= 3 else 0"},
    {EITHER("Less(rows, 0)"), "0"},
    {EITHER("Greater(ReduceSum(x), 0.0)"), "0", "that the contents of a tensor choose"},
    {X "Loop(rows, true, x, " BODY "y = float32[n, 4]; return go, MatMul(y, w)})", "32*n*n"},
    {X "Loop(0, true, x, " BODY "y = float32[n, 4]; return go, MatMul(y, w)})", "0"},
    {X "Loop(5, true, x, " BODY
       "y = float32[...]; z = MatMul(y, w); return go, Concat(z, x, axis=0)})",
     "480*n"},
    {X "Loop(9, true, x, " BODY
       "y = float32[...]; z = MatMul(y, w); return Greater(ReduceSum(z, keepdims=0), 0.0), z})",
     "0", "number of trips is not known"},
    {X "Scan(x, num_scan_inputs=1, body={y = float32[4]; return MatMul(y, w)})", "32*n"},

    {X "my.Op(MatMul(x, w))", "32*n", "has no rule"},
    {"MatMul(float32[...], float32[4, 4])", "0", "products whose number is not known"},
    {MS "PackedMultiHeadAttention(float32[t, 2, 3, 4])", "0", "products whose number is not known"},
};

#define T(name, dims) "^kw:%kwarg_" #name " : tensor<" dims "xf32>; "

static const row paddle_flops[] = {
    {T(x, "(k)x(m)") T(y, "(k)x3") "(%0) = pd_op.matmul (%kwarg_x, %kwarg_y) {transpose_x:true}",
     "6*k*m"},
    {T(x, "(m)x2") T(y, "2x2") "(%0) = pd_op.addmm (%kwarg_x, %kwarg_x, %kwarg_y)", "8*m"},
    {T(x, "(m)x2x3") T(y, "6x5") "(%0) = pd_op.fc (%kwarg_x, %kwarg_y)", "60*m"},
    {T(x, "(m)x2") T(y, "2x5") "(%0) = pd_op.fused_gemm_epilogue (%kwarg_x, %kwarg_y)", "20*m"},
    {T(x, "(m)x2") T(w, "5x2x2") "(%0) = pd_op.bilinear (%kwarg_x, %kwarg_x, %kwarg_w)", "60*m"},
    {T(x, "(n)x2x4x4") T(w, "5x2x3x3") "(%0) = pd_op.conv2d (%kwarg_x, %kwarg_w)", "720*n"},
    {T(x, "(b)x(s)x2x4") "(%0) = pd_op.flash_attn (%kwarg_x, %kwarg_x, %kwarg_x)", "32*b*s*s"},
    {T(x, "(m)x2") "(%0) = builtin.combine (%kwarg_x, %kwarg_x); (%1) = pd_op.einsum (%0) "
                   "{equation:'ik,jk->ij'}",
     "4*m*m"},
    {T(x, "(t)x(b)x3") T(h, "1x(b)x2") T(w, "2x3") T(r, "2x2")
         T(c, "2") "(%0) = builtin.combine (%kwarg_h); (%1) = builtin.combine (%kwarg_w, %kwarg_r, "
                   "%kwarg_c, %kwarg_c); (%2) = pd_op.rnn (%kwarg_x, %0, %1) {hidden_size:2}",
     "20*t*b"},
    {T(x, "2x2") "(%0) = pd_op.matmul_grad (%kwarg_x, %kwarg_x, %kwarg_x)", "0", "is not known"},
};

static const row traffic[] = {
    {"Add(float32[n], float32[n])", "12*n"},
    {"x = float16[n, 2]; Mul(Reshape(x, Shape(x)), Cast(Neg([1.0, 2.0]), to=10))", "8*n"},
    {"Cast(float32[n, 2], to=22)", "9*n"},
    {"ConcatFromSequence(SequenceConstruct(int8[n], int8[m]), axis=0)", "2*m + 2*n"},
    {"Neg(float32[...])", "0", "size is not known"},
};

static void check_row(dx_graph *graph, dx_measure measure, row expected)
{
    dx_cost *cost = dx_cost_count(dx_graph_analysis(graph), NULL, 0, 1);
    ck_assert_msg(cost, "%s", dx_context_message(ctx));
    ck_assert_str_eq(show(dx_cost_total(cost, measure)), show(parse(expected.figure)));
    const char *reason = "", *text = keep_text(dx_report_cost(cost, DX_REPORT_ALL)),
               *json = keep_text(dx_report_cost(cost, DX_REPORT_JSON));
    ck_assert_msg(!dx_cost_left_out(cost, measure, 0, &reason) == !expected.left_out, "%s", text);
    if (expected.left_out) {
        assert_contains(reason, expected.left_out);
        assert_contains(text, "at least");
        assert_contains(json, expected.left_out);
    }
    dx_cost_free(cost);
}

START_TEST(counts_flops)
{
    check_row(build_program(flops[_i].program), DX_MEASURE_FLOPS, flops[_i]);
}
END_TEST

START_TEST(counts_paddle_flops)
{
    check_row(build_pir(paddle_flops[_i].program), DX_MEASURE_FLOPS, paddle_flops[_i]);
}
END_TEST

START_TEST(counts_traffic)
{
    check_row(build_program(traffic[_i].program), DX_MEASURE_TRAFFIC, traffic[_i]);
}
END_TEST

START_TEST(a_weight_counts_once_and_for_its_first_reader)
{
    dx_graph *graph =
        build_program("w = Constant(value=tensor([1.0, 2.0])); Mul(Add(float32[n, 2], w), w)");
    dx_cost *cost = dx_cost_count(dx_graph_analysis(graph), NULL, 0, 1);
    ck_assert_str_eq(show(dx_cost_total(cost, DX_MEASURE_WEIGHTS)), "8");
    ck_assert_str_eq(dx_cost_part_name(cost, DX_BY_TYPE, 0), "Add");
    ck_assert_str_eq(show(dx_cost_part(cost, DX_BY_TYPE, 0, DX_MEASURE_WEIGHTS)), "8");
    ck_assert_str_eq(show(dx_cost_part(cost, DX_BY_TYPE, 1, DX_MEASURE_WEIGHTS)), "0");
    ck_assert_ptr_null(dx_cost_part_name(cost, DX_BY_TYPE, 2));
    dx_cost_free(cost);
}
END_TEST

START_TEST(the_default_of_an_input_is_no_weight)
{
    dx_span model = encode_model("input{x = float32[k]} initializer{name:'x' dims:1 dtype:1} "
                                 "initializer{name:'w' dims:3 dtype:1}",
                                 "");
    check_row(read_model(model), DX_MEASURE_WEIGHTS, (row){.figure = "12"});
}
END_TEST

static const row caches[] = {
    {"Concat(float16[b, 2, p, 8], float16[b, 2, 1, 8], axis=2)", "32*b"},
    {"Concat(float16[1, 2, 7, 8], float16[1, 2, 1, 8], axis=2)", "32"},
    {"Pad(float16[b, 2, p, p], [0, 0, 1, 1, 0, 0, 0, 0])", "0"},
    {"Tile(float16[b, p, 8], [1, 2, 1])", "0"},
};

START_TEST(finds_caches_also_at_given_sizes)
{
    dx_analysis *analysis = dx_graph_analysis(build_program(caches[_i].program));
    dx_cost *cost = dx_cost_count(analysis, &(dx_sizes){parse("p"), 5, 5, 5}, 1, 1);
    ck_assert_str_eq(show(dx_cost_cache_bytes_per_token(cost)), caches[_i].figure);
    ck_assert(!strstr(keep_text(dx_report_cost(cost, 0)), "for each token") ==
              (*caches[_i].figure == '0'));
    dx_cost_free(cost);
    ck_assert_int_eq(dx_analysis_prove(analysis, parse("p == 5")), DX_TRUTH_UNKNOWN);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, counts_flops, 0, COUNT(flops));
    tcase_add_loop_test(tests, counts_paddle_flops, 0, COUNT(paddle_flops));
    tcase_add_loop_test(tests, counts_traffic, 0, COUNT(traffic));
    tcase_add_loop_test(tests, finds_caches_also_at_given_sizes, 0, COUNT(caches));
    tcase_add_test(tests, the_default_of_an_input_is_no_weight);
    tcase_add_test(tests, a_weight_counts_once_and_for_its_first_reader);
}
