/* Freeing dims other than the batch.
 *
 * The ops are inferred again one by one, from the inputs' new dims. Before each, whatever it holds
 * of the old sizes is rewritten if the graph shows what it stood for, and refused if not. */
#include "passes/dynamic/dynamic.h"

enum {
    MAX_LOOKAHEAD = 64 /* Of the waiting ops, for one whose sizes are settled. */
};

dx_dims dx_freed_dims(dx_dynamic *d, const dx_value *value)
{
    const dx_shape *shape =
        dx_track(d, value)->has_changed ? dx_analysis_get(d->edit.analysis, value) : NULL;
    dx_dims source = dx_source_dims(d, value);
    return shape && dx_dims_of(shape).rank == source.rank ? dx_dims_of(shape) : source;
}

bool dx_is_free(dx_dynamic *d, const dx_value *value, int axis)
{
    return dx_dim(dx_freed_dims(d, value), axis) != dx_dim(dx_source_dims(d, value), axis);
}

static bool is_in_doubt(dx_dynamic *d, const dx_value *value, int axis, dx_expr *suspect)
{
    dx_expr source = dx_source_dims(d, value).at[axis];
    return source != DX_ONE && !dx_class_of(d, value, axis)->size &&
           dx_find_free_sizes(d, source, DX_NO_EXPR, suspect);
}

dx_expr dx_size_meant(dx_dynamic *d, int axis)
{
    const dx_value *result = d->edit.op->results;
    dx_expr source = dx_source_dims(d, result).at[axis], met = dx_class_of(d, result, axis)->size,
            suspect;
    if (is_in_doubt(d, result, axis, &suspect))
        dx_refuse(d, "makes an axis of $e in $v, which may be fixed or may have stood for $e",
                  source, result, suspect);
    return met ? met : source;
}

void dx_decide_dims(dx_dynamic *d, dx_dims dims)
{
    const dx_op *op = d->edit.op;
    const dx_axis_record *record = d->axes[op->id].record;
    dx_dims source = dx_source_dims(d, op->results);
    if (dx_are_same_dims(source, dims))
        return;
    if (!record->resize)
        dx_refuse(d, "gives $d, which stood for $d, and dimex cannot rewrite it", source, dims);
    dx_notify(d, "gave $d, which stood for $d", source, dims);
    if (dx_is_going(d) && record->resize)
        record->resize(d, dx_freed_dims(d, op->operands[0]), dims);
}

/* The free size that some operand has under a label, where the source had this one. */
static void find_free_labels(dx_dynamic *d, dx_expr *sources, dx_expr *sizes)
{
    const dx_op *op = d->edit.op;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const dx_labels *labels = &d->axes[op->id].operands[i];
        dx_dims source = dx_source_dims(d, op->operands[i]),
                dims = dx_freed_dims(d, op->operands[i]);
        for (int axis = 0; axis < labels->rank - labels->added; axis++) {
            int label = labels->of[labels->added + axis];
            if (label && dims.at[axis] != source.at[axis] && source.at[axis] != DX_ONE) {
                sources[label] = source.at[axis];
                sizes[label] = dims.at[axis];
            }
        }
    }
}

static void free_fixed_operands(dx_dynamic *d)
{
    const dx_op *op = d->edit.op;
    dx_expr sources[DX_LABEL_COUNT] = {0}, sizes[DX_LABEL_COUNT] = {0};
    find_free_labels(d, sources, sizes);
    for (uint32_t i = 0; i < op->operand_count && dx_is_going(d); i++) {
        const dx_labels *labels = &d->axes[op->id].operands[i];
        dx_dims source = dx_source_dims(d, op->operands[i]),
                dims = dx_freed_dims(d, op->operands[i]), wanted = dims;
        for (int axis = 0; axis < labels->rank - labels->added; axis++) {
            int label = labels->of[labels->added + axis];
            if (dims.at[axis] == source.at[axis] && source.at[axis] == sources[label])
                wanted.at[axis] = sizes[label];
        }
        if (!dx_are_same_dims(dims, wanted))
            dx_free_operand(d, i, wanted);
    }
}

/* Weights of a fixed size tie the op to the source's. */
static void refuse_new_equalities(dx_dynamic *d, uint32_t first_guard)
{
    const dx_op *op = d->edit.op;
    const dx_value *weights = NULL;
    for (uint32_t i = 0; i < op->operand_count && !dx_reshape_traits(op); i++)
        if (op->operands[i] && dx_track(d, op->operands[i])->is_constant &&
            dx_dtype_is_float(dx_track(d, op->operands[i])->source->dtype) &&
            dx_track(d, op->operands[i])->source->rank > 0 && !weights)
            weights = op->operands[i];
    dx_guard_span guards = dx_guards_of(d->edit.analysis);
    for (uint32_t i = first_guard; weights && i < guards.count; i++)
        if (guards.items[i].kind == DX_GUARD_REQUIRED && guards.items[i].op == op &&
            dx_expr_get_kind(d->edit.ctx, guards.items[i].condition) == DX_EXPR_IS_ZERO)
            dx_refuse(d, "has $v, which fits only $e", weights, guards.items[i].condition);
}

static bool differs(const dx_shape *a, const dx_shape *b)
{
    return !dx_is_ranked(a) || !dx_is_ranked(b) ||
           !dx_are_same_dims(dx_dims_of(a), dx_dims_of(b)) ||
           a->element_count != b->element_count || !a->elements != !b->elements ||
           (a->elements && dx_dtype_is_integer(a->dtype) &&
            memcmp(a->elements, b->elements, a->element_count * sizeof *a->elements) != 0);
}

static void take_in(dx_dynamic *d, dx_value *value, bool may_have_changed)
{
    const dx_shape *shape = dx_analysis_get(d->edit.analysis, value);
    if (!shape) {
        if (d->edit.ctx->status == DX_ERROR_CONTRADICTION)
            dx_refuse(d, "cannot take the new sizes: $s", dx_context_message(d->edit.ctx));
        d->edit.status = d->edit.ctx->status;
        return;
    }
    dx_tracked *tracked = dx_track(d, value);
    tracked->has_changed = may_have_changed && differs(tracked->source, shape);
    tracked->is_constant &= !tracked->has_changed;
    dx_dims source = dx_dims_of(tracked->source), dims = dx_dims_of(shape);
    for (int axis = 0; axis < dims.rank && dims.rank == source.rank; axis++)
        if (dims.at[axis] != source.at[axis])
            dx_note_free_size(d, value, axis, dims.at[axis]);
    dx_offer_sizes(d, value, dims);
}

typedef struct probe {
    dx_dynamic *d;
    const dx_value *changed;
} probe;

static void probe_value(void *user, const dx_value *value)
{
    probe *p = user;
    p->changed = dx_track(p->d, value)->has_changed ? value : p->changed;
}

static void visit(dx_dynamic *d, dx_op *op)
{
    dx_analysis *analysis = d->edit.analysis;
    const dx_axes *axes = &d->axes[op->id];
    probe p = {d, NULL};
    uint64_t edits = dx_graph_edit_count(d->edit.graph);
    d->edit.op = op;
    dx_visit_uses(op, probe_value, &p);
    for (uint32_t i = 0; i < op->operand_count; i++)
        (void)dx_analysis_get(analysis, op->operands[i]);
    dx_rule r = {.env = dx_env_of(analysis), .op = op, .analysis = analysis, .is_read_only = true};
    if (p.changed && dx_reshape_traits(op))
        dx_free_reshape(d);
    else if (p.changed && !axes->record->types)
        dx_refuse(
            d,
            "takes $v, whose size is now free, and dimex cannot tell what it holds of the old one",
            p.changed);
    else if (axes->record->decide && op->result_count && op->operand_count)
        axes->record->decide(d, &r);
    if (r.stopped && p.changed)
        dx_refuse(d, "takes $v, whose size is now free, and has arguments that only a run can tell",
                  p.changed);
    if (p.changed && axes->results && dx_is_going(d) && !dx_reshape_traits(op))
        free_fixed_operands(d);

    uint32_t first_guard = dx_guards_of(analysis).count;
    for (uint32_t i = 0; i < op->result_count && dx_is_going(d); i++) {
        dx_value *heir = dx_track(d, &op->results[i])->heir;
        take_in(d, heir ? heir : &op->results[i],
                p.changed || dx_graph_edit_count(d->edit.graph) != edits);
    }
    if (p.changed)
        refuse_new_equalities(d, first_guard);
}

/* An op that holds sizes waits for all that can go without it, as they may show what it means. */
typedef struct scheduler {
    dx_dynamic *d;
    uint32_t *missing; /* By op: its uses of values that are still to come. */
    struct waiter {
        dx_op *op;
        struct waiter *next;
    } * *waiters; /* By op: those uses of its results. */
    dx_op *op;
    DX_VEC(dx_op *) ready, waiting;
} scheduler;

static void wait_for(void *user, const dx_value *value)
{
    scheduler *s = user;
    if (!value->op)
        return;
    struct waiter **list = &s->waiters[value->op->id];
    *list = dx_arena_copy(&s->d->edit.arena, &(struct waiter){s->op, *list}, sizeof **list);
    s->missing[s->op->id]++;
}

static void enqueue(scheduler *s, dx_op *op)
{
    if (s->d->axes[op->id].record->resize && !dx_reshape_traits(op))
        (void)dx_vec_push(s->d->edit.ctx, s->waiting, op);
    else
        (void)dx_vec_push(s->d->edit.ctx, s->ready, op);
}

static bool is_settled(dx_dynamic *d, const dx_op *op)
{
    dx_expr suspect;
    for (int axis = 0; axis < dx_source_dims(d, dx_op_result(op, 0)).rank; axis++)
        if (is_in_doubt(d, op->results, axis, &suspect))
            return false;
    return true;
}

static dx_op *take_waiting(scheduler *s, uint32_t first)
{
    dx_op **ops = &s->waiting.items[first];
    uint32_t count = s->waiting.count - first, at = 0;
    while (at < count && at < MAX_LOOKAHEAD && !is_settled(s->d, ops[at]))
        at++;
    at = at < count && at < MAX_LOOKAHEAD ? at : 0;
    dx_op *op = ops[at];
    memmove(ops + 1, ops, at * sizeof(dx_op *));
    return op;
}

void dx_free_dims(dx_dynamic *d)
{
    dx_graph *graph = d->edit.graph;
    scheduler s = {.d = d,
                   .missing = dx_arena_zeroed(&d->edit.arena, graph->op_count * sizeof *s.missing),
                   .waiters = dx_arena_zeroed(&d->edit.arena, graph->op_count * sizeof(void *))};
    dx_find_classes(d);
    for (uint32_t i = 0; i < graph->top->inputs.count && dx_is_going(d); i++)
        take_in(d, graph->top->inputs.items[i], true);
    for (uint32_t i = 0; i < d->order.count && dx_is_going(d); i++) {
        s.op = (dx_op *)d->order.items[i];
        dx_visit_uses(s.op, wait_for, &s);
        if (!s.missing[s.op->id])
            enqueue(&s, s.op);
    }
    uint32_t ready = 0, waiting = 0;
    while (dx_is_going(d) && (ready < s.ready.count || waiting < s.waiting.count)) {
        dx_op *op = ready < s.ready.count ? s.ready.items[ready++] : take_waiting(&s, waiting++);
        visit(d, op);
        for (const struct waiter *w = s.waiters[op->id]; w; w = w->next)
            if (!--s.missing[w->op->id])
                enqueue(&s, w->op);
    }
    free(s.ready.items);
    free(s.waiting.items);
}
