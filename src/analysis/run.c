/* Running one op's rule, and turning what it leaves into memos. */
#include "analysis/scope.h"
#include "analysis/state.h"

/* The body of a function that the model defines. */
static void infer_call(dx_rule *r, const dx_block *body)
{
    const dx_shape **inputs = dx_rule_alloc(r, body->inputs.count * sizeof(dx_shape *));
    for (uint32_t i = 0; inputs && i < body->inputs.count; i++)
        inputs[i] = dx_operand(r, (int)i);
    const dx_outcome *outputs = dx_infer_block(r, body, DX_TRUE, inputs);
    if (outputs)
        dx_set_outcomes(r, 0, outputs, (int)body->outputs.count);
}

static void believe_annotations(dx_rule *r)
{
    dx_analysis *analysis = r->analysis;
    bool is_declared = false;
    for (int i = 0; i < dx_result_count(r); i++) {
        *dx_result(r, i) = dx_declared_result(r, i);
        is_declared |= dx_result(r, i)->dtype || dx_result(r, i)->rank >= 0;
    }
    if (is_declared)
        dx_take_on_trust(r, "gives the types that the model declares");
    bool *warned = &analysis->warned_of_type.items[r->op->def->id];
    if (*warned)
        return;
    *warned = true;
    dx_text message = {.ctx = analysis->ctx};
    dx_text_put(&message, "no rule for ");
    dx_text_put_escaped(&message, r->op->def->type);
    dx_text_put(&message, " (first at ");
    dx_put_op_label(&message, r->op);
    dx_text_put(&message, "): only the model's annotations tell its shapes");
    dx_warn(analysis, &message);
}

static bool annotation_fits(dx_env *env, const dx_type *type, const dx_shape *shape)
{
    /* Paddle declares its empty scratch results as bytes, whatever they are. */
    bool is_empty = dx_is_ranked(shape) && shape->rank == 1 && shape->dims[0] == DX_ZERO;
    if (type->dtype && shape->dtype && type->dtype != shape->dtype && !is_empty)
        return false;
    if (type->is_sequence || type->rank < 0 || !dx_is_ranked(shape))
        return true;
    if (type->rank != shape->rank)
        return false;
    for (int i = 0; i < type->rank; i++)
        if (type->dims[i] && type->dims[i] != shape->dims[i] &&
            dx_eq(env, dx_simplify(env, type->dims[i]), shape->dims[i]) == DX_FALSE)
            return false;
    return true;
}

static void check_annotation(dx_analysis *analysis, const dx_value *value, const dx_shape *shape)
{
    if (annotation_fits(analysis->env, value->type, shape))
        return;
    dx_shape declared = dx_shape_of_type(analysis, value->type);
    dx_text message = {.ctx = analysis->ctx};
    dx_put_value_label(&message, value);
    dx_text_put(&message, " is annotated as ");
    dx_print_shape(analysis, &message, &declared);
    dx_text_put(&message, " but is ");
    dx_print_shape(analysis, &message, shape);
    dx_warn(analysis, &message);
}

static const dx_tensor *lost_operand(const dx_analysis *analysis, const dx_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (op->operands[i] && analysis->values.items[op->operands[i]->id].memo->lost)
            return analysis->values.items[op->operands[i]->id].memo->lost;
    return NULL;
}

static void report_loss(dx_analysis *analysis, const dx_value *value, const dx_tensor *lost)
{
    dx_text message = {.ctx = analysis->ctx};
    dx_text_put(&message, "the shape of ");
    dx_put_value_label(&message, value);
    dx_text_put(&message, " needs external data from '");
    dx_text_put_escaped(&message, lost->external->location);
    dx_text_format(&message, "': %s", lost->external->problem);
    dx_warn(analysis, &message);
}

static bool has_unknown_elements(const dx_shape *shape)
{
    for (int i = 0; shape->elements && i < shape->element_count; i++)
        if (!shape->elements[i])
            return true;
    return !shape->elements && dx_trackable_count(shape) > 0;
}

static void commit(dx_analysis *analysis, const dx_value *value, dx_shape *shape, dx_cause cause)
{
    const dx_tensor *lost =
        analysis->graph->load_external ? lost_operand(analysis, value->op) : NULL;
    if (lost && has_unknown_elements(shape))
        shape->lost = lost;
    bool has_unknowns = dx_name_unknowns(analysis, value, shape, cause) || shape->rank < 0;
    if (lost && has_unknowns)
        report_loss(analysis, value, lost);

    dx_shape *memo = (dx_shape *)dx_renormalise(analysis, shape);
    memo->clock = dx_env_clock(analysis->env);
    if (value->type && cause != DX_CAUSE_NO_RULE && !analysis->scope_depth)
        check_annotation(analysis, value, memo);
    dx_value_state *state = &analysis->values.items[value->id];
    if (!state->stated)
        state->memo = state->first = memo;
}

bool dx_has_rule(const dx_op *op)
{
    return op->def->host_rule || op->def->record.infer ||
           (op->has_blocks && dx_op_get_block(op, DX_FUNCTION_BODY));
}

static dx_shape *apply_rule(dx_analysis *analysis, const dx_op *op, dx_motion *motion)
{
    dx_rule r = {.env = analysis->env, .op = op, .analysis = analysis, .motion = motion};
    r.results = dx_arena_alloc(&analysis->arena, op->result_count * sizeof *r.results);
    if (!r.results)
        return NULL;
    const dx_op_def *def = op->def;
    dx_shape blank = {.kind = DX_SHAPE_TENSOR, .rank = DX_UNKNOWN_RANK};
    if (!def->host_rule && dx_has_operand(&r, 0))
        blank.dtype = analysis->values.items[op->operands[0]->id].memo->dtype;
    for (uint32_t i = 0; i < op->result_count; i++)
        r.results[i] = blank;

    if (def->host_rule) {
        def->host_rule(&r, def->user);
    } else if (def->record.infer) {
        r.variant = def->record.variant;
        def->record.infer(&r);
    } else if (dx_has_rule(op)) {
        infer_call(&r, dx_op_get_block(op, DX_FUNCTION_BODY));
    } else {
        believe_annotations(&r);
    }
    if (r.stopped)
        dx_leave_unchecked(&r, "has ranks, axes or sizes that its rule cannot follow");
    return r.results;
}

void dx_run_rule(dx_analysis *analysis, const dx_op *op)
{
    ((dx_op *)op)->observed = true;
    analysis->rule_runs++;
    uint32_t journal_length = analysis->journal.count;
    if (!op->block->parent)
        analysis->running = op;
    analysis->runs.items[op->id].notes = NULL;
    dx_shape *results = apply_rule(analysis, op, NULL);
    dx_cause cause = dx_has_rule(op) ? DX_CAUSE_CONTENTS : DX_CAUSE_NO_RULE;
    for (uint32_t i = 0; i < op->result_count && !dx_has_failed(analysis); i++)
        commit(analysis, &op->results[i], &results[i], cause);
    if (!op->block->parent) {
        dx_run *run = &analysis->runs.items[op->id];
        run->journal_length = analysis->journal.count & INT32_MAX;
        run->found_facts = analysis->journal.count > journal_length;
        analysis->running = NULL;
    }
}

const dx_shape *dx_dry_run_rule(dx_analysis *analysis, const dx_op *op, dx_motion *motion)
{
    if (dx_env_checkpoint(analysis->env) != DX_OK)
        return NULL;
    dx_status failure = analysis->failure;
    const char *message = analysis->failure_message;
    dx_guard unmet = analysis->unmet;
    uint32_t guards = analysis->guards.count;
    dx_run run = analysis->runs.items[op->id];
    analysis->failure = DX_OK;
    analysis->scope_depth++;

    const dx_shape *results = apply_rule(analysis, op, motion);

    analysis->scope_depth--;
    analysis->guards.count = guards;
    analysis->runs.items[op->id] = run;
    analysis->unmet = unmet;
    analysis->failure_message = message;
    analysis->failure = failure;
    dx_env_rollback(analysis->env);
    return results;
}

const dx_shape *dx_dry_run_with(dx_analysis *analysis, const dx_op *op, const dx_value *operand,
                                const dx_shape *shape)
{
    const dx_shape **memo = &analysis->values.items[operand->id].memo, *own = *memo;
    *memo = shape;
    const dx_shape *results = dx_dry_run_rule(analysis, op, NULL);
    *memo = own;
    return results;
}

void dx_apply_rule_to(dx_rule *r, void (*rule)(dx_rule *r), const dx_shape *first)
{
    for (int i = 1; i < dx_operand_count(r); i++)
        r->stopped |= r->op->operands[i] == r->op->operands[0];
    if (r->stopped)
        return;
    const dx_shape **memo = &r->analysis->values.items[r->op->operands[0]->id].memo, *own = *memo;
    *memo = first;
    rule(r);
    *memo = own;
}
