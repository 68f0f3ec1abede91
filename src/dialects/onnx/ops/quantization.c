/* Quantizing, and packing the codes into words. */
#include "dialects/onnx/ops/rules.h"

/* A scale and a zero point are one for all, one for each position on an axis, or one for each
 * block.
 */
static void require_parameters(dx_rule *r)
{
    dx_env *env = r->env;
    dx_dims x = dx_dims_of(dx_operand(r, 0)), scale = dx_dims_of(dx_operand(r, 1));
    int64_t axis = dx_attr_int(r, "axis", 1), block = dx_attr_int(r, "block_size", 0);
    dx_expr size = axis >= -x.rank && axis < x.rank ? dx_dim(x, (int)axis) : DX_NO_EXPR;
    if (!block && (!scale.rank || (scale.rank == 1 && scale.at[0] == DX_ONE))) {
        dx_expect_one_or(r, 2, DX_ONE);
        return;
    }
    dx_expect_dims(r, 2, scale);
    if (!block && scale.rank == 1 && size) {
        dx_require_broadcasts_to(r, scale, DX_DIMS(size));
    } else if (block > 0 && size) {
        x.at[dx_axis(r, axis, x.rank)] = dx_ceil_div(env, size, dx_int(env, block));
        dx_expect_dims(r, 1, x);
        dx_expect(r, x.rank > 1 ? DX_TRUE : dx_ne(env, x.at[0], DX_ONE));
    } else {
        dx_cover_only(r, false);
    }
}

static void infer_quantize(dx_rule *r)
{
    dx_set_dtype(r, 0,
                 dx_has_operand(r, 2) ? dx_operand(r, 2)->dtype
                                      : dx_attr_dtype(r, "output_dtype", DX_UINT8));
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
    require_parameters(r);
}

static void infer_dequantize(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_attr_dtype(r, "output_dtype", dx_tensor_operand(r, 1)->dtype));
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
    require_parameters(r);
}

static void infer_dynamic_quantize(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_UINT8);
    dx_set_dtype(r, 1, DX_FLOAT32);
    dx_set_dtype(r, 2, DX_UINT8);
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
    dx_set_result(r, 1, DX_SCALAR);
    dx_set_result(r, 2, DX_SCALAR);
}

static void infer_dequantize_packed(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_attr_dtype(r, "output_dtype", DX_FLOAT32));
    dx_set_result(r, 0, dx_attr_list(r, "shape"));
}

/* The bits that `group` digits of the op's radix take. */
static int64_t group_bits(dx_rule *r, int64_t group)
{
    int64_t radix = dx_attr_required(r, "radix"), values = 1, bits = 0;
    bool fits = radix >= 2 && group >= 1;
    for (int64_t i = 0; fits && i < group; i++)
        fits = !__builtin_mul_overflow(values, radix, &values);
    if (!fits)
        dx_reject(r, "its radix and group size do not fit 63 bits");
    for (values = fits ? values - 1 : 1; values; values >>= 1)
        bits++;
    return bits;
}

static dx_expr packed_length(dx_rule *r, dx_expr codes, dx_dtype word)
{
    dx_env *env = r->env;
    int64_t group = dx_attr_int(r, "group_size", 1);
    int64_t bits = dx_has_attr(r, "bits") ? dx_attr_int(r, "bits", 1) : group_bits(r, group);
    if (r->stopped || group < 1 || bits < 1 || (word != DX_UINT8 && word != DX_UINT32))
        return DX_NO_EXPR;
    dx_expr total = dx_mul(env, dx_ceil_div(env, codes, dx_int(env, group)), dx_int(env, bits));
    return dx_ceil_div(env, total, DX_SMALL(word == DX_UINT8 ? 8 : 32));
}

static void infer_pack(dx_rule *r)
{
    dx_dtype word = dx_attr_dtype(r, "output_type", DX_UINT8);
    dx_set_dtype(r, 0, word);
    dx_dims dims = dx_operand_dims(r, 0);
    int axis = dx_axis(r, dx_attr_int(r, "axis", -1), dims.rank);
    dims.at[axis] = packed_length(r, dims.at[axis], word);
    dx_set_result(r, 0, dims);
}

static void infer_unpack(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_UINT8);
    dx_dims dims = dx_operand_dims(r, 0);
    int axis = dx_axis(r, dx_attr_int(r, "axis", -1), dims.rank);
    dx_expr codes = dx_operand_integer(r, 1);
    dx_require_size(r, codes);
    dx_require_equal(r, dims.at[axis], packed_length(r, codes, dx_operand(r, 0)->dtype));
    dims.at[axis] = codes;
    dx_set_result(r, 0, dims);
}

const dx_op_record dx_onnx_quantization[] = {
    {"DequantizeLinear", infer_dequantize, DX_PURE | DX_COMPLETE},
    {"DequantizePacked", infer_dequantize_packed, DX_PURE},
    {"DynamicQuantizeLinear", infer_dynamic_quantize, DX_PURE | DX_COMPLETE},
    {"Pack", infer_pack, DX_PURE},
    {"QuantizeLinear", infer_quantize, DX_PURE | DX_COMPLETE},
    {"Unpack", infer_unpack, DX_PURE},
    {0},
};
