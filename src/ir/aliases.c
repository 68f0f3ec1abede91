/* Finding the values that an in-place op changes.
 *
 * The ops are taken in order. Values that may share a buffer form a set, and a write makes all of
 * its members so far stale. A value that is read when it is stale is volatile. */
#include "ir/aliases.h"

static const char reshapes[] = " flatten flatten_grad reshape reshape_grad squeeze squeeze_grad"
                               " unsqueeze unsqueeze_grad ";

/* Those that are views where Paddle uses strides, and those that may hand their operand on. */
static const char views[] =
    " as_complex as_real as_strided c_identity cast contiguous depend diagonal expand expand_as"
    " fetch imag index_select_strided memcpy print real shadow_feed share_data slice split"
    " split_with_num strided_slice tensor_unfold transpose unbind view_dtype view_shape"
    " view_slice ";

/* They update only their running statistics in place. */
static const char batch_norms[] = " batch_norm sync_batch_norm ";

bool dx_names_in_place_op(const char *type)
{
    return strstr(type, "_op.") && type[strlen(type) - 1] == '_';
}

bool dx_is_among(const dx_op *op, const char *list, bool in_place)
{
    if (strncmp(op->def->type, "pd_op.", strlen("pd_op.")) != 0)
        return false;
    dx_span name = dx_span_of(op->def->type + strlen("pd_op."));
    name.size -= in_place && op->def->is_in_place;
    for (const char *at = list; at[1]; at = strchr(at + 1, ' '))
        if (strncmp(at + 1, name.data, name.size) == 0 && strcspn(at + 1, " ") == name.size)
            return true;
    return false;
}

bool dx_may_hand_on(const dx_op *op)
{
    return dx_is_among(op, reshapes, true) || dx_is_among(op, views, true);
}

bool dx_overwrites(const dx_op *op, uint32_t operand)
{
    if (!op->def->is_in_place || dx_is_among(op, reshapes, true) ||
        dx_is_among(op, " share_data ", true))
        return false;
    if (dx_is_among(op, " assign_out where ", true))
        return operand == 1;
    if (dx_is_among(op, batch_norms, true))
        return operand == 1 || operand == 2;
    return operand == 0 || op->result_count > 1;
}

uint32_t dx_first_shared_result(const dx_op *op)
{
    return op->def->is_in_place && dx_is_among(op, batch_norms, true);
}

void dx_outdate_overwrites(const dx_value *value, const dx_op *user)
{
    if (value && (value->is_overwritten || (user && user->def->is_in_place)))
        value->block->graph->has_new_overwrites = true;
}

typedef struct member {
    dx_value *value; /* NULL until it is defined. */
    struct member *parent;
    struct member *next_fresh; /* A ring, through the set's root, of those that are not stale. */
    bool is_stale, is_volatile;
    bool is_captured; /* An inner block has read it. */
    bool is_written;  /* At a root: any member. */
} member;

static member *root_of(member *m)
{
    while (m->parent != m)
        m = m->parent = m->parent->parent;
    return m;
}

static void splice(member *a, member *b)
{
    member *next = a->next_fresh;
    a->next_fresh = b->next_fresh;
    b->next_fresh = next;
}

static void share(member *members, const dx_value *a, const dx_value *b)
{
    member *kept = a ? root_of(&members[a->id]) : NULL,
           *joined = b ? root_of(&members[b->id]) : NULL;
    if (!kept || !joined || kept == joined)
        return;
    joined->parent = kept;
    kept->is_written |= joined->is_written;
    splice(kept, joined);
}

static void define(member *members, dx_value *value)
{
    member *m = &members[value->id];
    if (m->parent != m && m->next_fresh == m) /* A loop has put it in a set ahead of time. */
        splice(root_of(m), m);
    m->value = value;
    m->is_stale = false;
}

static void note_read(member *members, const dx_value *value, const dx_block *block)
{
    member *m = value ? &members[value->id] : NULL;
    if (m) {
        m->is_volatile |= m->is_stale;
        m->is_captured |= value->block != block;
    }
}

static void note_write(member *members, const dx_value *value, const dx_block *block)
{
    member *root = root_of(&members[value->id]), *m = root;
    root->is_written = true;
    do {
        member *next = m->next_fresh;
        m->is_stale = true;
        m->is_volatile |= m->is_captured && block->parent; /* The next trip of a loop reads it. */
        m->next_fresh = m;
        m = next;
    } while (m != root);
}

static void visit_block(member *members, const dx_block *block);

/* A loop's operands and the outputs of its body start with the condition, so they line up with the
 * arguments and the results at the end. */
static dx_value *from_end(dx_value *const *values, uint32_t count, uint32_t back)
{
    return back <= count ? values[count - back] : NULL;
}

static void visit_region(member *members, const dx_op *op, const dx_block *block)
{
    for (uint32_t back = 1; back <= block->inputs.count; back++) {
        const dx_value *argument = from_end(block->inputs.items, block->inputs.count, back);
        share(members, argument, from_end(op->operands, op->operand_count, back));
        share(members, argument, from_end(block->outputs.items, block->outputs.count, back));
    }
    visit_block(members, block);
    for (uint32_t back = 1; back <= op->result_count; back++)
        share(members, from_end(block->outputs.items, block->outputs.count, back),
              &op->results[op->result_count - back]);
}

static bool may_share(const dx_op *op, uint32_t operand)
{
    bool passes_lists = strncmp(op->def->type, "builtin.", strlen("builtin.")) == 0;
    return passes_lists || dx_overwrites(op, operand) || (operand == 0 && dx_may_hand_on(op));
}

static void visit_op(member *members, dx_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        note_read(members, op->operands[i], op->block);
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (op->operands[i] && dx_overwrites(op, i))
            note_write(members, op->operands[i], op->block);
    for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
        if (a->kind == DX_ATTRIBUTE_BLOCK)
            visit_region(members, op, a->block);

    uint32_t first = dx_first_shared_result(op);
    bool shares = false;
    for (uint32_t i = 0; i < op->operand_count && first < op->result_count; i++) {
        if (may_share(op, i)) {
            share(members, op->operands[i], &op->results[first]);
            shares = true;
        }
    }
    for (uint32_t i = 0; i < op->result_count; i++) {
        if (shares && i > first)
            share(members, &op->results[first], &op->results[i]);
        define(members, &op->results[i]);
    }
}

static void visit_block(member *members, const dx_block *block)
{
    for (uint32_t i = 0; i < block->inputs.count; i++)
        define(members, block->inputs.items[i]);
    for (uint32_t i = 0; i < block->constants.count; i++)
        define(members, block->constants.items[i]);
    for (uint32_t i = 0; i < block->ops.count; i++)
        visit_op(members, block->ops.items[i]);
    for (uint32_t i = 0; i < block->outputs.count; i++)
        note_read(members, block->outputs.items[i], block);
}

void dx_find_overwrites(dx_graph *graph)
{
    member *members = graph->has_new_overwrites
                          ? dx_alloc_zeroed(graph->ctx, graph->value_count + 1, sizeof *members)
                          : NULL;
    if (!members)
        return;
    for (uint32_t i = 0; i < graph->value_count; i++)
        members[i].parent = members[i].next_fresh = &members[i];
    visit_block(members, graph->top);
    bool has_changed = false;
    for (member *m = members; m < members + graph->value_count; m++) {
        if (!m->value)
            continue;
        has_changed |= m->value->is_volatile != m->is_volatile;
        m->value->is_volatile = m->is_volatile;
        m->value->is_overwritten = root_of(m)->is_written;
    }
    graph->has_new_overwrites = false;
    free(members);
    graph->revision += has_changed;
}
