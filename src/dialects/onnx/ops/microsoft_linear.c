/* onnxruntime's matrix products, with fused and quantized weights. */
#include "dialects/onnx/ops/microsoft.h"

static dx_dims product(dx_rule *r)
{
    return dx_matmul_dims(r, dx_operand_of_min_rank(r, 0, 1), dx_operand_of_min_rank(r, 1, 1));
}

static void infer_matmul(dx_rule *r)
{
    dx_set_result(r, 0, product(r));
}

static void expect_column_parameters(dx_rule *r, int scale, int zero_point, int bias)
{
    dx_dims weights = dx_dims_of(dx_operand(r, 1));
    dx_cover_only(r, weights.rank == 2);
    dx_expect_one_or(r, scale, dx_dim(weights, -1));
    dx_expect_dims(r, zero_point, dx_dims_of(dx_operand(r, scale)));
    dx_expect_dims(r, bias, DX_DIMS(dx_dim(weights, -1)));
}

static void infer_matmul_to_float(dx_rule *r)
{
    enum {
        SCALE = 2,
        ZERO_POINT = 4
    };
    dx_set_dtype(r, 0, dx_operand(r, SCALE)->dtype);
    dx_set_result(r, 0, product(r));
    dx_expect_one_or(r, SCALE, DX_ONE);
    dx_expect_one_or(r, ZERO_POINT, DX_ONE);
    expect_column_parameters(r, SCALE + 1, ZERO_POINT + 1, ZERO_POINT + 2);
}

static void infer_dynamic_matmul(dx_rule *r)
{
    dx_set_result(r, 0, product(r));
    expect_column_parameters(r, 2, 3, 4);
}

static void infer_matmul_16(dx_rule *r)
{
    dx_dtype a = dx_operand(r, 0)->dtype, b = dx_operand(r, 1)->dtype;
    dx_set_dtype(r, 0,
                 a == DX_INT16 || b == DX_INT16 ? DX_INT32
                 : a && b                       ? DX_UINT32
                                                : DX_DTYPE_UNKNOWN);
    dx_set_result(r, 0, product(r));
}

/* The first axis goes behind the batch axes, and then the last two are swapped. */
static dx_dims transposed(dx_rule *r, dx_dims x, const char *batch_flag, const char *flag)
{
    dx_dims dims = x;
    if (x.rank >= 3 && batch_flag && dx_attr_flag(r, batch_flag)) {
        dims.rank = 0;
        dx_push_range(&dims, x, 1, x.rank - 1);
        dx_push(&dims, x.at[0]);
        dx_push(&dims, dx_dim(x, -1));
    }
    if (x.rank >= 2 && dx_attr_flag(r, flag)) {
        dx_expr rows = dx_dim(dims, -2);
        dims.at[x.rank - 2] = dx_dim(dims, -1);
        dims.at[x.rank - 1] = rows;
    }
    return dims;
}

static void infer_fused_matmul(dx_rule *r)
{
    dx_set_result(
        r, 0,
        dx_matmul_dims(r, transposed(r, dx_operand_of_min_rank(r, 0, 1), "transBatchA", "transA"),
                       transposed(r, dx_operand_of_min_rank(r, 1, 1), "transBatchB", "transB")));
}

static void gemm(dx_rule *r, int b, int c)
{
    const dx_shape *a = dx_tensor_operand(r, 0);
    dx_dims rows = a->rank == 1 ? DX_DIMS(DX_ONE, a->dims[0]) : dx_operand_of_rank(r, 0, 2);
    dx_dims dims = dx_matmul_dims(r, transposed(r, rows, NULL, "transA"),
                                  transposed(r, dx_operand_of_rank(r, b, 2), NULL, "transB"));
    dx_require_broadcasts_to(r, dx_dims_of(dx_operand(r, c)), dims);
    dx_set_result(r, 0, dims);
}

static void infer_fused_gemm(dx_rule *r)
{
    gemm(r, 1, 2);
}

static void infer_gemm_float8(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_attr_dtype(r, "dtype", DX_FLOAT32));
    gemm(r, 1, 2);
}

static void infer_quantized_gemm(dx_rule *r)
{
    enum {
        B = 3,
        C = 6,
        ZERO_POINT = 8
    };
    dx_set_dtype(r, 0,
                 dx_has_operand(r, ZERO_POINT) ? dx_operand(r, ZERO_POINT)->dtype : DX_FLOAT32);
    gemm(r, B, C);
}

/* Packed weights say nothing by their shape: attributes give that of the matrix. */
static dx_dims times_packed(dx_rule *r, const char *rows, const char *columns)
{
    dx_dims matrix = DX_DIMS(dx_int(r->env, dx_attr_required(r, rows)),
                             dx_int(r->env, dx_attr_required(r, columns)));
    dx_require_sizes(r, matrix);
    return dx_matmul_dims(r, dx_operand_of_min_rank(r, 0, 1), matrix);
}

/* A row for each column of the matrix, or all rows end to end. */
static void expect_rows(dx_rule *r, int index, dx_expr rows, dx_expr width)
{
    dx_expect_dims(r, index,
                   dx_operand(r, index)->rank == 1 ? DX_DIMS(dx_mul(r->env, rows, width))
                                                   : DX_DIMS(rows, width));
}

static void expect_blocks(dx_rule *r)
{
    enum {
        WEIGHTS = 1,
        SCALES,
        ZERO_POINTS,
        GROUPS,
        BIAS
    };
    dx_env *env = r->env;
    int64_t size = dx_attr_int(r, "block_size", 0), bits = dx_attr_int(r, "bits", 4);
    bool is_covered = size >= 16 && size <= 256 && !(size & (size - 1)) &&
                      (bits == 4 || bits == 8) && !dx_has_operand(r, GROUPS);
    dx_cover_only(r, is_covered);
    if (!is_covered)
        return;
    dx_expr columns = dx_size_attr(r, "N", 0),
            blocks = dx_ceil_div(env, dx_size_attr(r, "K", 0), dx_int(env, size));
    dx_expect_dims(r, WEIGHTS, DX_DIMS(columns, blocks, dx_int(env, size * bits / 8)));
    expect_rows(r, SCALES, columns, blocks);
    bool is_packed = dx_operand(r, ZERO_POINTS)->dtype == DX_UINT8;
    expect_rows(r, ZERO_POINTS, columns,
                is_packed ? dx_ceil_div(env, blocks, dx_int(env, 8 / bits)) : blocks);
    dx_expect_dims(r, BIAS, DX_DIMS(columns));
}

static void infer_matmul_nbits(dx_rule *r)
{
    dx_set_result(r, 0, times_packed(r, "K", "N"));
    dx_pass_on(r, 0, 1); /* MatMulNBitsMlp's sum of the input and the skip. */
    expect_blocks(r);
}

static void infer_matmul_nbits_qkv(dx_rule *r)
{
    for (int i = 0; i < 3; i++)
        dx_set_result(r, i, times_packed(r, "K", i ? "Nkv" : "Nq"));
    dx_pass_on(r, 0, 3);
}

static void infer_matmul_bnb4(dx_rule *r)
{
    dx_set_result(
        r, 0, dx_attr_int(r, "transB", 1) ? times_packed(r, "K", "N") : times_packed(r, "N", "K"));
}

static void infer_matmul_fpq4(dx_rule *r)
{
    enum {
        SHAPE = 2
    };
    dx_set_result(r, 0,
                  dx_matmul_dims(r, dx_operand_of_min_rank(r, 0, 1),
                                 dx_list_of_length(r, "sizes", SHAPE, 2)));
}

/* The weights have a row for each output, of which an element holds `variant` numbers. */
static void infer_matmul_blocks(dx_rule *r)
{
    dx_dims weights = dx_operand_of_rank(r, 1, 2);
    dx_expr depth = dx_mul(r->env, weights.at[1], DX_SMALL(r->variant));
    dx_set_result(
        r, 0, dx_matmul_dims(r, dx_operand_of_min_rank(r, 0, 1), DX_DIMS(depth, weights.at[0])));
}

static void infer_distances(dx_rule *r)
{
    dx_dims a = dx_operand_of_rank(r, 0, 2);
    dx_set_result(r, 0,
                  DX_DIMS(a.at[0], dx_require_operand(r, 1, DX_DIMS(DX_NO_EXPR, a.at[1])).at[0]));
}

/* LSTM with its weights transposed. */
static void infer_quantized_lstm(dx_rule *r)
{
    enum {
        WEIGHTS = 1,
        LENGTHS = 4,
        INITIAL_HIDDEN,
        INITIAL_CELL
    };
    dx_dims x = dx_operand_of_rank(r, 0, 3);
    dx_dims state = DX_DIMS(DX_SMALL(dx_attr_is(r, "direction", "bidirectional") ? 2 : 1), x.at[1],
                            dx_count_attr(r, "hidden_size"));
    dx_require_operand(r, WEIGHTS,
                       DX_DIMS(state.at[0], x.at[2], dx_mul(r->env, DX_SMALL(4), state.at[2])));
    dx_require_operand(r, LENGTHS, DX_DIMS(x.at[1]));
    for (int i = 0; i < 2; i++)
        dx_set_result(r, 1 + i, dx_require_operand(r, INITIAL_HIDDEN + i, state));
    dx_set_result(r, 0, DX_DIMS(x.at[0], state.at[0], state.at[1], state.at[2]));
}

const dx_op_record dx_microsoft_linear[] = {
    {"com.microsoft.CDist", infer_distances, DX_PURE, .multiply_adds = dx_count_unknown},
    {"com.microsoft.DynamicQuantizeLSTM", infer_quantized_lstm, DX_PURE,
     .multiply_adds = dx_count_recurrent},
    {"com.microsoft.DynamicQuantizeMatMul", infer_dynamic_matmul,
     DX_PURE | DX_COMPLETE_UNLESS_EMPTY, .multiply_adds = dx_count_matmul},
    {"com.microsoft.FusedGemm", infer_fused_gemm, DX_PURE, .multiply_adds = dx_count_gemm},
    {"com.microsoft.FusedMatMul", infer_fused_matmul, DX_PURE | DX_COMPLETE,
     .multiply_adds = dx_count_fused_matmul},
    {"com.microsoft.FusedMatMulActivation", infer_fused_matmul, DX_PURE,
     .multiply_adds = dx_count_fused_matmul},
    {"com.microsoft.GemmFastGelu", infer_matmul, DX_PURE, .multiply_adds = dx_count_matmul},
    {"com.microsoft.GemmFloat8", infer_gemm_float8, DX_PURE, .multiply_adds = dx_count_gemm},
    {"com.microsoft.Inverse", dx_onnx_like_input, DX_PURE, .multiply_adds = dx_count_unknown},
    {"com.microsoft.MatMulBlockQuantizedFp4Weight", infer_matmul_blocks, DX_PURE, 2,
     .multiply_adds = dx_count_matmul},
    {"com.microsoft.MatMulBlockQuantizedFp8Weight", infer_matmul_blocks, DX_PURE, 1,
     .multiply_adds = dx_count_matmul},
    {"com.microsoft.MatMulBnb4", infer_matmul_bnb4, DX_PURE, .multiply_adds = dx_count_matmul},
    {"com.microsoft.MatMulFpQ4", infer_matmul_fpq4, DX_PURE, .multiply_adds = dx_count_matmul},
    {"com.microsoft.MatMulInteger16", infer_matmul_16, DX_PURE, .multiply_adds = dx_count_matmul},
    {"com.microsoft.MatMulIntegerToFloat", infer_matmul_to_float,
     DX_PURE | DX_COMPLETE_UNLESS_EMPTY, .multiply_adds = dx_count_matmul},
    {"com.microsoft.MatMulNBits", infer_matmul_nbits, DX_PURE | DX_COMPLETE,
     .multiply_adds = dx_count_matmul},
    {"com.microsoft.MatMulNBitsMlp", infer_matmul_nbits, DX_PURE,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.MatMulNBitsQkv", infer_matmul_nbits_qkv, DX_PURE,
     .multiply_adds = dx_count_qkv},
    {"com.microsoft.QGemm", infer_quantized_gemm, DX_PURE, .multiply_adds = dx_count_gemm},
    {"com.microsoft.TransposeMatMul", infer_fused_matmul, DX_PURE,
     .multiply_adds = dx_count_fused_matmul},
    {0},
};
