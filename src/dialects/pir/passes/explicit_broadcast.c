/* Explicit broadcasts, for code generators that index all operands of an op alike. */
#include "dialects/pir/build.h"
#include "dialects/pir/ops/rules.h"

enum {
    MAX_OPERANDS = 3 /* Of pd_op.where. */
};

typedef struct plan {
    dx_op *op;
    const dx_shape *result;
    int ranks[MAX_OPERANDS];
    bool is_whole[MAX_OPERANDS]; /* The operand is proved to have the result's shape. */
} plan;

static bool broadcasts(const dx_op *op)
{
    if (!(dx_traits_of(op) & PD_BROADCASTS) || op->result_count != 1 ||
        op->operand_count > MAX_OPERANDS)
        return false;
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (!op->operands[i])
            return false;
    return true;
}

static plan plan_for(dx_analysis *analysis, dx_op *op)
{
    plan p = {.op = op, .result = dx_analysis_get(analysis, op->results)};
    for (uint32_t i = 0; i < op->operand_count; i++) {
        p.ranks[i] = dx_shape_rank(dx_analysis_get(analysis, op->operands[i]));
        p.is_whole[i] =
            dx_analysis_shapes_equal(analysis, op->operands[i], op->results) == DX_TRUTH_TRUE;
    }
    return p;
}

/* NULL unless the result's dims are all numbers. */
static dx_value *static_broadcast(dx_editor *e, const plan *p, uint32_t index)
{
    int rank = dx_shape_rank(p->result);
    int64_t dims[DX_MAX_RANK], axes[DX_MAX_RANK];
    if (p->ranks[index] < 0 || p->ranks[index] > rank)
        return NULL;
    for (int i = 0; i < rank; i++) {
        axes[i] = rank - p->ranks[index] + i;
        if (!dx_expr_as_int64(e->ctx, p->result->dims[i], &dims[i]))
            return NULL;
    }
    dx_value *wide = DX_EMIT(e, "cinn_op.broadcast", p->op->operands[index]);
    dx_set_integers(wide, "broadcast_axes", DX_PIR_INT64, axes, (size_t)p->ranks[index]);
    dx_set_integers(wide, "out_shape", DX_PIR_INT64, dims, (size_t)rank);
    return wide;
}

static dx_value *result_shape(dx_editor *e, const plan *p)
{
    for (uint32_t i = 0; i < p->op->operand_count; i++)
        if (p->is_whole[i])
            return DX_EMIT(e, "pd_op.shape64", p->op->operands[i]);
    dx_value *shape = NULL;
    for (uint32_t i = 0; i < p->op->operand_count; i++) {
        dx_value *own = DX_EMIT(e, "pd_op.shape64", p->op->operands[i]);
        shape = i ? DX_EMIT(e, "pd_op.shape_broadcast", shape, own) : own;
    }
    return shape;
}

static void carry_out(dx_editor *e, const plan *p)
{
    e->op = p->op;
    dx_value *shape = NULL;
    for (uint32_t i = 0; i < p->op->operand_count; i++) {
        if (p->is_whole[i])
            continue;
        dx_value *wide = static_broadcast(e, p, i);
        if (!wide) {
            shape = shape ? shape : result_shape(e, p);
            wide = DX_EMIT(e, "pd_op.expand", p->op->operands[i], shape);
        }
        if (wide)
            (void)dx_op_set_operand(p->op, i, wide);
    }
}

dx_status dx_pass_explicit_broadcast(dx_analysis *analysis)
{
    dx_editor e = dx_begin_edit(analysis);
    DX_VEC(plan) plans = {0};
    for (uint32_t i = 0; i < e.ops.count; i++)
        if (dx_is_in_group(e.ops.items[i]) && broadcasts(e.ops.items[i]))
            (void)dx_vec_push(e.ctx, plans, plan_for(analysis, e.ops.items[i]));
    for (uint32_t i = 0; i < plans.count; i++)
        carry_out(&e, &plans.items[i]);
    free(plans.items);
    return dx_end_edit(&e);
}
