/* Sparse tensors, in COO and CSR form, and selected rows. Each has the dims of the dense tensor
 * that it stands for. */
#include "dialects/pir/ops/derived.h"

static void infer_magnitude(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_pir_real_dtype(dx_tensor_operand(r, 0)->dtype));
    dx_pir_like_input(r);
}

static void infer_converted(dx_rule *r)
{
    const char *name = dx_has_attr(r, "value_dtype") ? "value_dtype" : "dtype";
    dx_set_dtype(r, 0, dx_attr_dtype(r, name, dx_tensor_operand(r, 0)->dtype));
    dx_pir_like_input(r);
}

static void infer_from_parts(dx_rule *r)
{
    if (dx_attr_list(r, "shape").rank)
        dx_pir_set_listed_dims(r, "shape");
}

static void infer_reshape(dx_rule *r)
{
    dx_infer_reshape(r, dx_tensor_operand(r, 0), dx_pir_list(r, "shape", 1), true);
}

static void infer_transpose(dx_rule *r)
{
    dx_infer_transpose(r, dx_tensor_operand(r, 0), dx_attr_list(r, "perm"));
}

static void infer_transposed_back(dx_rule *r)
{
    dx_pir_infer_as(r, "pd_op.transpose_grad");
}

static void infer_slice(dx_rule *r)
{
    dx_pir_infer_as(r, "pd_op.slice");
}

/* The variant is the least rank that the form allows. The first axis of a COO tensor stays if it is
 * the only sparse one, which is not known. */
static void infer_sum(dx_rule *r)
{
    dx_dtype own = dx_tensor_operand(r, 0)->dtype;
    dx_set_dtype(r, 0, dx_attr_dtype(r, "dtype", dx_dtype_is_float(own) ? own : DX_DTYPE_UNKNOWN));
    dx_dims x = dx_operand_of_min_rank(r, 0, r->variant), axes = dx_pir_list(r, "axis", 1);
    bool keeps = dx_attr_flag(r, "keepdim") || x.rank == r->variant;
    int axis = dx_listed_axis(r, axes, 0, x.rank);
    if (!axes.rank)
        dx_set_result(r, 0, dx_filled(keeps ? x.rank : r->variant, DX_ONE));
    else if (keeps || axis)
        dx_set_result(r, 0, dx_reduce_dims(x, 1U << axis, keeps));
}

static void infer_matmul(dx_rule *r)
{
    dx_set_result(
        r, 0, dx_matmul_dims(r, dx_operand_of_min_rank(r, 0, 1), dx_operand_of_min_rank(r, 1, 1)));
}

/* The channels are last. A submanifold convolution pads by half its kernel, and has no stride. */
static void slide(dx_rule *r, dx_dims kernel, dx_expr channels)
{
    dx_env *env = r->env;
    dx_dims dims = dx_operand_of_min_rank(r, 0, 4), pads = dx_attr_list(r, "paddings"),
            strides = dx_attr_list(r, "strides"), dilations = dx_attr_list(r, "dilations");
    bool is_submanifold = dx_attr_flag(r, "subm");
    for (int i = 0; i < dims.rank - 2; i++) {
        dx_window window = {dx_dim(kernel, i), is_submanifold ? DX_ONE : dx_dim(strides, i),
                            dx_dim(dilations, i)};
        dx_expr pad =
            is_submanifold ? dx_floor_div(env, window.kernel, DX_SMALL(2)) : dx_dim(pads, i);
        dx_expr padded = dx_add(env, dims.at[1 + i], dx_add(env, pad, pad));
        dx_expr travel = dx_sub(env, padded, dx_window_reach(r, window));
        dims.at[1 + i] = dx_add(env, dx_trunc_div(env, travel, window.stride), DX_ONE);
    }
    dims.at[dims.rank - 1] = channels;
    dx_set_result(r, 0, dims);
}

static void infer_conv(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0:?");
    dx_dims filter = dx_operand_of_min_rank(r, 1, 4);
    slide(r, filter, dx_dim(filter, -1));
}

static void infer_pool(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0:?");
    slide(r, dx_attr_list(r, "kernel_sizes"), dx_dim(dx_operand_dims(r, 0), -1));
}

/* The variant is the dtype. Its first element counts the rows that are there. */
static void infer_shape_of_rows(dx_rule *r)
{
    dx_set_dtype(r, 0, (dx_dtype)r->variant);
    dx_set_result(r, 0, DX_DIMS(DX_SMALL(dx_operand_dims(r, 0).rank)));
}

/* A row may be there twice, so their number has no limit. */
static void infer_rows(dx_rule *r)
{
    dx_dims dims = dx_operand_of_min_rank(r, 0, 1);
    dims.at[0] = dx_fresh_size(r, 0, 0, DX_NO_EXPR);
    dx_set_result(r, 0, dims);
}

/* A result may share the indices, or the values, of any operand. */
#define SHARES (DX_PURE | DX_VIEW_OF_ALL | DX_HIDES_VIEWS)

#define BOTH(name, ...) PD_OP(name "_coo_sp", __VA_ARGS__), PD_OP(name "_csr_sp", __VA_ARGS__)
#define MAP(name) BOTH(name, dx_pir_like_input, SHARES)
#define ALIKE(name) PD_OP(name "_sp", dx_pir_like_input, SHARES)
#define PRODUCT(name, infer) PD_OP(name "_sp", infer, SHARES, PD_UNCOUNTED)
#define NORM(name) PD_ROW(name, "$0; $1; $2", DX_ANYTHING)
#define GRAD(name, text) PD_ROW(name "_grad_sp", text, PD_GRADIENT)
#define COSTLY(name, text) PD_ROW(name "_grad_sp", text, PD_GRADIENT, PD_UNCOUNTED)
#define MAP_GRAD(name) GRAD(name "_coo", "$0"), GRAD(name "_csr", "$0")
#define BINARY_GRAD(name) GRAD(name "_coo_coo", "$0; $1"), GRAD(name "_csr_csr", "$0; $1")
#define PRODUCT_GRAD(name, text)                                                                   \
    COSTLY(name "_coo_coo", text), COSTLY(name "_coo_dense", text), COSTLY(name "_csr_csr", text), \
        COSTLY(name "_csr_dense", text)

const dx_op_record dx_pir_sparse[] = {
    MAP("acos"),
    MAP("acosh"),
    MAP("asin"),
    MAP("asinh"),
    MAP("atan"),
    MAP("atanh"),
    MAP("divide_scalar"),
    MAP("expm1"),
    MAP("leaky_relu"),
    MAP("log1p"),
    MAP("mask_as"),
    MAP("pow"),
    MAP("relu"),
    MAP("relu6"),
    MAP("scale"),
    MAP("sin"),
    MAP("sinh"),
    MAP("softmax"),
    MAP("sqrt"),
    MAP("square"),
    MAP("tan"),
    MAP("tanh"),
    BOTH("abs", infer_magnitude, SHARES),
    BOTH("cast", infer_converted, SHARES),
    BOTH("full_like", infer_converted, SHARES),
    BOTH("isnan", dx_pir_like_input, SHARES, DX_BOOL),
    ALIKE("add_coo_coo"),
    ALIKE("add_coo_dense"),
    ALIKE("add_csr_csr"),
    ALIKE("divide_coo_coo"),
    ALIKE("divide_csr_csr"),
    ALIKE("multiply_coo_coo"),
    ALIKE("multiply_csr_csr"),
    ALIKE("subtract_coo_coo"),
    ALIKE("subtract_csr_csr"),

    ALIKE("coalesce"),
    ALIKE("coo_to_csr"),
    ALIKE("coo_to_dense"),
    ALIKE("csr_to_coo"),
    ALIKE("csr_to_dense"),
    ALIKE("dense_to_coo"),
    ALIKE("dense_to_csr"),
    PD_OP("sparse_coo_tensor_sp", infer_from_parts, SHARES),
    PD_ROW("indices_sp", "?:[?, ?]", SHARES),
    PD_ROW("values_coo_sp", "$0:?", SHARES),
    PD_ROW("values_csr_sp", "[?]", SHARES),

    BOTH("reshape", infer_reshape, SHARES),
    BOTH("slice", infer_slice, SHARES),
    BOTH("transpose", infer_transpose, SHARES),
    PD_OP("sum_coo_sp", infer_sum, SHARES, 1),
    PD_OP("sum_csr_sp", infer_sum, SHARES, 2),

    PRODUCT("addmm_coo_coo", dx_pir_like_input),
    PRODUCT("addmm_coo_dense", dx_pir_like_input),
    PRODUCT("addmm_csr_csr", dx_pir_like_input),
    PRODUCT("addmm_csr_dense", dx_pir_like_input),
    PRODUCT("conv3d", infer_conv),
    PRODUCT("conv3d_implicit_gemm", infer_conv),
    PRODUCT("masked_matmul", infer_matmul),
    PRODUCT("matmul_coo_coo", infer_matmul),
    PRODUCT("matmul_coo_dense", infer_matmul),
    PRODUCT("matmul_csr_csr", infer_matmul),
    PRODUCT("matmul_csr_dense", infer_matmul),
    PRODUCT("mv_coo", infer_matmul),
    PRODUCT("mv_csr", infer_matmul),
    PD_ROW("fused_attention_sp", "$0", SHARES, PD_UNCOUNTED),
    PD_OP("maxpool_sp", infer_pool, SHARES),
    NORM("batch_norm_sp_"),
    NORM("sync_batch_norm_sp_"),

    MAP_GRAD("abs"),
    MAP_GRAD("acos"),
    MAP_GRAD("acosh"),
    MAP_GRAD("asin"),
    MAP_GRAD("asinh"),
    MAP_GRAD("atan"),
    MAP_GRAD("atanh"),
    MAP_GRAD("cast"),
    MAP_GRAD("expm1"),
    MAP_GRAD("leaky_relu"),
    MAP_GRAD("log1p"),
    MAP_GRAD("mask_as"),
    MAP_GRAD("pow"),
    MAP_GRAD("relu"),
    MAP_GRAD("relu6"),
    MAP_GRAD("reshape"),
    MAP_GRAD("sin"),
    MAP_GRAD("sinh"),
    MAP_GRAD("slice"),
    MAP_GRAD("softmax"),
    MAP_GRAD("sqrt"),
    MAP_GRAD("square"),
    MAP_GRAD("sum"),
    MAP_GRAD("tan"),
    MAP_GRAD("tanh"),
    BINARY_GRAD("add"),
    BINARY_GRAD("divide"),
    BINARY_GRAD("multiply"),
    BINARY_GRAD("subtract"),
    GRAD("add_coo_dense", "$0; $1"),
    GRAD("batch_norm", "$0; $1; $2"),
    GRAD("divide_scalar", "$0"),
    GRAD("maxpool", "$0"),
    GRAD("scale", "$0"),
    GRAD("sparse_coo_tensor", "$1:?"),
    GRAD("sync_batch_norm", "$0; $1; $2"),
    GRAD("to_dense", "$0"),
    GRAD("to_sparse_coo", "$0"),
    GRAD("values", "$0"),
    PD_OP("transpose_coo_grad_sp", infer_transposed_back, PD_GRADIENT),
    PD_OP("transpose_csr_grad_sp", infer_transposed_back, PD_GRADIENT),
    PRODUCT_GRAD("addmm", "$0; $1; $2"),
    PRODUCT_GRAD("matmul", "$0; $1"),
    COSTLY("conv3d", "$0; $1"),
    COSTLY("fused_attention", "$0; $1; $2"),
    COSTLY("masked_matmul", "$0; $1"),
    COSTLY("mv_coo", "$0; $1"),
    COSTLY("mv_csr", "$0; $1"),

    PD_ROW("clip_by_norm_sr", "$0", DX_PURE),
    PD_OP("get_tensor_from_selected_rows", infer_rows, DX_PURE),
    PD_ROW("isfinite_sr", "bool:$0", DX_PURE),
    PD_ROW("isinf_sr", "bool:$0", DX_PURE),
    PD_ROW("isnan_sr", "bool:$0", DX_PURE),
    PD_ROW("lookup_table_sr", "[$1[:-1], $0[1]]", DX_PURE),
    PD_ROW("merge_selected_rows", "$0", DX_PURE),
    PD_ROWS("multiply_sr", "$0", DX_PURE),
    PD_ROWS("scale_sr", "$0", DX_PURE),
    PD_OP("shape64_sr", infer_shape_of_rows, DX_PURE, DX_INT64),
    PD_OP("shape_sr", infer_shape_of_rows, DX_PURE, DX_INT32),
    PD_ROW("share_data_sr", "$0", SHARES),
    PD_ROWS("sqrt_sr", "$0", DX_PURE),
    PD_ROWS("square_sr", "$0", DX_PURE),
    {0},
};
