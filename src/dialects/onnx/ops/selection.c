/* Operators that pick elements by their values, so that sizes may depend on contents. */
#include "analysis/analysis.h"
#include "dialects/onnx/ops/rules.h"

/* What dx_measured_size counts. Distinct slices along axis i are DISTINCT + 1 + i. */
enum {
    NON_ZERO,
    ZERO,
    DISTINCT
};

static dx_expr count_of(dx_rule *r, const dx_shape *x)
{
    return x->rank < 0 ? DX_NO_EXPR : dx_product(r, dx_dims_of(x), 0, x->rank);
}

static const dx_value *operand_value(const dx_rule *r, int index)
{
    return dx_has_operand(r, index) ? r->op->operands[index] : NULL;
}

/* The first operand of the op that gives `value`, if that is of this type and keeps the size. */
static const dx_value *source_through(dx_rule *r, const dx_value *value, const char *op_type)
{
    const dx_op *op = value ? value->op : NULL;
    if (!op || !op->operand_count || !op->operands[0] || strcmp(op->def->type, op_type) != 0 ||
        !dx_has_run(r->analysis, op))
        return NULL;
    dx_expr before = count_of(r, dx_current_shape(r->analysis, op->operands[0]));
    return before && before == count_of(r, dx_current_shape(r->analysis, value)) ? op->operands[0]
                                                                                 : NULL;
}

/* Masked assignments count one mask several times: expanded to its own shape, and negated. */
static dx_expr count_non_zero(dx_rule *r, int operand, int axis, dx_expr all)
{
    const dx_value *mask = operand_value(r, operand), *source = source_through(r, mask, "Expand");
    mask = source ? source : mask;
    source = source_through(r, mask, "Not");
    mask = source ? source : mask;
    dx_expr rest = dx_sub(r->env, all, dx_known_measure(r, mask, source ? NON_ZERO : ZERO));
    return rest ? rest : dx_measured_size(r, mask, source ? ZERO : NON_ZERO, axis, all);
}

/* The tensor behind operand 0 if it is a constant that is too long to track as floats, yet no
 * weight. Exporters without Range count with the NonZero of such a run of ones. */
static const dx_tensor *float_constant(dx_rule *r)
{
    const dx_value *value = operand_value(r, 0);
    dx_tensor *tensor = value && !value->is_volatile ? value->constant : NULL;
    const dx_op *op = value && !value->is_volatile ? value->op : NULL;
    if (op && strcmp(op->def->type, "Constant") == 0 && op->attributes && !op->attributes->next &&
        op->attributes->kind == DX_ATTRIBUTE_TENSOR)
        tensor = op->attributes->tensor;
    dx_expr count = count_of(r, dx_operand(r, 0));
    bool is_short = dx_is_small(count) && dx_small_value(count) <= DX_MAX_ELEMENTS;
    return tensor && is_short && dx_dtype_is_float(tensor->dtype) &&
                   dx_load_tensor(dx_graph_of(r->analysis), tensor)
               ? tensor
               : NULL;
}

static int find_non_zero_floats(dx_rule *r, int *places)
{
    const dx_tensor *tensor = float_constant(r);
    int count = 0;
    for (int i = 0; tensor && i < dx_small_value(count_of(r, dx_operand(r, 0))); i++)
        if (dx_tensor_float(tensor, i) != 0)
            places[count++] = i;
    return tensor ? count : -1;
}

/* Lists where the first `limit` elements are not zero. Returns how many are, or -1 if unknown. */
static int find_non_zero(dx_rule *r, const dx_shape *x, int limit, int *places)
{
    int count = 0;
    for (int i = 0; x->elements && i < x->element_count && i < limit; i++) {
        double real;
        bool is_float = dx_dtype_is_float(x->dtype);
        dx_expr is_set = !is_float ? dx_convert(r, x->elements[i], x->dtype, DX_BOOL)
                         : dx_real_value(r, x->elements[i], &real) ? dx_bool(real != 0)
                                                                   : DX_NO_EXPR;
        if (is_set != DX_TRUE && is_set != DX_FALSE)
            return -1;
        if (is_set == DX_TRUE)
            places[count++] = i;
    }
    return x->elements ? count : -1;
}

static void set_known_non_zero(dx_rule *r, const dx_shape *x, const int *places, int count)
{
    dx_set_result(r, 0, DX_DIMS(DX_SMALL(x->rank), DX_SMALL(count)));
    dx_expr *elements = dx_new_elements(r, 0);
    for (int axis = 0; elements && axis < x->rank; axis++)
        for (int i = 0; i < count; i++)
            *elements++ = DX_SMALL(places[i] / dx_static_product(x, axis + 1, x->rank) %
                                   dx_small_value(x->dims[axis]));
}

static void infer_non_zero(dx_rule *r)
{
    dx_env *env = r->env;
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_set_dtype(r, 0, DX_INT64);
    int places[DX_MAX_ELEMENTS];
    int known = x->elements ? find_non_zero(r, x, DX_MAX_ELEMENTS, places)
                            : find_non_zero_floats(r, places);
    if (known >= 0 && x->rank > 0) {
        set_known_non_zero(r, x, places, known);
        return;
    }
    /* onnxruntime gives a scalar one row. */
    dx_expr rows = x->rank < 0 ? DX_NO_EXPR : DX_SMALL(x->rank ? x->rank : 1), all = count_of(r, x);
    /* Before Range existed, exporters counted with the NonZero of a tensor of ones. */
    bool is_full = all && x->extrema && dx_at_least(env, dx_extrema_of(r, x).least, 1);
    dx_set_result(r, 0, DX_DIMS(rows, is_full ? all : count_non_zero(r, 0, 1, all)));
    if (is_full && x->rank == 1)
        dx_set_progression(r, (dx_progression){DX_ZERO, 1});
}

/* Flags past the end of the axis are ignored. */
static dx_expr compressed_size(dx_rule *r, int axis, dx_expr size)
{
    dx_cover_vectors(r, 1);
    dx_expr flags = count_of(r, dx_tensor_operand(r, 1));
    bool all_count = dx_le(r->env, flags, size) == DX_TRUE;
    int places[DX_MAX_ELEMENTS], known = -1;
    if (all_count || dx_is_small(size))
        known = find_non_zero(r, dx_operand(r, 1),
                              all_count ? DX_MAX_ELEMENTS : dx_small_value(size), places);
    if (known >= 0)
        return DX_SMALL(known);
    if (all_count)
        return count_non_zero(r, 1, axis, flags);
    return dx_fresh_size(r, 0, axis,
                         flags && size ? dx_min(r->env, flags, size)
                         : flags       ? flags
                                       : size);
}

/* An op without an axis works on the flattened operand, whose axis 0 it is then. */
static dx_dims dims_along_axis(dx_rule *r, int *axis)
{
    dx_dims dims = dx_has_attr(r, "axis") ? dx_operand_dims(r, 0)
                                          : DX_DIMS(count_of(r, dx_tensor_operand(r, 0)));
    *axis = dx_axis(r, dx_attr_int(r, "axis", 0), dims.rank);
    return dims;
}

static void infer_compress(dx_rule *r)
{
    if (!dx_tensor_operand(r, 0)->rank)
        dx_give_up(r); /* onnxruntime runs this, with no meaning. */
    int axis;
    dx_dims dims = dims_along_axis(r, &axis);
    dims.at[axis] = compressed_size(r, axis, dims.at[axis]);
    dx_set_result(r, 0, dims);
}

static void infer_unique(dx_rule *r)
{
    for (int i = 1; i < dx_result_count(r); i++)
        dx_set_dtype(r, i, DX_INT64);
    int axis;
    dx_dims dims = dims_along_axis(r, &axis);
    if (dx_has_attr(r, "axis"))
        dx_expect(r, dx_not(r->env, dx_is_empty(r, dims)));
    dx_expr all = dims.at[axis], distinct = all;
    if (!dx_at_most(r->env, all, 1)) {
        int measure = dx_has_attr(r, "axis") ? DISTINCT + 1 + axis : DISTINCT;
        distinct = dx_measured_size(r, operand_value(r, 0), measure, axis, all);
        if (dx_is_empty(r, dims) == DX_FALSE)
            dx_define(r, dx_le(r->env, DX_ONE, distinct));
    }
    dims.at[axis] = distinct;
    dx_set_result(r, 0, dims);
    dx_set_result(r, 1, DX_DIMS(distinct));
    dx_set_result(r, 2, DX_DIMS(all));
    dx_set_result(r, 3, DX_DIMS(distinct));
}

static void infer_top_k(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_INT64);
    dx_dims dims = dx_operand_dims(r, 0);
    int axis = dx_axis(r, dx_attr_int(r, "axis", -1), dims.rank);
    dx_expr k = dx_list_of_length(r, "k", 1, 1).at[0];
    dx_cover_vectors(r, 1);
    dx_require_size(r, k);
    dx_require(r, dx_le(r->env, k, dims.at[axis]),
               DX_BECAUSE("takes the top $1 of $2", k, dims.at[axis]));
    dims.at[axis] = k ? k : dx_fresh_size(r, 0, axis, dims.at[axis]);
    dx_set_result(r, 0, dims);
    dx_set_result(r, 1, dims);
}

static void infer_non_max_suppression(dx_rule *r)
{
    dx_env *env = r->env;
    dx_set_dtype(r, 0, DX_INT64);
    dx_dims boxes = dx_operand_of_rank(r, 0, 3), scores = dx_operand_of_rank(r, 1, 3);
    dx_expr batch = dx_require_equal(r, boxes.at[0], scores.at[0]),
            kept = dx_require_equal(r, boxes.at[1], scores.at[2]);
    dx_require_equal(r, boxes.at[2], DX_SMALL(4));
    for (int i = 2; i < dx_operand_count(r); i++)
        dx_expect_one_or(r, i, DX_ONE);
    double overlap;
    if (dx_operand(r, 3)->dtype == DX_FLOAT32 &&
        dx_real_value(r, dx_operand_scalar(r, 3), &overlap))
        dx_cover_only(r, overlap >= 0 && overlap <= 1);
    dx_expr most = dx_has_operand(r, 2) ? dx_operand_integer(r, 2) : DX_ZERO;
    if (dx_is_small(most))
        kept = dx_min(env, kept, dx_max(env, most, DX_ZERO));
    dx_set_result(
        r, 0,
        DX_DIMS(dx_fresh_size(r, 0, 0, dx_mul(env, dx_mul(env, batch, scores.at[1]), kept)),
                DX_SMALL(3)));
}

const dx_op_record dx_onnx_selection[] = {
    {"Compress", infer_compress, DX_PURE | DX_COMPLETE, .bound = dx_bound_by_first},
    {"NonMaxSuppression", infer_non_max_suppression, DX_PURE | DX_COMPLETE},
    {"NonZero", infer_non_zero, DX_PURE | DX_COMPLETE, .bound = dx_bound_non_zero},
    {"TopK", infer_top_k, DX_PURE | DX_COMPLETE, .bound = dx_bound_top_k},
    {"Unique", infer_unique, DX_PURE | DX_COMPLETE},
    {0},
};
