/* XShape removal. A legacy op records its operand's dims in an empty second result, [0, dims...],
 * for its gradient to read. Today's gradient takes the operand itself. */
#include "dialects/pir/build.h"
#include "dialects/pir/ops/rules.h"

#include <stdio.h>

enum {
    MAX_TYPE = 32 /* Room for "pd_op.unsqueeze_grad_". */
};

typedef struct plan {
    dx_op *op;
    dx_traits traits;
    uint32_t argument; /* The operand with the shape or the axes; 0 if an attribute has them. */
} plan;

/* A reshape prefers a list of tensors to one tensor, and the others the reverse. */
static uint32_t argument_of(dx_analysis *analysis, const dx_op *op, dx_traits traits)
{
    dx_shape_kind preferred = traits & DX_RESHAPE ? DX_SHAPE_SEQUENCE : DX_SHAPE_TENSOR;
    uint32_t chosen = 0;
    for (uint32_t i = traits & DX_GRADIENT ? 2 : 1; i < op->operand_count; i++) {
        const dx_shape *given = op->operands[i] ? dx_analysis_get(analysis, op->operands[i]) : NULL;
        if (given && (given->kind != DX_SHAPE_SEQUENCE || given->dims[0] != DX_ZERO) &&
            (!chosen || given->kind == preferred))
            chosen = i;
    }
    return chosen;
}

static dx_value *x_of(const dx_value *xshape)
{
    const dx_op *op = xshape->op;
    dx_traits traits = op && xshape == dx_op_result(op, 1) ? dx_reshape_traits(op) : 0;
    return traits && !(traits & DX_GRADIENT) ? op->operands[0] : NULL;
}

static bool reads_xshape(dx_analysis *analysis, const dx_op *op)
{
    dx_traits traits = dx_reshape_traits(op);
    if (!(traits & DX_GRADIENT) || traits & PD_LEGACY || x_of(op->operands[0]))
        return traits & DX_GRADIENT;
    int rank = dx_shape_rank(dx_analysis_get(analysis, op->results));
    return rank >= 0 && dx_shape_rank(dx_analysis_get(analysis, op->operands[0])) == rank + 1;
}

/* An input that only gradients read, as their XShape, can become x. */
static bool is_xshape_input(dx_analysis *analysis, const dx_value *value)
{
    if (value->op || value->block->parent || !value->type || value->type->rank < 1 ||
        dx_is_graph_output(value))
        return false;
    for (uint32_t i = 0; i < dx_users_of(value).count; i++) {
        const dx_op *user = dx_users_of(value).items[i];
        if (!reads_xshape(analysis, user) || user->operands[1] == value)
            return false;
    }
    return true;
}

typedef struct upgrade {
    dx_editor e;
    DX_VEC(plan) plans;
    DX_VEC(dx_value *) inputs;
} upgrade;

static void plan_input(upgrade *u, dx_value *input)
{
    for (uint32_t i = 0; i < u->inputs.count; i++)
        if (u->inputs.items[i] == input)
            return;
    (void)dx_vec_push(u->e.ctx, u->inputs, input);
}

static void make_plan(upgrade *u, dx_op *op)
{
    dx_analysis *analysis = u->e.analysis;
    plan p = {.op = op, .traits = dx_reshape_traits(op)};
    if (!p.traits || op->def->dialect != &dx_pir_dialect ||
        !(p.traits & DX_GRADIENT ? reads_xshape(analysis, op)
                                 : p.traits & PD_LEGACY || op->result_count == 2))
        return;
    if (p.traits & DX_GRADIENT && !x_of(op->operands[0])) {
        if (!is_xshape_input(analysis, op->operands[0]))
            return;
        plan_input(u, op->operands[0]);
    }
    p.argument = argument_of(analysis, op, p.traits);
    (void)dx_vec_push(u->e.ctx, u->plans, p);
}

/* Stated facts may name its dims by their axes, so then it keeps those symbols. */
static void drop_first_dim(upgrade *u, dx_value *input)
{
    const dx_type *type = input->type;
    const dx_shape *known = dx_first_shape(u->e.analysis, input);
    bool keeps_symbols = dx_stated_fact_count(u->e.analysis) && known && known->rank == type->rank;
    (void)dx_value_set_type(input, type->dtype, type->rank - 1,
                            (keeps_symbols ? known->dims : type->dims) + 1);
    for (uint32_t i = 0; i < u->e.ops.count; i++) {
        dx_op *op = u->e.ops.items[i];
        dx_attribute *shape = (dx_attribute *)dx_find_attribute(op, "shape");
        if (dx_op_result(op, 0) == input && shape && shape->kind == DX_ATTRIBUTE_INTS &&
            shape->count && !shape->is_single) {
            shape->ints++;
            shape->count--;
        }
    }
}

static dx_value *argument(dx_editor *e, const plan *p)
{
    if (p->argument)
        return p->op->operands[p->argument];
    const char *name = p->traits & DX_RESHAPE             ? "shape"
                       : dx_find_attribute(p->op, "axes") ? "axes"
                                                          : "axis";
    size_t count;
    const int64_t *integers = dx_op_get_ints(p->op, name, &count);
    return dx_emit_integers(e, integers, count, 1);
}

static void copy_axis(dx_value *result, const dx_op *from, const char *name)
{
    size_t count;
    const int64_t *axis = dx_op_get_ints(from, name, &count);
    dx_set_integer(result, name, DX_PIR_INT32, count ? *axis : 1);
}

static const char *current_name(dx_traits traits)
{
    return traits & DX_RESHAPE     ? "reshape"
           : traits & DX_SQUEEZE   ? "squeeze"
           : traits & DX_UNSQUEEZE ? "unsqueeze"
                                   : "flatten";
}

static void rewrite(dx_editor *e, const plan *p, dx_value *x)
{
    dx_traits traits = p->traits;
    dx_value *operands[3] = {x};
    size_t count = 1;
    e->op = p->op;
    if (traits & DX_GRADIENT)
        operands[count++] = p->op->operands[1];
    if (!(traits & DX_FLATTEN) && (!(traits & DX_RESHAPE) || !(traits & DX_GRADIENT)))
        operands[count++] = argument(e, p);
    char type[MAX_TYPE];
    (void)snprintf(type, sizeof type, "pd_op.%s%s%s", current_name(traits),
                   traits & DX_GRADIENT ? "_grad" : "", traits & DX_IN_PLACE ? "_" : "");
    dx_value *result = dx_emit(e, type, operands, count);
    if (traits & DX_FLATTEN && !(traits & DX_GRADIENT)) {
        copy_axis(result, p->op, "start_axis");
        copy_axis(result, p->op, "stop_axis");
    }
    dx_supersede(e, result);
}

static void rewrite_gradient(dx_editor *e, const plan *p)
{
    dx_value *x = x_of(p->op->operands[0]);
    rewrite(e, p, x ? x : p->op->operands[0]);
}

/* With the gradients done, what may still use an XShape is the output that saves it for them. */
static void rewrite_forward(dx_editor *e, const plan *p)
{
    dx_value *xshape = dx_op_result(p->op, 1), *x = p->op->operands[0];
    for (uint32_t i = 0; i < dx_value_user_count(xshape); i++)
        if (!dx_op_is(dx_value_user(xshape, i), "builtin.shadow_output"))
            return;
    if (p->op->result_count > 2 || (xshape && dx_is_used(xshape) && !dx_value_user_count(xshape)))
        return;
    if (xshape)
        dx_redirect_uses(xshape, x, false);
    rewrite(e, p, x);
}

dx_status dx_pass_remove_xshape(dx_analysis *analysis)
{
    upgrade u = {.e = dx_begin_edit(analysis)};
    for (uint32_t i = 0; i < u.e.ops.count; i++)
        make_plan(&u, u.e.ops.items[i]);
    for (uint32_t i = 0; i < u.inputs.count; i++)
        drop_first_dim(&u, u.inputs.items[i]);
    for (uint32_t i = 0; i < u.plans.count; i++)
        if (u.plans.items[i].traits & DX_GRADIENT)
            rewrite_gradient(&u.e, &u.plans.items[i]);
    for (uint32_t i = 0; i < u.plans.count; i++)
        if (!(u.plans.items[i].traits & DX_GRADIENT))
            rewrite_forward(&u.e, &u.plans.items[i]);
    for (uint32_t i = 0; i < u.e.ops.count; i++)
        if (dx_op_is(u.e.ops.items[i], "reshape2_grad_grad") ||
            dx_op_is(u.e.ops.items[i], "pd_op.reshape2_grad_grad"))
            (void)dx_retype_op(u.e.ops.items[i], "pd_op.reshape_double_grad");
    free(u.plans.items);
    free(u.inputs.items);
    return dx_end_edit(&u.e);
}
