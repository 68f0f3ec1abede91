/* Operators that have regions, and the tensor arrays that loops fill. */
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
        inputs[i] = dx_operand(r, i + 1);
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

/* A tensor array changes in place, and programs go on to use the value that created it. So nothing
 * that is true of it at one time may be kept: only the declared dtype. The declared rank is
 * that of the last item written, and need not be that of the others. */
static void infer_array_access(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++)
        dx_set_dtype(r, i, dx_declared_result(r, i).dtype);
}

/* Here all items have one rank. Paddle declares 0 or 1 also when it knows none. The second result
 * has a size for each item. */
static void infer_array_to_tensor(dx_rule *r)
{
    infer_array_access(r);
    if (!dx_result_count(r))
        return;
    dx_shape declared = dx_declared_result(r, 0);
    if (dx_is_ranked(&declared) && declared.rank > 1)
        dx_set_result(r, 0, dx_filled(declared.rank, DX_NO_EXPR));
    dx_set_result(r, 1, DX_DIMS(DX_NO_EXPR));
}

static void infer_array_length(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_INT64);
    dx_set_result(r, 0, DX_DIMS(DX_ONE));
    dx_expr *length = dx_new_elements(r, 0);
    if (length) {
        *length = dx_fresh_element(r, 0, 0);
        dx_define(r, dx_is_nonnegative(r->env, *length));
    }
}

const dx_op_record dx_pir_control[] = {
    {"builtin.group", infer_group, DX_PURE | DX_BODY},
    {"cinn_op.fusion", infer_group, DX_PURE | DX_BODY},
    {"cinn_op.group", infer_group, DX_PURE | DX_BODY},
    PD_OP("array_length", infer_array_length, DX_PURE),
    PD_OP("array_pop", infer_array_access, DX_VIEW_OF(0) | DX_WRITES(0)),
    PD_OP("array_read", infer_array_access, DX_PURE | DX_VIEW_OF(0)),
    PD_OP("array_to_tensor", infer_array_to_tensor, DX_PURE | DX_VIEW_OF(0)),
    PD_OP("array_write_", infer_array_access, DX_IN_PLACE_OF(0) | DX_VIEW_OF(1)),
    PD_OP("create_array", infer_array_access, DX_PURE),
    PD_OP("if", infer_if, DX_PURE | DX_BRANCHES | DX_HIDES_VIEWS),
    PD_OP("slice_array", infer_array_access, DX_PURE | DX_VIEW_OF(0)),
    PD_OP("slice_array_dense", infer_array_access, DX_PURE | DX_VIEW_OF(0)),
    /* It keeps each trip's condition in its first operand. */
    PD_OP("while", infer_while, DX_LOOPS | DX_HIDES_VIEWS | DX_CONSUMES_ALL | DX_WRITES(0)),
    {0},
};
