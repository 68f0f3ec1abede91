/* Ops that work element by element. */
#include "dialects/onnx/evaluate/evaluators.h"

static void map_operands(dx_evaluation *v, int count, dx_element_fn *function)
{
    if (dx_provided(v, dx_operand_count(&v->r) == count))
        dx_map_arrays(v, v->results, v->operands, count, function, NULL);
}

static double (*const curves[])(double) = {tan, asin, acos, atan, sinh, cosh, asinh, acosh, atanh};

static dx_element curve(dx_evaluation *v, const dx_element *x, const void *unused)
{
    (void)unused;
    return dx_approximate(curves[v->variant], v->results->dtype, *x);
}

static void evaluate_curve(dx_evaluation *v)
{
    dx_provided(v, dx_dtype_is_float(v->results->dtype));
    map_operands(v, 1, curve);
}

static dx_element combine(dx_evaluation *v, const dx_element *x, const void *is_first)
{
    dx_dtype dtype = v->results->dtype;
    dx_element y = *(const bool *)is_first ? x[1] : dx_calculate((dx_function)v->variant, dtype, x);
    if (v->variant == DX_F_ADD && dx_operand_count(&v->r) > 2 && dx_dtype_is_float(dtype))
        y.error += fabs(y.real) * dx_epsilon_of(dtype);
    return y;
}

static void evaluate_variadic(dx_evaluation *v)
{
    for (int j = 0; j < dx_operand_count(&v->r); j++)
        if (dx_provided(v, v->operands[j] && v->operands[j]->dtype == v->results->dtype))
            dx_map_arrays(v, v->results, (const dx_array *[]){v->results, v->operands[j]}, 2,
                          combine, &(bool){j == 0});
}

/* onnxruntime takes integers through doubles. */
static dx_element power(dx_evaluation *v, const dx_element *x, const void *unused)
{
    (void)unused;
    dx_dtype dtype = v->results->dtype, working = dx_dtype_is_float(dtype) ? dtype : DX_FLOAT64;
    dx_element y =
        dx_calculate(DX_F_POW, working,
                     (dx_element[]){dx_cast_element(x[0], dtype, working),
                                    dx_cast_element(x[1], v->operands[1]->dtype, working)});
    return working == dtype || fabs(y.real) < 0x1p53 ? dx_cast_element(y, working, dtype)
                                                     : DX_UNDEFINED;
}

static void evaluate_power(dx_evaluation *v)
{
    map_operands(v, 2, power);
}

static dx_element modulo(dx_evaluation *v, const dx_element *x, const void *unused)
{
    (void)unused;
    bool truncates = dx_attr_flag(&v->r, "fmod");
    int64_t a = x[0].integer, b = x[1].integer;
    if (x[0].error + x[1].error > 0)
        return DX_UNDEFINED;
    if (dx_dtype_is_float(v->results->dtype)) {
        double rest = fmod(x[0].real, x[1].real);
        return truncates && !isnan(rest) ? (dx_element){.real = rest} : DX_UNDEFINED;
    }
    if (!b || fabs((double)a) >= 0x1p53 || fabs((double)b) >= 0x1p53)
        return DX_UNDEFINED;
    return (dx_element){.integer = a % b + (!truncates && a % b && (a < 0) != (b < 0) ? b : 0)};
}

static void evaluate_modulo(dx_evaluation *v)
{
    map_operands(v, 2, modulo);
}

static dx_element sign(dx_evaluation *v, const dx_element *x, const void *unused)
{
    (void)unused;
    dx_dtype dtype = v->results->dtype;
    dx_element above = dx_calculate(DX_F_LESS, dtype, (dx_element[]){{.error = 0}, *x}),
               below = dx_calculate(DX_F_LESS, dtype, (dx_element[]){*x, {.error = 0}});
    if (dx_dtype_is_float(dtype) && x->real == 0 && signbit(x->real))
        return DX_UNDEFINED;
    return dx_cast_element(dx_calculate(DX_F_SUB, DX_INT8, (dx_element[]){above, below}), DX_INT8,
                           dtype);
}

static void evaluate_sign(dx_evaluation *v)
{
    map_operands(v, 1, sign);
}

static dx_element is_infinite(dx_evaluation *v, const dx_element *x, const void *unused)
{
    (void)unused;
    bool counts = dx_attr_int(&v->r, x->real > 0 ? "detect_positive" : "detect_negative", 1) != 0;
    return isinf(x->error) ? DX_UNDEFINED : (dx_element){.integer = counts && isinf(x->real)};
}

static void evaluate_is_infinite(dx_evaluation *v)
{
    map_operands(v, 1, is_infinite);
}

static dx_element bitwise(dx_evaluation *v, const dx_element *x, const void *unused)
{
    (void)unused;
    int64_t a = x[0].integer, b = x[1].integer;
    return (dx_element){.integer = v->variant == '&'   ? a & b
                                   : v->variant == '|' ? a | b
                                                       : a ^ b,
                        .error = x[0].error + x[1].error};
}

static void evaluate_bitwise(dx_evaluation *v)
{
    map_operands(v, 2, bitwise);
}

/* Where a bound is left out, only some runtimes clip an infinity to the finite numbers. */
static void evaluate_clip(dx_evaluation *v)
{
    const double largest_half = 65504; /* No dtype's numbers end earlier. */
    dx_evaluate_formula(v);
    bool is_float = !v->r.stopped && dx_dtype_is_float(v->results->dtype);
    for (int64_t i = 0; i < v->results->count && is_float; i++)
        if (isinf(dx_array_get(v->operands[0], i).real) &&
            fabs(dx_array_get(v->results, i).real) >= largest_half)
            dx_array_put(v->results, i, DX_UNDEFINED);
}

const dx_evaluator dx_onnx_pointwise_evaluators[] = {
    {"Tan", evaluate_curve, 0},
    {"Asin", evaluate_curve, 1},
    {"Acos", evaluate_curve, 2},
    {"Atan", evaluate_curve, 3},
    {"Sinh", evaluate_curve, 4},
    {"Cosh", evaluate_curve, 5},
    {"Asinh", evaluate_curve, 6},
    {"Acosh", evaluate_curve, 7},
    {"Atanh", evaluate_curve, 8},
    {"BitwiseAnd", evaluate_bitwise, '&'},
    {"BitwiseOr", evaluate_bitwise, '|'},
    {"BitwiseXor", evaluate_bitwise, '^'},
    {"Clip", evaluate_clip},
    {"IsInf", evaluate_is_infinite},
    {"Max", evaluate_variadic, DX_F_MAX},
    {"Min", evaluate_variadic, DX_F_MIN},
    {"Mod", evaluate_modulo},
    {"Pow", evaluate_power},
    {"Sign", evaluate_sign},
    {"Sum", evaluate_variadic, DX_F_ADD},
    {0},
};
