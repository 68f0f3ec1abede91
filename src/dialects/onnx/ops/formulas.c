/* What the fusible ONNX operators compute. */
#include "fusion/formula.h"

static const char *of_two(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    return dx_operand_count(r) == 2 ? text : NULL;
}

static const char *gelu(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    return dx_attr_is(r, "approximate", "tanh") ? DX_TANH_GELU("x") : text;
}

/* Squares are by far the most common, and pow() is slow. */
static const char *power(dx_rule *r, const char *text, uint32_t *axes)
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

static const char *from_axis(dx_rule *r, const char *text, uint32_t *axes)
{
    *axes = ~0U << dx_axis(r, dx_attr_int(r, "axis", -1), dx_operand(r, 0)->rank);
    return text;
}

static const char *softmax(dx_rule *r, const char *text, uint32_t *axes)
{
    bool flattens = r->op->version < 13;
    int axis = dx_axis(r, dx_attr_int(r, "axis", flattens ? 1 : -1), dx_operand(r, 0)->rank);
    *axes = (flattens ? ~0U : 1U) << axis;
    return text;
}

static const char *spatial(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)r;
    *axes = ~3U;
    return text;
}

static const char *inference_only(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    bool may_train = strcmp(r->op->def->type, "Dropout") == 0
                         ? dx_has_operand(r, 2) && dx_operand_scalar(r, 2) != DX_FALSE
                         : dx_attr_flag(r, "training_mode") || dx_result_count(r) > 1;
    return may_train ? NULL : text;
}

const dx_formula dx_onnx_formulas[] = {
    {"Add", "x + y", NULL},
    {"Sub", "x - y", NULL},
    {"Mul", "x * y", NULL},
    {"Div", "x / y", NULL},
    {"Pow", "pow(x, y)", power},
    {"Sum", "x + y", of_two},
    {"Min", "min(x, y)", of_two},
    {"Max", "max(x, y)", of_two},
    {"Where", "where(x, y, z)", NULL},
    {"Equal", "equal(x, y)", NULL},
    {"Less", "less(x, y)", NULL},
    {"LessOrEqual", "less_equal(x, y)", NULL},
    {"Greater", "less(y, x)", NULL},
    {"GreaterOrEqual", "less_equal(y, x)", NULL},
    {"And", "and(x, y)", NULL},
    {"Or", "or(x, y)", NULL},
    {"Xor", "not(equal(x, y))", NULL},
    {"Not", "not(x)", NULL},
    {"IsNaN", "not(equal(x, x))", NULL},

    {"Cast", "x", NULL},
    {"CastLike", "x", NULL},
    {"Expand", "x", NULL},
    {"Neg", "-x", NULL},
    {"Abs", "abs(x)", NULL},
    {"Sqrt", "sqrt(x)", NULL},
    {"Reciprocal", "1 / x", NULL},
    {"Exp", "exp(x)", NULL},
    {"Log", "log(x)", NULL},
    {"Erf", "erf(x)", NULL},
    {"Sin", "sin(x)", NULL},
    {"Cos", "cos(x)", NULL},
    {"Tanh", "tanh(x)", NULL},
    {"Floor", "floor(x)", NULL},
    {"Ceil", "ceil(x)", NULL},
    {"Round", "round(x)", NULL},
    {"Clip", "min(max(x, y?min?x), z?max?max(x, y?min?x))", NULL},

    {"Relu", "max(x, 0)", NULL},
    {"LeakyRelu", "where(less(x, 0), alpha?0.01 * x, x)", NULL},
    {"PRelu", "where(less(x, 0), y*x, x)", NULL},
    {"Elu", "where(less(x, 0), alpha?1 * (exp(x) - 1), x)", NULL},
    {"Sigmoid", DX_SIGMOID("x"), NULL},
    {"Swish", "x*" DX_SIGMOID("alpha?1 * x"), NULL},
    {"HardSigmoid", "max(0, min(1, alpha?0.2 * x + beta?0.5))", NULL},
    {"HardSwish", "x*max(0, min(1, x/6 + 0.5))", NULL},
    {"Softplus", "max(x, 0) + log(1 + exp(-abs(x)))", NULL},
    {"Gelu", DX_GELU("x"), gelu},
    {"com.microsoft.Gelu", DX_GELU("x"), NULL},
    {"com.microsoft.BiasGelu", DX_GELU("x + y"), NULL},
    {"com.microsoft.FastGelu", DX_TANH_GELU("x + y?0"), NULL},
    {"com.microsoft.QuickGelu", "x*" DX_SIGMOID("alpha?1.702 * x"), NULL},

    {"Identity", "reshape(x)", NULL},
    {"Dropout", "reshape(x)", inference_only},
    {"Reshape", "reshape(x)", NULL},
    {"Flatten", "reshape(x)", NULL},
    {"Squeeze", "reshape(x)", NULL},
    {"Unsqueeze", "reshape(x)", NULL},
    {"Transpose", "transpose(x)", NULL},
    {"Slice", "slice(x)", NULL},

    {"ReduceSum", "reshape(sum(x))", NULL},
    {"ReduceMean", "reshape(mean(x))", NULL},
    {"ReduceProd", "reshape(prod(x))", NULL},
    {"ReduceMin", "reshape(amin(x))", NULL},
    {"ReduceMax", "reshape(amax(x))", NULL},
    {"ReduceSumSquare", "reshape(sum(x*x))", NULL},
    {"ReduceL1", "reshape(sum(abs(x)))", NULL},
    {"ReduceL2", "reshape(sqrt(sum(x*x)))", NULL},
    {"GlobalAveragePool", "mean(x)", spatial},
    {"GlobalMaxPool", "amax(x)", spatial},
    {"Softmax", DX_SOFTMAX, softmax},
    {"LogSoftmax", DX_LOG_SOFTMAX, softmax},
    {"LayerNormalization", DX_STANDARDIZED("x") " * y + z?0", from_axis},
    {"RMSNormalization", DX_RMS_NORMALIZED("x") " * y", from_axis},
    {"SimplifiedLayerNormalization", DX_RMS_NORMALIZED("x") " * y", from_axis},
    {"InstanceNormalization", DX_STANDARDIZED("x") " * channels(y) + channels(z)", spatial},
    {"BatchNormalization",
     "(x - channels(u)) * (channels(y) / sqrt(channels(v) + epsilon?0.00001)) + channels(z)",
     inference_only},
    {0},
};
