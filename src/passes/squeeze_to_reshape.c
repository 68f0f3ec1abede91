/* Squeeze and unsqueeze as reshape. */
#include "passes/edit.h"

typedef struct plan {
    dx_op *op;
    dx_reshaping to;
} plan;

static int source_of(const dx_shape *x, dx_expr dim)
{
    int axis = 0;
    while (axis < x->rank && x->dims[axis] != dim)
        axis++;
    return axis;
}

static bool describe(dx_analysis *analysis, const dx_op *op, dx_reshaping *to)
{
    dx_traits traits = dx_reshape_traits(op);
    if (!(traits & (DX_SQUEEZE | DX_UNSQUEEZE)) || traits & DX_GRADIENT || op->result_count != 1)
        return false;
    const dx_shape *x = dx_analysis_get(analysis, op->operands[0]);
    const dx_shape *y = dx_analysis_get(analysis, op->results);
    to->rank = dx_shape_rank(y);
    if (to->rank < 0 || dx_shape_rank(x) < 0)
        return false;
    for (int i = 0; i < to->rank; i++) {
        to->sources[i] = source_of(x, y->dims[i]);
        if (to->sources[i] == x->rank && y->dims[i] != DX_ONE)
            return false;
        to->sizes[i] = dx_is_small(y->dims[i]) ? dx_small_value(y->dims[i]) : -1;
        to->dynamic_count += to->sizes[i] < 0;
        to->has_new_axis |= to->sources[i] == x->rank;
        to->has_zero |= to->sizes[i] == 0;
        to->may_be_empty |= !dx_at_least(dx_env_of(analysis), y->dims[i], 1);
    }
    return true;
}

dx_status dx_pass_squeeze_to_reshape(dx_analysis *analysis)
{
    dx_editor e = dx_begin_edit(analysis);
    DX_VEC(plan) plans = {0};
    dx_find_pinned(&e, NULL);
    for (uint32_t i = 0; i < e.ops.count && e.build->reshape; i++) {
        plan next = {.op = e.ops.items[i]};
        if (!dx_has_pinned_result(&e, next.op) && describe(analysis, next.op, &next.to))
            (void)dx_vec_push(e.ctx, plans, next);
    }
    for (uint32_t i = 0; i < plans.count; i++) {
        e.op = plans.items[i].op;
        dx_supersede(&e, e.build->reshape(&e, &plans.items[i].to));
    }
    free(plans.items);
    return dx_end_edit(&e);
}
