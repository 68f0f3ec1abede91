/* The alias analysis.
 *
 * The ops are taken in order. Values that may share a buffer form a set, and a write makes all of
 * its members so far stale. A value that is read when it is stale is volatile.
 *
 * Paddle's runtime frees and reuses buffers without knowing that a region's results may share those
 * of outer values, or that an in-place op's operand is used again. A program that runs all the same
 * is lucky, and such values are pinned so that no pass changes its luck. */
#include "ir/aliases.h"

#include "ir/schedule.h"

enum {
    FOREVER = INT32_MAX /* The last use of what is needed after the run. */
};

/* What is known of a set. Positions count the ops in order. */
typedef struct buffer {
    uint32_t last_read;
    uint32_t last_exit; /* As the output of a block. */
    uint32_t reads;     /* Of its contents, by ops whose results are not in the set. */
    int depth;          /* Of its outermost block. An inner one may run many times. */
    bool is_changed, is_external, is_assigned;

    /* An op that hides from the runtime that these values share, and whether others do too. */
    const dx_op *hider;
    bool has_other_hiders;
} buffer;

typedef struct member {
    dx_value *value; /* NULL until it is defined. */
    struct member *parent;
    struct member *next_fresh; /* A ring, through the set's root, of those that are not stale. */
    buffer set;                /* At a root. */
    uint32_t last_use, reads;  /* Its own. A use may be for the shape alone. */
    uint32_t last_user;        /* The same, without what is needed after the run. */
    uint32_t idle_outputs;
    const dx_op *replacer; /* An in-place op, after which the runtime expects no use of it. */

    /* In-place ops give one tensor many names. The first knows under which it is assigned to. */
    struct member *first_name, *assignee;
    bool has_other_assignees;

    bool is_stale, is_volatile, is_external;
    bool follows_loop; /* See pin_after_loops. */
    bool is_captured;  /* An inner block has read it. */
} member;

struct dx_aliases {
    const uint8_t *idle;
    uint32_t position;
    uint32_t *positions; /* By op. */
    member members[];    /* By value. */
};

static member *root_of(member *m)
{
    while (m->parent != m)
        m = m->parent = m->parent->parent;
    return m;
}

static buffer *set_of(dx_aliases *a, const dx_value *value)
{
    return &root_of(&a->members[value->id])->set;
}

static void splice(member *a, member *b)
{
    member *next = a->next_fresh;
    a->next_fresh = b->next_fresh;
    b->next_fresh = next;
}

static void hide(buffer *set, const dx_op *hider)
{
    set->has_other_hiders |= hider && set->hider && hider != set->hider;
    set->hider = hider ? hider : set->hider;
}

static void share(dx_aliases *a, const dx_value *x, const dx_value *y)
{
    member *kept = x ? root_of(&a->members[x->id]) : NULL,
           *joined = y ? root_of(&a->members[y->id]) : NULL;
    if (!kept || !joined || kept == joined)
        return;
    joined->parent = kept;
    splice(kept, joined);
    buffer *set = &kept->set, other = joined->set;
    set->last_read = set->last_read > other.last_read ? set->last_read : other.last_read;
    set->depth = set->depth < other.depth ? set->depth : other.depth;
    set->reads += other.reads;
    set->is_changed |= other.is_changed;
    set->is_external |= other.is_external;
    set->is_assigned |= other.is_assigned;
    set->has_other_hiders |= other.has_other_hiders;
    hide(set, other.hider);
}

static void define(dx_aliases *a, dx_value *value, bool is_external)
{
    member *m = &a->members[value->id];
    if (m->parent != m && m->next_fresh == m) /* A loop has put it in a set ahead of time. */
        splice(root_of(m), m);
    m->value = value;
    m->is_stale = false;
    m->is_external = is_external;
    buffer *set = set_of(a, value);
    set->depth = set->depth < value->block->depth ? set->depth : value->block->depth;
    set->is_external |= is_external;
}

typedef enum use {
    SHAPE_ONLY,
    PASSED_ON, /* To a value of the same set. */
    READ,
    KEPT
} use;

static void note_use(dx_aliases *a, const dx_value *value, const dx_block *block, use how)
{
    if (!value)
        return;
    member *m = &a->members[value->id];
    buffer *set = set_of(a, value);
    uint32_t until = how == KEPT ? FOREVER : a->position;
    m->is_volatile |= m->is_stale;
    hide(set, m->replacer);
    m->is_captured |= value->block != block;
    m->last_use = m->last_use > until ? m->last_use : until;
    m->last_user = how == KEPT ? m->last_user : a->position;
    m->reads += how == READ;
    set->reads += how == READ;
    if (how != SHAPE_ONLY && set->last_read < until)
        set->last_read = until;
}

static void note_write(dx_aliases *a, const dx_value *value, const dx_block *block)
{
    member *root = root_of(&a->members[value->id]), *m = root;
    do {
        member *next = m->next_fresh;
        m->is_stale = true;
        m->is_volatile |= m->is_captured && block->parent; /* The next trip of a loop reads it. */
        m->next_fresh = m;
        m = next;
    } while (m != root);
}

static dx_value *from_end(dx_value *const *values, uint32_t count, uint32_t back)
{
    return back <= count ? values[count - back] : NULL;
}

static void visit_ops(dx_aliases *a, const dx_block *block);

/* An output that is the block's own, and leaves it once, is as good as a new buffer. */
static void hide_shared_outputs(dx_aliases *a, const dx_block *block, uint32_t first)
{
    for (uint32_t i = first; i < block->outputs.count; i++) {
        buffer *set = set_of(a, block->outputs.items[i]);
        if (set->depth < block->depth || set->last_exit == a->position)
            hide(set, block->parent);
        set->last_exit = a->position;
    }
}

/* The first output of a loop's body is its condition. */
static void visit_region(dx_aliases *a, const dx_op *op, const dx_block *block, bool is_loop)
{
    uint32_t skipped = is_loop && block->outputs.count > op->result_count
                           ? block->outputs.count - op->result_count
                           : 0;
    for (uint32_t i = 0; i < block->inputs.count; i++) {
        uint32_t back = block->inputs.count - i;
        const dx_value *argument = block->inputs.items[i];
        share(a, argument,
              is_loop ? from_end(op->operands, op->operand_count, back) : dx_op_operand(op, i));
        share(a, argument,
              is_loop ? from_end(block->outputs.items, block->outputs.count, back) : NULL);
    }
    visit_ops(a, block);
    if (dx_traits_of(op) & DX_HIDES_VIEWS)
        hide_shared_outputs(a, block, skipped);
    for (uint32_t i = 0; i < block->outputs.count; i++) {
        const dx_value *result = i < skipped ? NULL : dx_op_result(op, i - skipped);
        note_use(a, block->outputs.items[i], block, result ? PASSED_ON : READ);
        share(a, block->outputs.items[i], result);
    }
}

/* All of the op's values join the first. */
static void visit_opaque_region(dx_aliases *a, const dx_op *op, const dx_block *block)
{
    const dx_value *first = dx_op_result(op, 0);
    for (uint32_t i = 0; i < op->operand_count; i++)
        share(a, first = first ? first : op->operands[i], op->operands[i]);
    for (uint32_t i = 0; i < op->result_count; i++)
        share(a, first, &op->results[i]);
    for (uint32_t i = 0; i < block->inputs.count; i++)
        share(a, first = first ? first : block->inputs.items[i], block->inputs.items[i]);
    for (uint32_t i = 0; i < block->outputs.count; i++)
        share(a, first = first ? first : block->outputs.items[i], block->outputs.items[i]);
    visit_ops(a, block);
    for (uint32_t i = 0; i < block->outputs.count; i++)
        note_use(a, block->outputs.items[i], block, KEPT);
}

static void note_replacement(dx_aliases *a, const dx_op *op, member *operand, bool is_written)
{
    member *first = operand->first_name;
    bool assigns = dx_traits_of(op) & DX_ASSIGNS;
    operand->replacer = op;
    if (assigns && !is_written)
        return;
    if (op->result_count)
        a->members[op->results->id].first_name = first;
    if (assigns) {
        first->has_other_assignees |= first->assignee && first->assignee != operand;
        first->assignee = operand;
    }
}

static void visit_operands(dx_aliases *a, const dx_op *op, dx_traits traits)
{
    for (uint32_t i = 0; i < op->operand_count; i++) {
        if (a->idle && a->idle[op->id] && op->operands[i])
            a->members[op->operands[i]->id].idle_outputs++;
        else
            note_use(a, op->operands[i], op->block,
                     dx_has_role(traits, DX_KEPT, i)       ? KEPT
                     : dx_has_role(traits, DX_VIEWED, i)   ? PASSED_ON
                     : dx_has_role(traits, DX_MEASURED, i) ? SHAPE_ONLY
                                                           : READ);
    }
    for (uint32_t i = 0; i < op->operand_count; i++) {
        bool is_written = dx_has_role(traits, DX_WRITTEN, i);
        if (op->operands[i] && (is_written || dx_has_role(traits, DX_CONSUMED, i)))
            set_of(a, op->operands[i])->is_changed = true;
        if (op->operands[i] && is_written) {
            note_write(a, op->operands[i], op->block);
            set_of(a, op->operands[i])->is_assigned |= traits & DX_ASSIGNS;
        }
        if (op->operands[i] && traits & DX_IN_PLACE && dx_has_role(traits, DX_VIEWED, i))
            note_replacement(a, op, &a->members[op->operands[i]->id], is_written);
    }
}

static void visit_op(dx_aliases *a, dx_op *op)
{
    dx_traits traits = dx_traits_of(op);
    a->positions[op->id] = ++a->position;
    visit_operands(a, op, traits);
    DX_EACH_REGION (region, op) {
        if (traits & (DX_BODY | DX_BRANCHES | DX_LOOPS))
            visit_region(a, op, region->block, traits & DX_LOOPS);
        else
            visit_opaque_region(a, op, region->block);
    }
    uint32_t first = traits & DX_OWN_FIRST_RESULT ? 1 : 0;
    const dx_value *view = op->result_count ? dx_op_result(op, first) : dx_op_operand(op, 0);
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (dx_has_role(traits, DX_VIEWED, i))
            share(a, op->operands[i], view);
    bool (*is_persistent)(const dx_value *) = op->block->graph->dialect->is_persistent;
    for (uint32_t i = 0; i < op->result_count; i++) {
        if (traits & DX_VIEW_OF_ALL && i > first)
            share(a, &op->results[first], &op->results[i]);
        define(a, &op->results[i],
               traits & DX_EXTERNAL || (is_persistent && is_persistent(&op->results[i])));
        if (traits & DX_HIDES_VIEWS && traits & DX_VIEW_OF_ALL)
            hide(set_of(a, &op->results[i]), op);
    }
}

static void visit_ops(dx_aliases *a, const dx_block *block)
{
    for (uint32_t i = 0; i < block->inputs.count; i++)
        define(a, block->inputs.items[i], true);
    for (uint32_t i = 0; i < block->constants.count; i++)
        define(a, block->constants.items[i], true);
    for (uint32_t i = 0; i < block->ops.count; i++)
        visit_op(a, block->ops.items[i]);
    a->position++;
}

static void pin(void *aliases, const dx_value *value)
{
    ((dx_aliases *)aliases)->members[value->id].follows_loop = true;
}

/* A loop frees an operand that one more op has yet to read, if that op waits for the loop. So from
 * a loop to the last use of its operands, no op may come to wait for another. */
static void pin_after_loops(dx_aliases *a, const dx_block *block)
{
    uint32_t until = 0;
    for (uint32_t i = 0; i < block->ops.count; i++) {
        const dx_op *op = block->ops.items[i];
        dx_traits traits = dx_traits_of(op);
        for (uint32_t j = 0; traits & DX_LOOPS && j < op->operand_count; j++) {
            uint32_t last = op->operands[j] ? a->members[op->operands[j]->id].last_user : 0;
            if (dx_has_role(traits, DX_CONSUMED, j) && last > a->positions[op->id] && last > until)
                until = last;
        }
        if (a->positions[op->id] <= until) {
            dx_visit_uses(op, pin, a);
            for (uint32_t j = 0; j < op->result_count; j++)
                pin(a, &op->results[j]);
        }
        DX_EACH_REGION (region, op)
            pin_after_loops(a, region->block);
    }
}

static bool is_pinned(dx_aliases *a, const dx_value *value)
{
    return a->members[value->id].follows_loop || set_of(a, value)->hider;
}

dx_aliases *dx_find_aliases(const dx_graph *graph, const uint8_t *idle)
{
    dx_aliases *a = dx_alloc_zeroed(graph->ctx, 1,
                                    sizeof *a + graph->value_count * sizeof(member) +
                                        graph->op_count * sizeof(uint32_t));
    if (!a)
        return NULL;
    a->idle = idle;
    a->positions = (uint32_t *)(void *)(a->members + graph->value_count);
    for (member *m = a->members; m < a->members + graph->value_count; m++)
        *m = (member){.parent = m, .next_fresh = m, .first_name = m, .set.depth = DX_MAX_NESTING};
    const dx_block *top = graph->top;
    visit_ops(a, top);
    for (uint32_t i = 0; i < top->outputs.count; i++) {
        member *output = &a->members[top->outputs.items[i]->id];
        output->is_volatile |= output->is_stale;
        if (output->idle_outputs)
            output->idle_outputs--;
        else
            note_use(a, top->outputs.items[i], top, KEPT);
    }
    pin_after_loops(a, top);
    return a;
}

static bool owns_operand(dx_aliases *a, const dx_op *op)
{
    const buffer *set = set_of(a, op->operands[0]);
    for (uint32_t i = 1; i < op->operand_count; i++)
        if (op->operands[i] && set_of(a, op->operands[i]) == set)
            return false;
    return !set->is_external && !a->members[op->results->id].is_external &&
           !is_pinned(a, op->operands[0]) && set->depth == op->block->depth;
}

/* An executor orders a write after the reads of the same value, but not after those of its aliases.
 */
bool dx_may_overwrite_operand(dx_aliases *aliases, const dx_op *op)
{
    const buffer *set = set_of(aliases, op->operands[0]);
    return owns_operand(aliases, op) && set->last_read == aliases->positions[op->id] &&
           set->reads == aliases->members[op->operands[0]->id].reads;
}

/* A view that was a copy until now would begin to see the writes to its set. */
bool dx_may_reshape_operand(dx_aliases *aliases, const dx_op *op)
{
    return owns_operand(aliases, op) && !set_of(aliases, op->operands[0])->is_changed &&
           aliases->members[op->operands[0]->id].last_use == aliases->positions[op->id];
}

typedef struct inlining {
    dx_aliases *aliases;
    const dx_op *op;
    bool is_safe;
} inlining;

static void check_inlining(void *user, const dx_value *value)
{
    inlining *in = user;
    const buffer *set = set_of(in->aliases, value);
    in->is_safe &=
        !in->aliases->members[value->id].follows_loop &&
        (!set->hider || (set->hider == in->op && !set->has_other_hiders && !set->is_changed));
}

/* Paddle cannot fetch a value twice. */
static bool merges_outputs(dx_aliases *a, const dx_block *block, uint32_t index)
{
    const dx_value *results = block->parent->results, *value = block->outputs.items[index];
    bool is_kept = a->members[value->id].last_use == FOREVER;
    for (uint32_t i = 0; i < index; i++)
        is_kept |=
            block->outputs.items[i] == value && a->members[results[i].id].last_use == FOREVER;
    return is_kept && a->members[results[index].id].last_use == FOREVER;
}

bool dx_may_inline(dx_aliases *aliases, const dx_block *block)
{
    inlining in = {aliases, block->parent, true};
    if (!(dx_traits_of(in.op) & DX_HIDES_VIEWS))
        return true;
    dx_visit_uses(in.op, check_inlining, &in);
    for (uint32_t i = 0; i < in.op->result_count; i++) {
        check_inlining(&in, &in.op->results[i]);
        in.is_safe &= !merges_outputs(aliases, block, i);
    }
    return in.is_safe;
}

void dx_outdate_overwrites(const dx_value *value, const dx_op *user)
{
    if (value &&
        (value->is_overwritten || (user && dx_traits_of(user) & (DX_CHANGES_ANY | DX_HIDES_VIEWS))))
        value->block->graph->has_new_overwrites = true;
}

void dx_find_overwrites(dx_graph *graph)
{
    dx_aliases *a = graph->has_new_overwrites ? dx_find_aliases(graph, NULL) : NULL;
    if (!a)
        return;
    for (member *m = a->members; m < a->members + graph->value_count; m++) {
        if (!m->value)
            continue;
        const member *first = m->first_name;
        bool is_reassigned = m->is_volatile && first->assignee;
        bool is_reshaped = m->value->is_reshaped ||
                           (is_reassigned && (first->assignee != m || first->has_other_assignees));
        bool is_resized = m->is_volatile && root_of(m)->set.is_assigned;
        graph->revision +=
            m->value->is_volatile != m->is_volatile || m->value->is_reassigned != is_reassigned ||
            m->value->is_resized != is_resized || m->value->is_reshaped != is_reshaped;
        m->value->is_reshaped = is_reshaped;
        m->value->is_resized = is_resized;
        m->value->is_reassigned = is_reassigned;
        m->value->is_volatile = m->is_volatile;
        m->value->is_pinned = is_pinned(a, m->value);
        m->value->is_overwritten = root_of(m)->set.is_changed || m->value->is_pinned;
    }
    graph->has_new_overwrites = false;
    free(a);
}
