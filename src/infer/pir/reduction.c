/* Operators that fold, scan or sort along axes. */
#include "infer/pir/rules.h"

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

static void infer_sum(dx_rule *r)
{
    dx_dtype own = dx_tensor_operand(r, 0)->dtype;
    reduce_into(r, dx_attr_dtype(r, "dtype", own == DX_BOOL || own == DX_INT32 ? DX_INT64 : own),
                (dx_operator)r->variant);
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

const dx_builtin dx_pir_reduction[] = {
    {"cinn_op.argmax", infer_arg_extremum, 0},
    {"cinn_op.argmin", infer_arg_extremum, 0},
    {"cinn_op.reduce_max", infer_reduce, DX_MAX},
    {"cinn_op.reduce_min", infer_reduce, DX_MIN},
    {"cinn_op.reduce_prod", infer_reduce, DX_MUL},
    {"cinn_op.reduce_sum", infer_sum, DX_ADD},
    PD_OP("all", infer_logical, DX_AND),
    PD_OP("amax", infer_reduce, DX_MAX),
    PD_OP("amin", infer_reduce, DX_MIN),
    PD_OP("any", infer_logical, DX_OR),
    PD_OP("argmax", infer_arg_extremum, 0),
    PD_OP("argmin", infer_arg_extremum, 0),
    PD_OP("frobenius_norm", infer_reduce, DX_OPAQUE),
    PD_OP("logsumexp", infer_reduce, DX_OPAQUE),
    PD_OP("max", infer_reduce, DX_MAX),
    PD_OP("mean", infer_reduce, DX_OPAQUE),
    PD_OP("min", infer_reduce, DX_MIN),
    PD_OP("nansum", infer_sum, DX_OPAQUE),
    PD_OP("p_norm", infer_reduce, DX_OPAQUE),
    PD_OP("prod", infer_reduce, DX_MUL),
    PD_OP("std", infer_reduce, DX_OPAQUE),
    PD_OP("sum", infer_sum, DX_ADD),
    PD_OP("var", infer_reduce, DX_OPAQUE),
    PD_OP("variance", infer_reduce, DX_OPAQUE),
    {0},
};
