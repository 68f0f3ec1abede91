/* Ops that work on a tensor's buffer and strides. */
#include "dialects/pir/ops/derived.h"

#include "ir/tensor.h"

static void infer_strided(dx_rule *r)
{
    dx_pir_set_listed_dims(r, "dims");
}

static void infer_set_in_place(dx_rule *r)
{
    infer_strided(r);
    dx_pir_overwrite_dims(r);
}

static void infer_strided_gather(dx_rule *r)
{
    dx_pir_set_listed_dims(r, "input_dims");
}

/* The last axis keeps its number of bytes. */
static void infer_view_dtype(dx_rule *r)
{
    dx_dtype to = dx_attr_dtype(r, "dtype", DX_DTYPE_UNKNOWN);
    dx_set_dtype(r, 0, to);
    int old = dx_dtype_bits(dx_tensor_operand(r, 0)->dtype), new = dx_dtype_bits(to);
    dx_dims dims = dx_operand_dims(r, 0);
    if (dims.rank && old != new) {
        dx_expr bits = dx_mul(r->env, dx_dim(dims, -1), DX_SMALL(old));
        dims.at[dims.rank - 1] =
            old && new ? dx_floor_div(r->env, bits, DX_SMALL(new)) : DX_NO_EXPR;
    } else if (dims.rank && !old) {
        dims.at[dims.rank - 1] = DX_NO_EXPR;
    }
    dx_set_result(r, 0, dims);
}

static void infer_select(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 1);
    dx_set_result(r, 0,
                  dx_reduce_dims(x, 1U << dx_axis(r, dx_attr_int(r, "axis", 0), x.rank), false));
}

/* The tensors again, as parts of one buffer that is aligned to suit the device. */
static void infer_coalesce(dx_rule *r)
{
    dx_pir_apply_signature(
        r, dx_pir_attribute_length(r, "concated_shapes") == DX_ZERO ? "$0; ?:[?]" : "?; ?:[?]");
    dx_set_dtype(r, 1, dx_attr_dtype(r, "dtype", DX_DTYPE_UNKNOWN));
}

/* Paddle does not record that these share their operand's buffer. */
#define VIEW (DX_PURE | DX_VIEW_OF(0) | DX_HIDES_VIEWS)

const dx_op_record dx_pir_views[] = {
    PD_OP("as_strided", infer_strided, VIEW),
    PD_OP("index_select_strided", infer_select, VIEW),
    PD_OP("view_dtype", infer_view_dtype, VIEW),
    /* The kernel that a program gets ignores the dims that it is asked for. */
    PD_ROW("view_shape", "$0", VIEW),
    PD_ROW("view_slice", "[end_idx - begin_idx, $0[1:]]", VIEW),
    PD_ROW("npu_identity", "$0", VIEW),
    PD_ROW("share_data", "$0", VIEW),
    PD_OP("set", infer_strided, DX_ANYTHING),
    PD_OP("set_", infer_set_in_place, DX_ANYTHING | DX_ASSIGNS),
    PD_OP("coalesce_tensor", infer_coalesce, DX_ANYTHING),
    PD_OP("coalesce_tensor_", infer_coalesce, DX_ANYTHING),

    PD_OP("index_elementwise_get", infer_strided_gather, DX_PURE),
    PD_ROWS("index_elementwise_put", "$0", DX_PURE),
    PD_ROWS("index_elementwise_put_with_tensor", "$0", DX_PURE),
    {0},
};
