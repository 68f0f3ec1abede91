/* How passes write ONNX. */
#include "dialects/onnx/build.h"

#include "dialects/onnx/evaluate/evaluators.h"
#include "dialects/onnx/onnx.h"
#include "dialects/onnx/pinned.h"
#include "dialects/onnx/reshape_fusion.h"
#include "passes/fold.h"

/* The opsets from which these exist. */
enum {
    SHAPE_OPERAND = 5,
    INTEGER_EXTREMA = 12,
    ALLOW_ZERO = 14
};

static dx_value *add_constant(dx_editor *e, const dx_tensor *tensor)
{
    return dx_block_add_constant(e->op->block, NULL, tensor->dtype, tensor->rank, tensor->dims,
                                 tensor->data);
}

static const char *size_op(const dx_editor *e, dx_size_op op)
{
    static const char *const types[DX_SIZE_OP_COUNT] = {
        [DX_SIZE_SHAPE] = "Shape", [DX_SIZE_ELEMENT] = "Gather", [DX_SIZE_CONCAT] = "Concat",
        [DX_SIZE_ADD] = "Add",     [DX_SIZE_SUB] = "Sub",        [DX_SIZE_MUL] = "Mul",
        [DX_SIZE_DIV] = "Div",     [DX_SIZE_MIN] = "Min",        [DX_SIZE_MAX] = "Max"};
    int version = dx_version_for(e->graph, types[op]);
    bool is_extremum = op == DX_SIZE_MIN || op == DX_SIZE_MAX;
    return version < (is_extremum ? INTEGER_EXTREMA : DX_FIRST_KNOWN_OPSET) ? NULL : types[op];
}

static dx_value *add_element(dx_editor *e, dx_value *vector, int64_t index, int rank)
{
    return DX_EMIT(e, "Gather", vector, dx_emit_integers(e, &index, 1, rank));
}

dx_value *dx_onnx_emit_concat(dx_editor *e, dx_value *const *parts, size_t count, int64_t axis)
{
    dx_value *whole = dx_emit(e, "Concat", parts, count);
    dx_op_set_int(dx_value_op(whole), "axis", axis);
    return whole;
}

static dx_value *add_concat(dx_editor *e, dx_value *const *vectors, size_t count)
{
    return dx_onnx_emit_concat(e, vectors, count, 0);
}

dx_op *dx_onnx_emit_listing(dx_editor *e, const char *type, dx_value *x, const char *name,
                            const int64_t *list, size_t count, size_t result_count)
{
    bool is_operand = dx_version_for(e->graph, type) >= DX_LISTS_AS_OPERANDS;
    dx_value *operands[] = {x, is_operand ? dx_emit_integers(e, list, count, 1) : NULL};
    dx_op *op = x && (operands[1] || !is_operand)
                    ? dx_op_insert_before(e->op, type, NULL, operands, 1 + is_operand, result_count)
                    : NULL;
    if (!is_operand)
        dx_op_set_ints(op, name, list, count);
    return op;
}

int64_t dx_onnx_integer(const dx_op *op, const char *name, int64_t fallback)
{
    size_t count = 0;
    const int64_t *list = dx_op_get_ints(op, name, &count);
    return count ? *list : fallback;
}

int dx_onnx_axis(const dx_op *op, int rank)
{
    int64_t axis = dx_onnx_integer(op, "axis", 0);
    return axis < -rank || axis >= rank ? -1 : (int)(axis < 0 ? axis + rank : axis);
}

static dx_value *target_of(dx_editor *e, const dx_reshaping *to)
{
    if (dx_has_constant_target(to))
        return dx_emit_integers(e, to->sizes, (size_t)to->rank, 1);
    dx_value *sizes = DX_EMIT(e, "Shape", e->op->operands[0]);
    if (to->has_new_axis)
        sizes = add_concat(e, (dx_value *[]){sizes, dx_emit_integers(e, &(int64_t){1}, 1, 1)}, 2);
    return DX_EMIT(e, "Gather", sizes, dx_emit_integers(e, to->sources, (size_t)to->rank, 1));
}

/* A 0 in the target copies a dim, unless Reshape is told otherwise. */
static dx_value *add_reshape(dx_editor *e, const dx_reshaping *to)
{
    bool has_literal_zeros = dx_has_constant_target(to) ? to->has_zero : to->may_be_empty;
    if (e->op->version < (has_literal_zeros ? ALLOW_ZERO : SHAPE_OPERAND))
        return NULL;
    dx_value *reshaped = DX_EMIT(e, "Reshape", e->op->operands[0], target_of(e, to));
    if (has_literal_zeros)
        dx_op_set_int(dx_value_op(reshaped), "allowzero", 1);
    return reshaped;
}

/* onnxruntime runs a range on vectors of one element, but does not load one on such constants. */
static void simplify_range(dx_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const dx_tensor *bound = op->operands[i] ? op->operands[i]->constant : NULL;
        if (bound && bound->rank && bound->data && dx_tensor_small_count(bound) == 1)
            dx_op_set_operand(
                op, i, dx_block_add_constant(op->block, NULL, bound->dtype, 0, NULL, bound->data));
    }
}

/* Folding can leave a target with copied dims and one other computed part: see reshape_fusion.h.
 * A copy in another spelling counts as a second such part. */
static void respell_copied_dim(dx_folder *f, dx_op *op)
{
    const dx_op *concat = dx_value_op(dx_op_operand(op, 1));
    dx_dims from = dx_dims_so_far(f, op->operands[0]), to = dx_dims_so_far(f, op->results);
    if (!concat || !dx_onnx_is(concat, "Concat") || concat->operand_count > DX_MAX_RANK)
        return;
    dx_value *parts[DX_MAX_RANK], *shape = NULL;
    int computed = 0, axis = 0, copy = 0, copied_axis = 0;
    for (int i = 0; i < (int)concat->operand_count; i++) {
        const dx_value *part = parts[i] = concat->operands[i];
        dx_value *read = dx_shape_behind(part);
        if (read && read->op->operands[0] == op->operands[0] && !read->op->attributes &&
            axis < from.rank && axis < to.rank && from.at[axis] == to.at[axis]) {
            if (!dx_at_least(f->env, to.at[axis], 1)) {
                shape = read;
                copy = i;
                copied_axis = axis;
            }
        } else {
            computed += part && !part->constant;
        }
        axis += part && part->constant ? abs(dx_tensor_small_count(part->constant)) : 1;
    }
    if (!shape || computed != 1 || axis != to.rank)
        return;
    parts[copy] = add_element(&f->edit, shape, copied_axis, 1);
    dx_value *target = add_concat(&f->edit, parts, concat->operand_count);
    if (target)
        dx_op_set_operand(op, 1, target);
}

static void simplify_reshape(dx_folder *f, dx_op *op, bool is_a_check)
{
    if (!dx_fold_reshape_target(f, true, is_a_check))
        respell_copied_dim(f, op);
    else if (dx_find_attribute(op, "allowzero"))
        dx_op_set_int(op, "allowzero", 0);
}

static void simplify_op(dx_folder *f, bool is_a_check)
{
    dx_op *op = f->edit.op;
    if (dx_onnx_is(op, "Range"))
        simplify_range(op);
    else if (dx_reshape_traits(op) & DX_RESHAPE)
        simplify_reshape(f, op, is_a_check);
}

static dx_value *under_name(dx_editor *e, dx_value *value, const char *name)
{
    dx_value *named = DX_EMIT(e, "Identity", value);
    if (named)
        named->name = name;
    return named;
}

static dx_value *reshape_like(dx_editor *e, dx_value *x, const dx_array *like)
{
    return DX_EMIT(e, "Reshape", x, dx_emit_integers(e, like->dims, (size_t)like->rank, 1));
}

static dx_value *add_transpose(dx_editor *e, dx_value *x, const int64_t *from, int rank)
{
    dx_value *transposed = DX_EMIT(e, "Transpose", x);
    dx_op_set_ints(dx_value_op(transposed), "perm", from, (size_t)rank);
    return transposed;
}

static const dx_static_builders static_builders = {.evaluator_of = dx_onnx_evaluator_of,
                                                   .reshape = reshape_like,
                                                   .transpose = add_transpose,
                                                   .unpin = dx_respell_backward_slice,
                                                   .shorten = dx_onnx_shorten};

static bool has_plain_blocks(const dx_op *op)
{
    return dx_onnx_is(op, "If") || dx_onnx_is(op, "Loop") || dx_onnx_is(op, "Scan") ||
           dx_onnx_is(op, "SequenceMap");
}

const dx_builders dx_onnx_builders = {
    .constant = add_constant,
    .size_op = size_op,
    .element = add_element,
    .concat = add_concat,
    .concat_cost = 1,
    .group_type = DX_GROUP_TYPE,
    .axis_rules = &dx_onnx_axis_rules,
    .pin_values = dx_onnx_pin_values,
    .reshape = add_reshape,
    .simplify_op = simplify_op,
    .may_be_optional = dx_may_be_optional,
    .has_plain_blocks = has_plain_blocks,
    .lower_sequences = dx_onnx_lower_sequences,
    .for_static = &static_builders,
    .rename = under_name,
};
