/* Squeeze and unsqueeze as reshape. */
#include "passes/edit.h"

enum {
    ONNX_SHAPE_OPERAND = 5, /* The opsets since which Reshape has these. */
    ONNX_ALLOW_ZERO = 14
};

typedef struct plan {
    dx_op *op;
    dx_view_op view;
    int rank, operand_rank, dynamic_count;
    int64_t sizes[DX_MAX_RANK];   /* -1 for a dynamic one. */
    int64_t sources[DX_MAX_RANK]; /* The operand's axis of that size; its rank for a new 1. */
    bool has_zero, may_be_empty;
} plan;

static int source_of(const dx_shape *x, dx_expr dim)
{
    int axis = 0;
    while (axis < x->rank && x->dims[axis] != dim)
        axis++;
    return axis;
}

/* A -1 can stand for one size, if the others are not 0. */
static bool has_constant_target(const plan *p)
{
    return p->dynamic_count == 0 || (p->dynamic_count == 1 && !p->has_zero);
}

/* In ONNX a 0 in the target copies a dim, unless Reshape is told otherwise. */
static bool needs_literal_zeros(const plan *p)
{
    return has_constant_target(p) ? p->has_zero : p->may_be_empty;
}

static bool make_plan(dx_analysis *analysis, dx_op *op, plan *p)
{
    *p = (plan){.op = op, .view = dx_as_view(op)};
    if ((p->view.family != DX_VIEW_SQUEEZE && p->view.family != DX_VIEW_UNSQUEEZE) ||
        p->view.is_gradient || op->result_count != 1)
        return false;
    const dx_shape *x = dx_analysis_get(analysis, op->operands[0]);
    const dx_shape *y = dx_analysis_get(analysis, op->results);
    p->operand_rank = dx_shape_rank(x);
    p->rank = dx_shape_rank(y);
    if (p->rank < 0 || p->operand_rank < 0)
        return false;
    for (int i = 0; i < p->rank; i++) {
        p->sources[i] = source_of(x, y->dims[i]);
        if (p->sources[i] == x->rank && y->dims[i] != DX_ONE)
            return false;
        p->sizes[i] = dx_is_small(y->dims[i]) ? dx_small_value(y->dims[i]) : -1;
        p->dynamic_count += p->sizes[i] < 0;
        p->has_zero |= p->sizes[i] == 0;
        p->may_be_empty |= !dx_at_least(dx_env_of(analysis), y->dims[i], 1);
    }
    return !p->view.is_onnx ||
           op->version >= (needs_literal_zeros(p) ? ONNX_ALLOW_ZERO : ONNX_SHAPE_OPERAND);
}

static dx_value *onnx_constant(const dx_editor *e, const int64_t *integers, int64_t count)
{
    return dx_block_add_constant(e->op->block, NULL, DX_INT64, 1, &count, integers);
}

static dx_value *onnx_target(dx_editor *e, const plan *p)
{
    if (has_constant_target(p))
        return onnx_constant(e, p->sizes, p->rank);
    dx_value *sizes = DX_EMIT(e, "Shape", p->op->operands[0]);
    if (p->view.family == DX_VIEW_UNSQUEEZE) {
        sizes = DX_EMIT(e, "Concat", sizes, onnx_constant(e, &(int64_t){1}, 1));
        dx_set_integer(sizes, "axis", DX_PIR_PLAIN, 0);
    }
    return DX_EMIT(e, "Gather", sizes, onnx_constant(e, p->sources, p->rank));
}

static dx_value *onnx_reshape(dx_editor *e, const plan *p)
{
    dx_value *reshaped = DX_EMIT(e, "Reshape", p->op->operands[0], onnx_target(e, p));
    if (needs_literal_zeros(p))
        dx_set_integer(reshaped, "allowzero", DX_PIR_PLAIN, 1);
    return reshaped;
}

static dx_value *element_of(dx_editor *e, dx_value *vector, int64_t index)
{
    dx_value *start = dx_emit_integers(e, &index, 1);
    dx_value *end = dx_emit_integers(e, &(int64_t){index + 1}, 1);
    return dx_describe_element(DX_EMIT(e, "pd_op.slice", vector, start, end), 0);
}

static dx_value *paddle_target(dx_editor *e, const plan *p)
{
    if (has_constant_target(p))
        return dx_emit_integers(e, p->sizes, (size_t)p->rank);
    dx_value *shape = DX_EMIT(e, "pd_op.shape64", p->op->operands[0]), *sizes[DX_MAX_RANK];
    for (int i = 0; i < p->rank; i++)
        sizes[i] =
            p->sizes[i] < 0 ? element_of(e, shape, p->sources[i]) : dx_emit_integer(e, p->sizes[i]);
    return dx_emit(e, "builtin.combine", sizes, (size_t)p->rank);
}

static dx_value *paddle_reshape(dx_editor *e, const plan *p)
{
    dx_value *x = p->op->operands[0];
    if (!dx_is_in_group(p->op) || !has_constant_target(p) || p->view.is_in_place)
        return DX_EMIT(e, p->view.is_in_place ? "pd_op.reshape_" : "pd_op.reshape", x,
                       paddle_target(e, p));
    dx_value *reshaped = DX_EMIT(e, "cinn_op.reshape", x);
    dx_set_integers(reshaped, "shape", DX_PIR_INT32, p->sizes, (size_t)p->rank);
    return reshaped;
}

dx_status dx_pass_squeeze_to_reshape(dx_analysis *analysis)
{
    dx_editor e = dx_begin_edit(analysis);
    DX_VEC(plan) plans = {0};
    plan next;
    for (uint32_t i = 0; i < e.ops.count; i++)
        if (make_plan(analysis, e.ops.items[i], &next))
            (void)dx_vec_push(e.ctx, plans, next);
    for (uint32_t i = 0; i < plans.count; i++) {
        const plan *p = &plans.items[i];
        e.op = p->op;
        dx_supersede(&e, (p->view.is_onnx ? onnx_reshape : paddle_reshape)(&e, p));
    }
    free(plans.items);
    return dx_end_edit(&e);
}
