/* A rule's notes hang on its op, so they go when it is inferred again. What can be told afterwards
 * is found only when it is asked for, and costs inference nothing. */
#include "analysis/notes.h"

#include "analysis/state.h"

#include <float.h>

typedef struct dx_note_link {
    dx_note note;
    const struct dx_note_link *earlier;
    bool is_pending; /* Indices to check: `input` has them, the reason's `a` is the size and `b` the
                        column. */
} link;

static void add_link(dx_rule *r, dx_note note, bool is_pending)
{
    const link **latest = &r->analysis->runs.items[r->op->id].notes;
    const link *added =
        dx_arena_copy(&r->analysis->arena, &(link){note, *latest, is_pending}, sizeof *added);
    *latest = added ? added : *latest;
}

/* Of an op's reasons to be unchecked, the first is the cause of the others. */
void dx_add_note(dx_rule *r, dx_note note)
{
    const link *latest = r->analysis->runs.items[r->op->id].notes;
    bool repeats = note.kind == DX_NOTE_UNCHECKED && latest && !latest->is_pending &&
                   latest->note.kind == note.kind && latest->note.op == note.op;
    if (!r->is_read_only && !repeats)
        add_link(r, note, false);
}

void dx_leave_unchecked(dx_rule *r, const char *why)
{
    dx_add_note(r, (dx_note){DX_NOTE_UNCHECKED, r->op, .reason.text = why});
}

void dx_take_on_trust(dx_rule *r, const char *what)
{
    dx_add_note(r, (dx_note){DX_NOTE_TRUSTED, r->op, .reason.text = what});
}

void dx_advise(dx_rule *r, dx_expr condition, dx_reason reason)
{
    if (condition && condition != DX_TRUE && !r->stopped)
        dx_add_note(r, (dx_note){DX_NOTE_ADVICE,
                                 r->op,
                                 dx_present(r->env, condition),
                                 {reason.text, dx_present(r->env, reason.a),
                                  dx_present(r->env, reason.b)}});
}

void dx_note_trips(dx_rule *r, dx_trips trips)
{
    if (!r->stopped)
        dx_add_note(r,
                    (dx_note){DX_NOTE_TRIPS, r->op, .reason = {NULL, trips.count, trips.number}});
}

dx_trips dx_trips_of(const dx_analysis *analysis, const dx_op *op)
{
    for (const link *at = analysis->runs.items[op->id].notes; at; at = at->earlier)
        if (at->note.kind == DX_NOTE_TRIPS)
            return (dx_trips){at->note.reason.a, at->note.reason.b};
    return (dx_trips){0};
}

/* Returns how many notes the indices need. Whether contents are valid for a table whose size varies
 * depends on that size, so such an op stays unchecked. */
static int settle_indices(dx_analysis *analysis, dx_note indices, dx_note notes[2])
{
    dx_env *env = analysis->env;
    const dx_dialect *dialect = analysis->graph->dialect;
    dx_bounds bounds =
        dialect->bound_elements
            ? dialect->bound_elements(analysis, indices.input, dx_small_value(indices.reason.b))
            : (dx_bounds){0};
    dx_expr size = dx_simplify(env, indices.reason.a), least = dx_neg(env, size),
            greatest = dx_sub(env, size, DX_ONE);
    dx_expr fits = dx_and(env, dx_le(env, least, bounds.low), dx_le(env, bounds.high, greatest));
    fits = fits ? dx_or(env, dx_simplify(env, indices.condition), fits) : indices.condition;
    bool is_proved = fits && dx_env_prove(env, fits) == DX_TRUTH_TRUE;
    int count = 0;
    if (bounds.input && dx_is_closed(analysis, size))
        notes[count++] =
            (dx_note){DX_NOTE_CONTENTS, indices.op, .input = bounds.input,
                      .reason = {NULL, dx_present(env, dx_sub(env, least, bounds.offset)),
                                 dx_present(env, dx_sub(env, greatest, bounds.offset))}};
    /* On their way they may have been floats, which round beyond this. */
    int64_t longest = bounds.input == indices.input ? DX_SMALL_MAX : 1 << FLT_MANT_DIG;
    if (!is_proved || (bounds.input && (!dx_is_small(size) || dx_small_value(size) > longest)))
        notes[count++] =
            (dx_note){DX_NOTE_UNCHECKED, indices.op,
                      .reason.text = "takes indices that are not proved to be in range"};
    return count;
}

/* A block's facts end with it, so only at the top level can the work wait. */
void dx_check_indices(dx_rule *r, int operand, int column, dx_expr size, dx_expr unless)
{
    if (r->stopped || r->is_read_only || unless == DX_TRUE || !dx_has_operand(r, operand))
        return;
    dx_note notes[2], indices = {.op = r->op,
                                 .condition = unless,
                                 .reason = {NULL, size, DX_SMALL(column)},
                                 .input = r->op->operands[operand]};
    if (!r->op->block->parent)
        add_link(r, indices, true);
    for (int i = 0, count = r->op->block->parent ? settle_indices(r->analysis, indices, notes) : 0;
         i < count; i++)
        dx_add_note(r, notes[i]);
}

typedef struct collector {
    dx_analysis *analysis;
    dx_note_kind kind;
    dx_note_list notes;
    uint8_t *is_listed; /* By op. */
    dx_names said;
    dx_arena arena;
} collector;

static void list_unchecked(collector *c, const dx_op *op, const char *why)
{
    if (why && !c->is_listed[op->id])
        c->is_listed[op->id] = dx_vec_push(c->analysis->ctx, c->notes,
                                           (dx_note){DX_NOTE_UNCHECKED, op, .reason.text = why});
}

/* An exporter fills the place of an optional argument with an empty constant. */
static bool is_placeholder(const dx_op *op, uint32_t operand, const dx_shape *shape)
{
    const dx_value *value = op->operands[operand];
    return operand && shape->rank == 1 &&
           (value->constant || (value->op && !value->op->operand_count));
}

static bool may_be_empty(dx_env *env, const dx_shape *shape)
{
    for (int i = 0; i < shape->rank; i++)
        if (dx_is_small(shape->dims[i])
                ? shape->dims[i] == DX_ZERO
                : !shape->dims[i] || !dx_at_least(env, dx_simplify(env, shape->dims[i]), 1))
            return true;
    return false;
}

static const char *doubt_operands(dx_analysis *analysis, const dx_op *op, bool takes_empty)
{
    for (uint32_t i = 0; i < op->operand_count + op->result_count; i++) {
        bool is_operand = i < op->operand_count;
        const dx_shape *shape = dx_stored_shape(
            analysis, is_operand ? op->operands[i] : &op->results[i - op->operand_count]);
        if (!shape || shape->kind != DX_SHAPE_TENSOR || shape->presence == DX_NOT_PRESENT)
            continue;
        if (is_operand && shape->rank < 0)
            return "has an operand of unknown rank";
        if (!takes_empty && may_be_empty(analysis->env, shape) &&
            !(is_operand && is_placeholder(op, i, shape)))
            return "may have an empty tensor, for which its rule is not complete";
    }
    return NULL;
}

static const char *doubt_record(const dx_op *op)
{
    if (!dx_has_rule(op))
        return "has no rule";
    if (!dx_is_of_known_version(op))
        return "is of an opset that its rule was not written for";
    return dx_traits_of(op) & DX_COMPLETE ? NULL
                                          : "has a rule that may not state all that it needs";
}

static bool is_new(collector *c, dx_note note)
{
    uint32_t known = c->said.all.count;
    uint32_t key[] = {note.condition, note.input ? note.input->id : 0,
                      note.input ? note.reason.a : 0, note.input ? note.reason.b : 0,
                      note.kind == DX_NOTE_TRUSTED ? note.op->def->id : 0};
    return dx_names_intern(&c->said, &c->arena, (const char *)key, sizeof key) &&
           c->said.all.count > known;
}

static void list_note(collector *c, dx_note note)
{
    if (note.kind == c->kind && note.kind == DX_NOTE_UNCHECKED)
        list_unchecked(c, note.op, note.reason.text);
    else if (note.kind == c->kind &&
             (!note.condition || dx_simplify(c->analysis->env, note.condition) != DX_TRUE) &&
             is_new(c, note))
        (void)dx_vec_push(c->analysis->ctx, c->notes, note);
}

static void list_links(collector *c, const link *latest)
{
    DX_VEC(const link *) links = {0};
    for (const link *at = latest; at; at = at->earlier)
        (void)dx_vec_push(c->analysis->ctx, links, at);
    while (links.count) {
        const link *at = links.items[--links.count];
        dx_note notes[2] = {at->note};
        int count = !at->is_pending ? 1
                    : c->kind == DX_NOTE_ADVICE || c->kind == DX_NOTE_TRUSTED
                        ? 0
                        : settle_indices(c->analysis, at->note, notes);
        for (int i = 0; i < count; i++)
            list_note(c, notes[i]);
    }
    free(links.items);
}

static void collect(collector *c, const dx_block *block)
{
    for (uint32_t i = 0; i < block->ops.count; i++) {
        const dx_op *op = block->ops.items[i];
        if (!dx_has_run(c->analysis, op))
            continue;
        if (c->kind == DX_NOTE_UNCHECKED) {
            list_unchecked(c, op, doubt_record(op));
            list_unchecked(
                c, op,
                doubt_operands(c->analysis, op, (dx_traits_of(op) & DX_COMPLETE) == DX_COMPLETE));
        }
        list_links(c, c->analysis->runs.items[op->id].notes);
        DX_EACH_REGION (region, op)
            collect(c, region->block);
    }
}

dx_note_list dx_notes_of(dx_analysis *analysis, dx_note_kind kind)
{
    collector c = {.analysis = analysis, .kind = kind, .arena.ctx = analysis->ctx};
    c.is_listed = dx_arena_zeroed(&c.arena, analysis->graph->op_count);
    if (c.is_listed)
        collect(&c, analysis->graph->top);
    for (uint32_t i = 0; c.is_listed && kind == DX_NOTE_UNCHECKED && i < analysis->guards.count;
         i++) {
        const dx_guard *guard = &analysis->guards.items[i];
        if (guard->op && !dx_is_closed(analysis, guard->condition))
            list_unchecked(&c, guard->op, "needs something of a size that depends on contents");
    }
    dx_names_free(&c.said);
    dx_arena_free(&c.arena);
    return c.notes;
}
