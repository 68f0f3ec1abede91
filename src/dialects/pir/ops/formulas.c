/* What the fusible operators of Paddle compute. In-place forms have no formula: a group would have
 * to write to their operand too. */
#include "dialects/pir/ops/rules.h"
#include "fusion/formula.h"

/* Formulas hold numbers as float32, which has every integer up to this. */
#define EXACT_FLOAT 16777216.0

static bool is_float(dx_rule *r)
{
    return dx_dtype_is_float(dx_operand(r, 0)->dtype);
}

/* An argument of shape [1] must not give a scalar an axis. */
static const char *on_floats(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    for (int i = 1; i < dx_operand_count(r); i++)
        if (dx_operand(r, i)->rank > dx_operand(r, 0)->rank && !dx_operand_scalar(r, i))
            return NULL;
    return is_float(r) ? text : NULL;
}

static const char *scale(dx_rule *r, const char *text, uint32_t *axes)
{
    bool is_after = dx_attr_int(r, "bias_after_scale", 1);
    return on_floats(r, is_after ? text : "(x + bias?0) * y?scale?1", axes);
}

static bool constant_of(dx_rule *r, const char *name, int index, double *value)
{
    return dx_real_value(r, dx_pir_element(r, name, index, DX_FLOAT64), value);
}

static const char *power(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    double exponent = 0;
    constant_of(r, "y", 1, &exponent);
    bool is_unary = dx_operand(r, 1)->rank <= dx_operand(r, 0)->rank;
    return !is_float(r)                ? NULL
           : is_unary && exponent == 2 ? "x*x"
           : is_unary && exponent == 3 ? "x*x*x"
                                       : text;
}

static const char *rounding(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    return dx_attr_int(r, "decimals", 0) ? NULL : text;
}

/* The formula is the operand that has the value, or else the attribute. */
static const char *fill(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    double value;
    if (!constant_of(r, "value", text[1] ? DX_NO_OPERAND : text[0] - 'x', &value))
        return NULL;
    bool is_exact = value >= -EXACT_FLOAT && value <= EXACT_FLOAT;
    return is_exact || dx_dtype_is_float(dx_current_shape(r->analysis, r->op->results)->dtype)
               ? text
               : NULL;
}

static const char *gelu(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    return dx_attr_flag(r, "approximate") ? DX_TANH_GELU("x") : text;
}

static const char *dropout(dx_rule *r, const char *text, uint32_t *axes)
{
    if (!dx_attr_flag(r, "is_test"))
        return NULL;
    return dx_attr_is(r, "mode", "upscale_in_train") ? text : on_floats(r, "x * (1 - z?p)", axes);
}

/* Formulas broadcast from the right. */
static const char *right_aligned(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    dx_dims listed = dx_attr_list(r, "broadcast_axes");
    int gap = dx_attr_list(r, "out_shape").rank - listed.rank;
    for (int i = 0; i < listed.rank; i++)
        if (listed.at[i] != DX_SMALL(gap + i))
            return NULL;
    return text;
}

static const char *same_rank(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    return dx_attr_list(r, "decrease_axis").rank ? NULL : text;
}

/* A sum converts its operand before it adds. */
static const char *unconverted(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    dx_dtype own = dx_operand(r, 0)->dtype;
    return dx_attr_dtype(r, "dtype", own) == own ? text : NULL;
}

static const char *of_bools(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    return dx_operand(r, 0)->dtype == DX_BOOL ? text : NULL;
}

static const char *softmax(dx_rule *r, const char *text, uint32_t *axes)
{
    *axes = 1U << dx_pir_axis_at(r, dx_attr_int(r, "axis", -1), dx_operand(r, 0)->rank);
    return text;
}

/* The scale and the bias are flat, so they line up only with a single axis. */
static const char *layer_norm(dx_rule *r, const char *text, uint32_t *axes)
{
    int rank = dx_operand(r, 0)->rank,
        first = dx_axis(r, dx_attr_int(r, "begin_norm_axis", 1), rank);
    *axes = ~0U << first;
    return first == rank - 1 || !(dx_has_operand(r, 1) || dx_has_operand(r, 2)) ? text : NULL;
}

static const char *instance_norm(dx_rule *r, const char *text, uint32_t *axes)
{
    *axes = ~3U;
    return dx_has_operand(r, 1) && dx_has_operand(r, 2) ? text : NULL;
}

static const char *batch_norm(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    if (!dx_pir_uses_given_statistics(r) || !dx_has_operand(r, 3) || !dx_has_operand(r, 4))
        return NULL;
    return dx_pir_first_spatial(r) == 1 ? "(x - y) * (u / sqrt(z + epsilon?0.00001)) + v" : text;
}

static const char *global_pool(dx_rule *r, const char *text, uint32_t *axes)
{
    int first = dx_pir_first_spatial(r);
    dx_dims dims = dx_dims_of(dx_current_shape(r->analysis, r->op->results));
    bool is_mean = dx_attr_is(r, "pooling_type", "avg");
    /* Only a mean adapts its window. A maximum takes the size of the result as its window. */
    bool covers_all = dx_attr_flag(r, "global_pooling") || (is_mean && dx_attr_flag(r, "adaptive"));
    if (!covers_all || dx_dim(dims, first) != DX_ONE || dx_dim(dims, first + 1) != DX_ONE)
        return NULL;
    *axes = first == 1 ? 3U << 1 : 3U << 2;
    return is_mean ? text : dx_attr_is(r, "pooling_type", "max") ? "amax(x)" : NULL;
}

#define BATCH_NORM                                                                                 \
    "(x - channels(y)) * (channels(u) / sqrt(channels(z) + epsilon?0.00001)) + channels(v)"
#define SOFTPLUS(x) "(max(" x ", 0) + log(1 + exp(-abs(" x "))))"

const dx_formula dx_pir_formulas[] = {
    {"pd_op.add", "x + y", NULL},
    {"pd_op.subtract", "x - y", NULL},
    {"pd_op.multiply", "x * y", NULL},
    {"pd_op.divide", "x / y", NULL},
    {"pd_op.elementwise_pow", "pow(x, y)", power},
    {"pd_op.minimum", "min(x, y)", NULL},
    {"pd_op.maximum", "max(x, y)", NULL},
    {"pd_op.where", "where(x, y, z)", NULL},
    {"pd_op.equal", "equal(x, y)", NULL},
    {"pd_op.not_equal", "not(equal(x, y))", NULL},
    {"pd_op.less_than", "less(x, y)", NULL},
    {"pd_op.less_equal", "less_equal(x, y)", NULL},
    {"pd_op.greater_than", "less(y, x)", NULL},
    {"pd_op.greater_equal", "less_equal(y, x)", NULL},
    {"pd_op.logical_and", "and(x, y)", of_bools},
    {"pd_op.logical_or", "or(x, y)", of_bools},
    {"pd_op.logical_xor", "not(equal(x, y))", of_bools},
    {"pd_op.logical_not", "not(x)", of_bools},
    {"pd_op.bitwise_and", "and(x, y)", of_bools},
    {"pd_op.bitwise_or", "or(x, y)", of_bools},
    {"pd_op.bitwise_not", "not(x)", of_bools},
    {"pd_op.isnan", "not(equal(x, x))", NULL},

    {"pd_op.full", "value", fill},
    {"pd_op.full_like", "y", fill},
    {"pd_op.full_with_tensor", "x", fill},
    {"pd_op.cast", "x", NULL},
    {"pd_op.expand", "x", NULL},
    {"pd_op.expand_as", "x", NULL},
    {"cinn_op.broadcast", "x", right_aligned},
    {"pd_op.scale", "x * y?scale?1 + bias?0", scale},
    {"cinn_op.scale", "x * y?scale?1 + bias?0", scale},
    {"pd_op.clip", "min(max(x, y?min), z?max)", on_floats},
    {"pd_op.pow", "pow(x, y)", power},
    {"pd_op.abs", "abs(x)", NULL},
    {"pd_op.square", "x*x", NULL},
    {"pd_op.sqrt", "sqrt(x)", NULL},
    {"pd_op.rsqrt", "1 / sqrt(x)", NULL},
    {"pd_op.reciprocal", "1 / x", NULL},
    {"pd_op.exp", "exp(x)", NULL},
    {"pd_op.log", "log(x)", NULL},
    {"pd_op.erf", "erf(x)", NULL},
    {"pd_op.sin", "sin(x)", NULL},
    {"pd_op.cos", "cos(x)", NULL},
    {"pd_op.tanh", "tanh(x)", NULL},
    {"pd_op.floor", "floor(x)", NULL},
    {"pd_op.ceil", "ceil(x)", NULL},
    {"pd_op.round", "round(x)", rounding},

    {"pd_op.relu", "max(x, 0)", NULL},
    {"pd_op.relu6", "min(max(x, 0), 6)", NULL},
    {"pd_op.leaky_relu", "where(less(x, 0), negative_slope?0.02 * x, x)", NULL},
    {"pd_op.elu", "where(less(x, 0), alpha?1 * (exp(x) - 1), x)", NULL},
    {"pd_op.sigmoid", DX_SIGMOID("x"), NULL},
    {"pd_op.silu", "x*" DX_SIGMOID("x"), NULL},
    {"pd_op.swish", "x*" DX_SIGMOID("x"), NULL},
    {"pd_op.hardsigmoid", "max(0, min(1, slope?0.2 * x + offset?0.5))", NULL},
    {"pd_op.hardswish", "x*max(0, min(1, x/6 + 0.5))", NULL},
    {"pd_op.hardtanh", "min(max(x, t_min), t_max)", NULL},
    {"pd_op.softplus", "where(less(threshold, beta*x), x, " SOFTPLUS("beta*x") " / beta)", NULL},
    {"pd_op.logsigmoid", "-" SOFTPLUS("-x"), NULL},
    {"pd_op.gelu", DX_GELU("x"), gelu},

    {"pd_op.assign", "x", NULL},
    {"pd_op.dropout", "reshape(x)", dropout},
    {"pd_op.reshape", "reshape(x)", NULL},
    {"pd_op.flatten", "reshape(x)", NULL},
    {"pd_op.squeeze", "reshape(x)", NULL},
    {"pd_op.unsqueeze", "reshape(x)", NULL},
    {"cinn_op.reshape", "reshape(x)", NULL},
    {"cinn_op.yield_store", "reshape(x)", NULL},
    {"pd_op.transpose", "transpose(x)", NULL},
    {"pd_op.slice", "slice(x)", same_rank},
    {"pd_op.strided_slice", "slice(x)", NULL},
    {"cinn_op.slice", "slice(x)", same_rank},

    {"pd_op.sum", "reshape(sum(x))", unconverted},
    {"pd_op.mean", "reshape(mean(x))", NULL},
    {"pd_op.prod", "reshape(prod(x))", NULL},
    {"pd_op.min", "reshape(amin(x))", NULL},
    {"pd_op.max", "reshape(amax(x))", NULL},
    {"pd_op.amin", "reshape(amin(x))", NULL},
    {"pd_op.amax", "reshape(amax(x))", NULL},
    {"cinn_op.reduce_sum", "reshape(sum(x))", unconverted},
    {"cinn_op.reduce_prod", "reshape(prod(x))", NULL},
    {"cinn_op.reduce_min", "reshape(amin(x))", NULL},
    {"cinn_op.reduce_max", "reshape(amax(x))", NULL},
    {"pd_op.pool2d", "mean(x)", global_pool},
    {"pd_op.softmax", DX_SOFTMAX, softmax},
    {"pd_op.log_softmax", DX_LOG_SOFTMAX, softmax},
    {"pd_op.layer_norm", DX_STANDARDIZED("x") " * y?1 + z?0", layer_norm},
    {"pd_op.instance_norm", DX_STANDARDIZED("x") " * channels(y) + channels(z)", instance_norm},
    {"pd_op.batch_norm", BATCH_NORM, batch_norm},
    /* It is in place on its statistics alone, which it leaves as they are if it uses them. */
    {"pd_op.batch_norm_", BATCH_NORM, batch_norm},
    {0},
};
