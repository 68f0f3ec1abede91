/* onnxruntime runs ONNX's shape inference when it loads a model, from the annotations and constants
 * that it finds. In the places that this file lists, a sharper result changes what the model does.
 * That inference goes forward, so it is enough to leave all that leads to them as it was. */
#include "dialects/onnx/pinned.h"

#include "dialects/onnx/reshape_fusion.h"
#include "ir/rewrite.h"

enum {
    BRANCHES_MAY_DIFFER = 11 /* The opset from which those of an If may give different shapes. */
};

typedef struct pinner {
    dx_analysis *analysis;
    bool *pinned;
    DX_VEC(const dx_value *) pending;
} pinner;

static void pin(pinner *p, const dx_value *value)
{
    if (value && !p->pinned[value->id] &&
        dx_vec_push(dx_analysis_context(p->analysis), p->pending, value))
        p->pinned[value->id] = true;
}

static void pin_operands(void *p, dx_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        pin(p, op->operands[i]);
}

static void pin_outputs_of_blocks(pinner *p, const dx_op *op)
{
    for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
        for (uint32_t i = 0; a->kind == DX_ATTRIBUTE_BLOCK && i < a->block->outputs.count; i++)
            pin(p, a->block->outputs.items[i]);
}

static void pin_ancestors(pinner *p)
{
    while (p->pending.count) {
        const dx_value *value = p->pending.items[--p->pending.count];
        if (value->op) {
            pin_operands(p, value->op);
            pin_outputs_of_blocks(p, value->op);
        } else if (value->block->parent && !value->constant) {
            pin_operands(p, value->block->parent);
        }
    }
}

const dx_shape *dx_onnx_shape(dx_analysis *analysis, const dx_value *value)
{
    if (value && value->constant)
        dx_infer_leaf(analysis, value);
    return dx_stored_shape(analysis, value) ? dx_current_shape(analysis, value) : NULL;
}

static bool takes_any_shape(const dx_op *op)
{
    return dx_onnx_is(op, "Identity") || dx_onnx_is(op, "Constant") || dx_onnx_is(op, "Cast") ||
           dx_onnx_is(op, "Shape");
}

/* Its subgraphs are checked against their own inputs. */
static bool keeps_shapes_to_itself(const dx_op *op)
{
    return dx_lists("com.microsoft.BeamSearch com.microsoft.GreedySearch com.microsoft.Sampling "
                    "com.microsoft.WhisperBeamSearch",
                    op->def->type);
}

/* A block is checked even if it never runs, and one that is invalid keeps the model from loading.
 */
static void check_idle_block(pinner *p, const dx_block *block)
{
    dx_expr runs = dx_block_condition(p->analysis, block);
    bool is_ruled_out = runs && dx_is_refuted(dx_env_of(p->analysis), runs); /* By a later op. */
    for (uint32_t i = 0; i < block->ops.count; i++) {
        if ((is_ruled_out || !dx_has_run(p->analysis, block->ops.items[i])) &&
            !takes_any_shape(block->ops.items[i])) {
            dx_visit_ops(block, pin_operands, p);
            if (block->inputs.count && !keeps_shapes_to_itself(block->parent))
                pin_operands(p, block->parent);
            return;
        }
    }
}

bool dx_have_one_shape(const dx_shape *a, const dx_shape *b)
{
    return a && b && dx_is_ranked(a) && a->rank == b->rank &&
           (!a->rank || memcmp(a->dims, b->dims, (size_t)a->rank * sizeof *a->dims) == 0);
}

/* What is known of one branch of an early If is taken to hold for the other. */
static void check_if(pinner *p, const dx_op *op)
{
    const dx_block *then = dx_op_get_block(op, "then_branch"),
                   *otherwise = dx_op_get_block(op, "else_branch");
    for (uint32_t i = 0; op->version < BRANCHES_MAY_DIFFER && i < op->result_count; i++)
        if (!dx_have_one_shape(dx_onnx_shape(p->analysis, dx_block_output(then, i)),
                               dx_onnx_shape(p->analysis, dx_block_output(otherwise, i))))
            pin(p, &op->results[i]);
}

static bool declares_its_fixed_sizes(const dx_type *declared, const dx_shape *shape)
{
    if (!shape || !declared || !dx_is_ranked(shape) || declared->rank != shape->rank)
        return false;
    for (int i = 0; i < shape->rank; i++)
        if ((dx_is_small(shape->dims[i]) || dx_is_small(declared->dims[i])) &&
            declared->dims[i] != shape->dims[i])
            return false;
    return true;
}

/* The stacked result tells, unless its rank is unknown. */
static bool may_make_no_trip(const pinner *p, const dx_op *op, uint32_t stacked)
{
    const dx_shape *shape = dx_onnx_shape(p->analysis, &op->results[stacked]);
    return !shape || !dx_is_ranked(shape) || !shape->rank ||
           !dx_at_least(dx_env_of(p->analysis), shape->dims[0], 1);
}

/* After no trips, a stacked result has the rank and the sizes that were inferred for the body's
 * output, and 0 for the others. */
static void check_loop(pinner *p, const dx_op *op)
{
    const dx_block *body = dx_op_get_block(op, "body");
    for (uint32_t i = 0; i < op->result_count; i++) {
        const dx_value *item = dx_block_output(body, i + 1);
        if (item && i + 2 >= body->inputs.count && may_make_no_trip(p, op, i) &&
            !declares_its_fixed_sizes(item->type, dx_onnx_shape(p->analysis, item)))
            pin(p, item);
    }
}

static void check_op(pinner *p, dx_op *op)
{
    if (!dx_has_run(p->analysis, op))
        return;
    for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
        if (a->kind == DX_ATTRIBUTE_BLOCK)
            check_idle_block(p, a->block);
    if (dx_onnx_is(op, "If"))
        check_if(p, op);
    else if (dx_onnx_is(op, "Loop"))
        check_loop(p, op);
    else if (dx_reshape_fusion_risk(p->analysis, op) == DX_RISK_FROM_SIZES)
        pin_operands(p, op);
    else if (dx_is_fragile(p->analysis, op))
        pin(p, dx_op_result(op, 0));
    else if (dx_is_misjudged(p->analysis, op))
        memset(p->pinned, true, dx_graph_of(p->analysis)->value_count * sizeof *p->pinned);
}

void dx_onnx_pin_values(dx_analysis *analysis, dx_op *const *ops, uint32_t count, bool *pinned)
{
    pinner p = {.analysis = analysis, .pinned = pinned};
    for (uint32_t i = 0; i < count; i++)
        check_op(&p, ops[i]);
    pin_ancestors(&p);
    free(p.pending.items);
    dx_pin_twins(analysis, pinned);
}

bool dx_may_be_optional(const dx_value *value)
{
    const dx_op *op = value->op;
    if (!dx_names_meaning(&value->block->graph->op_defs, "Optional") || value->constant)
        return false;
    return !op || op->has_blocks || strcmp(op->def->type, "Optional") == 0 ||
           strcmp(op->def->type, "Identity") == 0;
}

bool dx_is_stacked_by_loop(const dx_value *value)
{
    const dx_block *body = value->block;
    if (!value->op || !body->parent || !dx_onnx_is(body->parent, "Loop"))
        return false;
    for (uint32_t i = body->inputs.count - 1; i < body->outputs.count; i++)
        if (body->outputs.items[i] == value)
            return true;
    return false;
}
