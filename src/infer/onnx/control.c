/* Operators that run subgraphs. */
#include "infer/onnx/rules.h"

/* The branch's outputs, or NULL if it never runs. */
static const dx_shape *const *infer_branch(dx_rule *r, const char *name, dx_expr condition)
{
    const dx_attribute *branch = dx_attr(r, name, DX_ATTRIBUTE_BLOCK);
    if (branch && !branch->block->inputs.count &&
        branch->block->outputs.count == r->op->result_count)
        return dx_infer_block(r, branch->block, condition, NULL);
    dx_reject(r, "it needs a %s with no inputs and %d outputs", name, dx_result_count(r));
    return NULL;
}

static void infer_if(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++)
        dx_set_dtype(r, i, DX_DTYPE_UNKNOWN);
    dx_expr condition = dx_operand(r, 0)->dtype == DX_BOOL ? dx_operand_scalar(r, 0) : DX_NO_EXPR;
    const dx_shape *const *then = infer_branch(r, "then_branch", condition);
    const dx_shape *const *otherwise = infer_branch(r, "else_branch", dx_not(r->env, condition));
    if (!then && !otherwise)
        dx_reject(r, "neither of its branches can run");
    for (int i = 0; i < dx_result_count(r) && (then || otherwise); i++)
        *dx_result(r, i) =
            dx_join(r, condition, (then ? then : otherwise)[i], (otherwise ? otherwise : then)[i]);
}

const dx_builtin dx_onnx_control[] = {
    {"If", infer_if, 0},
    {0},
};
