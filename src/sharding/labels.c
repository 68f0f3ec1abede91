/* Labels for a matmul, and for any op that decomposes into maps, reductions and moves. */
#include "sharding/labels.h"

#include "fusion/decompose.h"

enum {
    BLOCKED = -2, /* In place of an axis: a split does not carry over. */
    UNSEEN = -3
};

static bool are_equal(dx_analysis *analysis, dx_expr a, dx_expr b)
{
    dx_context *ctx = dx_analysis_context(analysis);
    return a == b || dx_analysis_prove(analysis, dx_expr_equal(ctx, a, b)) == DX_TRUTH_TRUE;
}

/* The axis of an operand that broadcasts to `size`. One that may be 1 or may not cannot be split.
 */
static int broadcast_axis(dx_analysis *analysis, const dx_expr *dims, int axis, dx_expr size)
{
    if (axis >= 0 && are_equal(analysis, dims[axis], size))
        return axis;
    return axis < 0 || dims[axis] == DX_ONE ? DX_UNLABELLED : BLOCKED;
}

/* The reshapes of a formula only add and drop axes of 1. */
static int axis_before_reshape(const dx_primitive *to, int axis, const dx_primitive *from)
{
    int at = -1;
    for (int i = 0; i <= axis; i++) {
        if (to->dims[i] == DX_ONE)
            continue;
        do
            at++;
        while (at < from->rank && from->dims[at] == DX_ONE);
        if (at == from->rank || from->dims[at] != to->dims[i])
            return BLOCKED;
    }
    return to->dims[axis] == DX_ONE ? BLOCKED : at;
}

static int axis_in_operand(dx_analysis *analysis, const dx_primitive *p, int axis,
                           const dx_primitive *operand)
{
    switch (p->kind) {
    case DX_P_MAP:
        return broadcast_axis(analysis, operand->dims, axis - p->rank + operand->rank,
                              p->dims[axis]);
    case DX_P_REDUCE:
        return p->reduced >> axis & 1 ? BLOCKED : axis;
    case DX_P_RESHAPE:
        return axis_before_reshape(p, axis, operand);
    case DX_P_TRANSPOSE:
        return p->motion->from[axis];
    case DX_P_SLICE:
        return p->motion->step[axis] == DX_ONE && p->dims[axis] == operand->dims[axis] ? axis
                                                                                       : BLOCKED;
    default:
        return BLOCKED;
    }
}

/* Follows a split of the last primitive back to the inputs. It fails where a primitive is needed in
 * two ways, as a softmax needs its operand both split and whole. */
static bool trace(dx_analysis *analysis, const dx_decomposition *d, int last_axis, int *axes)
{
    for (int i = 0; i < DX_MAX_DECOMPOSITION; i++)
        axes[i] = i == d->count - 1 ? last_axis : UNSEEN;
    for (int i = d->count - 1; i >= 0; i--) {
        const dx_primitive *p = &d->at[i];
        if (axes[i] == BLOCKED)
            return false;
        for (int j = 0; axes[i] != UNSEEN && j < p->operand_count; j++) {
            int *known = &axes[p->operands[j]];
            int axis = axes[i] == DX_UNLABELLED
                           ? DX_UNLABELLED
                           : axis_in_operand(analysis, p, axes[i], &d->at[p->operands[j]]);
            *known = *known == UNSEEN || *known == axis ? axis : BLOCKED;
        }
    }
    return true;
}

static void label_input(const dx_op *op, const dx_primitive *input, int axis, int label,
                        dx_op_labels *labels)
{
    for (uint32_t i = 0; input->kind == DX_P_INPUT && axis >= 0 && i < op->operand_count; i++)
        if (op->operands[i] == input->value)
            labels->of[i][axis] = (int16_t)label;
}

/* Parts can be reduced apart if the op does nothing else, but to divide a sum by its count. */
static void label_reduced_axes(const dx_op *op, const dx_decomposition *d, dx_op_labels *labels)
{
    const dx_primitive *p = &d->at[d->count - 1];
    while (p->kind == DX_P_RESHAPE || (p->kind == DX_P_MAP && p->function == DX_F_COPY))
        p = &d->at[p->operands[0]];
    labels->is_mean =
        p->kind == DX_P_MAP && p->function == DX_F_DIV && d->at[p->operands[1]].kind == DX_P_SIZE;
    p = labels->is_mean ? &d->at[p->operands[0]] : p;
    if (p->kind != DX_P_REDUCE || d->at[p->operands[0]].kind != DX_P_INPUT)
        return;
    for (int axis = 0; axis < p->rank; axis++)
        if (p->reduced >> axis & 1)
            label_input(op, &d->at[p->operands[0]], axis, DX_FIRST_REDUCED + axis, labels);
    labels->splittable |= p->reduced << DX_FIRST_REDUCED;
}

static bool label_formula(dx_analysis *analysis, const dx_op *op, const dx_shape *result,
                          dx_op_labels *labels)
{
    dx_decomposition d;
    dx_decompose(analysis, op, &d);
    if (d.problem || d.count < 1)
        return false;
    const dx_primitive *last = &d.at[d.count - 1];
    for (int label = 0; label < result->rank; label++) {
        int axes[DX_MAX_DECOMPOSITION];
        int axis = broadcast_axis(analysis, last->dims, label - result->rank + last->rank,
                                  result->dims[label]);
        if (!trace(analysis, &d, axis, axes))
            continue;
        labels->splittable |= 1U << label;
        for (int i = 0; i < d.count; i++)
            label_input(op, &d.at[i], axes[i], label, labels);
    }
    label_reduced_axes(op, &d, labels);
    return true;
}

/* Labels the first `count` axes of an operand, which broadcast to the first `rank` of the result.
 */
static void label_broadcast(dx_analysis *analysis, const dx_shape *operand, int count,
                            const dx_shape *result, int rank, int16_t *of, dx_op_labels *labels)
{
    for (int label = 0; label < rank; label++) {
        int axis =
            broadcast_axis(analysis, operand->dims, label - rank + count, result->dims[label]);
        if (axis >= 0)
            of[axis] = (int16_t)label;
        else if (axis == BLOCKED)
            labels->splittable &= ~(1U << label);
    }
}

/* With a bias the inner axis stays whole, or each device would add it. */
static bool label_matmul(dx_analysis *analysis, const dx_op *op, const dx_shape *result,
                         dx_op_labels *labels)
{
    const dx_shape *factors[] = {dx_analysis_get(analysis, dx_op_operand(op, 0)),
                                 dx_analysis_get(analysis, dx_op_operand(op, 1))},
                   *bias = dx_analysis_get(analysis, dx_op_operand(op, 2));
    dx_motion motion = {0};
    if (dx_shape_rank(factors[0]) < 1 || dx_shape_rank(factors[1]) < 1 ||
        !dx_dry_run_rule(analysis, op, &motion))
        return false;
    int batch = result->rank - (factors[0]->rank > 1) - (factors[1]->rank > 1);
    labels->splittable = (1U << result->rank) - 1;
    for (int i = 0; i < 2; i++) {
        int rank = factors[i]->rank, is_inner_first = rank > 1 && i != (int)(motion.along >> i & 1);
        labels->of[i][rank - 1 - is_inner_first] = DX_FIRST_REDUCED;
        if (rank == 1)
            continue;
        labels->of[i][rank - 2 + is_inner_first] = (int16_t)(i ? result->rank - 1 : batch);
        label_broadcast(analysis, factors[i], rank - 2, result, batch, labels->of[i], labels);
    }
    if (!dx_op_operand(op, 2))
        labels->splittable |= 1U << DX_FIRST_REDUCED;
    else if (dx_shape_rank(bias) >= 0)
        label_broadcast(analysis, bias, bias->rank, result, result->rank, labels->of[2], labels);
    else
        return false;
    return true;
}

bool dx_label_op(dx_analysis *analysis, const dx_op *op, dx_op_labels *labels)
{
    *labels = (dx_op_labels){0};
    for (int i = 0; i < DX_MAX_LABELLED; i++)
        for (int axis = 0; axis < DX_MAX_RANK; axis++)
            labels->of[i][axis] = DX_UNLABELLED;
    const dx_shape *result = dx_analysis_get(analysis, dx_op_result(op, 0));
    if (dx_shape_rank(result) < 0 || op->operand_count > DX_MAX_LABELLED || op->has_blocks)
        return false;
    if (dx_pattern_of(op) == DX_MATMUL)
        return label_matmul(analysis, op, result, labels);
    return dx_pattern_of(op) == DX_NO_PATTERN && label_formula(analysis, op, result, labels);
}
