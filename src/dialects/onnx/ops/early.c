/* The experimental operators of ONNX's first releases, which old models still have. */
#include "dialects/onnx/ops/microsoft.h"

/* onnxruntime drops any axes after the fourth. */
static void infer_image_scaler(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 4);
    x.rank = 4;
    const dx_attribute *bias = dx_attr(r, "bias", DX_ATTRIBUTE_FLOATS);
    if (bias && bias->count)
        x.at[1] = dx_require_equal(r, x.at[1], dx_int(r->env, bias->count));
    dx_set_result(r, 0, x);
}

/* The border is left, top, right and bottom. `scale` is the height and width to keep. */
static void infer_crop(dx_rule *r)
{
    dx_env *env = r->env;
    dx_dims x = dx_operand_of_rank(r, 0, 4), border = dx_list_of_length(r, "border", -1, 4),
            kept = dx_attr_list(r, "scale");
    for (int i = 0; i < 2; i++) {
        dx_expr size = x.at[2 + i], before = dx_dim(border, 1 - i);
        dx_expr inside = dx_sub(env, size, dx_add(env, before, dx_dim(border, 3 - i)));
        dx_require_size(r, inside);
        x.at[2 + i] = kept.rank ? dx_dim(kept, i) : inside;
        dx_require(r, dx_le(env, dx_add(env, before, x.at[2 + i]), size),
                   DX_BECAUSE("keeps $1 of $2", x.at[2 + i], size));
    }
    dx_set_result(r, 0, x);
}

static void infer_dynamic_slice(dx_rule *r)
{
    dx_infer_as(r, "Slice");
}

static void infer_given_fill(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_has_operand(r, 0) ? dx_operand(r, 0)->dtype : DX_FLOAT32);
    if (dx_has_attr(r, "shape")) {
        dx_set_result(r, 0, dx_attr_list(r, "shape"));
    } else if (dx_attr_flag(r, "input_as_shape")) {
        dx_set_dtype(r, 0, DX_DTYPE_UNKNOWN);
    } else {
        dx_dims dims = dx_operand_dims(r, 0), extra = dx_attr_list(r, "extra_shape");
        dx_push_range(&dims, extra, 0, extra.rank);
        dx_set_result(r, 0, dims);
    }
}

const dx_op_record dx_onnx_early[] = {
    {"Affine", dx_onnx_like_input, DX_PURE},
    {"Crop", infer_crop, DX_PURE},
    {"DynamicSlice", infer_dynamic_slice, DX_PURE},
    {"GRUUnit", dx_onnx_like_input, DX_PURE, .multiply_adds = dx_count_unknown},
    {"GivenTensorFill", infer_given_fill, DX_PURE},
    {"ImageScaler", infer_image_scaler, DX_PURE},
    {"ParametricSoftplus", dx_onnx_like_input, DX_PURE},
    {"Scale", dx_onnx_like_input, DX_PURE},
    {"ScaledTanh", dx_onnx_like_input, DX_PURE},
    {0},
};
