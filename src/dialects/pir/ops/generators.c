/* Operators that make a tensor from attributes, sizes or a shape. */
#include "dialects/pir/ops/rules.h"

static dx_dtype set_listed_dtype(dx_rule *r, dx_dtype fallback)
{
    dx_dtype dtype = dx_attr_dtype(r, "dtype", fallback);
    dx_set_dtype(r, 0, dtype);
    return dtype;
}

static void infer_full(dx_rule *r)
{
    dx_dtype dtype = set_listed_dtype(r, DX_FLOAT32);
    dx_infer_fill(r, dx_attr_list(r, "shape"), dx_pir_element(r, "value", DX_NO_OPERAND, dtype));
}

static void infer_full_with_tensor(dx_rule *r)
{
    dx_dtype dtype = set_listed_dtype(r, DX_FLOAT32);
    dx_infer_fill(r, dx_pir_list(r, "shape", 1), dx_pir_element(r, "value", 0, dtype));
}

static void infer_full_like(dx_rule *r)
{
    dx_dtype dtype = set_listed_dtype(r, dx_tensor_operand(r, 0)->dtype);
    dx_infer_fill(r, dx_operand_dims(r, 0), dx_pir_element(r, "value", 1, dtype));
}

static void infer_empty_like(dx_rule *r)
{
    set_listed_dtype(r, dx_tensor_operand(r, 0)->dtype);
    dx_copy_dims(r, 0, dx_operand(r, 0));
}

/* The listed shape, with one dim taken from the operand. */
static void infer_batch_size_like(dx_rule *r)
{
    set_listed_dtype(r, DX_FLOAT32);
    dx_dims x = dx_operand_dims(r, 0), dims = dx_attr_list(r, "shape");
    dx_pir_distrust_empty(r, x);
    dims.at[dx_axis(r, dx_attr_int(r, "output_dim_idx", 0), dims.rank)] =
        x.at[dx_axis(r, dx_attr_int(r, "input_dim_idx", 0), x.rank)];
    dx_set_result(r, 0, dims);
}

static void set_listed_elements(dx_rule *r, const char *name, dx_dtype dtype)
{
    const dx_attribute *values = dx_find_attribute(r->op, name);
    dx_expr *elements = dx_new_elements(r, 0);
    for (uint32_t i = 0; elements && i < dx_result(r, 0)->element_count; i++)
        elements[i] = dx_pir_element_at(r, values, i, dtype);
}

static void infer_full_int_array(dx_rule *r)
{
    dx_dtype dtype = set_listed_dtype(r, DX_INT64);
    const dx_attribute *values = dx_attr(r, "value", DX_ATTRIBUTE_INTS);
    dx_set_result(r, 0, DX_DIMS(dx_int(r->env, values ? values->count : 0)));
    set_listed_elements(r, "value", dtype);
}

static void infer_assign_value(dx_rule *r)
{
    dx_dtype dtype = set_listed_dtype(r, DX_DTYPE_UNKNOWN);
    dx_set_result(r, 0, dx_attr_list(r, "shape"));
    set_listed_elements(r, "values", dtype);
}

/* Of a shape, with contents that are not known. */
static void infer_shaped(dx_rule *r)
{
    set_listed_dtype(r, DX_FLOAT32);
    dx_infer_fill(r, dx_pir_list(r, "shape", 0), DX_NO_EXPR);
}

/* Paddle also divides in the result's dtype. */
static dx_expr float_range_length(dx_rule *r, dx_dtype dtype, dx_expr start, dx_expr end,
                                  dx_expr step)
{
    dx_expr steps = dx_apply(r, DX_DIV, dtype, dx_apply(r, DX_SUB, dtype, end, start), step);
    return dx_max(r->env, dx_real_truncate(r, dx_apply(r, DX_CEIL, dtype, steps, DX_NO_EXPR)),
                  DX_ZERO);
}

static void infer_arange(dx_rule *r)
{
    dx_dtype dtype = set_listed_dtype(r, dx_operand(r, 0)->dtype);
    bool are_integers = true;
    for (int i = 0; i < dx_operand_count(r); i++)
        are_integers &= dx_dtype_is_integer(dx_operand(r, i)->dtype);
    dx_expr start = dx_pir_element(r, "start", 0, dtype), end = dx_pir_element(r, "end", 1, dtype),
            step = dx_pir_element(r, "step", 2, dtype);
    if (dtype == DX_FLOAT32 || dtype == DX_FLOAT64)
        dx_set_result(r, 0, DX_DIMS(float_range_length(r, dtype, start, end, step)));
    else if (are_integers && dx_dtype_is_integer(dtype))
        dx_infer_range(r, dtype, start, end, step);
    else /* The bounds are not rounded to such a dtype before the range is counted. */
        dx_set_result(r, 0, DX_DIMS(DX_NO_EXPR));
}

static void infer_spaced(dx_rule *r)
{
    set_listed_dtype(r, DX_FLOAT32);
    dx_infer_fill(r, DX_DIMS(dx_operand_integer(r, 2)), DX_NO_EXPR);
}

static void infer_eye(dx_rule *r)
{
    set_listed_dtype(r, DX_FLOAT32);
    dx_expr rows = dx_pir_integer(r, "num_rows", 0, 0),
            columns = dx_pir_integer(r, "num_columns", 1, -1);
    dx_infer_fill(
        r, DX_DIMS(rows, dx_select(r->env, dx_eq(r->env, columns, DX_MINUS_ONE), rows, columns)),
        DX_NO_EXPR);
}

static void infer_randperm(dx_rule *r)
{
    set_listed_dtype(r, DX_INT64);
    dx_set_result(r, 0, DX_DIMS(dx_int(r->env, dx_attr_required(r, "n"))));
}

static void infer_multinomial(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_INT64);
    dx_dims dims = dx_operand_of_min_rank(r, 0, 1);
    dims.at[dims.rank - 1] = dx_pir_integer(r, "num_samples", 1, 1);
    dx_infer_fill(r, dims, DX_NO_EXPR);
}

/* How many elements of a matrix lie on and below a diagonal. */
static dx_expr lower_count(dx_env *env, dx_expr rows, dx_expr columns, dx_expr offset)
{
    /* Row i has clamp(i + offset + 1, 0, columns): a difference of triangular numbers. */
    dx_expr past_last = dx_add(env, rows, offset), twice = DX_ZERO;
    const dx_expr corners[] = {past_last, offset, dx_sub(env, offset, columns),
                               dx_sub(env, past_last, columns)};
    for (size_t i = 0; i < DX_COUNT(corners); i++) {
        dx_expr n = dx_max(env, corners[i], DX_ZERO);
        twice = (i % 2 ? dx_sub : dx_add)(env, twice, dx_mul(env, n, dx_add(env, n, DX_ONE)));
    }
    return dx_floor_div(env, twice, DX_SMALL(2));
}

static void infer_triangle_indices(dx_rule *r)
{
    dx_env *env = r->env;
    bool is_lower = r->variant;
    set_listed_dtype(r, DX_INT64);
    dx_expr rows = dx_int(env, dx_attr_required(r, is_lower ? "rows" : "row")),
            columns = dx_int(env, dx_attr_required(r, is_lower ? "cols" : "col")),
            offset = dx_int(env, dx_attr_int(r, "offset", 0));
    dx_set_result(r, 0,
                  DX_DIMS(DX_SMALL(2), is_lower
                                           ? lower_count(env, rows, columns, offset)
                                           : lower_count(env, columns, rows, dx_neg(env, offset))));
}

static void set_integers(dx_rule *r, dx_dtype dtype, dx_dims list)
{
    dx_set_result(r, 0, DX_DIMS(DX_SMALL(list.rank)));
    dx_expr *elements = dx_new_elements(r, 0);
    for (int i = 0; elements && i < list.rank; i++)
        elements[i] = dx_convert(r, list.at[i], DX_INT64, dtype);
}

static void infer_shape(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_set_dtype(r, 0, (dx_dtype)r->variant);
    if (x->rank < 0)
        dx_set_result(r, 0, DX_DIMS(DX_NO_EXPR));
    else
        set_integers(r, (dx_dtype)r->variant, dx_dims_of(x));
}

static void infer_shape_broadcast(dx_rule *r)
{
    dx_expr x = dx_operand_of_rank(r, 0, 1).at[0], y = dx_operand_of_rank(r, 1, 1).at[0];
    if (dx_is_small(x) && dx_is_small(y) && dx_at_most(r->env, dx_max(r->env, x, y), DX_MAX_LIST))
        set_integers(r, dx_operand(r, 0)->dtype,
                     dx_broadcast_dims(r, dx_operand_list(r, 0), dx_operand_list(r, 1)));
    else
        dx_set_result(r, 0, DX_DIMS(dx_max(r->env, x, y)));
}

/* The variant is the dtype: the number of elements, or whether there are none. */
static void infer_count(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_dims dims = dx_dims_of(x);
    dx_set_dtype(r, 0, (dx_dtype)r->variant);
    dx_infer_fill(r, DX_SCALAR,
                  x->rank < 0             ? DX_NO_EXPR
                  : r->variant == DX_BOOL ? dx_is_empty(r, dims)
                                          : dx_product(r, dims, 0, dims.rank));
}

/* Formulas hold numbers as float32, which has every integer up to this. */
#define EXACT_FLOAT 16777216.0

/* The formula is the operand that has the value, or else the attribute. */
static const char *fill_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    double value;
    if (!dx_real_value(
            r, dx_pir_element(r, "value", text[1] ? DX_NO_OPERAND : text[0] - 'x', DX_FLOAT64),
            &value))
        return NULL;
    bool is_exact = value >= -EXACT_FLOAT && value <= EXACT_FLOAT;
    return is_exact || dx_dtype_is_float(dx_current_shape(r->analysis, r->op->results)->dtype)
               ? text
               : NULL;
}

const dx_op_record dx_pir_generators[] = {
    {"cinn_op.generate_shape", dx_pir_generate_shape, DX_PURE},
    {"cinn_op.uniform_random", infer_shaped, DX_EFFECTS},
    PD_OP("arange", infer_arange, DX_PURE, .pattern = DX_RANGE,
          .attributes = "dtype end place start step"),
    PD_OPS("assign_value", infer_assign_value, DX_PURE),
    PD_OP("bernoulli", dx_pir_like_input, DX_EFFECTS),
    PD_OP("binomial", dx_pir_like_input, DX_EFFECTS, DX_INT64),
    PD_OP("dirichlet", dx_pir_like_input, DX_EFFECTS),
    PD_OP("empty", infer_shaped, DX_PURE),
    PD_OP("empty_like", infer_empty_like, DX_PURE | DX_SHAPE_OF(0)),
    PD_OP("exponential_", dx_pir_like_input, DX_IN_PLACE_OF(0)),
    PD_OP("eye", infer_eye, DX_PURE),
    PD_OPS("fill", infer_full_like, DX_PURE),
    PD_OPS("full", infer_full, DX_PURE | DX_LITERAL, .formula = "value",
           .choose_formula = fill_formula, .attributes = "dtype place shape value"),
    PD_OP("full_batch_size_like", infer_batch_size_like, DX_PURE),
    PD_OP("full_int_array", infer_full_int_array, DX_PURE | DX_LITERAL),
    PD_OP("full_like", infer_full_like, DX_PURE | DX_SHAPE_OF(0), .formula = "y",
          .choose_formula = fill_formula, .attributes = "dtype place value"),
    PD_OP("full_with_tensor", infer_full_with_tensor, DX_PURE, .formula = "x",
          .choose_formula = fill_formula, .attributes = "dtype shape"),
    PD_OP("gaussian", infer_shaped, DX_EFFECTS),
    PD_OPS("gaussian_inplace", dx_pir_like_input, DX_EFFECTS),
    PD_OP("is_empty", infer_count, DX_PURE, DX_BOOL),
    PD_OP("linspace", infer_spaced, DX_PURE),
    PD_OP("logspace", infer_spaced, DX_PURE),
    PD_OP("multinomial", infer_multinomial, DX_EFFECTS),
    PD_OP("numel", infer_count, DX_PURE | DX_SHAPE_OF(0), DX_INT64),
    PD_OP("poisson", dx_pir_like_input, DX_EFFECTS),
    PD_OP("randint", infer_shaped, DX_EFFECTS),
    PD_OP("randperm", infer_randperm, DX_EFFECTS),
    PD_OP("shape", infer_shape, DX_PURE | DX_ON_HOST | DX_SHAPE_OF(0), DX_INT32),
    PD_OP("shape64", infer_shape, DX_PURE | DX_ON_HOST | DX_SHAPE_OF(0), DX_INT64),
    PD_OP("shape_broadcast", infer_shape_broadcast, DX_PURE),
    PD_OP("standard_gamma", dx_pir_like_input, DX_EFFECTS),
    PD_OP("tril_indices", infer_triangle_indices, DX_PURE, true),
    PD_OP("triu_indices", infer_triangle_indices, DX_PURE, false),
    PD_OP("truncated_gaussian_random", infer_shaped, DX_EFFECTS),
    PD_OP("uniform", infer_shaped, DX_EFFECTS),
    PD_OPS("uniform_inplace", dx_pir_like_input, DX_EFFECTS),
    PD_OP("uniform_random_batch_size_like", infer_batch_size_like, DX_EFFECTS),
    {0},
};
