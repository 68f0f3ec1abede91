/* An analysis's life: what the caller states, and starting again from it. */
#include "analysis/state.h"

#include "ir/aliases.h"

static void free_analysis(void *state)
{
    dx_analysis *analysis = state;
    dx_free_symbols(analysis);
    dx_env_free(analysis->env);
    free(analysis->stated_facts.items);
    free(analysis->stated_values.items);
    free(analysis->warned_of_type.items);
    free(analysis->reals.items);
    free(analysis->values.items);
    free(analysis->op_states.items);
    free(analysis->guards.items);
    free(analysis->kept_guards.items);
    free(analysis->checkpoints.items);
    free(analysis->runs.items);
    free(analysis->conditions.items);
    free(analysis->empty_dims.items);
    free(analysis->journal.items);
    free(analysis->warnings.items);
    free(analysis->frames.items);
    free(analysis->captures.items);
    dx_arena_free(&analysis->arena);
    free(analysis);
}

dx_analysis *dx_graph_analysis(dx_graph *graph)
{
    if (!graph || graph->analysis.state)
        return graph ? graph->analysis.state : NULL;
    dx_analysis *analysis = dx_alloc_zeroed(graph->ctx, 1, sizeof *analysis);
    if (!analysis)
        return NULL;
    analysis->ctx = analysis->arena.ctx = graph->ctx;
    analysis->graph = graph;

    graph->analysis = (dx_attachment){analysis, free_analysis};
    return analysis;
}

static const char *keep(dx_analysis *analysis, dx_text *message)
{
    const char *kept =
        dx_arena_string(&analysis->arena, dx_text_view(message), message->bytes.count);
    dx_text_free(message);
    return kept ? kept : "";
}

void dx_fail_analysis(dx_analysis *analysis, dx_status status, dx_text *message)
{
    analysis->failure_message = keep(analysis, message);
    analysis->failure = status;
}

void dx_warn(dx_analysis *analysis, dx_text *message)
{
    const char *kept = keep(analysis, message);
    (void)dx_vec_push(analysis->ctx, analysis->warnings, kept);
}

static dx_status status_of(dx_analysis *analysis)
{
    if (analysis->failure)
        return dx_fail(analysis->ctx, analysis->failure, "%s", analysis->failure_message);
    return dx_memory_status(analysis->ctx);
}

static void schedule_restart(dx_analysis *analysis)
{
    dx_env_free(analysis->env);
    analysis->env = NULL;
}

static void contradict(dx_analysis *analysis, dx_expr condition)
{
    dx_text message = {.ctx = analysis->ctx};
    dx_text_put(&message, "'");
    dx_print(analysis->env, &message, condition);
    dx_text_put(&message,
                "' cannot hold, given the other assumptions and that sizes are not negative");
    dx_fail_analysis(analysis, DX_ERROR_CONTRADICTION, &message);
}

static void seed_sizes(dx_analysis *analysis, const dx_shape *shape)
{
    for (int i = 0; i < shape->rank && !dx_has_failed(analysis); i++) {
        dx_expr is_size = dx_is_nonnegative(dx_root_env(analysis->ctx), shape->dims[i]);
        if (dx_simplify(analysis->env, is_size) != DX_TRUE && !dx_learn_fact(analysis, is_size))
            contradict(analysis, is_size);
    }
}

static void seed_value(dx_analysis *analysis, const dx_value *value, dx_shape shape, dx_cause cause)
{
    dx_name_unknowns(analysis, value, &shape, cause);
    dx_claim_symbols(analysis, value, &shape, cause);
    shape.clock = 0;
    dx_value_state *state = &analysis->values.items[value->id];
    state->memo = state->first = dx_copy_shape(analysis, &shape);
}

static dx_expr least_by_default(const dx_analysis *analysis, dx_expr dim)
{
    for (uint32_t i = 0; i < analysis->empty_dims.count; i++)
        if (analysis->empty_dims.items[i] == dim)
            return DX_ZERO;
    return DX_ONE;
}

/* The default is for the dims that the caller has left without a lower bound. They are all chosen
 * before any is applied, since each would bound others. */
static void seed_defaults(dx_analysis *analysis, dx_value *const *inputs, uint32_t count)
{
    dx_env *env = analysis->env;
    DX_VEC(dx_expr) unbounded = {0};
    for (uint32_t i = 0; i < count && !dx_has_failed(analysis); i++) {
        const dx_shape *shape = analysis->values.items[inputs[i]->id].memo;
        for (int axis = 0; axis < dx_shape_rank(shape); axis++)
            if (dx_interval_of(env, dx_simplify(env, shape->dims[axis])).lo == -DX_INFINITY)
                (void)dx_vec_push(analysis->ctx, unbounded, shape->dims[axis]);
    }
    for (uint32_t i = 0; i < unbounded.count; i++) {
        dx_expr positive = dx_le(env, least_by_default(analysis, unbounded.items[i]),
                                 dx_simplify(env, unbounded.items[i]));
        if (!analysis->stated_facts.count || !dx_is_refuted(env, positive))
            dx_add_guard(analysis, (dx_guard){.condition = positive, .kind = DX_GUARD_DEFAULT});
    }
    free(unbounded.items);
}

static void seed_new_inputs(dx_analysis *analysis)
{
    const dx_block *top = analysis->graph->top;
    uint32_t count = top->inputs.count - analysis->seeded_inputs;
    if (!count)
        return;
    dx_value *const *inputs = top->inputs.items + analysis->seeded_inputs;
    analysis->seeded_inputs = top->inputs.count;
    for (uint32_t i = 0; i < count; i++) {
        const dx_shape *stated = analysis->values.items[inputs[i]->id].stated;
        inputs[i]->observed = true;
        seed_value(analysis, inputs[i],
                   stated ? *stated : dx_shape_of_type(analysis, inputs[i]->type), DX_CAUSE_INPUT);
    }
    if (!analysis->premises.allows_empty_inputs)
        seed_defaults(analysis, inputs, count);
    for (uint32_t i = 0; i < count && !dx_has_failed(analysis); i++) {
        dx_value_state *state = &analysis->values.items[inputs[i]->id];
        seed_sizes(analysis, state->memo);
        state->first = dx_renormalise(analysis, state->memo);
    }
}

static void seed_stated_value(dx_analysis *analysis, const dx_value *value)
{
    const dx_value_state *state = &analysis->values.items[value->id];
    if (state->memo)
        return; /* It is an input. */
    seed_value(analysis, value, *state->stated, DX_CAUSE_STATED);
    if (state->memo)
        seed_sizes(analysis, state->memo);
}

static void restart(dx_analysis *analysis)
{
    analysis->env = dx_env_new(analysis->ctx);
    if (!analysis->env)
        return;
    for (uint32_t i = 0; i < analysis->values.count; i++)
        analysis->values.items[i] = (dx_value_state){.stated = analysis->values.items[i].stated};
    for (uint32_t i = 0; i < analysis->op_states.count; i++)
        analysis->op_states.items[i] = DX_OP_NEW;
    for (uint32_t i = 0; i < analysis->warned_of_type.count; i++)
        analysis->warned_of_type.items[i] = false;
    dx_forget_claims(analysis);
    analysis->guards.count = analysis->warnings.count = analysis->journal.count = 0;
    analysis->restarts++;
    analysis->seeded_inputs = analysis->ops_in_order = 0;
    analysis->queried_lazily = analysis->has_looked_ahead = false;
    analysis->failure = DX_OK;
    analysis->unmet = (dx_guard){0};
    analysis->revision = dx_revision_of(analysis->graph);

    for (uint32_t i = 0; i < analysis->stated_facts.count && !analysis->failure; i++) {
        dx_stated_fact fact = analysis->stated_facts.items[i];
        if (fact.solve_for)
            dx_learn_symbol(analysis, fact.solve_for);
        if (!dx_add_guard(analysis,
                          (dx_guard){.condition = fact.condition, .kind = DX_GUARD_STATED}))
            contradict(analysis, fact.condition);
    }
    seed_new_inputs(analysis);
    for (uint32_t i = 0; i < analysis->stated_values.count; i++)
        seed_stated_value(analysis, analysis->stated_values.items[i]);
    for (uint32_t i = 0; i < analysis->kept_guards.count && !analysis->failure; i++)
        if (!dx_add_guard(analysis, analysis->kept_guards.items[i]))
            contradict(analysis, analysis->kept_guards.items[i].condition);
}

static void catch_up(dx_analysis *analysis)
{
    dx_graph *graph = analysis->graph;
    analysis->queried_lazily |= analysis->ops_in_order != 0;
    if (analysis->revision != dx_revision_of(graph) || analysis->failure ||
        analysis->has_looked_ahead || (analysis->env && !dx_invalidate(analysis, UINT32_MAX)))
        schedule_restart(analysis);
    graph->changed.count = 0;
    graph->is_reordered = false;
}

dx_status dx_prepare(dx_analysis *analysis)
{
    if (!analysis)
        return DX_ERROR_ARGUMENT;
    dx_context *ctx = analysis->ctx;
    dx_graph *graph = analysis->graph;
    if (analysis->frames.count)
        return dx_fail(ctx, DX_ERROR_ARGUMENT, "a rule cannot query the analysis that runs it");
    dx_find_overwrites(graph);
    if (!dx_vec_extend(ctx, analysis->values, graph->value_count) ||
        !dx_vec_extend(ctx, analysis->op_states, graph->op_count) ||
        !dx_vec_extend(ctx, analysis->runs, graph->op_count) ||
        !dx_vec_extend(ctx, analysis->warned_of_type, graph->op_defs.all.count) ||
        ctx->out_of_memory)
        return DX_ERROR_MEMORY;
    if (analysis->revision != dx_revision_of(graph) || graph->changed.count || graph->is_reordered)
        catch_up(analysis);
    if (!analysis->env)
        restart(analysis);
    else
        seed_new_inputs(analysis);
    return status_of(analysis);
}

/* A contradiction is no obstacle to stating something, which may be what removes it. */
static bool is_open_to_change(dx_analysis *analysis)
{
    dx_status status = dx_prepare(analysis);
    return status != DX_ERROR_ARGUMENT && status != DX_ERROR_MEMORY;
}

static dx_status why_closed(const dx_analysis *analysis)
{
    return analysis ? analysis->ctx->status : DX_ERROR_ARGUMENT;
}

static bool owns(dx_analysis *analysis, const dx_value *value)
{
    if (value->block->graph != analysis->graph)
        dx_fail(analysis->ctx, DX_ERROR_ARGUMENT, "the value belongs to another graph");
    return value->block->graph == analysis->graph;
}

void dx_state_fact(dx_analysis *analysis, dx_expr condition)
{
    if (condition &&
        dx_vec_push(analysis->ctx, analysis->stated_facts, (dx_stated_fact){condition}))
        schedule_restart(analysis);
}

void dx_retract_facts(dx_analysis *analysis, uint32_t first)
{
    if (first < analysis->stated_facts.count) {
        analysis->stated_facts.count = first;
        schedule_restart(analysis);
    }
}

static dx_status add_to_what_is_known(dx_analysis *analysis, dx_stated_fact fact)
{
    if (dx_is_refuted(analysis->env, fact.condition))
        return dx_env_assume(analysis->env, fact.condition); /* For its message. */
    analysis->queried_lazily = true;
    if (dx_vec_push(analysis->ctx, analysis->stated_facts, fact))
        dx_add_guard(analysis, (dx_guard){.condition = fact.condition, .kind = DX_GUARD_STATED});
    return dx_memory_status(analysis->ctx);
}

static dx_status state_fact(dx_analysis *analysis, dx_stated_fact fact)
{
    if (analysis->checkpoints.count && !analysis->failure && !fact.solve_for)
        return add_to_what_is_known(analysis, fact);
    if (!dx_vec_push(analysis->ctx, analysis->stated_facts, fact))
        return DX_ERROR_MEMORY;
    schedule_restart(analysis);
    dx_status status = dx_prepare(analysis);
    if (status != DX_OK)
        dx_retract_facts(analysis, analysis->stated_facts.count - 1);
    return status;
}

dx_status dx_analysis_assume(dx_analysis *analysis, dx_expr condition)
{
    if (!analysis || !dx_check_expr(analysis->ctx, condition) || !is_open_to_change(analysis))
        return why_closed(analysis);
    return state_fact(
        analysis,
        (dx_stated_fact){dx_as_condition(dx_root_env(analysis->ctx), condition), DX_NO_EXPR});
}

dx_status dx_assume_together(dx_analysis *analysis, const dx_expr *conditions, uint32_t count)
{
    if (!is_open_to_change(analysis))
        return why_closed(analysis);
    uint32_t first = analysis->stated_facts.count;
    dx_status status = DX_OK;
    for (uint32_t i = 0; i < count && status == DX_OK; i++)
        if (analysis->checkpoints.count)
            status = dx_analysis_assume(analysis, conditions[i]);
        else
            dx_state_fact(analysis, conditions[i]);
    if (count && status == DX_OK)
        status = dx_prepare(analysis);
    if (status != DX_OK)
        dx_retract_facts(analysis, first);
    return status;
}

dx_status dx_analysis_substitute(dx_analysis *analysis, dx_expr symbol, dx_expr value)
{
    dx_expr equal = analysis ? dx_expr_equal(analysis->ctx, symbol, value) : DX_NO_EXPR;
    if (!equal || !is_open_to_change(analysis))
        return why_closed(analysis);
    if (dx_expr_get_kind(analysis->ctx, symbol) != DX_EXPR_SYMBOL)
        return dx_fail(analysis->ctx, DX_ERROR_ARGUMENT, "only a symbol can be substituted");
    return state_fact(analysis, (dx_stated_fact){equal, symbol});
}

dx_status dx_analysis_allow_empty_inputs(dx_analysis *analysis, bool allowed)
{
    if (!is_open_to_change(analysis))
        return why_closed(analysis);
    if (analysis->premises.allows_empty_inputs != allowed)
        schedule_restart(analysis);
    analysis->premises.allows_empty_inputs = allowed;
    return DX_OK;
}

void dx_let_be_empty(dx_analysis *analysis, dx_expr dim)
{
    if (dx_vec_push(analysis->ctx, analysis->empty_dims, dim))
        schedule_restart(analysis);
}

void dx_forbid_empty(dx_analysis *analysis, dx_expr dim)
{
    for (uint32_t i = analysis->empty_dims.count; i-- > 0;)
        if (analysis->empty_dims.items[i] == dim)
            analysis->empty_dims.items[i] =
                analysis->empty_dims.items[--analysis->empty_dims.count];
    schedule_restart(analysis);
}

dx_premises dx_set_premises(dx_analysis *analysis, dx_premises premises)
{
    dx_premises old = analysis->premises;
    analysis->premises = premises;
    dx_outdate_graph(analysis->graph);
    return old;
}

dx_status dx_analysis_set(dx_analysis *analysis, const dx_value *value, const dx_shape *shape)
{
    if (!is_open_to_change(analysis) || (value && !owns(analysis, value)))
        return why_closed(analysis);
    if (!value || !shape)
        return dx_fail(analysis->ctx, DX_ERROR_ARGUMENT, "a value or its shape is missing");
    dx_value_state *state = &analysis->values.items[value->id];
    if (!state->stated && !dx_vec_push(analysis->ctx, analysis->stated_values, value))
        return DX_ERROR_MEMORY;
    state->stated = shape;
    analysis->queried_lazily = true;
    if (state->memo || analysis->failure)
        schedule_restart(analysis);
    else
        seed_stated_value(analysis, value);
    return dx_prepare(analysis);
}

dx_op_def *dx_redefine_op(dx_analysis *analysis, const char *op_type)
{
    dx_op_def *def = dx_op_def_of(analysis->graph, op_type, strlen(op_type));
    if (!def || !is_open_to_change(analysis))
        return NULL;
    analysis->graph->has_new_overwrites = true;
    schedule_restart(analysis);
    return def;
}

bool dx_analysis_has(dx_analysis *analysis, const dx_value *value)
{
    return value && dx_prepare(analysis) == DX_OK && owns(analysis, value) &&
           analysis->values.items[value->id].memo;
}

dx_status dx_analysis_infer(dx_analysis *analysis, const dx_value *value)
{
    if (dx_prepare(analysis) != DX_OK || (value && !owns(analysis, value)))
        return why_closed(analysis);
    uint64_t runs = analysis->rule_runs;
    if (value)
        dx_infer_value(analysis, value);
    analysis->queried_lazily |= analysis->rule_runs != runs;
    return status_of(analysis);
}

static void warn_of_fixed_dims(dx_analysis *analysis, const dx_value *input)
{
    const dx_shape *declared = analysis->values.items[input->id].first;
    for (int axis = 0; axis < dx_shape_rank(declared); axis++) {
        dx_expr size = dx_simplify(analysis->env, declared->dims[axis]);
        if (size == declared->dims[axis] || !dx_is_small(size))
            continue;
        dx_text message = {.ctx = analysis->ctx};
        dx_text_format(&message, "axis %d of ", axis);
        dx_put_value_label(&message, input);
        dx_text_put(&message, " is declared as ");
        dx_print(analysis->env, &message, declared->dims[axis]);
        dx_text_format(&message, ", but the graph runs only if it is %d",
                       (int)dx_small_value(size));
        dx_warn(analysis, &message);
    }
}

static void warn_of_new_version(dx_analysis *analysis, const dx_block *top)
{
    for (uint32_t i = 0; i < top->ops.count; i++) {
        const dx_op *op = top->ops.items[i];
        const dx_dialect *dialect = op->def->dialect;
        if (!dialect || op->version <= dialect->newest_version || dx_is_of_known_version(op))
            continue;
        dx_text message = {.ctx = analysis->ctx};
        dx_text_format(&message, "the model has opset %d, and the rules were written for up to %d",
                       op->version, dialect->newest_version);
        dx_warn(analysis, &message);
        return;
    }
}

static dx_status infer_once(dx_analysis *analysis, uint64_t most_work)
{
    if (!is_open_to_change(analysis))
        return why_closed(analysis);
    if (analysis->queried_lazily)
        schedule_restart(analysis);
    if (dx_prepare(analysis) != DX_OK)
        return why_closed(analysis);
    const dx_block *top = analysis->graph->top;
    bool is_first_pass = !analysis->ops_in_order && top->ops.count;
    if (is_first_pass)
        warn_of_new_version(analysis, top);
    uint64_t start = dx_work_done(analysis->env);
    while (analysis->ops_in_order < top->ops.count && !dx_has_failed(analysis) &&
           dx_work_done(analysis->env) - start <= most_work)
        dx_infer_op(analysis, top->ops.items[analysis->ops_in_order++]);
    for (uint32_t i = 0; is_first_pass && i < top->inputs.count && !dx_has_failed(analysis); i++)
        warn_of_fixed_dims(analysis, top->inputs.items[i]);
    return status_of(analysis);
}

/* A rule may outdate what came before it: see dx_note_new_shape. */
static dx_status infer_in_order(dx_analysis *analysis, uint64_t most_work)
{
    dx_status status;
    do
        status = infer_once(analysis, most_work);
    while (status != DX_ERROR_ARGUMENT && status != DX_ERROR_MEMORY &&
           analysis->revision != dx_revision_of(analysis->graph));
    return status;
}

dx_status dx_analysis_infer_all(dx_analysis *analysis)
{
    return infer_in_order(analysis, UINT64_MAX);
}

bool dx_infers_all_within(dx_analysis *analysis, uint64_t most_work)
{
    return infer_in_order(analysis, most_work) == DX_OK &&
           analysis->ops_in_order == analysis->graph->top->ops.count;
}

uint64_t dx_analysis_rule_runs(const dx_analysis *analysis)
{
    return analysis ? analysis->rule_runs : 0;
}

size_t dx_analysis_warning_count(const dx_analysis *analysis)
{
    return analysis ? analysis->warnings.count : 0;
}

const char *dx_analysis_warning(const dx_analysis *analysis, size_t index)
{
    return index < dx_analysis_warning_count(analysis) ? analysis->warnings.items[index] : NULL;
}
