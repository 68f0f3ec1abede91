/* Operators that work element by element. */
#include "dialects/onnx/ops/rules.h"

void dx_onnx_like_input(dx_rule *r)
{
    if (r->variant)
        dx_set_dtype(r, 0, (dx_dtype)r->variant);
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
}

static void infer_identity(dx_rule *r)
{
    dx_copy_result(r, 0, dx_operand(r, 0));
}

static void infer_unary(dx_rule *r)
{
    dx_infer_unary(r, (dx_operator)r->variant);
}

static void infer_broadcasting(dx_rule *r)
{
    /* Before opset 7 an attribute said how the second operand lines up with the first. */
    bool is_legacy = r->op->version < 7 && dx_has_attr(r, "axis");
    if (!is_legacy) {
        dx_infer_elementwise(r, (dx_operator)r->variant);
        return;
    }
    if (dx_is_comparison((dx_operator)r->variant))
        dx_set_dtype(r, 0, DX_BOOL);
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
}

static void infer_mod(dx_rule *r)
{
    dx_infer_elementwise(r, dx_attr_flag(r, "fmod") ? DX_FMOD : DX_MOD);
}

static void infer_cast(dx_rule *r)
{
    dx_infer_cast(r, dx_dtype_from_number(dx_attr_required(r, "to")));
}

static void infer_bit_cast(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_dtype_from_number(dx_attr_required(r, "to")));
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
}

/* A gate and a value, which do not broadcast. */
static void infer_gated(dx_rule *r)
{
    dx_set_result(r, 0, dx_require_operand(r, 1, dx_operand_dims(r, 0)));
}

static void infer_cast_like(dx_rule *r)
{
    dx_infer_cast(r, dx_tensor_operand(r, 1)->dtype);
}

static dx_expr clip_to(dx_rule *r, dx_expr element, dx_operator op, const char *name, int index)
{
    dx_dtype dtype = dx_operand(r, 0)->dtype;
    if (dx_has_operand(r, index))
        return dx_apply(r, op, dtype, element,
                        dx_operand(r, index)->dtype == dtype ? dx_operand_scalar(r, index)
                                                             : DX_NO_EXPR);
    if (!dx_has_attr(r, name))
        return element;
    return dx_dtype_is_float(dtype)
               ? dx_apply(r, op, dtype, element,
                          dx_real_constant(r, dx_attr_float(r, name, 0), dtype))
               : DX_NO_EXPR;
}

static void infer_clip(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_copy_dims(r, 0, x);
    dx_expr *elements = x->elements ? dx_new_elements(r, 0) : NULL;
    for (int i = 0; elements && i < x->element_count; i++)
        elements[i] = clip_to(r, clip_to(r, x->elements[i], DX_MAX, "min", 1), DX_MIN, "max", 2);
}

static void infer_dropout(dx_rule *r)
{
    if (r->op->version >= 10)
        dx_set_dtype(r, 1, DX_BOOL);
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
    dx_copy_dims(r, 1, dx_tensor_operand(r, 0));
}

const dx_builtin dx_onnx_elementwise[] = {
    {"Add", infer_broadcasting, DX_ADD},
    {"Sub", infer_broadcasting, DX_SUB},
    {"Mul", infer_broadcasting, DX_MUL},
    {"Div", infer_broadcasting, DX_DIV},
    {"Pow", infer_broadcasting, DX_POW},
    {"Mod", infer_mod, 0},
    {"Min", infer_broadcasting, DX_MIN},
    {"Max", infer_broadcasting, DX_MAX},
    {"Sum", infer_broadcasting, DX_ADD},
    {"Mean", infer_broadcasting, DX_OPAQUE},
    {"PRelu", infer_broadcasting, DX_OPAQUE},
    {"And", infer_broadcasting, DX_AND},
    {"Or", infer_broadcasting, DX_OR},
    {"Xor", infer_broadcasting, DX_XOR},
    {"Equal", infer_broadcasting, DX_EQUAL},
    {"Less", infer_broadcasting, DX_LESS},
    {"LessOrEqual", infer_broadcasting, DX_LESS_EQUAL},
    {"Greater", infer_broadcasting, DX_GREATER},
    {"GreaterOrEqual", infer_broadcasting, DX_GREATER_EQUAL},
    {"BitShift", infer_broadcasting, DX_OPAQUE},
    {"BitwiseAnd", infer_broadcasting, DX_OPAQUE},
    {"BitwiseOr", infer_broadcasting, DX_OPAQUE},
    {"BitwiseXor", infer_broadcasting, DX_OPAQUE},
    {"Where", dx_infer_where, 0},
    {"Identity", infer_identity, 0},
    {"Cast", infer_cast, 0},
    {"CastLike", infer_cast_like, 0},
    {"BitCast", infer_bit_cast, 0},
    {"GeGLU", infer_gated, 0},
    {"SwiGLU", infer_gated, 0},
    {"Clip", infer_clip, 0},
    {"Dropout", infer_dropout, 0},
    {"Abs", infer_unary, DX_ABS},
    {"Ceil", infer_unary, DX_CEIL},
    {"Floor", infer_unary, DX_FLOOR},
    {"Neg", infer_unary, DX_NEG},
    {"Not", infer_unary, DX_NOT},
    {"Reciprocal", infer_unary, DX_RECIPROCAL},
    {"Relu", infer_unary, DX_RELU},
    {"Round", infer_unary, DX_ROUND},
    {"Sign", infer_unary, DX_SIGN},
    {"Sqrt", infer_unary, DX_SQRT},
    {"IsInf", dx_onnx_like_input, DX_BOOL},
    {"IsNaN", dx_onnx_like_input, DX_BOOL},
    {"Acos", dx_onnx_like_input, 0},
    {"Acosh", dx_onnx_like_input, 0},
    {"Asin", dx_onnx_like_input, 0},
    {"Asinh", dx_onnx_like_input, 0},
    {"Atan", dx_onnx_like_input, 0},
    {"Atanh", dx_onnx_like_input, 0},
    {"BitwiseNot", dx_onnx_like_input, 0},
    {"Celu", dx_onnx_like_input, 0},
    {"Cos", dx_onnx_like_input, 0},
    {"Cosh", dx_onnx_like_input, 0},
    {"Elu", dx_onnx_like_input, 0},
    {"Erf", dx_onnx_like_input, 0},
    {"Exp", dx_onnx_like_input, 0},
    {"Expm1", dx_onnx_like_input, 0},
    {"Gelu", dx_onnx_like_input, 0},
    {"HardSigmoid", dx_onnx_like_input, 0},
    {"HardSwish", dx_onnx_like_input, 0},
    {"LeakyRelu", dx_onnx_like_input, 0},
    {"Log", dx_onnx_like_input, 0},
    {"Log1p", dx_onnx_like_input, 0},
    {"Mish", dx_onnx_like_input, 0},
    {"Selu", dx_onnx_like_input, 0},
    {"Shrink", dx_onnx_like_input, 0},
    {"Sigmoid", dx_onnx_like_input, 0},
    {"Sin", dx_onnx_like_input, 0},
    {"Sinh", dx_onnx_like_input, 0},
    {"Softplus", dx_onnx_like_input, 0},
    {"Softsign", dx_onnx_like_input, 0},
    {"Swish", dx_onnx_like_input, 0},
    {"Tan", dx_onnx_like_input, 0},
    {"Tanh", dx_onnx_like_input, 0},
    {"ThresholdedRelu", dx_onnx_like_input, 0},
    {0},
};
