/* Operators that read or write at given indices. */
#include "dialects/onnx/ops/rules.h"

/* No contents make an index fit an axis of size 0. */
static void require_places(dx_rule *r, dx_expr size, dx_expr has_no_indices)
{
    if (!dx_at_least(r->env, size, 1))
        dx_require(r, dx_or(r->env, has_no_indices, dx_le(r->env, DX_ONE, size)),
                   DX_BECAUSE("indexes an axis of $1", .a = size));
}

static void infer_gather(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0), *indices = dx_tensor_operand(r, 1);
    dx_infer_gather(r, x, indices, dx_attr_int(r, "axis", 0));
    if (r->stopped || dx_is_empty(r, dx_dims_of(x)) == DX_FALSE)
        return;
    /* onnxruntime checks the indices even if they pick nothing. */
    dx_expr size = x->dims[dx_axis(r, dx_attr_int(r, "axis", 0), x->rank)];
    dx_expr none = dx_is_empty(r, dx_dims_of(indices));
    require_places(r, size, none);
    dx_require_index_operand(r, 1, DX_ALL_COLUMNS, size, none);
}

/* Whether the places that operand 1 picks in operand 0 can be followed. */
static bool is_traceable(dx_rule *r)
{
    const dx_shape *indices = dx_operand(r, 1);
    return !r->stopped && dx_operand(r, 0)->element_count && indices->element_count &&
           dx_dtype_is_integer(indices->dtype);
}

/* GatherElements and ScatterElements: an index replaces one coordinate of its own position.
 * Returns the axis. */
static int require_element_indices(dx_rule *r, dx_dims x, dx_dims indices)
{
    int axis = dx_axis(r, dx_attr_int(r, "axis", 0), x.rank);
    dx_dims both = x;
    dx_push_range(&both, indices, 0, indices.rank);
    dx_expr empty = dx_is_empty(r, both);
    dx_expect(r, dx_not(r->env, dx_is_empty(r, x)));
    for (int i = 0; i < x.rank; i++) {
        if (i == axis) {
            require_places(r, x.at[i], dx_is_empty(r, indices));
            dx_require_index_operand(r, 1, DX_ALL_COLUMNS, x.at[i], empty);
        } else if (indices.at[i] != x.at[i]) {
            dx_require_unless_empty(r, both, dx_le(r->env, indices.at[i], x.at[i]),
                                    DX_BECAUSE("indexes $1 rows of $2", indices.at[i], x.at[i]));
        }
    }
    return axis;
}

/* Which element of operand 0 the index-th index picks, or -1 if that is unknown. */
static int element_place(dx_rule *r, int axis, int index)
{
    const dx_shape *x = dx_operand(r, 0), *indices = dx_operand(r, 1);
    int place = 0;
    for (int i = x->rank - 1, rest = index; i >= 0; i--) {
        int size = dx_small_value(indices->dims[i]);
        int at = dx_static_index(i == axis ? indices->elements[index] : DX_SMALL(rest % size),
                                 x->dims[i]);
        if (at < 0)
            return -1;
        place += at * dx_static_product(x, i + 1, x->rank);
        rest /= size;
    }
    return place;
}

/* GatherND and ScatterND: the last axis of the indices holds tuples, which span the axes of x from
 * `batch` on. Returns the dims of all that they pick. */
static dx_dims require_tuple_indices(dx_rule *r, int batch)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 1), dims = dx_operand_of_min_rank(r, 1, batch + 1);
    int64_t width = dx_constant(r, dims.at[--dims.rank]);
    if (width < 0 || width > x.rank - batch) {
        dx_reject(r, "its indices span more axes than rank %d has", x.rank);
        return x;
    }
    dx_expr empty = dx_or(r->env, dx_is_empty(r, dims), dx_is_empty(r, x));
    dx_expect(r, dx_not(r->env, dx_is_empty(r, x)));
    dx_push_range(&dims, x, batch + (int)width, x.rank);
    for (int i = 0; i < width; i++) {
        require_places(r, x.at[batch + i], batch ? empty : dx_is_empty(r, dims));
        dx_require_index_operand(r, 1, i, x.at[batch + i], empty);
    }
    return dims;
}

/* As element_place, for the index-th element of all that the tuples pick. */
static int tuple_place(dx_rule *r, int unused_axis, int index)
{
    (void)unused_axis;
    const dx_shape *x = dx_operand(r, 0), *indices = dx_operand(r, 1);
    int width = dx_small_value(indices->dims[indices->rank - 1]);
    int inner = dx_static_product(x, width, x->rank), place = 0;
    for (int i = 0; i < width; i++) {
        int at = dx_static_index(indices->elements[index / inner * width + i], x->dims[i]);
        if (at < 0)
            return -1;
        place = place * dx_small_value(x->dims[i]) + at;
    }
    return place * inner + index % inner;
}

typedef int place_fn(dx_rule *r, int axis, int index);

static void gather_from_places(dx_rule *r, place_fn *place, int axis)
{
    dx_expr *elements = is_traceable(r) ? dx_new_elements(r, 0) : NULL;
    for (int i = 0; elements && i < dx_result(r, 0)->element_count; i++) {
        int at = place(r, axis, i);
        elements[i] = at < 0 ? DX_NO_EXPR : dx_operand(r, 0)->elements[at];
    }
}

/* This is how exporters assign to an entry of a shape. */
static void scatter_to_places(dx_rule *r, place_fn *place, int axis)
{
    const dx_shape *x = dx_operand(r, 0), *updates = dx_operand(r, 2);
    bool replaces = strcmp(dx_attr_string(r, "reduction", "none"), "none") == 0;
    if (!replaces || !is_traceable(r) || !updates->elements || updates->dtype != x->dtype)
        return;
    int places[DX_MAX_ELEMENTS];
    for (int i = 0; i < updates->element_count; i++)
        if ((places[i] = place(r, axis, i)) < 0)
            return;
    dx_expr *elements = dx_new_elements(r, 0);
    if (!elements)
        return;
    memcpy(elements, x->elements, x->element_count * sizeof *elements);
    bool written[DX_MAX_ELEMENTS] = {0}; /* Which of two writes to one place wins is left open. */
    for (int i = 0; i < updates->element_count; i++) {
        elements[places[i]] = written[places[i]] ? DX_NO_EXPR : updates->elements[i];
        written[places[i]] = true;
    }
}

static void infer_gather_elements(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_dims dims = x->rank < 0 ? dx_operand_dims(r, 1) : dx_operand_of_rank(r, 1, x->rank);
    dx_set_result(r, 0, dims);
    gather_from_places(r, element_place, require_element_indices(r, dx_operand_dims(r, 0), dims));
}

static void infer_scatter_elements(dx_rule *r)
{
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
    dx_dims x = dx_operand_dims(r, 0);
    dx_dims indices = dx_require_operand(r, 2, dx_operand_of_rank(r, 1, x.rank));
    scatter_to_places(r, element_place, require_element_indices(r, x, indices));
}

static void infer_gather_nd(dx_rule *r)
{
    int batch = dx_axis(r, dx_attr_int(r, "batch_dims", 0), dx_operand_dims(r, 0).rank);
    dx_dims x = dx_operand_dims(r, 0), indices = dx_operand_dims(r, 1);
    dx_cover_only(r, dx_attr_int(r, "batch_dims", 0) >= 0);
    if (batch && batch >= indices.rank)
        dx_give_up(r);              /* onnxruntime runs some of these, with no meaning. */
    for (int i = 0; i < batch; i++) /* It also takes batches that differ. */
        dx_expect(r, dx_eq(r->env, x.at[i], indices.at[i]));
    dx_set_result(r, 0, require_tuple_indices(r, batch));
    if (!batch)
        gather_from_places(r, tuple_place, 0);
}

static void infer_scatter_nd(dx_rule *r)
{
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
    dx_require_operand(r, 2, require_tuple_indices(r, 0));
    scatter_to_places(r, tuple_place, 0);
}

/* Writes a run of positions into a cache. */
static void infer_tensor_scatter(dx_rule *r)
{
    dx_dims cache = dx_operand_of_min_rank(r, 0, 2), update = cache;
    int axis = dx_axis(r, dx_attr_int(r, "axis", -2), cache.rank);
    update.at[axis] = DX_NO_EXPR;
    dx_expr written = dx_require_operand(r, 1, update).at[axis];
    dx_require(r, dx_le(r->env, written, cache.at[axis]),
               DX_BECAUSE("writes $1 positions into a cache of $2", written, cache.at[axis]));
    dx_require_operand(r, 2, DX_DIMS(cache.at[0]));
    dx_set_result(r, 0, cache);
}

/* This is how exporters make the repeats of a repeat_interleave. Opsets differ on negative indices,
 * so those stay unknown. */
static void set_one_hot_elements(dx_rule *r, int axis)
{
    const dx_shape *indices = dx_operand(r, 0), *values = dx_operand(r, 2);
    bool is_known =
        indices->elements && dx_dtype_is_integer(indices->dtype) && values->element_count == 2;
    dx_expr *elements = is_known ? dx_new_elements(r, 0) : NULL;
    const dx_shape *result = dx_result(r, 0);
    for (int i = 0; elements && i < result->element_count; i++) {
        int inner = dx_static_product(result, axis + 1, result->rank),
            depth = dx_small_value(result->dims[axis]);
        dx_expr index = indices->elements[i / inner / depth * inner + i % inner];
        if (dx_is_small(index) && dx_small_value(index) >= 0)
            elements[i] = values->elements[dx_small_value(index) == i / inner % depth];
    }
}

static void infer_one_hot(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_tensor_operand(r, 2)->dtype);
    dx_dims indices = dx_operand_dims(r, 0), dims = {0};
    int axis = dx_axis(r, dx_attr_int(r, "axis", -1), indices.rank + 1);
    dx_expr depth = dx_operand_integer(r, 1);
    dx_require_one_element(r, 1);
    dx_require_operand(r, 2, DX_DIMS(DX_SMALL(2)));
    dx_cover_only(r, indices.rank > 0);
    dx_require_positive(r, depth, "has a depth of $1");
    dx_push_range(&dims, indices, 0, axis);
    dx_push(&dims, depth);
    dx_push_range(&dims, indices, axis, indices.rank);
    dx_set_result(r, 0, dims);
    set_one_hot_elements(r, axis);
}

const dx_op_record dx_onnx_indexing[] = {
    {"Gather", infer_gather, DX_PURE | DX_COMPLETE, .bound = dx_bound_by_first,
     .pattern = DX_GATHER, .attributes = "axis"},
    {"GatherElements", infer_gather_elements, DX_PURE | DX_COMPLETE, .bound = dx_bound_by_first},
    {"GatherND", infer_gather_nd, DX_PURE | DX_COMPLETE, .bound = dx_bound_by_first},
    {"OneHot", infer_one_hot, DX_PURE | DX_COMPLETE},
    {"Scatter", infer_scatter_elements, DX_PURE | DX_COMPLETE},
    {"ScatterElements", infer_scatter_elements, DX_PURE | DX_COMPLETE, .bound = dx_bound_scattered},
    {"ScatterND", infer_scatter_nd, DX_PURE | DX_COMPLETE, .bound = dx_bound_scattered},
    {"TensorScatter", infer_tensor_scatter, DX_PURE},
    {0},
};
