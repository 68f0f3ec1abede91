/* In-place ops.
 *
 * The ops are taken in order, inner ones first. Values that may share a buffer form a set, which
 * grows as their views are met. An op may write over a set that it is the last to read. */
#include "passes/buffers.h"

enum {
    FOREVER = INT32_MAX /* The last read of what must never be overwritten. */
};

/* Of a value, and at a set's root of the whole set. */
typedef struct buffer {
    uint32_t parent;
    uint32_t last_read; /* A position in the order of ops. */
    int depth;          /* Of the outermost block. An inner one may run many times. */
} buffer;

typedef struct planner {
    dx_editor e;
    buffer *buffers;
    const char *const *no_need_buffer;
    size_t count;
    dx_graph *backward;
} planner;

static buffer *set_of(const planner *p, const dx_value *value)
{
    uint32_t at = value->id;
    while (p->buffers[at].parent != at)
        at = p->buffers[at].parent = p->buffers[p->buffers[at].parent].parent;
    return &p->buffers[at];
}

static void read_at(const planner *p, const dx_value *value, uint32_t position)
{
    buffer *set = value ? set_of(p, value) : NULL;
    if (set && set->last_read < position)
        set->last_read = position;
    if (set && set->depth > value->block->depth)
        set->depth = value->block->depth;
}

static void share(const planner *p, const dx_value *a, const dx_value *b)
{
    if (!a || !b)
        return;
    buffer *kept = set_of(p, a), *joined = set_of(p, b);
    kept->last_read = kept->last_read > joined->last_read ? kept->last_read : joined->last_read;
    kept->depth = kept->depth < joined->depth ? kept->depth : joined->depth;
    joined->parent = kept->parent;
}

static bool contents_are_read(const dx_value *value)
{
    dx_users users = dx_users_of(value);
    for (uint32_t i = 0; i < users.count; i++) {
        const dx_op *user = users.items[i];
        for (uint32_t j = 0; j < user->operand_count; j++)
            if (user->operands[j] == value && !dx_reads_only_shape(user, j))
                return true;
        if (user->has_blocks)
            return true;
    }
    return dx_is_graph_output(value);
}

/* Paddle calls what it saves for the backward program "middle_N". Any other output is the user's,
 * whatever that program does with it. */
static bool needs_no_buffer(const planner *p, const char *output)
{
    for (size_t i = 0; i < p->count; i++)
        if (strcmp(output, p->no_need_buffer[i]) == 0)
            return true;
    const dx_value *saved = strncmp(output, "middle_", strlen("middle_")) == 0
                                ? dx_graph_find_value(p->backward, output)
                                : NULL;
    return saved && !saved->op && !contents_are_read(saved);
}

static bool outlives_run(const dx_op *op, uint32_t result)
{
    size_t count;
    const int64_t *persistable = dx_op_get_ints(op, "persistable", &count);
    return (result < count && persistable[result]) || dx_op_is(op, "builtin.parameter") ||
           dx_op_is(op, "builtin.constant") || dx_op_is(op, "pd_op.data") ||
           dx_op_is(op, "pd_op.feed");
}

static void note_reads(const planner *p, const dx_op *op, uint32_t position)
{
    const char *output = dx_pir_output_name(op);
    /* An op without results keeps its operands somewhere, and an unknown one may. */
    bool keeps = output || !op->result_count || !dx_has_rule(p->e.analysis, op);
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const dx_value *operand = op->operands[i];
        bool is_idle = output ? needs_no_buffer(p, output) : dx_reads_only_shape(op, i);
        if (operand)
            read_at(p, operand, !operand->op ? FOREVER : is_idle ? 0 : keeps ? FOREVER : position);
    }
    for (uint32_t i = 0; i < op->result_count; i++)
        read_at(p, &op->results[i],
                outlives_run(op, i) || !dx_has_rule(p->e.analysis, op) ? FOREVER : 0);
    for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
        for (uint32_t i = 0; a->kind == DX_ATTRIBUTE_BLOCK && i < a->block->outputs.count; i++)
            read_at(p, a->block->outputs.items[i],
                    a->block->outputs.items[i]->op ? position : FOREVER);
}

/* A host's graph, or a text with a last cf.yield, has outputs that no op names. */
static void note_unnamed_outputs(const planner *p)
{
    const dx_block *top = dx_graph_of(p->e.analysis)->top;
    for (uint32_t i = 0; i < top->outputs.count; i++) {
        dx_value *output = top->outputs.items[i];
        int unnamed = 0;
        for (uint32_t j = 0; j < top->outputs.count; j++)
            unnamed += top->outputs.items[j] == output;
        for (size_t j = 0; j < dx_value_user_count(output); j++)
            unnamed -= dx_pir_output_name(dx_value_user(output, j)) != NULL;
        read_at(p, output, unnamed > 0 ? FOREVER : 0);
    }
}

static void note_sharing(const planner *p, const dx_op *op, bool is_made_in_place)
{
    uint32_t shared = is_made_in_place ? 1 : dx_shared_operand_count(p->e.analysis, op);
    uint32_t start = dx_first_shared_result(op);
    const dx_value *first = dx_op_result(op, start);
    for (uint32_t i = 0; i < shared; i++)
        share(p, first, op->operands[i]);
    for (uint32_t i = start + 1; (shared || op->has_blocks) && i < op->result_count; i++)
        share(p, first, &op->results[i]);
    for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
        for (uint32_t i = 0; a->kind == DX_ATTRIBUTE_BLOCK && i < a->block->outputs.count; i++)
            share(p, first, a->block->outputs.items[i]);
}

static bool fits(dx_analysis *analysis, const dx_op *op)
{
    if (dx_as_view(op).family)
        return true; /* It runs only if the sizes are equal. */
    dx_dtype dtype = dx_shape_dtype(dx_analysis_get(analysis, op->operands[0]));
    return dtype && dtype == dx_shape_dtype(dx_analysis_get(analysis, op->results)) &&
           dx_analysis_shapes_equal(analysis, op->operands[0], op->results) == DX_TRUTH_TRUE;
}

static bool may_overwrite(const planner *p, const dx_op *op, uint32_t position)
{
    if (!dx_has_in_place_form(op) || outlives_run(op, 0) || dx_is_in_group(op))
        return false;
    const buffer *set = set_of(p, op->operands[0]);
    for (uint32_t i = 1; i < op->operand_count; i++)
        if (op->operands[i] && set_of(p, op->operands[i]) == set)
            return false;
    return set->last_read == position && set->depth == op->block->depth && fits(p->e.analysis, op);
}

static void rewrite(planner *p)
{
    dx_editor *e = &p->e;
    for (uint32_t i = 0; i < dx_graph_of(e->analysis)->value_count; i++)
        p->buffers[i] = (buffer){.parent = i, .depth = DX_MAX_NESTING};
    for (uint32_t i = 0; i < e->ops.count; i++)
        note_reads(p, e->ops.items[i], i + 1);
    note_unnamed_outputs(p);

    uint32_t chosen = 0;
    for (uint32_t i = 0; i < e->ops.count; i++) {
        dx_op *op = e->ops.items[i];
        bool overwrites = may_overwrite(p, op, i + 1);
        note_sharing(p, op, overwrites);
        if (overwrites)
            e->ops.items[chosen++] = op;
    }
    dx_text type = {.ctx = e->ctx};
    for (uint32_t i = 0; i < chosen && !e->ctx->out_of_memory; i++) {
        dx_text_format(&type, "%s_", e->ops.items[i]->def->type);
        if (type.bytes.count)
            (void)dx_retype_op(e->ops.items[i], dx_text_view(&type));
        dx_text_clear(&type);
    }
    dx_text_free(&type);
}

static bool is_output_name(const dx_editor *e, const char *name)
{
    for (uint32_t i = 0; name && i < e->ops.count; i++) {
        const char *output = dx_pir_output_name(e->ops.items[i]);
        if (output && strcmp(output, name) == 0)
            return true;
    }
    return false;
}

dx_status dx_pass_inplace(dx_analysis *analysis, const char *const *no_need_buffer, size_t count,
                          dx_graph *backward)
{
    planner p = {dx_begin_edit(analysis), NULL, no_need_buffer, no_need_buffer ? count : 0,
                 backward};
    for (size_t i = 0; i < p.count && p.e.status == DX_OK; i++)
        if (!is_output_name(&p.e, no_need_buffer[i]))
            p.e.status = dx_fail(p.e.ctx, DX_ERROR_ARGUMENT, "the program has no output '%.200s'",
                                 no_need_buffer[i] ? no_need_buffer[i] : "");
    if (p.e.status == DX_OK)
        p.buffers = dx_alloc_zeroed(p.e.ctx, (size_t)dx_graph_of(analysis)->value_count + 1,
                                    sizeof *p.buffers);
    if (p.buffers)
        rewrite(&p);
    free(p.buffers);
    return dx_end_edit(&p.e);
}
