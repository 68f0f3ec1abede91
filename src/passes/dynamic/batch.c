/* Adding the batch, so that each row of a result is what the source gives for that row.
 *
 * A value keeps its rank, and has the batch somewhere within one axis. An op stays as it is if the
 * batch lies on an axis along which it is a map; its operands are brought there if need be. */
#include "passes/dynamic/dynamic.h"

/* Roughly what each costs a run. */
enum {
    RESHAPE_COST = 1,
    LATER_MOVE_COST = 2,
    REPEAT_COST = 3,
    MOVE_COST = 4,
    IMPOSSIBLE = 1 << 24
};

static bool is_awkward(dx_dynamic *d, const dx_op *op, int label)
{
    const dx_axes *axes = &d->axes[op->id];
    for (uint32_t i = 0; i < op->result_count && axes->maps >> label & 1; i++) {
        int axis = dx_labelled_axis(&axes->results[i], label);
        if (axis >= 0 && dx_track(d, &op->results[i])->awkward_axes >> axis & 1)
            return true;
    }
    return !(axes->maps >> label & 1);
}

static bool suits_an_output(dx_dims row, dx_place place)
{
    return !row.rank || row.at[place.axis] == DX_ONE || (!place.axis && place.outer == DX_ONE);
}

/* A reshape can often put the batch in several places, so it needs to know what comes later. */
static void find_awkward_axes(dx_dynamic *d)
{
    const dx_block *top = d->edit.graph->top;
    for (uint32_t i = 0; i < top->outputs.count; i++) {
        dx_dims row = dx_source_dims(d, top->outputs.items[i]);
        for (int axis = 0; axis < row.rank; axis++)
            dx_track(d, top->outputs.items[i])->awkward_axes |=
                (uint32_t)!suits_an_output(row, (dx_place){axis, DX_ONE}) << axis;
    }
    for (uint32_t i = d->order.count; i-- > 0;) {
        const dx_op *op = d->order.items[i];
        const dx_labels *labels = dx_reshape_traits(op) ? NULL : d->axes[op->id].operands;
        for (uint32_t j = 0; labels && j < op->operand_count; j++)
            for (int axis = labels[j].added; axis < labels[j].rank; axis++)
                dx_track(d, op->operands[j])->awkward_axes |=
                    (uint32_t)is_awkward(d, op, labels[j].of[axis]) << (axis - labels[j].added);
    }
}

/* An operand's rows, as the op sees them along one label. */
typedef struct operand_view {
    dx_dims row;
    int axis;       /* Of the label, or -1. */
    dx_place place; /* Of the batch now. */
} operand_view;

static operand_view view_of(dx_dynamic *d, uint32_t index, int label)
{
    const dx_op *op = d->edit.op;
    const dx_labels *labels = &d->axes[op->id].operands[index];
    const dx_tracked *tracked = dx_track(d, op->operands[index]);
    operand_view view = {dx_labelled_dims(labels, dx_dims_of(tracked->source)),
                         dx_labelled_axis(labels, label), tracked->place};
    view.place.axis += labels->added - !tracked->source->rank; /* A scalar is a vector by now. */
    return view;
}

typedef struct choice {
    int label, cost;
    dx_expr size, outer;
} choice;

static int operand_cost(dx_dynamic *d, uint32_t index, choice c)
{
    operand_view view = view_of(d, index, c.label);
    if (view.axis < 0)
        return view.place.outer ? IMPOSSIBLE : 0;
    dx_expr size = view.row.at[view.axis];
    if (!view.place.outer)
        return size == DX_ONE && d->axes[d->edit.op->id].operands[index].broadcasts ? 0
                                                                                    : REPEAT_COST;
    if (size != c.size)
        return REPEAT_COST + MOVE_COST;
    if (view.place.axis == view.axis && view.place.outer == c.outer)
        return 0;
    return dx_flat_place(d, view.row, view.place) ==
                   dx_flat_place(d, view.row, (dx_place){view.axis, c.outer})
               ? RESHAPE_COST
               : MOVE_COST;
}

static choice weigh_label(dx_dynamic *d, int label, dx_expr size)
{
    const dx_op *op = d->edit.op;
    choice c = {label, is_awkward(d, op, label) * LATER_MOVE_COST, size, DX_NO_EXPR};
    for (uint32_t i = 0; i < op->operand_count && !c.outer; i++) {
        operand_view view = view_of(d, i, label);
        if (view.axis >= 0 && view.place.axis == view.axis && view.row.at[view.axis] == size)
            c.outer = view.place.outer;
    }
    c.outer = c.outer ? c.outer : DX_ONE;
    for (uint32_t i = 0; i < op->operand_count && c.cost < IMPOSSIBLE; i++)
        c.cost += operand_cost(d, i, c);
    return c;
}

static choice choose_label(dx_dynamic *d)
{
    const dx_axes *axes = &d->axes[d->edit.op->id];
    dx_dims row = dx_source_dims(d, d->edit.op->results);
    choice best = {.cost = IMPOSSIBLE};
    for (int axis = 0; axes->maps && axis < row.rank; axis++) {
        int label = axes->results->of[axis];
        choice c = axes->maps >> label & 1 ? weigh_label(d, label, row.at[axis]) : best;
        if (c.cost < best.cost)
            best = c;
    }
    return best;
}

static dx_dims dims_now(dx_dynamic *d, const dx_value *value)
{
    return dx_batched_dims(d, dx_source_dims(d, value), dx_track(d, value)->place);
}

static void map_along(dx_dynamic *d, choice c)
{
    dx_op *op = d->edit.op;
    const dx_axes *axes = &d->axes[op->id];
    dx_dims first = dims_now(d, op->operands[0]);
    for (uint32_t i = 0; i < op->operand_count && dx_is_going(d); i++) {
        operand_view view = view_of(d, i, c.label);
        if (!operand_cost(d, i, c))
            continue;
        dx_place place = {view.axis, c.outer};
        view.row.at[view.axis] = c.size;
        first = i ? first : dx_batched_dims(d, view.row, place);
        dx_op_set_operand(op, i, dx_bring_to(d, op->operands[i], view.row, place));
    }
    for (uint32_t i = 0; i < op->result_count; i++) {
        int axis = dx_labelled_axis(&axes->results[i], c.label);
        if (axis >= 0)
            dx_set_place(d, &op->results[i], (dx_place){axis, c.outer});
    }
    if (axes->record->resize)
        axes->record->resize(d, first, dims_now(d, op->results));
    if (axes->record->sharing && !*dx_memo(d, DX_MEMO_NOTICE, &op->def->id, 1)) {
        *dx_memo(d, DX_MEMO_NOTICE, &op->def->id, 1) = op;
        dx_notify(d, "$s", axes->record->sharing);
    }
}

/* A reshape keeps the order of the elements, and so what lies before the batch. */
static void batch_reshape(dx_dynamic *d)
{
    dx_op *op = d->edit.op;
    dx_value *x = op->operands[0];
    dx_dims from = dx_source_dims(d, x), to = dx_source_dims(d, op->results);
    dx_place place = dx_track(d, x)->place;
    uint32_t awkward_axes = dx_track(d, op->results)->awkward_axes;
    dx_place result = dx_place_at(d, to, dx_flat_place(d, from, place), awkward_axes);
    if (!result.outer) {
        place = (dx_place){0, DX_ONE};
        dx_op_set_operand(op, 0, dx_bring_to(d, x, from, place));
        result = dx_place_at(d, to, DX_ONE, awkward_axes);
    }
    dx_set_place(d, op->results, result);
    dx_reshape_to(d, dx_batched_dims(d, from, place), dx_batched_dims(d, to, result));
}

/* The shape of a row is the same for all rows. */
static bool replace_measure(dx_dynamic *d)
{
    dx_op *op = d->edit.op;
    const dx_shape *result = dx_track(d, dx_op_result(op, 0))->source;
    dx_traits traits = dx_traits_of(op);
    if (!(traits & DX_PURE) || !dx_has_role(traits, DX_MEASURED, 0) || op->operand_count != 1 ||
        result->dtype != DX_INT64 || !result->elements || result->element_count > DX_MAX_LIST)
        return false;
    dx_dims sizes = {.rank = result->element_count};
    memcpy(sizes.at, result->elements, (size_t)sizes.rank * sizeof *sizes.at);
    dx_value *heir = dx_emit_sizes(d, sizes, result->rank);
    if (heir && dx_is_graph_output(op->results))
        dx_hand_over(d, op->results, d->edit.build->rename(&d->edit, heir, ""));
    else if (heir) {
        dx_track(d, heir)->source = result;
        dx_redirect_uses(op->results, heir, false);
    }
    return true;
}

/* Elementwise ops on scalars are maps along the vectors that those have become. */
static bool map_scalars(dx_dynamic *d)
{
    dx_op *op = d->edit.op;
    const dx_axes *axes = &d->axes[op->id];
    if (!axes->record->signature || axes->record->resize || axes->record->sharing ||
        !axes->results || axes->results->rank || axes->operands->rank)
        return false;
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (dx_is_batched(d, op->operands[i]) && i && !axes->operands[i].broadcasts)
            return false;
    for (uint32_t i = 0; i < op->result_count; i++)
        dx_set_place(d, &op->results[i], (dx_place){0, DX_ONE});
    return true;
}

typedef struct probe {
    dx_dynamic *d;
    bool has_found;
} probe;

static void probe_value(void *user, const dx_value *value)
{
    probe *p = user;
    p->has_found |= dx_is_batched(p->d, value);
}

/* Finds a size that the contents of a row, or this very op, decide. */
static void probe_symbol(void *user, dx_expr symbol)
{
    probe *p = user;
    const dx_origin *origin = dx_origin_of(p->d->edit.analysis, symbol);
    if (origin && (origin->cause != DX_CAUSE_INPUT || origin->is_element))
        p->has_found |= dx_is_batched(p->d, origin->value) ||
                        (origin->value->op && dx_outermost(origin->value->op) == p->d->edit.op);
}

static void refuse_ragged_results(dx_dynamic *d)
{
    const dx_op *op = d->edit.op;
    if (!dx_has_rule(op))
        dx_refuse(d, "cannot be batched: dimex has no rule for it");
    for (uint32_t i = 0; i < op->result_count; i++) {
        const dx_shape *shape = dx_track(d, &op->results[i])->source;
        probe p = {d, false};
        if (i && !dx_is_used(&op->results[i]))
            continue;
        const dx_type *type = op->results[i].type;
        if (!dx_is_ranked(shape) || shape->presence != DX_PRESENT || (type && type->is_optional))
            dx_refuse(d, "cannot be batched: $v is no tensor of a known rank", &op->results[i]);
        for (int axis = 0; axis < dx_dims_of(shape).rank; axis++)
            dx_visit_symbols(d->env, shape->dims[axis], probe_symbol, &p);
        if (p.has_found)
            dx_refuse(d, "cannot be batched: the shape of $v may differ from row to row",
                      &op->results[i]);
    }
}

static void batch_op(dx_dynamic *d)
{
    const dx_op *op = d->edit.op;
    const dx_axis_record *record = d->axes[op->id].record;
    refuse_ragged_results(d);
    if (!dx_is_going(d) || replace_measure(d))
        return;
    choice c = choose_label(d);
    if (c.cost && dx_reshape_traits(op) && !dx_is_batched(d, dx_op_operand(op, 1)))
        batch_reshape(d);
    else if (c.cost < IMPOSSIBLE)
        map_along(d, c);
    else if (!map_scalars(d) && !(record->batch && record->batch(d)))
        dx_run_row_by_row(d);
}

static void visit(dx_dynamic *d, dx_op *op)
{
    probe p = {d, false};
    d->edit.op = op;
    dx_visit_uses(op, probe_value, &p);
    if (p.has_found)
        batch_op(d);
    else if (dx_effects_of(op) && dx_is_used(dx_op_result(op, 0)))
        dx_notify(d, "runs once, and all rows share what it gives");
    for (uint32_t i = 0; i < op->result_count && !op->block->parent; i++)
        if (dx_is_used(&op->results[i]) && !dx_track(d, &op->results[i])->heir)
            dx_offer_sizes(d, &op->results[i], dims_now(d, &op->results[i]));
}

/* Each output gets the batch on an axis of its own, or else as whole rows along the first axis. */
static void settle_output(dx_dynamic *d, dx_value *output)
{
    dx_dims row = dx_source_dims(d, output);
    dx_place place = dx_track(d, output)->place, front = {0, DX_ONE};
    if (place.outer && suits_an_output(row, place))
        return;
    if (!output->op && !output->constant)
        return;
    dx_op *anchor = d->edit.op;
    if (!place.outer && (!anchor || !row.rank || row.at[0] != DX_ONE)) {
        d->edit.op = NULL;
        dx_notify(d, "the output $v is the same for all rows, and has no batch", output);
        d->edit.op = anchor;
        return;
    }
    for (int axis = row.rank; axis-- > 0;)
        front.axis = row.at[axis] == DX_ONE ? axis : front.axis;
    dx_value *heir = dx_bring_to(d, output, row, front);
    if (!heir)
        return;
    dx_block *top = d->edit.graph->top;
    for (uint32_t i = 0; i < top->outputs.count; i++) {
        if (top->outputs.items[i] == output) {
            dx_forget_use(output, NULL);
            dx_note_use(top->outputs.items[i] = heir, NULL);
        }
    }
    *dx_track(d, heir) = (dx_tracked){.source = dx_track(d, output)->source};
    dx_set_place(d, heir, front);
    heir->name = output->name;
    output->name = "";
}

void dx_add_batch(dx_dynamic *d)
{
    const dx_block *top = d->edit.graph->top;
    find_awkward_axes(d);
    dx_find_pinned(&d->edit, NULL);
    for (uint32_t i = 0; i < top->inputs.count; i++)
        dx_offer_sizes(d, top->inputs.items[i], dims_now(d, top->inputs.items[i]));
    for (uint32_t i = 0; i < d->order.count && dx_is_going(d); i++)
        visit(d, (dx_op *)d->order.items[i]);
    d->edit.op = top->ops.count ? top->ops.items[top->ops.count - 1] : NULL;
    for (uint32_t i = 0; i < top->outputs.count && dx_is_going(d); i++)
        settle_output(d, top->outputs.items[i]);
}
