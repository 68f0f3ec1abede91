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

/* What the terms agree on. */
static void set_dims_of_any(dx_rule *r, dx_tensors terms)
{
    if (!terms.count || terms.at[0]->rank < 0)
        return;
    dx_dims dims = dx_dims_of(terms.at[0]);
    for (int i = 1; i < terms.count; i++) {
        if (terms.at[i]->rank != dims.rank)
            return;
        for (int axis = 0; axis < dims.rank; axis++)
            dims.at[axis] = dims.at[axis] == terms.at[i]->dims[axis] ? dims.at[axis] : DX_NO_EXPR;
    }
    dx_set_result(r, 0, dims);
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
    if (dx_result(r, 0)->rank < 0)
        set_dims_of_any(r, terms);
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

/* An argument of shape [1] must not give a scalar an axis. */
static const char *on_floats(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    for (int i = 1; i < dx_operand_count(r); i++)
        if (dx_operand(r, i)->rank > dx_operand(r, 0)->rank && !dx_operand_scalar(r, i))
            return NULL;
    return dx_dtype_is_float(dx_operand(r, 0)->dtype) ? text : NULL;
}

static const char *scale_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    bool is_after = dx_attr_int(r, "bias_after_scale", 1);
    return on_floats(r, is_after ? text : "(x + bias?0) * y?scale?1", axes);
}

static const char *power_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    double exponent = 0;
    dx_real_value(r, dx_pir_element(r, "y", 1, DX_FLOAT64), &exponent);
    bool is_unary = dx_operand(r, 1)->rank <= dx_operand(r, 0)->rank;
    return !dx_dtype_is_float(dx_operand(r, 0)->dtype) ? NULL
           : is_unary && exponent == 2                 ? "x*x"
           : is_unary && exponent == 3                 ? "x*x*x"
                                                       : text;
}

static const char *of_bools(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    return dx_operand(r, 0)->dtype == DX_BOOL ? text : NULL;
}

static const char *gelu_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    return dx_attr_flag(r, "approximate") ? DX_TANH_GELU("x") : text;
}

static const char *dropout_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    if (!dx_attr_flag(r, "is_test"))
        return NULL;
    return dx_attr_is(r, "mode", "upscale_in_train") ? text : on_floats(r, "x * (1 - z?p)", axes);
}

static const char *round_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    return dx_attr_int(r, "decimals", 0) ? NULL : text;
}

#define SOFTPLUS(x) "(max(" x ", 0) + log(1 + exp(-abs(" x "))))"

const dx_op_record dx_pir_elementwise[] = {
    PD_OPS("add", infer_binary, DX_PURE | DX_HAS_IN_PLACE_FORM | PD_BROADCASTS, DX_ADD,
           .formula = "x + y"),
    PD_OPS("subtract", infer_binary, DX_PURE | DX_HAS_IN_PLACE_FORM | PD_BROADCASTS, DX_SUB,
           .formula = "x - y"),
    PD_OPS("multiply", infer_binary, DX_PURE | DX_HAS_IN_PLACE_FORM | PD_BROADCASTS, DX_MUL,
           .formula = "x * y"),
    PD_OPS("remainder", infer_binary, DX_PURE | DX_HAS_IN_PLACE_FORM | PD_BROADCASTS, DX_MOD),
    PD_OPS("trunc_divide", infer_binary, DX_PURE | PD_BROADCASTS, DX_OPAQUE),
    PD_OP("elementwise_pow", infer_binary, DX_PURE | PD_BROADCASTS, DX_POW, .formula = "pow(x, y)",
          .choose_formula = power_formula),
    PD_OP("maximum", infer_binary, DX_PURE | PD_BROADCASTS, DX_MAX, .formula = "max(x, y)"),
    PD_OP("minimum", infer_binary, DX_PURE | PD_BROADCASTS, DX_MIN, .formula = "min(x, y)"),
    PD_OP("fmax", infer_binary, DX_PURE | PD_BROADCASTS, DX_MAX),
    PD_OP("fmin", infer_binary, DX_PURE | PD_BROADCASTS, DX_MIN),
    PD_OPS("equal", infer_binary, DX_PURE | PD_BROADCASTS, DX_EQUAL, .formula = "equal(x, y)"),
    PD_OPS("less_than", infer_binary, DX_PURE | PD_BROADCASTS, DX_LESS, .formula = "less(x, y)"),
    PD_OPS("less_equal", infer_binary, DX_PURE | PD_BROADCASTS, DX_LESS_EQUAL,
           .formula = "less_equal(x, y)"),
    PD_OPS("greater_than", infer_binary, DX_PURE | PD_BROADCASTS, DX_GREATER,
           .formula = "less(y, x)"),
    PD_OPS("greater_equal", infer_binary, DX_PURE | PD_BROADCASTS, DX_GREATER_EQUAL,
           .formula = "less_equal(y, x)"),
    PD_OP("atan2", infer_binary, DX_PURE | PD_BROADCASTS, DX_OPAQUE),
    PD_OPS("bitwise_left_shift", infer_binary, DX_PURE | PD_BROADCASTS, DX_OPAQUE),
    PD_OPS("bitwise_right_shift", infer_binary, DX_PURE | PD_BROADCASTS, DX_OPAQUE),
    PD_OPS("copysign", infer_binary, DX_PURE | PD_BROADCASTS, DX_OPAQUE),
    PD_OPS("gammaincc", infer_binary, DX_PURE, DX_OPAQUE),
    PD_OP("heaviside", infer_binary, DX_PURE | PD_BROADCASTS, DX_OPAQUE),
    PD_OPS("lerp", infer_binary, DX_PURE | PD_BROADCASTS, DX_OPAQUE),
    PD_OPS("masked_fill", infer_binary, DX_PURE, DX_OPAQUE),
    PD_OP("nextafter", infer_binary, DX_PURE | PD_BROADCASTS, DX_OPAQUE),

    PD_OPS("bitwise_and", infer_bitwise, DX_PURE | DX_HAS_IN_PLACE_FORM | PD_BROADCASTS, DX_AND,
           .formula = "and(x, y)", .choose_formula = of_bools),
    PD_OPS("bitwise_or", infer_bitwise, DX_PURE | DX_HAS_IN_PLACE_FORM | PD_BROADCASTS, DX_OR,
           .formula = "or(x, y)", .choose_formula = of_bools),
    PD_OPS("bitwise_xor", infer_bitwise, DX_PURE | DX_HAS_IN_PLACE_FORM | PD_BROADCASTS, DX_XOR),
    PD_OPS("bitwise_not", infer_bitwise, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_NOT,
           .formula = "not(x)", .choose_formula = of_bools),

    PD_OPS("logical_and", infer_logical, DX_PURE | DX_HAS_IN_PLACE_FORM | PD_BROADCASTS, DX_AND,
           .formula = "and(x, y)", .choose_formula = of_bools),
    PD_OPS("logical_or", infer_logical, DX_PURE | DX_HAS_IN_PLACE_FORM | PD_BROADCASTS, DX_OR,
           .formula = "or(x, y)", .choose_formula = of_bools),
    PD_OPS("logical_xor", infer_logical, DX_PURE | DX_HAS_IN_PLACE_FORM | PD_BROADCASTS, DX_XOR,
           .formula = "not(equal(x, y))", .choose_formula = of_bools),
    PD_OPS("logical_not", infer_logical, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_NOT,
           .formula = "not(x)", .choose_formula = of_bools),

    PD_OPS("relu", infer_unary, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_RELU, .formula = "max(x, 0)"),
    PD_OP("sign", infer_unary, DX_PURE, DX_SIGN),
    PD_OPS("floor", infer_unary, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_FLOOR, .formula = "floor(x)"),
    PD_OPS("ceil", infer_unary, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_CEIL, .formula = "ceil(x)"),
    PD_OPS("rint", infer_unary, DX_PURE, DX_ROUND),

    PD_OPS("abs", infer_real_valued, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_ABS, .formula = "abs(x)"),
    PD_OP("angle", infer_real_valued, DX_PURE, DX_OPAQUE),
    PD_OP("real", infer_real_valued, DX_PURE | DX_VIEW_OF(0), DX_OPAQUE),
    PD_OP("imag", infer_real_valued, DX_PURE | DX_VIEW_OF(0), DX_OPAQUE),

    PD_OPS("sqrt", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_SQRT, .formula = "sqrt(x)"),
    PD_OPS("reciprocal", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_RECIPROCAL,
           .formula = "1 / x"),
    PD_OPS("acos", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("acosh", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("asin", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("asinh", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("atan", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("atanh", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("cos", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE, .formula = "cos(x)"),
    PD_OPS("cosh", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("digamma", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("erf", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE, .formula = "erf(x)"),
    PD_OPS("erfinv", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("exp", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE, .formula = "exp(x)"),
    PD_OPS("expm1", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("gammaln", infer_analytic, DX_PURE, DX_OPAQUE),
    PD_OPS("i0", infer_analytic, DX_PURE, DX_OPAQUE),
    PD_OP("i0e", infer_analytic, DX_PURE, DX_OPAQUE),
    PD_OP("i1", infer_analytic, DX_PURE, DX_OPAQUE),
    PD_OP("i1e", infer_analytic, DX_PURE, DX_OPAQUE),
    PD_OPS("lgamma", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("log", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE, .formula = "log(x)"),
    PD_OPS("log10", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("log1p", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("log2", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("logit", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("polygamma", infer_analytic, DX_PURE, DX_OPAQUE),
    PD_OPS("rsqrt", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE,
           .formula = "1 / sqrt(x)"),
    PD_OPS("sigmoid", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE,
           .formula = DX_SIGMOID("x")),
    PD_OPS("sin", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE, .formula = "sin(x)"),
    PD_OPS("sinh", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("tan", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE),
    PD_OPS("tanh", infer_analytic, DX_PURE | DX_HAS_IN_PLACE_FORM, DX_OPAQUE, .formula = "tanh(x)"),

    PD_OP("isfinite", dx_pir_like_input, DX_PURE, DX_BOOL),
    PD_OP("isinf", dx_pir_like_input, DX_PURE, DX_BOOL),
    PD_OP("isnan", dx_pir_like_input, DX_PURE, DX_BOOL, .formula = "not(equal(x, x))"),
    PD_OP("celu", dx_pir_like_input, DX_PURE),
    PD_OP("conj", dx_pir_like_input, DX_PURE),
    PD_OPS("elu", dx_pir_like_input, DX_PURE | DX_HAS_IN_PLACE_FORM,
           .formula = "where(less(x, 0), alpha?1 * (exp(x) - 1), x)", .attributes = "alpha"),
    PD_OP("gelu", dx_pir_like_input, DX_PURE, .formula = DX_GELU("x"),
          .choose_formula = gelu_formula, .attributes = "approximate"),
    PD_OP("hardshrink", dx_pir_like_input, DX_PURE),
    PD_OP("hardsigmoid", dx_pir_like_input, DX_PURE,
          .formula = "max(0, min(1, slope?0.2 * x + offset?0.5))", .attributes = "offset slope"),
    PD_OP("hardswish", dx_pir_like_input, DX_PURE, .formula = "x*max(0, min(1, x/6 + 0.5))"),
    PD_OPS("hardtanh", dx_pir_like_input, DX_PURE | DX_HAS_IN_PLACE_FORM,
           .formula = "min(max(x, t_min), t_max)", .attributes = "t_max t_min"),
    PD_OPS("leaky_relu", dx_pir_like_input, DX_PURE | DX_HAS_IN_PLACE_FORM,
           .formula = "where(less(x, 0), negative_slope?0.02 * x, x)",
           .attributes = "negative_slope"),
    PD_OP("logsigmoid", dx_pir_like_input, DX_PURE, .formula = "-" SOFTPLUS("-x")),
    PD_OP("mish", dx_pir_like_input, DX_PURE),
    PD_OP("prelu", dx_pir_like_input, DX_PURE),
    PD_OP("relu6", dx_pir_like_input, DX_PURE, .formula = "min(max(x, 0), 6)"),
    PD_OP("selu", dx_pir_like_input, DX_PURE),
    PD_OPS("silu", dx_pir_like_input, DX_PURE | DX_HAS_IN_PLACE_FORM,
           .formula = "x*" DX_SIGMOID("x")),
    PD_OP("softplus", dx_pir_like_input, DX_PURE,
          .formula = "where(less(threshold, beta*x), x, " SOFTPLUS("beta*x") " / beta)",
          .attributes = "beta threshold"),
    PD_OP("softshrink", dx_pir_like_input, DX_PURE),
    PD_OP("softsign", dx_pir_like_input, DX_PURE),
    PD_OPS("square", dx_pir_like_input, DX_PURE | DX_HAS_IN_PLACE_FORM, .formula = "x*x"),
    PD_OP("stanh", dx_pir_like_input, DX_PURE),
    PD_OP("swish", dx_pir_like_input, DX_PURE, .formula = "x*" DX_SIGMOID("x")),
    PD_OP("tanh_shrink", dx_pir_like_input, DX_PURE),
    PD_OPS("thresholded_relu", dx_pir_like_input, DX_PURE | DX_HAS_IN_PLACE_FORM),
    PD_OPS("trunc", dx_pir_like_input, DX_PURE | DX_HAS_IN_PLACE_FORM),

    {"cinn_op.isclose", dx_pir_like_input, DX_PURE, DX_BOOL},
    {"cinn_op.scale", infer_scale, DX_PURE, .formula = "x * y?scale?1 + bias?0",
     .choose_formula = scale_formula, .attributes = "bias bias_after_scale scale"},
    PD_OP("add_n", infer_add_n, DX_PURE),
    PD_OPS("cast", infer_cast, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES, .formula = "x",
           .attributes = "dtype"),
    PD_OPS("clip", infer_clip, DX_PURE | DX_HAS_IN_PLACE_FORM,
           .formula = "min(max(x, y?min), z?max)", .choose_formula = on_floats,
           .attributes = "max min"),
    PD_OP("complex", infer_complex, DX_PURE | PD_BROADCASTS),
    PD_OPS("divide", infer_divide, DX_PURE | DX_HAS_IN_PLACE_FORM | PD_BROADCASTS,
           .formula = "x / y"),
    PD_OP("dropout", infer_dropout, DX_EFFECTS, .formula = "reshape(x)",
          .choose_formula = dropout_formula, .attributes = "fix_seed is_test mode p seed"),
    PD_OPS("floor_divide", infer_floor_divide, DX_PURE | DX_HAS_IN_PLACE_FORM | PD_BROADCASTS),
    PD_OPS("increment", infer_increment, DX_PURE),
    PD_OP("isclose", dx_pir_like_input, DX_PURE, DX_BOOL),
    PD_OPS("not_equal", infer_not_equal, DX_PURE | PD_BROADCASTS, .formula = "not(equal(x, y))"),
    PD_OPS("pow", infer_pow, DX_PURE | DX_HAS_IN_PLACE_FORM, .formula = "pow(x, y)",
           .choose_formula = power_formula, .attributes = "y"),
    PD_OPS("round", infer_round, DX_PURE | DX_HAS_IN_PLACE_FORM, .formula = "round(x)",
           .choose_formula = round_formula, .attributes = "decimals"),
    PD_OP("rrelu", dx_pir_all_like_input, DX_EFFECTS),
    PD_OPS("scale", infer_scale, DX_PURE | DX_HAS_IN_PLACE_FORM,
           .formula = "x * y?scale?1 + bias?0", .choose_formula = scale_formula,
           .attributes = "bias bias_after_scale scale"),
    PD_OP("swiglu", infer_swiglu, DX_PURE),
    PD_OP("where", dx_infer_where, DX_PURE | PD_BROADCASTS, .formula = "where(x, y, z)"),
    PD_OP("where_", dx_infer_where, DX_IN_PLACE_OF(1)),
    {0},
};
