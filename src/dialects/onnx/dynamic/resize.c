/* Writing the sizes that ONNX's ops hold, in ops that exist and in new ones. */
#include "dialects/onnx/dynamic/rules.h"
#include "dialects/onnx/onnx.h"

/* The opsets from which these exist. */
enum {
    EXPAND = 8,
    SCAN_WITHOUT_BATCH = 9,
    ALLOW_ZERO = 14
};

dx_dims dx_source_list(dx_dynamic *d, const char *name, size_t operand)
{
    const dx_shape *shape = dx_track(d, dx_op_operand(d->edit.op, operand))->source;
    size_t count = 0;
    const int64_t *listed = dx_op_get_ints(d->edit.op, name, &count);
    dx_dims list = {0};
    for (size_t i = 0; listed && i < count; i++)
        dx_push(&list, dx_int(d->env, listed[i]));
    for (size_t i = 0; !listed && i < dx_shape_element_count(shape); i++)
        dx_push(&list, shape->elements[i]);
    return list;
}

/* Returns whether a 0 in the target is one. A -1 and copied dims spare ops, but cannot tell the
 * size of an empty tensor. */
static bool spell_target(dx_dynamic *d, dx_dims from, dx_dims *target)
{
    int dynamic = 0, doubtful = 0, rest = -1;
    for (int i = 0; i < target->rank; i++) {
        dynamic += !dx_is_small(target->at[i]);
        if (!dx_is_positive(d, target->at[i])) {
            doubtful++;
            rest = i;
        }
    }
    if (doubtful > 1 && dx_version_for(d->edit.graph, "Reshape") >= ALLOW_ZERO)
        return true;
    for (int i = 0; i < target->rank; i++) {
        dx_expr *dim = &target->at[i];
        bool is_open = !dx_is_small(*dim) || *dim == DX_ZERO;
        if (is_open && dx_dim(from, i) == *dim && (dynamic > 1 || doubtful))
            *dim = DX_ZERO;
        else if (*dim == DX_ZERO && doubtful > 1)
            dx_refuse(d, "needs a reshape to several dims of 0, which its opset cannot write");
        else if (is_open && !doubtful)
            rest = i;
    }
    if (rest >= 0 && doubtful < 2)
        target->at[rest] = DX_MINUS_ONE;
    return false;
}

static void set_zeros(dx_op *op, bool are_literal)
{
    if (op && op->version >= ALLOW_ZERO && (are_literal || dx_find_attribute(op, "allowzero")))
        dx_op_set_int(op, "allowzero", are_literal);
}

static void set_sizes(dx_dynamic *d, size_t operand, dx_dims sizes, int rank)
{
    dx_value *value = dx_emit_sizes(d, sizes, rank);
    if (value && dx_op_set_operand(d->edit.op, operand, value) != DX_OK)
        d->edit.status = d->edit.ctx->status;
}

void dx_resize_reshape(dx_dynamic *d, dx_dims from, dx_dims to)
{
    set_zeros(d->edit.op, spell_target(d, from, &to));
    set_sizes(d, 1, to, 1);
}

static dx_value *add_reshape(dx_dynamic *d, dx_value *x, dx_dims from, dx_dims to)
{
    bool has_literal_zeros = spell_target(d, from, &to);
    dx_value *reshaped = DX_EMIT(&d->edit, "Reshape", x, dx_emit_sizes(d, to, 1));
    set_zeros(dx_value_op(reshaped), has_literal_zeros);
    return reshaped;
}

/* An axis that keeps its size needs none. */
static dx_dims growth(dx_dims from, dx_dims to)
{
    for (int i = 1; i <= to.rank; i++)
        if (dx_dim(from, -i) == to.at[to.rank - i])
            to.at[to.rank - i] = DX_ONE;
    return to;
}

void dx_resize_expand(dx_dynamic *d, dx_dims from, dx_dims to)
{
    set_sizes(d, 1, growth(from, to), 1);
}

/* Tile is there in every opset. */
static dx_value *add_expand(dx_dynamic *d, dx_value *x, dx_dims from, dx_dims to)
{
    if (dx_version_for(d->edit.graph, "Expand") >= EXPAND)
        return DX_EMIT(&d->edit, "Expand", x, dx_emit_sizes(d, growth(from, to), 1));
    dx_dims whole = dx_filled(to.rank - from.rank, DX_ONE);
    dx_push_range(&whole, from, 0, from.rank);
    x = whole.rank > from.rank ? add_reshape(d, x, from, whole) : x;
    return DX_EMIT(&d->edit, "Tile", x, dx_emit_sizes(d, growth(from, to), 1));
}

void dx_resize_filled(dx_dynamic *d, dx_dims from, dx_dims to)
{
    (void)from;
    set_sizes(d, 0, to, 1);
}

void dx_resize_range(dx_dynamic *d, dx_dims from, dx_dims to)
{
    (void)from;
    dx_expr start = dx_dim(dx_source_list(d, "", 0), 0), step = dx_dim(dx_source_list(d, "", 2), 0);
    if (dx_track(d, d->edit.op->results)->source->dtype != DX_INT64 || start != DX_ZERO || !step)
        dx_refuse(d, "is no int64 range from 0, so nothing shows where it starts and ends now");
    else
        set_sizes(d, 1, DX_DIMS(dx_mul(d->env, to.at[0], step)), 0);
}

void dx_resize_image(dx_dynamic *d, dx_dims from, dx_dims to)
{
    (void)from;
    dx_dims axes = dx_source_list(d, "axes", SIZE_MAX), sizes = axes.rank ? DX_SCALAR : to;
    for (int i = 0; i < axes.rank; i++)
        dx_push(&sizes, dx_dim(to, dx_small_value(axes.at[i])));
    if (dx_resizes_to_sizes(dx_track(d, dx_op_operand(d->edit.op, DX_RESIZE_SIZES))->source))
        set_sizes(d, DX_RESIZE_SIZES, sizes, 1);
}

dx_value *dx_cast_integers(dx_editor *e, dx_value *x, dx_dtype from, dx_dtype to)
{
    dx_value *cast = from == to ? x : DX_EMIT(e, "Cast", x);
    if (cast && from != to)
        dx_op_set_int(cast->op, "to", to);
    return cast;
}

static void set_ends(dx_dynamic *d, dx_dims ends, dx_dtype dtype)
{
    dx_op *op = d->edit.op;
    int64_t numbers[DX_MAX_LIST];
    int32_t narrow[DX_MAX_LIST];
    bool is_constant = true;
    for (int i = 0; i < ends.rank; i++) {
        is_constant &= ends.at[i] && dx_int_value(d->env, ends.at[i], &numbers[i]);
        narrow[i] = is_constant ? (int32_t)numbers[i] : 0;
    }
    if (op->operand_count > 2 && is_constant && dtype == DX_INT32)
        dx_op_set_operand(
            op, 2, dx_block_add_constant(op->block, NULL, dtype, 1, &(int64_t){ends.rank}, narrow));
    else if (op->operand_count > 2)
        dx_op_set_operand(op, 2,
                          dx_cast_integers(&d->edit, dx_emit_sizes(d, ends, 1), DX_INT64, dtype));
    else if (is_constant)
        dx_op_set_ints(op, "ends", numbers, (size_t)ends.rank);
    else
        dx_refuse(d, "would need the ends $d, but has them as an attribute", ends);
}

/* The axes that have changed are taken from 0, in steps of 1. */
void dx_resize_slice(dx_dynamic *d, dx_dims from, dx_dims to)
{
    const dx_op *op = d->edit.op;
    dx_dims starts = dx_source_list(d, "starts", 1), ends = dx_source_list(d, "ends", 2),
            axes = dx_source_list(d, "axes", 3), source = dx_source_dims(d, op->results),
            old = ends;
    dx_dtype dtype = op->operand_count > 2 ? dx_track(d, op->operands[2])->source->dtype : DX_INT64;
    dx_expr far = dx_int(d->env, dtype == DX_INT32 ? INT32_MAX : INT64_MAX);
    for (int i = 0; i < ends.rank; i++) {
        int axis = axes.rank ? dx_small_value(axes.at[i]) : i;
        if (dx_dim(to, axis) != dx_dim(source, axis) && dx_dim(starts, i) == DX_ZERO)
            ends.at[i] = dx_dim(to, axis) == dx_dim(from, axis) ? far : dx_dim(to, axis);
    }
    if (!dx_are_same_dims(ends, old))
        set_ends(d, ends, dtype);
}

static dx_block *add_scan(dx_editor *e, dx_value *const *operands, size_t count,
                          size_t result_count)
{
    if (dx_version_for(e->graph, "Scan") < SCAN_WITHOUT_BATCH)
        return NULL;
    dx_op *scan = dx_op_insert_before(e->op, "Scan", NULL, operands, count, result_count);
    dx_op_set_int(scan, "num_scan_inputs", (int64_t)count);
    return dx_op_add_block(scan, "body");
}

const struct dx_axis_rules dx_onnx_axis_rules = {
    .records = dx_onnx_axis_records,
    .reshape = add_reshape,
    .expand = add_expand,
    .for_each_row = add_scan,
};
