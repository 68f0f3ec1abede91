/* Operators that work element by element. */
#include "dialects/onnx/ops/rules.h"

#include <math.h>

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

static void infer_variadic(dx_rule *r)
{
    dx_infer_elementwise(r, (dx_operator)r->variant);
    for (int i = 0; r->op->version < 8 && i < dx_operand_count(r); i++) /* No broadcasting yet. */
        dx_expect_dims(r, i, dx_dims_of(dx_result(r, 0)));
}

/* Integers cannot be divided by 0. What the model is given or stores counts as valid contents. */
static void require_divisors(dx_rule *r)
{
    dx_env *env = r->env;
    const dx_shape *divisors = dx_operand(r, 1);
    if (!dx_dtype_is_integer(divisors->dtype) || r->stopped)
        return;
    for (int i = 0; divisors->elements && i < divisors->element_count; i++)
        dx_require_unless_empty(r, dx_dims_of(dx_result(r, 0)),
                                dx_ne(env, divisors->elements[i], DX_ZERO),
                                DX_BECAUSE("divides by $1", .a = divisors->elements[i]));
    const dx_value *value = r->op->operands[1];
    if (!divisors->elements && (divisors->extrema || value->op || r->op->block->parent))
        dx_expect(r, dx_le(env, DX_ONE, dx_extrema_of(r, divisors).least));
}

static void infer_div(dx_rule *r)
{
    infer_broadcasting(r);
    require_divisors(r);
}

static void infer_mod(dx_rule *r)
{
    dx_infer_elementwise(r, dx_attr_flag(r, "fmod") ? DX_FMOD : DX_MOD);
    require_divisors(r);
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
    double value;
    if (!dx_has_attr(r, name)) /* Some runtimes then clip to the finite numbers. */
        return dx_dtype_is_float(dtype) && dx_real_value(r, element, &value) && isinf(value)
                   ? DX_NO_EXPR
                   : element;
    return dx_dtype_is_float(dtype)
               ? dx_apply(r, op, dtype, element,
                          dx_real_constant(r, dx_attr_float(r, name, 0), dtype))
               : DX_NO_EXPR;
}

static void infer_clip(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_copy_dims(r, 0, x);
    dx_require_one_element(r, 1);
    dx_require_one_element(r, 2);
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
    for (int i = 1; i < dx_operand_count(r); i++)
        dx_expect_dims(r, i, DX_SCALAR);
}

/* Squares are by far the most common, and pow() is slow. */
static const char *power_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    dx_expr exponent = dx_operand_scalar(r, 1);
    dx_real real = exponent && dx_dtype_is_float(dx_operand(r, 1)->dtype)
                       ? dx_real_at(r->analysis, exponent)
                       : (dx_real){.constant = exponent == DX_SMALL(2) ? 2 : 0};
    if (!dx_dtype_is_float(dx_operand(r, 0)->dtype))
        return NULL;
    return real.kind != DX_REAL_CONSTANT ? text
           : real.constant == 2          ? "x*x"
           : real.constant == 3          ? "x*x*x"
                                         : text;
}

static const char *of_two(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    return dx_operand_count(r) == 2 ? text : NULL;
}

static const char *dropout_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    return dx_has_operand(r, 2) && dx_operand_scalar(r, 2) != DX_FALSE ? NULL : text;
}

static const char *gelu_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    return dx_attr_is(r, "approximate", "tanh") ? DX_TANH_GELU("x") : text;
}

#define CLIPPED(largest) "min(max(x, y?min?(-" largest ")), z?max?" largest ")"

/* An omitted bound is the dtype's largest number, so infinities are clipped all the same. */
static const char *clip_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    switch (dx_operand(r, 0)->dtype) {
    case DX_FLOAT16: /* onnxruntime clips the older versions in float32. */
        return r->op->version >= 12 ? CLIPPED("65504") : text;
    case DX_BFLOAT16:
        return CLIPPED("3.3895313892515355e38");
    case DX_FLOAT32:
        return CLIPPED("3.4028234663852886e38");
    case DX_FLOAT64:
        return CLIPPED("1.7976931348623158e308");
    default:
        return text;
    }
}

const dx_op_record dx_onnx_elementwise[] = {
    {"Add", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_ADD, .formula = "x + y"},
    {"Sub", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_SUB, .formula = "x - y"},
    {"Mul", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_MUL, .formula = "x * y"},
    {"Div", infer_div, DX_PURE | DX_COMPLETE, DX_DIV, .formula = "x / y"},
    {"Pow", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_POW, .formula = "pow(x, y)",
     .choose_formula = power_formula},
    {"Mod", infer_mod, DX_PURE | DX_COMPLETE, .bound = dx_bound_remainder},
    {"Min", infer_variadic, DX_PURE | DX_COMPLETE, DX_MIN, .formula = "min(x, y)",
     .choose_formula = of_two},
    {"Max", infer_variadic, DX_PURE | DX_COMPLETE, DX_MAX, .formula = "max(x, y)",
     .choose_formula = of_two},
    {"Sum", infer_variadic, DX_PURE | DX_COMPLETE, DX_ADD, .formula = "x + y",
     .choose_formula = of_two},
    {"Mean", infer_variadic, DX_PURE | DX_COMPLETE, DX_OPAQUE},
    {"PRelu", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_OPAQUE,
     .formula = "where(less(x, 0), y*x, x)"},
    {"And", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_AND, .formula = "and(x, y)"},
    {"Or", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_OR, .formula = "or(x, y)"},
    {"Xor", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_XOR, .formula = "not(equal(x, y))"},
    {"Equal", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_EQUAL, .formula = "equal(x, y)"},
    {"Less", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_LESS, .formula = "less(x, y)"},
    {"LessOrEqual", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_LESS_EQUAL,
     .formula = "less_equal(x, y)"},
    {"Greater", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_GREATER, .formula = "less(y, x)"},
    {"GreaterOrEqual", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_GREATER_EQUAL,
     .formula = "less_equal(y, x)"},
    {"BitShift", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_OPAQUE},
    {"BitwiseAnd", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_OPAQUE},
    {"BitwiseOr", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_OPAQUE},
    {"BitwiseXor", infer_broadcasting, DX_PURE | DX_COMPLETE, DX_OPAQUE},
    {"Where", dx_infer_where, DX_PURE | DX_COMPLETE, .formula = "where(x, y, z)"},
    {"Identity", infer_identity, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES | DX_COMPLETE,
     .formula = "reshape(x)"},
    {"Cast", infer_cast, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES | DX_COMPLETE, .formula = "x",
     .attributes = "round_mode saturate to"},
    {"CastLike", infer_cast_like,
     DX_PURE | DX_VIEW_OF(0) | DX_RESIZES | DX_SHAPE_OF(1) | DX_COMPLETE, .formula = "x",
     .attributes = "round_mode saturate"},
    {"BitCast", infer_bit_cast, DX_PURE},
    {"GeGLU", infer_gated, DX_PURE},
    {"SwiGLU", infer_gated, DX_PURE},
    {"Clip", infer_clip, DX_PURE | DX_COMPLETE,
     .formula = "min(max(x, y?min?x), z?max?max(x, y?min?x))", .choose_formula = clip_formula,
     .attributes = "max min"},
    {"Dropout", infer_dropout, DX_EFFECTS | DX_VIEW_OF(0) | DX_COMPLETE, .formula = "reshape(x)",
     .choose_formula = dropout_formula, .attributes = "is_test ratio seed"},
    {"Abs", infer_unary, DX_PURE | DX_COMPLETE, DX_ABS, .formula = "abs(x)"},
    {"Ceil", infer_unary, DX_PURE | DX_COMPLETE, DX_CEIL, .formula = "ceil(x)"},
    {"Floor", infer_unary, DX_PURE | DX_COMPLETE, DX_FLOOR, .formula = "floor(x)"},
    {"Neg", infer_unary, DX_PURE | DX_COMPLETE, DX_NEG, .formula = "-x"},
    {"Not", infer_unary, DX_PURE | DX_COMPLETE, DX_NOT, .formula = "not(x)"},
    {"Reciprocal", infer_unary, DX_PURE | DX_COMPLETE, DX_RECIPROCAL, .formula = "1 / x"},
    {"Relu", infer_unary, DX_PURE | DX_COMPLETE, DX_RELU, .formula = "max(x, 0)"},
    {"Round", infer_unary, DX_PURE | DX_COMPLETE, DX_ROUND, .formula = "round(x)"},
    {"Sign", infer_unary, DX_PURE | DX_COMPLETE, DX_SIGN},
    {"Sqrt", infer_unary, DX_PURE | DX_COMPLETE, DX_SQRT, .formula = "sqrt(x)"},
    {"IsInf", dx_onnx_like_input, DX_PURE | DX_COMPLETE, DX_BOOL},
    {"IsNaN", dx_onnx_like_input, DX_PURE | DX_COMPLETE, DX_BOOL, .formula = "not(equal(x, x))"},
    {"Acos", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"Acosh", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"Asin", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"Asinh", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"Atan", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"Atanh", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"BitwiseNot", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"Celu", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"Cos", dx_onnx_like_input, DX_PURE | DX_COMPLETE, .formula = "cos(x)"},
    {"Cosh", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"Elu", dx_onnx_like_input, DX_PURE | DX_COMPLETE,
     .formula = "where(less(x, 0), alpha?1 * (exp(x) - 1), x)", .attributes = "alpha"},
    {"Erf", dx_onnx_like_input, DX_PURE | DX_COMPLETE, .formula = "erf(x)"},
    {"Exp", infer_unary, DX_PURE | DX_COMPLETE, DX_EXP, .formula = "exp(x)"},
    {"Expm1", dx_onnx_like_input, DX_PURE},
    {"Gelu", dx_onnx_like_input, DX_PURE | DX_COMPLETE, .formula = DX_GELU("x"),
     .choose_formula = gelu_formula, .attributes = "approximate"},
    {"HardSigmoid", dx_onnx_like_input, DX_PURE | DX_COMPLETE,
     .formula = "max(0, min(1, alpha?0.2 * x + beta?0.5))", .attributes = "alpha beta"},
    {"HardSwish", dx_onnx_like_input, DX_PURE | DX_COMPLETE,
     .formula = "x*max(0, min(1, x/6 + 0.5))"},
    {"LeakyRelu", dx_onnx_like_input, DX_PURE | DX_COMPLETE,
     .formula = "where(less(x, 0), alpha?0.01 * x, x)", .attributes = "alpha"},
    {"Log", infer_unary, DX_PURE | DX_COMPLETE, DX_LOG, .formula = "log(x)"},
    {"Log1p", dx_onnx_like_input, DX_PURE},
    {"Mish", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"Selu", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"Shrink", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"Sigmoid", dx_onnx_like_input, DX_PURE | DX_COMPLETE, .formula = DX_SIGMOID("x")},
    {"Sin", dx_onnx_like_input, DX_PURE | DX_COMPLETE, .formula = "sin(x)"},
    {"Sinh", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"Softplus", dx_onnx_like_input, DX_PURE | DX_COMPLETE,
     .formula = "max(x, 0) + log(1 + exp(-abs(x)))"},
    {"Softsign", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"Swish", dx_onnx_like_input, DX_PURE, .formula = "x*" DX_SIGMOID("alpha?1 * x"),
     .attributes = "alpha"},
    {"Tan", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"Tanh", dx_onnx_like_input, DX_PURE | DX_COMPLETE, .formula = "tanh(x)"},
    {"ThresholdedRelu", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {0},
};
