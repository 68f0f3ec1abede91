/* make-dynamic: which of the wanted dims is the batch, and the order of the stages. */
#include "passes/dynamic/dynamic.h"

#include <dimex/fold.h>
#include <dimex/sizes.h>

#include <strings.h>

typedef struct input_dims {
    dx_value *value;
    dx_dims source, wanted;
} input_dims;

typedef struct request {
    dx_analysis *analysis;
    dx_context *ctx;
    dx_env *env;
    dx_arena arena;
    input_dims *inputs;
    uint32_t count;
    dx_names sizes; /* The first input that wants a dim, by that dim. */
    dx_expr batch;
    uint32_t fact_count; /* Of those that outlast the pass. */
} request;

static dx_status refuse(const request *q, dx_status status, const input_dims *input,
                        const char *why)
{
    dx_text label = {.ctx = q->ctx};
    dx_put_value_label(&label, input->value);
    status = dx_fail(q->ctx, status, "the input %.200s %s", dx_text_view(&label), why);
    dx_text_free(&label);
    return status;
}

static bool is_number(const request *q, dx_expr e)
{
    return dx_expr_get_kind(q->ctx, e) == DX_EXPR_INTEGER;
}

/* A dim that the file calls dynamic may still run at one size only. */
static dx_dims source_dims(const request *q, const dx_value *input)
{
    const dx_shape *shape = dx_analysis_get(q->analysis, input);
    dx_dims dims = shape ? dx_dims_of(shape) : DX_SCALAR;
    dx_range range;
    for (int i = 0; i < dims.rank; i++)
        if (dx_analysis_range(q->analysis, dims.at[i], &range) == DX_OK && range.min == range.max)
            dims.at[i] = dx_int(q->env, range.min);
    return dims;
}

static dx_status read_input(request *q, input_dims *input, const dx_shape *shape, const char *batch)
{
    input->wanted = input->source = source_dims(q, input->value);
    const dx_type *type = input->value->type;
    if ((shape || batch) && (!type || type->rank < 0 || type->is_sequence || type->is_optional))
        return refuse(q, DX_ERROR_REFUSED, input, "is no tensor of a known rank");
    if (shape && dx_shape_rank(shape) != input->source.rank)
        return refuse(q, DX_ERROR_ARGUMENT, input, "has another rank than its new shape");
    for (int axis = 0; axis < input->source.rank; axis++) {
        dx_expr dim = shape ? shape->dims[axis] : DX_NO_EXPR, *wanted = &input->wanted.at[axis];
        bool is_open = shape ? !dim && is_number(q, *wanted) : false;
        if (!axis && (is_open || (batch && !shape)))
            dim = dx_expr_symbol(q->ctx, batch ? batch : "batch", INT64_MIN, INT64_MAX);
        else if (is_open)
            dim = dx_new_symbol(q->env, "size", INT64_MIN, INT64_MAX);
        if (!dim && !axis && batch && !shape)
            return q->ctx->status;
        *wanted = dim ? dim : *wanted;
    }
    return dx_memory_status(q->ctx);
}

/* One name cannot stand for two sizes. */
static dx_status check_names(request *q, const input_dims *input)
{
    for (int axis = 0; axis < input->source.rank; axis++) {
        const dx_expr *wanted = &input->wanted.at[axis], *source = &input->source.at[axis];
        dx_name *entry =
            dx_names_intern(&q->sizes, &q->arena, (const char *)wanted, sizeof *wanted);
        if (!entry || is_number(q, *wanted))
            continue;
        const dx_expr *earlier =
            entry->meaning ? entry->meaning : (entry->meaning = (void *)source);
        if (*earlier != *source && (is_number(q, *earlier) || is_number(q, *source))) {
            dx_text why = {.ctx = q->ctx};
            dx_text_format(&why, "has another size on axis %d than the others that are to be ",
                           axis);
            dx_print(q->env, &why, *wanted);
            dx_status status = refuse(q, DX_ERROR_REFUSED, input, dx_text_view(&why));
            dx_text_free(&why);
            return status;
        }
    }
    return dx_memory_status(q->ctx);
}

/* The batch was 1. Among such dims it has that name, or else no other axis of 1 comes before it. */
static void find_batch(request *q)
{
    for (uint32_t i = 0; i < q->count; i++) {
        bool is_first = true;
        for (int axis = 0; axis < q->inputs[i].source.rank; axis++) {
            if (q->inputs[i].source.at[axis] != DX_ONE)
                continue;
            const char *name = dx_expr_symbol_name(q->ctx, q->inputs[i].wanted.at[axis]);
            if (name &&
                ((is_first && !q->batch) || strncasecmp(name, "batch", strlen("batch")) == 0))
                q->batch = q->inputs[i].wanted.at[axis];
            is_first = false;
        }
    }
}

static dx_dims row_dims(const request *q, const input_dims *input)
{
    dx_dims row = input->wanted;
    for (int i = 0; i < row.rank && q->batch; i++)
        row.at[i] = dx_expr_substitute(q->ctx, row.at[i], &q->batch, &(dx_expr){DX_ONE}, 1);
    return row;
}

static dx_status check_dims(const request *q, const input_dims *input)
{
    dx_dims row = row_dims(q, input);
    int batched = 0;
    for (int i = 0; i < row.rank; i++) {
        bool has_batch = row.at[i] != input->wanted.at[i];
        if (has_batch && (batched++ || dx_mul(q->env, row.at[i], q->batch) != input->wanted.at[i]))
            return refuse(q, DX_ERROR_REFUSED, input,
                          "can have the batch only as a factor of one dim");
        if (input->source.at[i] == DX_ONE && row.at[i] != DX_ONE)
            return refuse(
                q, DX_ERROR_REFUSED, input,
                "has a dim of 1 besides the batch, and nothing shows which constants stood for it");
    }
    return DX_OK;
}

static void set_dims(const input_dims *input, dx_dims dims)
{
    if (dims.rank)
        dx_value_set_type(input->value, dx_value_dtype(input->value), dims.rank, dims.at);
}

/* Gives the dims that are dynamic already their new names, and those that run at one size, that. */
static bool settle_sources(request *q)
{
    bool has_other_dims = false;
    for (uint32_t i = 0; i < q->count; i++) {
        input_dims *input = &q->inputs[i];
        dx_dims row = row_dims(q, input);
        if (dx_are_same_dims(input->source, input->wanted))
            continue;
        for (int axis = 0; axis < row.rank; axis++)
            if (!is_number(q, input->source.at[axis]))
                input->source.at[axis] = row.at[axis];
        has_other_dims |= !dx_are_same_dims(input->source, row);
        set_dims(input, input->source);
    }
    return has_other_dims;
}

/* The source never ran where these are empty, so nothing has to stay right there. */
static void state_positive(const request *q, dx_dynamic *d)
{
    DX_VEC(dx_expr) facts = {0};
    for (uint32_t i = 0; i < q->count; i++) {
        const dx_shape *shape = dx_analysis_get(q->analysis, q->inputs[i].value);
        for (int axis = 0; axis < dx_shape_rank(shape); axis++) {
            dx_expr dim = shape->dims[axis];
            void **stated = dx_memo(d, DX_MEMO_FACT, &dim, 1);
            if (!*stated && !is_number(q, dim) && dim != q->inputs[i].source.at[axis])
                (void)dx_vec_push(q->ctx, facts, dx_le(q->env, DX_ONE, dim));
            *stated = d;
        }
    }
    for (uint32_t i = 0; i < facts.count; i++)
        dx_state_fact(q->analysis, facts.items[i]);
    free(facts.items);
}

static dx_status free_other_dims(request *q, dx_dynamic *d)
{
    dx_begin_stage(d, q->analysis);
    for (uint32_t i = 0; i < q->count && dx_is_going(d); i++)
        if (!dx_are_same_dims(q->inputs[i].source, row_dims(q, &q->inputs[i])))
            set_dims(&q->inputs[i], row_dims(q, &q->inputs[i]));
    if (dx_is_going(d) && (d->edit.status = dx_analysis_equate_inputs(q->analysis)) == DX_OK) {
        q->fact_count = dx_stated_fact_count(q->analysis);
        state_positive(q, d);
        dx_free_dims(d);
    }
    return dx_end_stage(d);
}

/* Whether allowing empty inputs changes a dim, as when a 0 in a reshape's target copies one. */
static bool minds_empty_inputs(request *q)
{
    const dx_block *top = dx_graph_of(q->analysis)->top;
    const dx_shape **shapes = dx_arena_zeroed(&q->arena, top->ops.count * sizeof(dx_shape *));
    for (uint32_t i = 0; shapes && i < top->ops.count; i++)
        shapes[i] = dx_analysis_get(q->analysis, dx_op_result(top->ops.items[i], 0));
    dx_premises premises = dx_set_premises(q->analysis, (dx_premises){.allows_empty_inputs = true});
    bool differs = false;
    for (uint32_t i = 0;
         shapes && i < top->ops.count && dx_analysis_infer_all(q->analysis) == DX_OK; i++) {
        const dx_shape *shape = dx_analysis_get(q->analysis, dx_op_result(top->ops.items[i], 0));
        differs |=
            shape && shapes[i] && !dx_are_same_dims(dx_dims_of(shape), dx_dims_of(shapes[i]));
    }
    dx_set_premises(q->analysis, premises);
    return differs;
}

/* Nothing can follow a batch through such dims, so the result is for inputs that are not empty. */
static dx_status rule_out_empty_inputs(request *q, const dx_dynamic *d)
{
    dx_status status = dx_analysis_allow_empty_caches(q->analysis);
    if (status != DX_OK || (status = dx_analysis_infer_all(q->analysis)) != DX_OK)
        return status;
    dx_guard_span guards = dx_guards_of(q->analysis);
    DX_VEC(dx_expr) facts = {0};
    for (uint32_t i = 0; i < guards.count; i++)
        if (guards.items[i].kind == DX_GUARD_DEFAULT)
            (void)dx_vec_push(q->ctx, facts, guards.items[i].condition);
    facts.count = facts.count && minds_empty_inputs(q) ? facts.count : 0;
    dx_text text = {.ctx = q->ctx};
    for (uint32_t i = 0; i < facts.count; i++) {
        dx_state_fact(q->analysis, facts.items[i]);
        dx_text_put(&text, i ? ", " : "the result is only for ");
        dx_print(q->env, &text, facts.items[i]);
    }
    if (facts.count && d->notice)
        d->notice(dx_text_view(&text), d->user);
    dx_text_free(&text);
    free(facts.items);
    return dx_memory_status(q->ctx);
}

static dx_status add_batch(const request *q, dx_dynamic *d)
{
    d->batch = q->batch;
    dx_begin_stage(d, q->analysis);
    for (uint32_t i = 0; i < q->count; i++) {
        dx_dims row = row_dims(q, &q->inputs[i]);
        for (int axis = 0; axis < row.rank; axis++)
            if (row.at[axis] != q->inputs[i].wanted.at[axis])
                dx_track(d, q->inputs[i].value)->place = (dx_place){axis, DX_ONE};
    }
    if (dx_is_going(d))
        dx_add_batch(d);
    for (uint32_t i = 0; i < q->count && dx_is_going(d); i++) {
        const dx_value *value = q->inputs[i].value;
        dx_dims row = dx_source_dims(d, value);
        for (int axis = 0; axis < row.rank; axis++)
            row.at[axis] = value->type->dims[axis];
        if (dx_is_batched(d, value))
            set_dims(&q->inputs[i], dx_batched_dims(d, row, dx_track(d, value)->place));
    }
    return dx_end_stage(d);
}

/* No dim may be free in name only. */
static dx_status check_result(const request *q)
{
    dx_status status = dx_analysis_infer_all(q->analysis);
    for (uint32_t i = 0; i < q->count && status == DX_OK; i++) {
        const input_dims *input = &q->inputs[i];
        dx_dims dims = source_dims(q, input->value);
        for (int axis = 0; axis < dims.rank && status == DX_OK; axis++)
            if (is_number(q, dims.at[axis]) && !is_number(q, input->wanted.at[axis]))
                status = refuse(
                    q, DX_ERROR_REFUSED, input,
                    "would still run at one size only; 'dimex infer' with its new shape says why");
    }
    return status;
}

static dx_status rewrite(request *q, dx_dynamic *d)
{
    dx_status status = DX_OK;
    for (uint32_t i = 0; i < q->count && status == DX_OK; i++)
        status = check_names(q, &q->inputs[i]);
    find_batch(q);
    for (uint32_t i = 0; i < q->count && status == DX_OK; i++)
        status = check_dims(q, &q->inputs[i]);
    if (status == DX_OK && settle_sources(q))
        status = free_other_dims(q, d);

    /* Folding comes second, since a shape computation shows what a size stands for. It spares the
     * batch the branches and sequences that a row's sizes decide. */
    if (status == DX_OK && q->batch)
        status = rule_out_empty_inputs(q, d);
    if (status == DX_OK && q->batch && (status = dx_pass_fold(q->analysis)) == DX_OK)
        status = add_batch(q, d);
    dx_retract_facts(q->analysis, q->fact_count);
    return status == DX_OK ? check_result(q) : status;
}

dx_status dx_pass_make_dynamic(dx_analysis *analysis, const dx_shape *const *shapes,
                               const char *batch, dx_notice_fn *notice, void *user)
{
    dx_status status = dx_analysis_infer_all(analysis);
    if (status != DX_OK)
        return status;
    dx_graph *graph = dx_graph_of(analysis);
    if (!graph->dialect->builders->axis_rules)
        return dx_fail(graph->ctx, DX_ERROR_ARGUMENT, "make-dynamic takes ONNX models only");
    request q = {.analysis = analysis,
                 .ctx = graph->ctx,
                 .env = dx_root_env(graph->ctx),
                 .arena.ctx = graph->ctx,
                 .count = graph->top->inputs.count,
                 .fact_count = dx_stated_fact_count(analysis)};
    q.inputs = dx_arena_zeroed(&q.arena, q.count * sizeof *q.inputs);
    status = dx_memory_status(q.ctx);
    for (uint32_t i = 0; i < q.count && status == DX_OK; i++) {
        q.inputs[i].value = graph->top->inputs.items[i];
        status = read_input(&q, &q.inputs[i], shapes ? shapes[i] : NULL, batch);
    }
    if (status == DX_OK)
        status = rewrite(&q, &(dx_dynamic){.notice = notice, .user = user});
    dx_names_free(&q.sizes);
    dx_arena_free(&q.arena);
    return status == DX_OK ? dx_memory_status(q.ctx) : status;
}
