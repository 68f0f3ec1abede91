/* Ops that work element by element. StableHLO's do not broadcast, and some of CHLO's do. */
#include "dialects/stablehlo/ops/rules.h"

/* A bool's sum is its "or", and an integer's "and" works on bits. */
static dx_operator operator_for(dx_operator op, dx_dtype dtype)
{
    bool is_logical = op == DX_AND || op == DX_OR || op == DX_XOR || op == DX_NOT;
    return dx_is_comparison(op) || is_logical == (dtype == DX_BOOL) ? op : DX_OPAQUE;
}

static void infer_unary(dx_rule *r)
{
    dx_infer_unary(r, operator_for((dx_operator)r->variant, dx_operand(r, 0)->dtype));
    dx_hlo_finish(r, 0);
}

/* With `broadcast_dimensions`, those are the axes of the other that the lower rank has. */
static bool broadcasts_explicitly(dx_rule *r)
{
    dx_dims axes = dx_hlo_axes(r, "broadcast_dimensions"), a = dx_operand_dims(r, 0),
            b = dx_operand_dims(r, 1), *lower = a.rank < b.rank ? &a : &b,
            placed = dx_filled(a.rank < b.rank ? b.rank : a.rank, DX_ONE);
    if (!axes.rank || a.rank == b.rank)
        return false;
    for (int i = 0; i < axes.rank; i++)
        placed.at[dx_listed_axis(r, axes, i, placed.rank)] = dx_dim(*lower, i);
    *lower = placed;
    dx_hlo_result(r, 0, dx_broadcast_dims(r, a, b));
    return true;
}

static bool is_broadcasting(const dx_rule *r)
{
    return strncmp(r->op->def->type, "chlo.broadcast_", strlen("chlo.broadcast_")) == 0;
}

static void apply(dx_rule *r, dx_operator op)
{
    if (dx_operand_count(r) != 2)
        dx_reject(r, "it needs two operands");
    if (is_broadcasting(r) && broadcasts_explicitly(r))
        return;
    dx_dims dims = is_broadcasting(r) ? DX_SCALAR : dx_hlo_common_dims(r, 0, 2);
    dx_infer_elementwise(r, operator_for(op, dx_operand(r, 0)->dtype));
    if (!is_broadcasting(r))
        dx_set_result(r, 0, dims);
    dx_hlo_finish(r, 0);
}

void dx_hlo_binary(dx_rule *r)
{
    apply(r, (dx_operator)r->variant);
}

static const struct {
    const char *direction, *formula;
    dx_operator op;
} comparisons[] = {
    {"EQ", "equal(x, y)", DX_EQUAL},  {"NE", "not(equal(x, y))", DX_EQUAL},
    {"LT", "less(x, y)", DX_LESS},    {"LE", "less_equal(x, y)", DX_LESS_EQUAL},
    {"GT", "less(y, x)", DX_GREATER}, {"GE", "less_equal(y, x)", DX_GREATER_EQUAL},
};

static int comparison_named(const char *direction)
{
    for (int i = 0; i < (int)DX_COUNT(comparisons); i++)
        if (strcmp(direction, comparisons[i].direction) == 0)
            return i;
    return -1;
}

void dx_hlo_compare(dx_rule *r, const char *direction)
{
    int found = comparison_named(direction);
    apply(r, found < 0 ? DX_OPAQUE : comparisons[found].op);
    dx_shape *result = dx_result(r, 0);
    const dx_expr *equal = strcmp(direction, "NE") == 0 ? result->elements : NULL;
    dx_expr *elements = equal ? dx_new_elements(r, 0) : NULL;
    for (int i = 0; elements && i < result->element_count; i++)
        elements[i] = dx_not(r->env, equal[i]);
}

/* A total order tells -0 from 0, and has a place for NaN. */
static const char *direction_of(dx_rule *r)
{
    return dx_attr_is(r, "compare_type", "TOTALORDER")
               ? ""
               : dx_attr_string(r, "comparison_direction", "");
}

static void infer_compare(dx_rule *r)
{
    dx_hlo_compare(r, direction_of(r));
}

static const char *compare_formula(dx_rule *r, const char *formula, uint32_t *axes)
{
    (void)formula;
    (void)axes;
    int found = comparison_named(direction_of(r));
    return found < 0 ? NULL : comparisons[found].formula;
}

static const char *for_bools(dx_rule *r, const char *formula, uint32_t *axes)
{
    (void)axes;
    return dx_operand(r, 0)->dtype == DX_BOOL ? formula : NULL;
}

static const char *for_numbers(dx_rule *r, const char *formula, uint32_t *axes)
{
    return for_bools(r, formula, axes) ? NULL : formula;
}

/* Requires that an operand is a scalar or has these dims. */
static void require_scalar_or(dx_rule *r, int index, dx_dims dims)
{
    if (dx_operand_dims(r, index).rank)
        dx_require_operand(r, index, dims);
}

void dx_hlo_select(dx_rule *r)
{
    if (dx_operand_count(r) != 3)
        dx_reject(r, "it needs three operands");
    dx_dims dims = is_broadcasting(r) ? DX_SCALAR : dx_hlo_common_dims(r, 1, 2);
    if (!is_broadcasting(r))
        require_scalar_or(r, 0, dims);
    dx_infer_where(r);
    dx_expr quotient = r->stopped || dx_result(r, 0)->rank ? DX_NO_EXPR : dx_hlo_floor_division(r);
    if (quotient)
        dx_infer_fill(r, DX_SCALAR, quotient);
    if (!is_broadcasting(r))
        dx_set_result(r, 0, dims);
    dx_hlo_finish(r, 0);
}

static void infer_clamp(dx_rule *r)
{
    const dx_shape *low = dx_tensor_operand(r, 0), *x = dx_tensor_operand(r, 1),
                   *high = dx_tensor_operand(r, 2);
    dx_dims dims = dx_operand_dims(r, 1);
    require_scalar_or(r, 0, dims);
    require_scalar_or(r, 2, dims);
    dx_hlo_result(r, 0, dims);
    bool is_known = low->elements && x->elements && high->elements &&
                    dx_dtype_is_integer(x->dtype) && low->dtype == x->dtype &&
                    high->dtype == x->dtype && dx_result(r, 0)->dtype == x->dtype;
    dx_expr *elements = is_known ? dx_new_elements(r, 0) : NULL;
    for (int i = 0; elements && i < x->element_count; i++)
        elements[i] =
            dx_min(r->env,
                   dx_max(r->env, x->elements[i], dx_shape_element(low, low->rank ? (size_t)i : 0)),
                   dx_shape_element(high, high->rank ? (size_t)i : 0));
}

void dx_hlo_convert(dx_rule *r)
{
    dx_infer_cast(r, dx_hlo_take_dtype(r, 0));
    dx_hlo_finish(r, 0);
}

/* Between widths, the last axis holds the narrow parts of one wide element. */
static void infer_bitcast(dx_rule *r)
{
    dx_dims dims = dx_operand_dims(r, 0), typed = dx_hlo_typed_dims(r, 0);
    if (typed.rank > dims.rank)
        dx_push(&dims, DX_NO_EXPR);
    else if (typed.rank < dims.rank)
        dims.rank--;
    dx_hlo_result(r, 0, dims);
}

#define UNARY(type, op, ...)                                                                       \
    {                                                                                              \
        type, infer_unary, DX_PURE, op, __VA_ARGS__                                                \
    }
#define BINARY(name, op, ...)                                                                      \
    {"stablehlo." name, dx_hlo_binary, DX_PURE, op, __VA_ARGS__},                                  \
    {                                                                                              \
        "chlo.broadcast_" name, dx_hlo_binary, DX_PURE, op, __VA_ARGS__                            \
    }
#define OPAQUE(type)                                                                               \
    {                                                                                              \
        type, infer_unary, DX_PURE                                                                 \
    }
#define OPAQUE_PAIR(name)                                                                          \
    {"chlo." name, dx_hlo_binary, DX_PURE},                                                        \
    {                                                                                              \
        "chlo.broadcast_" name, dx_hlo_binary, DX_PURE                                             \
    }

const dx_op_record dx_hlo_elementwise[] = {
    BINARY("add", DX_ADD, .formula = "x + y", .choose_formula = for_numbers),
    BINARY("subtract", DX_SUB, .formula = "x - y", .choose_formula = for_numbers),
    BINARY("multiply", DX_MUL, .formula = "x * y", .choose_formula = for_numbers),
    BINARY("divide", DX_DIV, .formula = "x / y"),
    BINARY("remainder", DX_FMOD, .formula = NULL),
    BINARY("power", DX_POW, .formula = "pow(x, y)"),
    BINARY("maximum", DX_MAX, .formula = "max(x, y)"),
    BINARY("minimum", DX_MIN, .formula = "min(x, y)"),
    BINARY("and", DX_AND, .formula = "and(x, y)", .choose_formula = for_bools),
    BINARY("or", DX_OR, .formula = "or(x, y)", .choose_formula = for_bools),
    BINARY("xor", DX_XOR, .formula = "not(equal(x, y))", .choose_formula = for_bools),
    BINARY("atan2", DX_OPAQUE, .formula = NULL),
    BINARY("complex", DX_OPAQUE, .formula = NULL),
    BINARY("shift_left", DX_OPAQUE, .formula = NULL),
    BINARY("shift_right_arithmetic", DX_OPAQUE, .formula = NULL),
    BINARY("shift_right_logical", DX_OPAQUE, .formula = NULL),
    OPAQUE_PAIR("next_after"),
    OPAQUE_PAIR("polygamma"),
    OPAQUE_PAIR("zeta"),
    {"chlo.mulhi", dx_hlo_binary, DX_PURE},
    {"stablehlo.compare", infer_compare, DX_PURE, .formula = "equal(x, y)",
     .choose_formula = compare_formula, .attributes = "compare_type comparison_direction"},
    {"chlo.broadcast_compare", infer_compare, DX_PURE, .formula = "equal(x, y)",
     .choose_formula = compare_formula, .attributes = "compare_type comparison_direction"},
    {"stablehlo.select", dx_hlo_select, DX_PURE, .formula = "where(x, y, z)"},
    {"chlo.broadcast_select", dx_hlo_select, DX_PURE, .formula = "where(x, y, z)"},
    {"stablehlo.clamp", infer_clamp, DX_PURE, .formula = "min(max(y, x), z)"},
    {"stablehlo.convert", dx_hlo_convert, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES, .formula = "x"},
    {"stablehlo.bitcast_convert", infer_bitcast, DX_PURE | DX_VIEW_OF(0)},

    UNARY("stablehlo.abs", DX_ABS, .formula = "abs(x)"),
    UNARY("stablehlo.ceil", DX_CEIL, .formula = "ceil(x)"),
    UNARY("stablehlo.cosine", DX_OPAQUE, .formula = "cos(x)"),
    UNARY("stablehlo.exponential", DX_OPAQUE, .formula = "exp(x)"),
    UNARY("stablehlo.floor", DX_FLOOR, .formula = "floor(x)"),
    UNARY("stablehlo.log", DX_OPAQUE, .formula = "log(x)"),
    UNARY("stablehlo.logistic", DX_OPAQUE, .formula = DX_SIGMOID("x")),
    UNARY("stablehlo.negate", DX_NEG, .formula = "-x"),
    UNARY("stablehlo.not", DX_NOT, .formula = "not(x)", .choose_formula = for_bools),
    UNARY("stablehlo.round_nearest_even", DX_ROUND, .formula = "round(x)"),
    UNARY("stablehlo.rsqrt", DX_OPAQUE, .formula = "1 / sqrt(x)"),
    UNARY("stablehlo.sign", DX_SIGN, .formula = NULL),
    UNARY("stablehlo.sine", DX_OPAQUE, .formula = "sin(x)"),
    UNARY("stablehlo.sqrt", DX_OPAQUE, .formula = "sqrt(x)"),
    UNARY("stablehlo.tanh", DX_OPAQUE, .formula = "tanh(x)"),
    UNARY("chlo.erf", DX_OPAQUE, .formula = "erf(x)"),
    UNARY("chlo.square", DX_OPAQUE, .formula = "x * x"),
    OPAQUE("stablehlo.cbrt"),
    OPAQUE("stablehlo.count_leading_zeros"),
    OPAQUE("stablehlo.exponential_minus_one"),
    OPAQUE("stablehlo.imag"),
    OPAQUE("stablehlo.is_finite"),
    OPAQUE("stablehlo.log_plus_one"),
    OPAQUE("stablehlo.popcnt"),
    OPAQUE("stablehlo.real"),
    OPAQUE("stablehlo.reduce_precision"),
    OPAQUE("stablehlo.round_nearest_afz"),
    OPAQUE("stablehlo.tan"),
    OPAQUE("stablehlo.uniform_dequantize"),
    OPAQUE("stablehlo.uniform_quantize"),
    OPAQUE("chlo._asin_acos_kernel"),
    OPAQUE("chlo.acos"),
    OPAQUE("chlo.acosh"),
    OPAQUE("chlo.asin"),
    OPAQUE("chlo.asinh"),
    OPAQUE("chlo.atan"),
    OPAQUE("chlo.atanh"),
    OPAQUE("chlo.bessel_i1e"),
    OPAQUE("chlo.conj"),
    OPAQUE("chlo.cosh"),
    OPAQUE("chlo.digamma"),
    OPAQUE("chlo.erf_inv"),
    OPAQUE("chlo.erfc"),
    OPAQUE("chlo.is_inf"),
    OPAQUE("chlo.is_neg_inf"),
    OPAQUE("chlo.is_pos_inf"),
    OPAQUE("chlo.lgamma"),
    OPAQUE("chlo.sinh"),
    OPAQUE("chlo.tan"),
    {"chlo.constant_like", infer_unary, DX_PURE | DX_SHAPE_OF(0)},
    {0},
};
