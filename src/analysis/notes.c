/* A rule's notes hang on its op, so they go when it is inferred again. What can be told afterwards
 * is found only when it is asked for, and costs inference nothing. */
#include "analysis/notes.h"

#include "analysis/state.h"

typedef struct dx_note_link {
    dx_note note;
    const struct dx_note_link *earlier;
} link;

void dx_add_note(dx_rule *r, dx_note note)
{
    if (r->is_read_only)
        return;
    const link **latest = &r->analysis->runs.items[r->op->id].notes;
    if (note.kind == DX_NOTE_UNCHECKED && *latest && (*latest)->note.kind == DX_NOTE_UNCHECKED &&
        (*latest)->note.op == note.op)
        return;
    const link *added = dx_arena_copy(&r->analysis->arena, &(link){note, *latest}, sizeof *added);
    *latest = added ? added : *latest;
}

void dx_leave_unchecked(dx_rule *r, const char *why)
{
    dx_add_note(r, (dx_note){DX_NOTE_UNCHECKED, r->op, .reason.text = why});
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

void dx_limit_contents(dx_rule *r, const dx_value *input, dx_expr least, dx_expr greatest)
{
    if (!r->stopped)
        dx_add_note(r, (dx_note){DX_NOTE_CONTENTS, r->op, .input = input,
                                 .reason = {NULL, dx_present(r->env, least),
                                            dx_present(r->env, greatest)}});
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
                      note.input ? note.reason.a : 0, note.input ? note.reason.b : 0};
    return dx_names_intern(&c->said, &c->arena, (const char *)key, sizeof key) &&
           c->said.all.count > known;
}

static void list_links(collector *c, const link *latest)
{
    dx_env *env = c->analysis->env;
    uint32_t first = c->notes.count;
    for (const link *at = latest; at; at = at->earlier) {
        dx_note note = at->note;
        if (note.kind != c->kind)
            continue;
        if (note.kind == DX_NOTE_UNCHECKED) {
            /* Of an op's reasons, the first is the cause of the others. */
            if (!at->earlier || at->earlier->note.kind != note.kind ||
                at->earlier->note.op != note.op)
                list_unchecked(c, note.op, note.reason.text);
        } else if ((!note.condition || dx_simplify(env, note.condition) != DX_TRUE) &&
                   is_new(c, note)) {
            (void)dx_vec_push(c->analysis->ctx, c->notes, note);
        }
    }
    for (uint32_t i = first, j = c->notes.count; i + 1 < j; i++) {
        dx_note last = c->notes.items[--j];
        c->notes.items[j] = c->notes.items[i];
        c->notes.items[i] = last;
    }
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
