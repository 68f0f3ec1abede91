/* Which sizes a run asks its host for, and what it computes from the answers. */
#include "runtime/plan/contents.h"
#include "runtime/plan/plan.h"

static dx_expr presented(const dx_plan *plan, dx_expr e)
{
    return dx_present(dx_env_of(plan->analysis), e);
}

/* Symbols that a run needs */

static void want_symbol(void *user, dx_expr symbol)
{
    dx_plan *plan = user;
    const dx_origin *origin = dx_origin_of(plan->analysis, symbol);
    if (!origin || !dx_vec_extend(plan->ctx, plan->symbol_phases, (symbol >> 1) + 1U) ||
        plan->symbol_phases.items[symbol >> 1])
        return;
    plan->symbol_phases.items[symbol >> 1] = DX_NO_PHASE + 1U;
    dx_location *location = &plan->locations[origin->value->id];
    dx_wanted wanted = {location->wanted, symbol};
    location->wanted = dx_arena_copy(&plan->arena, &wanted, sizeof wanted);
}

static void want(dx_plan *plan, const dx_expr *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        dx_visit_symbols(dx_env_of(plan->analysis), presented(plan, list[i]), want_symbol, plan);
}

static void want_shape(dx_plan *plan, const dx_value *value)
{
    const dx_shape *shape = dx_current_shape(plan->analysis, value);
    dx_expr elements[DX_MAX_ELEMENTS];
    if (dx_is_ranked(shape))
        want(plan, shape->dims, (size_t)shape->rank);
    int count = value->op && dx_is_known_on_host(plan->analysis, value->op)
                    ? dx_list_symbolic_elements(plan->analysis, shape, elements)
                    : 0;
    want(plan, elements, count > 0 ? (size_t)count : 0);
}

void dx_list_layout(dx_plan *plan, const dx_strided *part, dx_exprs *figures)
{
    for (int i = -1; part->base && i < 2 * part->rank; i++)
        (void)dx_vec_push(plan->ctx, *figures,
                          i < 0            ? part->offset
                          : i < part->rank ? part->dims[i]
                                           : part->strides[i - part->rank]);
}

void dx_want_symbols(dx_plan *plan, const dx_fusion *fusion, dx_op_list order)
{
    const dx_block *top = dx_graph_of(plan->analysis)->top;
    for (uint32_t i = 0; i < top->inputs.count; i++)
        want_shape(plan, top->inputs.items[i]);
    for (uint32_t i = 0; i < order.count; i++)
        for (uint32_t j = 0; j < order.items[i]->result_count; j++)
            want_shape(plan, &order.items[i]->results[j]);
    dx_guard_span guards = dx_guards_of(plan->analysis);
    for (uint32_t i = 0; i < guards.count; i++)
        dx_visit_symbols(dx_env_of(plan->analysis), guards.items[i].condition, want_symbol, plan);
    dx_exprs figures = {0};
    for (size_t i = 0; i < plan->launcher->count; i++)
        dx_list_figures(&plan->launcher->launches[i], &figures);
    for (uint32_t i = 0; i < fusion->stages.count; i++)
        for (int part = 0; fusion->stages.items[i].matmul && part <= DX_MATMUL_RESULT; part++)
            dx_list_layout(plan, &fusion->stages.items[i].matmul->parts[part], &figures);
    want(plan, figures.items, figures.count);
    free(figures.items);
}

/* `first` is the question about the value's first axis. */
static void ask_for(dx_plan *plan, dx_phase *phase, dx_expr symbol, uint32_t first)
{
    const dx_origin *origin = dx_origin_of(plan->analysis, symbol);
    dx_question question = {origin->value, origin->position, origin->is_element, symbol};
    if (origin->is_element)
        (void)dx_vec_push(plan->ctx, phase->questions, question);
    else if (origin->position >= 0 &&
             origin->position < dx_current_shape(plan->analysis, origin->value)->rank &&
             !phase->questions.items[first + (uint32_t)origin->position].symbol)
        phase->questions.items[first + (uint32_t)origin->position] = question;
    else
        return;
    plan->symbol_phases.items[symbol >> 1] = plan->phases.count;
}

static int rank_to_ask(dx_plan *plan, const dx_value *value)
{
    const dx_shape *shape = dx_current_shape(plan->analysis, value);
    return dx_is_ranked(shape) && shape->presence == DX_PRESENT ? shape->rank : -1;
}

void dx_start_phase(dx_plan *plan, dx_step *step)
{
    const dx_value **outputs = step->values + step->input_count;
    bool asks = step->kind == DX_STEP_INPUTS;
    for (uint32_t i = 0; i < step->output_count; i++)
        asks |= plan->locations[outputs[i]->id].wanted && rank_to_ask(plan, outputs[i]) >= 0;
    if (!asks || !dx_vec_push(plan->ctx, plan->phases, (dx_phase){0}))
        return;
    step->figures.phase = plan->phases.count - 1;
    dx_phase *phase = &plan->phases.items[step->figures.phase];
    for (uint32_t i = 0; i < step->output_count; i++)
        for (int axis = 0; axis < rank_to_ask(plan, outputs[i]); axis++)
            (void)dx_vec_push(plan->ctx, phase->questions, (dx_question){outputs[i], axis});
    for (uint32_t i = 0, first = 0; i < step->output_count && !plan->ctx->out_of_memory; i++) {
        int rank = rank_to_ask(plan, outputs[i]);
        for (const dx_wanted *w = plan->locations[outputs[i]->id].wanted; w && rank >= 0;
             w = w->next)
            ask_for(plan, phase, w->symbol, first);
        first += rank > 0 ? (uint32_t)rank : 0;
    }
}

/* What each phase computes */

typedef struct latest {
    const dx_plan *plan;
    uint32_t phase;
} latest;

static void note_phase(void *user, dx_expr symbol)
{
    latest *l = user;
    uint32_t node = symbol >> 1,
             known = node < l->plan->symbol_phases.count ? l->plan->symbol_phases.items[node] : 0,
             phase = known ? known - 1 : DX_NO_PHASE;
    l->phase = phase > l->phase ? phase : l->phase;
}

static uint32_t phase_as_written(const dx_plan *plan, dx_expr e)
{
    latest l = {plan, e && plan->phases.count ? 0 : DX_NO_PHASE};
    dx_visit_symbols(dx_env_of(plan->analysis), e, note_phase, &l);
    return l.phase;
}

dx_figures dx_add_figures(dx_plan *plan, const dx_expr *list, size_t count)
{
    dx_figures figures = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t phase = phase_as_written(plan, presented(plan, list[i]));
        figures.phase = phase > figures.phase ? phase : figures.phase;
    }
    if (figures.phase >= plan->phases.count)
        return (dx_figures){DX_NO_PHASE};
    dx_phase *phase = &plan->phases.items[figures.phase];
    figures.first = phase->results.count;
    for (size_t i = 0; i < count; i++)
        (void)dx_vec_push(plan->ctx, phase->results, presented(plan, list[i]));
    return figures;
}

const int64_t *dx_read_figures(const dx_plan *plan, dx_figures figures)
{
    return figures.phase < plan->reported_phases
               ? plan->phases.items[figures.phase].values + figures.first
               : NULL;
}

/* One on a size inside a subgraph or a sequence is left to the host's op. */
static void add_guard(dx_plan *plan, dx_expr condition)
{
    uint32_t phase = phase_as_written(plan, condition);
    if (phase != DX_NO_PHASE && condition != DX_TRUE)
        (void)dx_vec_push(plan->ctx, plan->phases.items[phase].guards, condition);
}

typedef struct restatement {
    const dx_plan *plan;
    dx_expr condition;
} restatement;

static void restate(void *user, dx_expr symbol)
{
    restatement *r = user;
    dx_expr value = presented(r->plan, dx_simplify(dx_env_of(r->plan->analysis), symbol));
    if (value != symbol)
        r->condition = dx_expr_substitute(r->plan->ctx, r->condition, &symbol, &value, 1);
}

/* Given `n <= 8` and `n == seq`, a kernel that runs before `n` is known may rely on `seq <= 8`. */
static void add_guards(dx_plan *plan)
{
    dx_guard_span guards = dx_guards_of(plan->analysis);
    for (uint32_t i = 0; i < guards.count; i++)
        add_guard(plan, guards.items[i].condition);
    for (uint32_t i = 0; i < guards.count; i++) {
        restatement r = {plan, guards.items[i].condition};
        uint32_t phase = phase_as_written(plan, r.condition);
        if (phase)
            dx_visit_symbols(dx_env_of(plan->analysis), r.condition, restate, &r);
        if (phase_as_written(plan, r.condition) < phase)
            add_guard(plan, r.condition);
    }
}

static void make_room(dx_plan *plan, size_t arguments, size_t results)
{
    size_t registers = dx_program_register_count(plan->program);
    plan->arguments =
        dx_arena_zeroed(&plan->arena, (arguments + registers + results + 1) * sizeof(int64_t));
    if (!plan->arguments)
        return;
    plan->registers = plan->arguments + arguments;
    plan->results = plan->registers + registers;
    int64_t *next_argument = plan->arguments, *next_result = plan->results;
    for (dx_phase *p = plan->phases.items; p < plan->phases.items + plan->phases.count; p++) {
        p->arguments = next_argument;
        p->values = next_result;
        next_argument += p->questions.count;
        next_result += p->results.count;
    }
    for (const dx_step *s = plan->steps.items; s < plan->steps.items + plan->steps.count; s++)
        if (s->kind == DX_STEP_LAUNCH)
            dx_point_at_figures(&plan->launcher->launches[s->group],
                                plan->phases.items[s->figures.phase].values + s->figures.first);
}

bool dx_compile_phases(dx_plan *plan)
{
    add_guards(plan);
    dx_program_part *parts = dx_arena_alloc(&plan->arena, plan->phases.count * sizeof *parts);
    size_t arguments = 0, results = 0;
    for (uint32_t i = 0; i < plan->phases.count && parts; i++) {
        const dx_phase *p = &plan->phases.items[i];
        dx_expr *symbols = dx_arena_alloc(&plan->arena, p->questions.count * sizeof *symbols);
        for (uint32_t j = 0; symbols && j < p->questions.count; j++)
            symbols[j] = p->questions.items[j].symbol;
        parts[i] = (dx_program_part){symbols,          p->guards.items,
                                     p->results.items, p->questions.count,
                                     p->guards.count,  p->results.count};
        arguments += p->questions.count;
        results += p->results.count;
    }
    if (!plan->ctx->out_of_memory)
        plan->program = dx_compile_parts(plan->ctx, parts, plan->phases.count);
    if (plan->program)
        make_room(plan, arguments, results);
    return plan->arguments != NULL;
}

/* At run time */

static const dx_phase *phase_started_by(const dx_step *step)
{
    return step && step->kind != DX_STEP_LAUNCH && step->figures.phase != DX_NO_PHASE
               ? &step->plan->phases.items[step->figures.phase]
               : NULL;
}

const dx_value *dx_step_question(const dx_step *step, size_t index, int *axis, int *element)
{
    const dx_phase *phase = phase_started_by(step);
    if (!phase || index >= phase->questions.count)
        return NULL;
    dx_question question = phase->questions.items[index];
    if (axis)
        *axis = question.is_element ? -1 : question.position;
    if (element)
        *element = question.is_element ? question.position : -1;
    return question.value;
}

static dx_status refuse_dim(dx_plan *plan, dx_question question, int64_t answer, int64_t expected)
{
    dx_text text = {.ctx = plan->ctx};
    dx_text_format(&text, "axis %d of ", question.position);
    dx_put_value_label(&text, question.value);
    dx_text_format(&text, " is %lld, but must be ", (long long)answer);
    if (answer < 0)
        dx_text_put(&text, "at least 0");
    else
        dx_text_format(&text, "%lld", (long long)expected);
    dx_fail(plan->ctx, DX_ERROR_CONTRADICTION, "%s", dx_text_view(&text));
    dx_text_free(&text);
    return DX_ERROR_CONTRADICTION;
}

/* A dim that binds no symbol has to be what the others make it. */
static dx_status check_dims(dx_plan *plan, const dx_phase *phase)
{
    for (uint32_t i = 0; i < phase->questions.count && !phase->questions.items[i].is_element; i++) {
        dx_question question = phase->questions.items[i];
        const int64_t *sizes = dx_read_figures(plan, plan->locations[question.value->id].sizes);
        int64_t answer = phase->arguments[i],
                expected = sizes ? sizes[1 + question.position] : answer;
        if (answer < 0 || answer != expected)
            return refuse_dim(plan, question, answer, expected);
    }
    return DX_OK;
}

dx_status dx_step_report(dx_step *step, const int64_t *answers)
{
    const dx_phase *phase = phase_started_by(step);
    if (!phase)
        return step ? DX_OK : DX_ERROR_ARGUMENT;
    dx_plan *plan = step->plan;
    uint32_t index = step->figures.phase;
    if (index > plan->reported_phases)
        return dx_fail(plan->ctx, DX_ERROR_ARGUMENT, "an earlier step has not been reported");
    plan->reported_phases = index;
    if (phase->questions.count && !answers)
        return dx_fail(plan->ctx, DX_ERROR_ARGUMENT, "the answers are missing");
    for (uint32_t i = 0; i < phase->questions.count; i++)
        phase->arguments[i] = answers[i];
    const char *refusal =
        dx_run_part(plan->program, index, plan->arguments, plan->registers, plan->results);
    if (refusal)
        return dx_fail(plan->ctx, DX_ERROR_CONTRADICTION, "%s", refusal);
    plan->reported_phases = index + 1;
    dx_status status = check_dims(plan, phase);
    if (status == DX_OK && !dx_lay_out_areas(plan, phase))
        status = dx_fail(plan->ctx, DX_ERROR_CONTRADICTION, "the arena's size overflows");
    plan->reported_phases -= status != DX_OK;
    return status;
}
