/* The stacks on which a branch or a loop leaves its values for the backward pass. */
#include "analysis/analysis.h"
#include "dialects/pir/ops/rules.h"
#include "ir/rewrite.h"

/* The results of the op that creates a stack. */
enum {
    STACK,
    INLET,
    OUTLET
};

static void infer_create(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++)
        dx_copy_result(r, i, &dx_absent_shape);
}

static void infer_push(dx_rule *r)
{
    (void)r;
}

/* The one op that fills the stack, if that has been inferred to its end. */
static const dx_op *push_of(dx_rule *r)
{
    const dx_value *outlet = dx_op_operand(r->op, 0);
    if (!outlet || !dx_pir_is_op(outlet->op, infer_create) ||
        outlet != dx_op_result(outlet->op, OUTLET))
        return NULL;
    dx_users users = dx_users_of(dx_op_result(outlet->op, INLET));
    const dx_op *push = users.count == 1 ? users.items[0] : NULL, *outermost = push;
    if (!dx_pir_is_op(push, infer_push) || push->operand_count != r->op->result_count + 1)
        return NULL;
    while (outermost && outermost->block != outlet->block)
        outermost = outermost->block->parent;
    return outermost && dx_has_run(r->analysis, outermost) ? push : NULL;
}

static bool is_assigned(const dx_value *value)
{
    dx_users users = dx_users_of(value);
    for (uint32_t i = 0; i < users.count; i++)
        for (uint32_t j = 0; j < users.items[i]->operand_count; j++)
            if (dx_traits_of(users.items[i]) & DX_ASSIGNS && users.items[i]->operands[j] == value &&
                dx_has_role(dx_traits_of(users.items[i]), DX_WRITTEN, j))
                return true;
    return false;
}

static void infer_pop(dx_rule *r)
{
    dx_look_beyond_operands(r);
    const dx_op *push = dx_is_rewriting(r) ? NULL : push_of(r);
    for (int i = 0; i < dx_result_count(r); i++) {
        const dx_value *pushed = push ? push->operands[i + 1] : NULL;
        if (pushed && !is_assigned(pushed))
            dx_copy_result(r, i, dx_pir_seen_from_outside(r, pushed));
        else
            dx_set_dtype(r, i, dx_declared_result(r, i).dtype);
    }
}

/* All that passes through one stack counts as one buffer, which passes leave alone. */
#define HOLDS (DX_EFFECTS | DX_VIEW_OF_ALL | DX_HIDES_VIEWS)

const dx_op_record dx_pir_stacks[] = {
    {"cf.has_elements", dx_pir_by_signature, DX_EFFECTS, .signature = "bool:[1]"},
    {"cf.stack_create", infer_create, HOLDS},
    {"cf.tuple_pop", infer_pop, HOLDS},
    {"cf.tuple_push", infer_push, HOLDS},
    {0},
};
