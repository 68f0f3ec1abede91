/* Operators that have regions. */
#include "dialects/pir/ops/rules.h"

/* NULL if the rule has stopped. */
static const dx_block *region(dx_rule *r, const char *name, int inputs, int outputs)
{
    for (int i = 0; i < dx_result_count(r); i++)
        dx_set_dtype(r, i, DX_DTYPE_UNKNOWN);
    const dx_attribute *found = dx_attr(r, name, DX_ATTRIBUTE_BLOCK);
    if (!found || (int)found->block->inputs.count != inputs ||
        (int)found->block->outputs.count != outputs)
        dx_reject(r, "it needs a region with %d arguments that yields %d values", inputs, outputs);
    return found && !r->stopped ? found->block : NULL;
}

static dx_expr condition_of(dx_rule *r)
{
    return dx_tensor_operand(r, 0)->dtype == DX_BOOL ? dx_operand_scalar(r, 0) : DX_NO_EXPR;
}

static void infer_if(dx_rule *r)
{
    dx_expr condition = condition_of(r);
    const dx_block *then = region(r, DX_FIRST_REGION, 0, dx_result_count(r));
    if (then && !dx_result_count(r) && !dx_has_attr(r, DX_SECOND_REGION)) {
        dx_infer_block(r, then, condition, NULL);
        return;
    }
    const dx_block *otherwise = region(r, DX_SECOND_REGION, 0, dx_result_count(r));
    if (then && otherwise)
        dx_infer_branches(r, condition, then, otherwise);
}

/* The operands are the condition and the carried values, and the body yields the same. */
static void infer_while(dx_rule *r)
{
    int carried = dx_result_count(r);
    dx_expr enters = condition_of(r);
    if (dx_operand_count(r) != carried + 1)
        dx_reject(r, "it needs a condition, and an operand for each of its %d results", carried);
    const dx_block *body = region(r, DX_FIRST_REGION, carried, carried + 1);
    const dx_shape **inputs = dx_rule_alloc(r, (size_t)carried * sizeof(dx_shape *));
    if (!body || !inputs)
        return;
    if (!carried) {
        dx_infer_block(r, body, enters, inputs);
        return;
    }
    for (int i = 0; i < carried; i++)
        inputs[i] = dx_pir_operand_now(r, i + 1);
    dx_loop_result result = dx_infer_loop(r, &(dx_loop){.body = body,
                                                        .inputs = inputs,
                                                        .carried_count = carried,
                                                        .has_condition = true,
                                                        .enters = enters});
    if (result.carried)
        dx_set_outcomes(r, 0, result.carried, carried);
}

static void infer_group(dx_rule *r)
{
    const dx_block *body = region(r, DX_FIRST_REGION, 0, dx_result_count(r));
    const dx_outcome *outputs = body ? dx_infer_block(r, body, DX_TRUE, NULL) : NULL;
    if (outputs)
        dx_set_outcomes(r, 0, outputs, dx_result_count(r));
}

/* Its region is the forward function, which may yield more than the op gives. */
static void infer_pylayer(dx_rule *r)
{
    const dx_block *body = dx_op_get_block(r->op, DX_FIRST_REGION);
    int yields = body ? (int)body->outputs.count : 0;
    body = region(r, DX_FIRST_REGION, 0, yields > dx_result_count(r) ? yields : dx_result_count(r));
    const dx_outcome *outputs = body ? dx_infer_block(r, body, DX_TRUE, NULL) : NULL;
    if (outputs)
        dx_set_outcomes(r, 0, outputs, dx_result_count(r));
}

/* The first operand picks one of the others. */
static void infer_select_input(dx_rule *r)
{
    dx_expr picks_first = dx_is_zero(r->env, dx_operand_integer(r, 0));
    const dx_shape *others = dx_operand(r, dx_operand_count(r) - 1);
    for (int i = dx_operand_count(r) - 2; i >= 1; i--)
        others = dx_join(r, i == 1 ? picks_first : DX_NO_EXPR, dx_operand(r, i), others);
    dx_copy_result(r, 0, others);
}

const dx_op_record dx_pir_control[] = {
    {"builtin.group", infer_group, DX_PURE | DX_BODY},
    {"cinn_op.fusion", infer_group, DX_PURE | DX_BODY},
    {"cinn_op.group", infer_group, DX_PURE | DX_BODY},
    PD_OP("if", infer_if, DX_PURE | DX_BRANCHES | DX_HIDES_VIEWS),
    PD_OP("pylayer", infer_pylayer,
          DX_EFFECTS | DX_VIEW_OF_ALL | DX_HIDES_VIEWS | DX_ROLE_OF_ALL(DX_KEPT)),
    PD_OP("select_input", infer_select_input, DX_EFFECTS | DX_VIEW_OF_ALL | DX_HIDES_VIEWS),
    /* It keeps each trip's condition in its first operand. */
    PD_OP("while", infer_while, DX_LOOPS | DX_HIDES_VIEWS | DX_CONSUMES_ALL | DX_WRITES(0)),
    {0},
};
