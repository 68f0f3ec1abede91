/* Operators that fold, scan or sort along axes. */
#include "dialects/pir/ops/rules.h"

static bool keeps_dims(dx_rule *r)
{
    return dx_attr_flag(r, "keepdim") || dx_attr_flag(r, "keepdims") || dx_attr_flag(r, "keep_dim");
}

static bool reduces_all(dx_rule *r)
{
    return dx_attr_flag(r, "reduce_all") || dx_attr_flag(r, "flatten") ||
           dx_attr_flag(r, "asvector");
}

/* No axes means all. Older cinn_op reductions call them "dim". */
static void reduce(dx_rule *r, dx_operator op)
{
    dx_dims x = dx_operand_dims(r, 0);
    dx_dims axes =
        reduces_all(r) ? DX_SCALAR : dx_pir_list(r, dx_has_attr(r, "dim") ? "dim" : "axis", 1);
    if (dx_are_constants(axes))
        dx_infer_reduce(r, dx_operand(r, 0),
                        axes.rank ? dx_axis_mask(r, axes, x.rank ? x.rank : 1) : ~0U, keeps_dims(r),
                        op);
    else if (keeps_dims(r) || axes.rank == 1) /* Of several, two may be the same. */
        dx_set_result(r, 0, dx_filled(x.rank - !keeps_dims(r), DX_NO_EXPR));
}

static void infer_reduce(dx_rule *r)
{
    reduce(r, (dx_operator)r->variant);
}

static void reduce_into(dx_rule *r, dx_dtype dtype, dx_operator op)
{
    dx_set_dtype(r, 0, dtype);
    reduce(r, dtype == dx_operand(r, 0)->dtype ? op : DX_OPAQUE);
}

static dx_dtype sum_dtype(dx_rule *r)
{
    dx_dtype own = dx_tensor_operand(r, 0)->dtype;
    return dx_attr_dtype(r, "dtype", own == DX_BOOL || own == DX_INT32 ? DX_INT64 : own);
}

static void infer_sum(dx_rule *r)
{
    reduce_into(r, sum_dtype(r), (dx_operator)r->variant);
}

static void infer_logical(dx_rule *r)
{
    reduce_into(r, DX_BOOL, (dx_operator)r->variant);
}

static void infer_arg_extremum(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_attr_dtype(r, "dtype", DX_INT64));
    reduce(r, DX_OPAQUE);
}

/* The values, and where they were. */
static void infer_reduce_with_index(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_INT64);
    reduce(r, DX_OPAQUE);
    dx_copy_dims(r, 1, dx_result(r, 0));
}

/* The second result is for the gradient. */
static void infer_median(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_INT64);
    reduce(r, DX_OPAQUE);
}

static void infer_reduce_as(dx_rule *r)
{
    dx_set_dtype(r, 0, sum_dtype(r));
    dx_copy_dims(r, 0, dx_tensor_operand(r, 1));
}

/* A variant is the dtype. */
static void infer_scalar(dx_rule *r)
{
    if (r->variant)
        dx_set_dtype(r, 0, (dx_dtype)r->variant);
    dx_set_result(r, 0, DX_SCALAR);
}

static void infer_squared_norm(dx_rule *r)
{
    dx_set_result(r, 0, DX_DIMS(DX_ONE));
}

static void infer_maxout(dx_rule *r)
{
    dx_dims dims = dx_operand_of_rank(r, 0, 4);
    int axis = dx_axis(r, dx_attr_int(r, "axis", 1), 4);
    dims.at[axis] =
        dx_split_evenly(r, dims.at[axis], dx_int(r->env, dx_attr_required(r, "groups")));
    dx_set_result(r, 0, dims);
}

static void infer_scan(dx_rule *r)
{
    dx_dims x = dx_operand_dims(r, 0);
    dx_set_result(r, 0, dx_attr_flag(r, "flatten") ? DX_DIMS(dx_product(r, x, 0, x.rank)) : x);
}

static void infer_with_indices(dx_rule *r)
{
    dx_set_dtype(r, 1, dx_attr_dtype(r, "dtype", DX_INT64));
    dx_pir_all_like_input(r);
}

static void infer_top_k(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_INT64);
    dx_dims dims = dx_operand_dims(r, 0);
    int axis = dx_pir_axis_at(r, dx_attr_int(r, "axis", -1), dims.rank);
    dx_expr k = dx_pir_integer(r, "k", 1, 1), size = dx_dim(dims, axis);
    dx_require_size(r, k);
    /* Of an empty axis it gives k NaNs. */
    dx_expr is_empty = dx_simplify(r->env, dx_is_zero(r->env, size));
    dx_require(r, dx_or(r->env, is_empty, dx_le(r->env, k, size)),
               DX_BECAUSE("takes the top $1 of $2", k, size));
    if (dims.rank)
        dims.at[axis] = k || is_empty != DX_FALSE ? k : dx_fresh_size(r, 0, axis, size);
    dx_set_result(r, 0, dims);
    dx_set_result(r, 1, dims);
}

/* A sum converts its operand before it adds. */
static const char *unconverted(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    dx_dtype own = dx_operand(r, 0)->dtype;
    return dx_attr_dtype(r, "dtype", own) == own ? text : NULL;
}

const dx_op_record dx_pir_reduction[] = {
    {"cinn_op.argmax", infer_arg_extremum, DX_PURE},
    {"cinn_op.argmin", infer_arg_extremum, DX_PURE},
    {"cinn_op.reduce_max", infer_reduce, DX_PURE, DX_MAX, .formula = "reshape(amax(x))",
     .attributes = "axis dim keep_dim keepdim reduce_all"},
    {"cinn_op.reduce_min", infer_reduce, DX_PURE, DX_MIN, .formula = "reshape(amin(x))",
     .attributes = "axis dim keep_dim keepdim reduce_all"},
    {"cinn_op.reduce_prod", infer_reduce, DX_PURE, DX_MUL, .formula = "reshape(prod(x))",
     .attributes = "axis dim dtype keep_dim keepdim reduce_all"},
    {"cinn_op.reduce_sum", infer_sum, DX_PURE, DX_ADD, .formula = "reshape(sum(x))",
     .choose_formula = unconverted, .attributes = "axis dim dtype keep_dim keepdim reduce_all"},
    PD_OP("all", infer_logical, DX_PURE, DX_AND),
    PD_OP("allclose", infer_scalar, DX_PURE, DX_BOOL),
    PD_OP("amax", infer_reduce, DX_PURE, DX_MAX, .formula = "reshape(amax(x))",
          .attributes = "axis keepdim"),
    PD_OP("amin", infer_reduce, DX_PURE, DX_MIN, .formula = "reshape(amin(x))",
          .attributes = "axis keepdim"),
    PD_OP("any", infer_logical, DX_PURE, DX_OR),
    PD_OP("argmax", infer_arg_extremum, DX_PURE),
    PD_OP("argmin", infer_arg_extremum, DX_PURE),
    PD_OP("argsort", infer_with_indices, DX_PURE),
    PD_OP("cummax", infer_with_indices, DX_PURE),
    PD_OP("cummin", infer_with_indices, DX_PURE),
    PD_OPS("cumprod", infer_scan, DX_PURE),
    PD_OPS("cumsum", infer_scan, DX_PURE),
    PD_OP("dist", infer_scalar, DX_PURE),
    PD_OP("equal_all", infer_scalar, DX_PURE, DX_BOOL),
    PD_OP("frobenius_norm", infer_reduce, DX_PURE, DX_OPAQUE),
    PD_OP("kthvalue", infer_reduce_with_index, DX_PURE),
    PD_OP("l1_norm", infer_scalar, DX_PURE),
    PD_OP("logcumsumexp", infer_scan, DX_PURE),
    PD_OP("logsumexp", infer_reduce, DX_PURE, DX_OPAQUE),
    PD_OP("max", infer_reduce, DX_PURE, DX_MAX, .formula = "reshape(amax(x))",
          .attributes = "axis keepdim"),
    PD_OP("maxout", infer_maxout, DX_PURE),
    PD_OP("mean", infer_reduce, DX_PURE, DX_OPAQUE, .formula = "reshape(mean(x))",
          .attributes = "axis keepdim"),
    PD_OP("mean_all", infer_scalar, DX_PURE),
    PD_OP("median", infer_median, DX_PURE),
    PD_OP("min", infer_reduce, DX_PURE, DX_MIN, .formula = "reshape(amin(x))",
          .attributes = "axis keepdim"),
    PD_OP("mode", infer_reduce_with_index, DX_PURE),
    PD_OP("nanmedian", infer_median, DX_PURE),
    PD_OP("nansum", infer_sum, DX_PURE, DX_OPAQUE),
    PD_OP("p_norm", infer_reduce, DX_PURE, DX_OPAQUE),
    PD_OP("prod", infer_reduce, DX_PURE, DX_MUL, .formula = "reshape(prod(x))",
          .attributes = "axis keepdim reduce_all"),
    PD_OP("reduce_as", infer_reduce_as, DX_PURE),
    PD_OP("squared_l2_norm", infer_squared_norm, DX_PURE),
    PD_OP("std", infer_reduce, DX_PURE, DX_OPAQUE),
    PD_OP("sum", infer_sum, DX_PURE, DX_ADD, .formula = "reshape(sum(x))",
          .choose_formula = unconverted, .attributes = "axis dtype keepdim"),
    PD_OP("topk", infer_top_k, DX_PURE),
    PD_OP("var", infer_reduce, DX_PURE, DX_OPAQUE),
    PD_OP("variance", infer_reduce, DX_PURE, DX_OPAQUE),

    PD_OP("mean_double_grad", infer_reduce, PD_GRADIENT, DX_OPAQUE),
    PD_OP("sum_double_grad", infer_reduce, PD_GRADIENT, DX_OPAQUE),
    {0},
};
