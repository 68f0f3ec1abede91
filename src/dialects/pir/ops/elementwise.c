/* Operators that work element by element. */
#include "dialects/pir/ops/rules.h"

void dx_pir_like_input(dx_rule *r)
{
    if (r->variant)
        dx_set_dtype(r, 0, (dx_dtype)r->variant);
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
}

void dx_pir_all_like_input(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++)
        dx_copy_dims(r, i, dx_tensor_operand(r, 0));
}

static void infer_unary(dx_rule *r)
{
    dx_infer_unary(r, (dx_operator)r->variant);
}

/* A function of real numbers, which takes integers as float32. */
static void infer_analytic(dx_rule *r)
{
    dx_dtype dtype = dx_tensor_operand(r, 0)->dtype;
    dx_set_dtype(r, 0, dx_pir_float_dtype(dtype));
    dx_infer_unary(r, dx_dtype_is_float(dtype) ? (dx_operator)r->variant : DX_OPAQUE);
}

/* Real also where the operand is complex. */
static void infer_real_valued(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_pir_real_dtype(dx_tensor_operand(r, 0)->dtype));
    infer_unary(r);
}

static void infer_round(dx_rule *r)
{
    dx_infer_unary(r, dx_attr_int(r, "decimals", 0) ? DX_OPAQUE : DX_ROUND);
}

static void infer_binary(dx_rule *r)
{
    dx_infer_elementwise(r, (dx_operator)r->variant);
}

static void infer_divide(dx_rule *r)
{
    dx_dtype dtype = dx_tensor_operand(r, 0)->dtype;
    dx_infer_elementwise(r, dx_dtype_is_float(dtype) ? DX_DIV : DX_OPAQUE);
    dx_set_dtype(r, 0, dx_pir_float_dtype(dtype));
}

static void infer_floor_divide(dx_rule *r)
{
    bool is_integer = dx_dtype_is_integer(dx_tensor_operand(r, 0)->dtype);
    dx_infer_elementwise(r, is_integer ? DX_FLOOR_DIV : DX_OPAQUE);
}

static void infer_not_equal(dx_rule *r)
{
    dx_infer_elementwise(r, DX_EQUAL);
    const dx_expr *equal = dx_result(r, 0)->elements;
    dx_expr *elements = equal ? dx_new_elements(r, 0) : NULL;
    for (int i = 0; elements && i < dx_result(r, 0)->element_count; i++)
        elements[i] = dx_not(r->env, equal[i]);
}

/* Only on bool are the bitwise and the logical operators the same. */
static void infer_bitwise(dx_rule *r)
{
    dx_operator op =
        dx_tensor_operand(r, 0)->dtype == DX_BOOL ? (dx_operator)r->variant : DX_OPAQUE;
    if (r->variant == DX_NOT)
        dx_infer_unary(r, op);
    else
        dx_infer_elementwise(r, op);
}

static void infer_logical(dx_rule *r)
{
    infer_bitwise(r);
    dx_set_dtype(r, 0, DX_BOOL);
}

static void infer_complex(dx_rule *r)
{
    dx_infer_elementwise(r, DX_OPAQUE);
    dx_set_dtype(r, 0, dx_pir_complex_dtype(dx_operand(r, 0)->dtype));
}

static void infer_cast(dx_rule *r)
{
    dx_infer_cast(r, dx_dtype_from_number(dx_attr_required(r, "dtype")));
}

/* A factor or a term, which an integer kernel is sure to keep only if it is whole. */
static dx_expr coefficient(dx_rule *r, const char *name, int index, double fallback)
{
    dx_dtype dtype = dx_operand(r, 0)->dtype;
    bool is_given = dx_has_operand(r, index) || dx_has_attr(r, name);
    if (!dx_dtype_is_float(dtype) && dx_dtype_is_integer(dx_operand(r, index)->dtype))
        return dx_pir_element(r, name, index, dtype);
    dx_expr real = is_given ? dx_pir_element(r, name, index, DX_FLOAT64)
                            : dx_real_constant(r, fallback, DX_FLOAT64);
    double value;
    bool is_whole = dx_real_value(r, real, &value) && value >= -DX_SMALL_MAX &&
                    value <= DX_SMALL_MAX && value == (int)value;
    return is_whole || dx_dtype_is_float(dtype) ? dx_convert(r, real, DX_FLOAT64, dtype)
                                                : DX_NO_EXPR;
}

static bool is_number(dx_rule *r, dx_expr element, double number)
{
    double value;
    return dx_real_value(r, element, &value) && value == number;
}

/* x*factor + term. Floats are followed through only one of the two, since a kernel may fuse them.
 */
static dx_expr scaled(dx_rule *r, dx_dtype dtype, dx_expr x, dx_expr factor, dx_expr term)
{
    if (dx_dtype_is_float(dtype))
        return is_number(r, term, 0)     ? dx_apply(r, DX_MUL, dtype, x, factor)
               : is_number(r, factor, 1) ? dx_apply(r, DX_ADD, dtype, x, term)
                                         : DX_NO_EXPR;
    if (!dx_attr_int(r, "bias_after_scale", 1))
        return dx_apply(r, DX_MUL, dtype, dx_apply(r, DX_ADD, dtype, x, term), factor);
    return dx_apply(r, DX_ADD, dtype, dx_apply(r, DX_MUL, dtype, x, factor), term);
}

static void set_scaled(dx_rule *r, dx_expr factor, dx_expr term)
{
    const dx_shape *x = dx_operand(r, 0);
    dx_expr *elements = x->elements ? dx_new_elements(r, 0) : NULL;
    for (int i = 0; elements && i < x->element_count; i++)
        elements[i] = scaled(r, x->dtype, x->elements[i], factor, term);
    if (!x->extrema || x->dtype != DX_INT64 || !dx_at_least(r->env, factor, 0))
        return;
    dx_extrema extrema = dx_extrema_of(r, x);
    dx_set_extrema(r, 0,
                   &(dx_extrema){scaled(r, x->dtype, extrema.least, factor, term),
                                 scaled(r, x->dtype, extrema.greatest, factor, term)},
                   1);
}

static bool has_values(const dx_shape *x)
{
    return x->elements || x->extrema;
}

static void infer_scale(dx_rule *r)
{
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
    if (!r->stopped && has_values(dx_operand(r, 0)))
        set_scaled(r, coefficient(r, "scale", 1, 1), coefficient(r, "bias", DX_NO_OPERAND, 0));
}

static void infer_increment(dx_rule *r)
{
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
    if (!r->stopped && has_values(dx_operand(r, 0)))
        set_scaled(r, coefficient(r, "scale", DX_NO_OPERAND, 1),
                   coefficient(r, "value", DX_NO_OPERAND, 1));
}

/* Applies `op` to each element of result 0 and the argument. */
static void apply_argument(dx_rule *r, dx_operator op, const char *name, int index)
{
    const dx_shape x = *dx_result(r, 0);
    dx_expr *elements = x.elements ? dx_new_elements(r, 0) : NULL;
    dx_expr argument = elements ? coefficient(r, name, index, 1) : DX_NO_EXPR;
    for (int i = 0; elements && i < x.element_count; i++)
        elements[i] = dx_apply(r, op, x.dtype, x.elements[i], argument);
}

static void start_from_input(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_copy_dims(r, 0, x);
    if (x->elements)
        dx_keep_elements(r, 0, x);
}

static void infer_clip(dx_rule *r)
{
    start_from_input(r);
    apply_argument(r, DX_MAX, "min", 1);
    apply_argument(r, DX_MIN, "max", 2);
}

static void infer_pow(dx_rule *r)
{
    start_from_input(r);
    apply_argument(r, DX_POW, "y", DX_NO_OPERAND);
}

static void infer_add_n(dx_rule *r)
{
    dx_tensors terms = dx_pir_tensors(r, 0);
    for (int i = 0; i < terms.count; i++) {
        /* Empty terms are passed over. */
        if (dx_is_empty(r, dx_dims_of(terms.at[i])) != DX_FALSE || terms.at[i]->rank < 0)
            continue;
        const dx_shape *sum = dx_result(r, 0);
        dx_dims dims = dx_dims_of(terms.at[i]);
        dx_set_result(r, 0, sum->rank < 0 ? dims : dx_require_same_dims(r, dx_dims_of(sum), dims));
    }
}

static void infer_dropout(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_UINT8);
    dx_pir_all_like_input(r);
}

/* Without a second operand, the two halves of the last axis. */
static void infer_swiglu(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 1);
    if (!dx_has_operand(r, 1))
        x.at[x.rank - 1] = dx_split_evenly(r, dx_dim(x, -1), DX_SMALL(2));
    dx_set_result(r, 0, dx_require_operand(r, 1, x));
}

const dx_builtin dx_pir_elementwise[] = {
    PD_OPS("add", infer_binary, DX_ADD),
    PD_OPS("subtract", infer_binary, DX_SUB),
    PD_OPS("multiply", infer_binary, DX_MUL),
    PD_OPS("remainder", infer_binary, DX_MOD),
    PD_OPS("trunc_divide", infer_binary, DX_OPAQUE),
    PD_OP("elementwise_pow", infer_binary, DX_POW),
    PD_OP("maximum", infer_binary, DX_MAX),
    PD_OP("minimum", infer_binary, DX_MIN),
    PD_OP("fmax", infer_binary, DX_MAX),
    PD_OP("fmin", infer_binary, DX_MIN),
    PD_OPS("equal", infer_binary, DX_EQUAL),
    PD_OPS("less_than", infer_binary, DX_LESS),
    PD_OPS("less_equal", infer_binary, DX_LESS_EQUAL),
    PD_OPS("greater_than", infer_binary, DX_GREATER),
    PD_OPS("greater_equal", infer_binary, DX_GREATER_EQUAL),
    PD_OP("atan2", infer_binary, DX_OPAQUE),
    PD_OPS("bitwise_left_shift", infer_binary, DX_OPAQUE),
    PD_OPS("bitwise_right_shift", infer_binary, DX_OPAQUE),
    PD_OPS("copysign", infer_binary, DX_OPAQUE),
    PD_OPS("gammaincc", infer_binary, DX_OPAQUE),
    PD_OP("heaviside", infer_binary, DX_OPAQUE),
    PD_OPS("lerp", infer_binary, DX_OPAQUE),
    PD_OPS("masked_fill", infer_binary, DX_OPAQUE),
    PD_OP("nextafter", infer_binary, DX_OPAQUE),

    PD_OPS("bitwise_and", infer_bitwise, DX_AND),
    PD_OPS("bitwise_or", infer_bitwise, DX_OR),
    PD_OPS("bitwise_xor", infer_bitwise, DX_XOR),
    PD_OPS("bitwise_not", infer_bitwise, DX_NOT),

    PD_OPS("logical_and", infer_logical, DX_AND),
    PD_OPS("logical_or", infer_logical, DX_OR),
    PD_OPS("logical_xor", infer_logical, DX_XOR),
    PD_OPS("logical_not", infer_logical, DX_NOT),

    PD_OPS("relu", infer_unary, DX_RELU),
    PD_OP("sign", infer_unary, DX_SIGN),
    PD_OPS("floor", infer_unary, DX_FLOOR),
    PD_OPS("ceil", infer_unary, DX_CEIL),
    PD_OPS("rint", infer_unary, DX_ROUND),

    PD_OPS("abs", infer_real_valued, DX_ABS),
    PD_OP("angle", infer_real_valued, DX_OPAQUE),
    PD_OP("real", infer_real_valued, DX_OPAQUE),
    PD_OP("imag", infer_real_valued, DX_OPAQUE),

    PD_OPS("sqrt", infer_analytic, DX_SQRT),
    PD_OPS("reciprocal", infer_analytic, DX_RECIPROCAL),
    PD_OPS("acos", infer_analytic, DX_OPAQUE),
    PD_OPS("acosh", infer_analytic, DX_OPAQUE),
    PD_OPS("asin", infer_analytic, DX_OPAQUE),
    PD_OPS("asinh", infer_analytic, DX_OPAQUE),
    PD_OPS("atan", infer_analytic, DX_OPAQUE),
    PD_OPS("atanh", infer_analytic, DX_OPAQUE),
    PD_OPS("cos", infer_analytic, DX_OPAQUE),
    PD_OPS("cosh", infer_analytic, DX_OPAQUE),
    PD_OPS("digamma", infer_analytic, DX_OPAQUE),
    PD_OPS("erf", infer_analytic, DX_OPAQUE),
    PD_OPS("erfinv", infer_analytic, DX_OPAQUE),
    PD_OPS("exp", infer_analytic, DX_OPAQUE),
    PD_OPS("expm1", infer_analytic, DX_OPAQUE),
    PD_OPS("gammaln", infer_analytic, DX_OPAQUE),
    PD_OPS("i0", infer_analytic, DX_OPAQUE),
    PD_OP("i0e", infer_analytic, DX_OPAQUE),
    PD_OP("i1", infer_analytic, DX_OPAQUE),
    PD_OP("i1e", infer_analytic, DX_OPAQUE),
    PD_OPS("lgamma", infer_analytic, DX_OPAQUE),
    PD_OPS("log", infer_analytic, DX_OPAQUE),
    PD_OPS("log10", infer_analytic, DX_OPAQUE),
    PD_OPS("log1p", infer_analytic, DX_OPAQUE),
    PD_OPS("log2", infer_analytic, DX_OPAQUE),
    PD_OPS("logit", infer_analytic, DX_OPAQUE),
    PD_OPS("polygamma", infer_analytic, DX_OPAQUE),
    PD_OPS("rsqrt", infer_analytic, DX_OPAQUE),
    PD_OPS("sigmoid", infer_analytic, DX_OPAQUE),
    PD_OPS("sin", infer_analytic, DX_OPAQUE),
    PD_OPS("sinh", infer_analytic, DX_OPAQUE),
    PD_OPS("tan", infer_analytic, DX_OPAQUE),
    PD_OPS("tanh", infer_analytic, DX_OPAQUE),

    PD_OP("isfinite", dx_pir_like_input, DX_BOOL),
    PD_OP("isinf", dx_pir_like_input, DX_BOOL),
    PD_OP("isnan", dx_pir_like_input, DX_BOOL),
    PD_OP("celu", dx_pir_like_input, 0),
    PD_OP("conj", dx_pir_like_input, 0),
    PD_OPS("elu", dx_pir_like_input, 0),
    PD_OP("gelu", dx_pir_like_input, 0),
    PD_OP("hardshrink", dx_pir_like_input, 0),
    PD_OP("hardsigmoid", dx_pir_like_input, 0),
    PD_OP("hardswish", dx_pir_like_input, 0),
    PD_OPS("hardtanh", dx_pir_like_input, 0),
    PD_OPS("leaky_relu", dx_pir_like_input, 0),
    PD_OP("logsigmoid", dx_pir_like_input, 0),
    PD_OP("mish", dx_pir_like_input, 0),
    PD_OP("prelu", dx_pir_like_input, 0),
    PD_OP("relu6", dx_pir_like_input, 0),
    PD_OP("selu", dx_pir_like_input, 0),
    PD_OPS("silu", dx_pir_like_input, 0),
    PD_OP("softplus", dx_pir_like_input, 0),
    PD_OP("softshrink", dx_pir_like_input, 0),
    PD_OP("softsign", dx_pir_like_input, 0),
    PD_OPS("square", dx_pir_like_input, 0),
    PD_OP("stanh", dx_pir_like_input, 0),
    PD_OP("swish", dx_pir_like_input, 0),
    PD_OP("tanh_shrink", dx_pir_like_input, 0),
    PD_OPS("thresholded_relu", dx_pir_like_input, 0),
    PD_OPS("trunc", dx_pir_like_input, 0),

    {"cinn_op.isclose", dx_pir_like_input, DX_BOOL},
    {"cinn_op.scale", infer_scale, 0},
    PD_OP("add_n", infer_add_n, 0),
    PD_OPS("cast", infer_cast, 0),
    PD_OPS("clip", infer_clip, 0),
    PD_OP("complex", infer_complex, 0),
    PD_OPS("divide", infer_divide, 0),
    PD_OP("dropout", infer_dropout, 0),
    PD_OPS("floor_divide", infer_floor_divide, 0),
    PD_OPS("increment", infer_increment, 0),
    PD_OP("isclose", dx_pir_like_input, DX_BOOL),
    PD_OPS("not_equal", infer_not_equal, 0),
    PD_OPS("pow", infer_pow, 0),
    PD_OPS("round", infer_round, 0),
    PD_OP("rrelu", dx_pir_all_like_input, 0),
    PD_OPS("scale", infer_scale, 0),
    PD_OP("swiglu", infer_swiglu, 0),
    PD_OPS("where", dx_infer_where, 0),
    {0},
};
