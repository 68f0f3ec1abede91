/* Turning the ops that no formula describes into primitives: see dx_pattern. */
#include "fusion/expander.h"

#include "fusion/formula.h"
#include "infer/shapes.h"
#include "ir/rewrite.h"

static const char unknown_place[] = "has sizes that only a run can tell";

static const dx_primitive *at(const dx_expander *e, int index)
{
    return &e->decomposition->at[index];
}

static int axis_of(const dx_expander *e)
{
    return __builtin_ctz(e->motion->along);
}

static dx_dtype carried_dtype(const dx_expander *e)
{
    return dx_dtype_is_float(e->result->dtype) ? dx_widened(e->result->dtype) : e->result->dtype;
}

static int add_copy(dx_expander *e, int x, dx_dtype dtype, dx_dims dims)
{
    dx_primitive copy = {.kind = DX_P_MAP, .dtype = dtype, .operands = {x}, .operand_count = 1};
    return x == DX_MISSING ? x : dx_add_primitive(e, copy, dims);
}

static int add_reshape(dx_expander *e, int x, dx_dims dims)
{
    return x == DX_MISSING ? x : dx_add_view(e, DX_P_RESHAPE, x, dims);
}

static int add_along(dx_expander *e, dx_primitive p, dx_dims dims)
{
    p.dtype = carried_dtype(e);
    p.operand_count = 2;
    return p.operands[0] == DX_MISSING || p.operands[1] == DX_MISSING
               ? dx_decline(e, "lacks an operand")
               : dx_add_primitive(e, p, dims);
}

static int add_position(dx_expander *e, dx_expr count)
{
    return dx_add_primitive(e, (dx_primitive){.kind = DX_P_POSITION, .dtype = DX_INT64},
                            DX_DIMS(count));
}

static int add_data(dx_expander *e, const dx_value *value)
{
    int x = value ? dx_add_input(e, value) : dx_decline(e, "lacks an operand");
    return x == DX_MISSING || at(e, x)->dtype == e->result->dtype
               ? x
               : dx_decline(e, "has operands of different dtypes");
}

static int add_part(dx_expander *e, const dx_value *value, int axis)
{
    int x = add_data(e, value);
    dx_dims dims = dx_dims_of(e->result), own = {0};
    if (x == DX_MISSING)
        return x;
    bool is_stacked = at(e, x)->rank == dims.rank - 1 && e->motion->is_stacked;
    for (int i = 0; i < at(e, x)->rank + is_stacked; i++)
        dx_push(&own,
                is_stacked && i == axis ? DX_ONE : at(e, x)->dims[i - (is_stacked && i > axis)]);
    bool fits = own.rank == dims.rank;
    for (int i = 0; fits && i < dims.rank; i++)
        fits = i == axis || dx_eq(e->r.env, own.at[i], dims.at[i]) == DX_TRUE;
    if (!fits)
        return dx_decline(e, "joins parts that are not proved to fit, as an empty one need not");
    return is_stacked ? add_reshape(e, x, own) : x;
}

static int add_concat(dx_expander *e)
{
    const dx_op *list = e->decomposition->helper ? e->decomposition->helper : e->r.op;
    int axis = axis_of(e),
        whole = add_copy(e, dx_add_size(e, DX_ZERO), carried_dtype(e), DX_SCALAR);
    dx_expr start = DX_ZERO;
    for (uint32_t i = 0; i < list->operand_count && whole != DX_MISSING; i++) {
        int part = add_part(e, list->operands[i], axis);
        if (part == DX_MISSING)
            return part;
        if (at(e, part)->dims[axis] == DX_ZERO)
            continue;
        dx_primitive place = {DX_P_PLACE, .operands = {part, whole}, .axis = axis, .size = start};
        whole = add_along(e, place, dx_dims_of(e->result));
        start = dx_add(e->r.env, start, at(e, part)->dims[axis]);
    }
    return whole;
}

static int add_split(dx_expander *e)
{
    dx_analysis *analysis = e->r.analysis;
    int x = add_data(e, dx_op_operand(e->r.op, 0)), axis = axis_of(e);
    dx_motion *window = dx_arena_zeroed(dx_arena_of(analysis), sizeof *window);
    if (!window || x == DX_MISSING || at(e, x)->rank != e->result->rank)
        return dx_decline(e, unknown_place);
    window->is_set = true;
    for (int i = 0; i < e->result->rank; i++) {
        window->start[i] = DX_ZERO;
        window->step[i] = DX_ONE;
    }
    for (const dx_value *part = e->value->op->results; part <= e->value; part++) {
        dx_expr size = dx_shape_dim(dx_current_shape(analysis, part), axis);
        if (!size || !dx_is_host_integer(analysis, size))
            return dx_decline(e, unknown_place);
        if (part < e->value)
            window->start[axis] = dx_add(e->r.env, window->start[axis], size);
    }
    e->motion = window;
    return dx_add_view(e, DX_P_SLICE, x, dx_dims_of(e->result));
}

static int add_gathered(dx_expander *e, int indices, int table, int axis, bool wraps, dx_dims dims)
{
    dx_primitive gather = {DX_P_GATHER, .operands = {indices, table}, .axis = axis, .wraps = wraps,
                           .op = e->r.op};
    return add_along(e, gather, dims);
}

/* As the dims that the result has for them. */
static int add_indices(dx_expander *e, int operand, int table)
{
    int indices = table == DX_MISSING ? table : dx_add_operand(e, operand);
    if (indices == DX_MISSING || !dx_dtype_is_integer(at(e, indices)->dtype))
        return dx_decline(e, "has indices that are no integers");
    dx_dims dims = {0};
    dx_push_range(&dims, dx_dims_of(e->result), axis_of(e),
                  axis_of(e) + 1 + e->result->rank - at(e, table)->rank);
    return at(e, indices)->rank == dims.rank ? indices : add_reshape(e, indices, dims);
}

static int add_gather(dx_expander *e)
{
    int table = add_data(e, dx_op_operand(e->r.op, 0));
    return add_gathered(e, add_indices(e, 1, table), table, axis_of(e), true,
                        dx_dims_of(e->result));
}

static int add_lookup(dx_expander *e)
{
    int table = add_data(e, dx_op_operand(e->r.op, 1)), ids = add_indices(e, 0, table);
    dx_dims dims = dx_dims_of(e->result), column = dims;
    if (!e->motion->fill || ids == DX_MISSING)
        return add_gathered(e, ids, table, 0, false, dims);
    int zero = dx_add_size(e, DX_ZERO),
        is_padding = dx_add_map(e, DX_F_EQUAL, ids, dx_add_size(e, e->motion->fill), 0);
    int rows =
        add_gathered(e, dx_add_map(e, DX_F_WHERE, is_padding, zero, ids), table, 0, false, dims);
    column.at[column.rank - 1] = DX_ONE;
    return dx_add_map(e, DX_F_WHERE, add_reshape(e, is_padding, column), zero, rows);
}

/* Where each place of a padded axis is copied from. A pad that is too long gives bad indices. */
static int add_sources(dx_expander *e, dx_expr size, dx_expr before, dx_expr padded)
{
    int i = dx_add_map(e, DX_F_SUB, add_position(e, padded), dx_add_size(e, before), 0);
    int last = dx_add_size(e, dx_sub(e->r.env, size, DX_ONE));
    if (e->motion->padding == DX_PAD_EDGE)
        return dx_add_map(e, DX_F_MIN, dx_add_map(e, DX_F_MAX, i, dx_add_size(e, DX_ZERO), 0), last,
                          0);
    int from_last = dx_add_map(e, DX_F_SUB, last, dx_add_map(e, DX_F_ABS, i, 0, 0), 0);
    return dx_add_map(e, DX_F_SUB, last, dx_add_map(e, DX_F_ABS, from_last, 0, 0), 0);
}

static int add_padding_value(dx_expander *e)
{
    int operand = e->motion->padding_operand;
    int value = operand && dx_has_operand(&e->r, operand)
                    ? dx_add_operand(e, operand)
                    : dx_add_number(e, e->motion->padding_value,
                                    DX_FLOAT64 == e->result->dtype ? DX_FLOAT64 : DX_FLOAT32);
    for (int i = 0; value != DX_MISSING && i < at(e, value)->rank; i++)
        if (at(e, value)->dims[i] != DX_ONE)
            return dx_decline(e, "pads with a value that is not proved to be one number");
    if (value != DX_MISSING && at(e, value)->rank)
        value = add_reshape(e, value, DX_SCALAR);
    return add_copy(e, value, e->result->dtype, DX_SCALAR);
}

static int add_pad(dx_expander *e)
{
    dx_env *env = e->r.env;
    int x = add_data(e, dx_op_operand(e->r.op, 0));
    for (int axis = 0; axis < e->result->rank && x != DX_MISSING; axis++) {
        dx_dims dims = dx_primitive_dims(at(e, x));
        dx_expr size = dims.at[axis], before = e->motion->start[axis];
        dims.at[axis] = e->result->dims[axis];
        dx_expr after = dx_sub(env, dx_sub(env, dims.at[axis], size), before);
        if (!after || !dx_is_host_integer(e->r.analysis, before) ||
            !dx_is_host_integer(e->r.analysis, after))
            return dx_decline(e, unknown_place);
        if (before == DX_ZERO && after == DX_ZERO)
            continue;
        if (e->motion->padding == DX_PAD_CONSTANT)
            x = add_along(e,
                          (dx_primitive){DX_P_PLACE, .operands = {x, add_padding_value(e)},
                                         .axis = axis, .size = before},
                          dims);
        else if (e->motion->padding != DX_PAD_OTHER && dx_at_least(env, before, 0) &&
                 dx_at_least(env, after, 0))
            x = add_gathered(e, add_sources(e, size, before, dims.at[axis]), x, axis, false, dims);
        else
            return dx_decline(e, "is opaque with these attributes");
    }
    return x;
}

/* Each repeated axis gets another before it, along which it is broadcast. */
static int add_tile(dx_expander *e)
{
    int x = add_data(e, dx_op_operand(e->r.op, 0));
    dx_dims spread = {0}, repeated = {0};
    for (int axis = 0; axis < e->result->rank && x != DX_MISSING; axis++) {
        int own = axis - (e->result->rank - at(e, x)->rank);
        dx_expr repeats = e->motion->step[axis], size = own < 0 ? DX_ONE : at(e, x)->dims[own];
        if (!repeats || !dx_is_host_integer(e->r.analysis, repeats))
            return dx_decline(e, unknown_place);
        if (repeats != DX_ONE) {
            dx_push(&spread, DX_ONE);
            dx_push(&repeated, dx_simplify(e->r.env, repeats));
        }
        dx_push(&spread, size);
        dx_push(&repeated, size);
    }
    if (repeated.rank > DX_MAX_RANK)
        return dx_decline(e, "would need too many loops");
    return add_reshape(e, add_copy(e, add_reshape(e, x, spread), carried_dtype(e), repeated),
                       dx_dims_of(e->result));
}

static bool has_host_dims(const dx_expander *e)
{
    for (int i = 0; i < e->result->rank; i++)
        if (!dx_is_host_integer(e->r.analysis, e->result->dims[i]))
            return false;
    return true;
}

static int add_range(dx_expander *e)
{
    dx_expr start = e->motion->start[0], step = e->motion->step[0];
    if (!start || !step || !dx_is_host_integer(e->r.analysis, start) ||
        !dx_is_host_integer(e->r.analysis, step) || !has_host_dims(e))
        return dx_decline(e, unknown_place);
    int axis = axis_of(e), position = add_position(e, e->result->dims[axis]);
    int steps = dx_add_map(e, DX_F_MUL, position, dx_add_size(e, step), 0);
    dx_dims line = dx_filled(e->result->rank - axis, DX_ONE);
    line.at[0] = e->result->dims[axis];
    return add_reshape(e, dx_add_map(e, DX_F_ADD, steps, dx_add_size(e, start), 0), line);
}

static int add_fill(dx_expander *e)
{
    dx_analysis *analysis = e->r.analysis;
    dx_expr fill = e->motion->fill;
    bool is_float = dx_dtype_is_float(e->result->dtype);
    if (!has_host_dims(e))
        return dx_decline(e, unknown_place);
    if (fill && is_float && dx_real_at(analysis, fill).kind == DX_REAL_CONSTANT)
        return dx_add_number(e, dx_real_at(analysis, fill).constant, e->result->dtype);
    return fill && !is_float && dx_is_host_integer(analysis, fill)
               ? dx_add_size(e, dx_as_integer(e->r.env, fill))
               : dx_decline(e, "is opaque with these attributes");
}

/* Other ops take their sizes from such a result, so the host must see it. */
static bool holds_sizes(const dx_shape *shape)
{
    for (int i = 0; i < shape->element_count && dx_dtype_is_integer(shape->dtype); i++)
        if (shape->elements[i])
            return true;
    return false;
}

int dx_add_pattern(dx_expander *e)
{
    static const struct {
        int (*add)(dx_expander *e);
        bool needs_axis;
    } patterns[] = {[DX_CONCAT] = {add_concat, true}, [DX_SPLIT] = {add_split, true},
                    [DX_GATHER] = {add_gather, true}, [DX_LOOKUP] = {add_lookup, true},
                    [DX_PAD] = {add_pad, true},       [DX_TILE] = {add_tile},
                    [DX_RANGE] = {add_range, true},   [DX_FILL] = {add_fill}};
    dx_pattern pattern = e->r.op->def->record.pattern;
    if (pattern > DX_FILL || !patterns[pattern].add)
        return dx_decline(e, "has no kernel");
    if (holds_sizes(e->result))
        return dx_decline(e, "computes sizes");
    return patterns[pattern].needs_axis && !e->motion->along
               ? dx_decline(e, "has axes that are not known")
               : patterns[pattern].add(e);
}

dx_pattern dx_pattern_of(const dx_op *op)
{
    bool is_as_recorded =
        op && !op->def->host_rule && !op->def->has_host_formula && dx_is_of_known_version(op);
    return is_as_recorded ? op->def->record.pattern : DX_NO_PATTERN;
}

/* The op that makes the list in operand 0 for this op alone, from values that never change. */
static const dx_op *maker_of_list(const dx_op *op, dx_pattern pattern)
{
    const dx_value *list = dx_op_operand(op, 0);
    if (!list || dx_pattern_of(list->op) != pattern || list->block != op->block ||
        list->is_overwritten || dx_users_of(list).count != 1 || dx_is_graph_output(list))
        return NULL;
    for (uint32_t i = 0; i < list->op->operand_count; i++)
        if (list->op->operands[i] && list->op->operands[i]->is_overwritten)
            return NULL;
    return list->op;
}

bool dx_choose_pattern(dx_expander *e)
{
    const dx_op *op = e->r.op;
    dx_pattern pattern = dx_pattern_of(op);
    if (pattern == DX_CONCAT || pattern == DX_UNPACK)
        e->decomposition->helper = maker_of_list(op, pattern == DX_CONCAT ? DX_PACK : DX_SPLIT);
    if (pattern == DX_UNPACK && e->decomposition->helper)
        e->r.op = e->decomposition->helper;
    pattern = dx_pattern_of(e->r.op);
    return pattern >= DX_CONCAT && pattern <= DX_FILL;
}
