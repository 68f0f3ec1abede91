/* A graph that follows a host's own IR, as far as it is asked about. */
#include "ir/rewrite.h"

#include <dimex/mirror.h>

#include <stdio.h>

typedef struct handles {
    const void **items;
    size_t count;
} handles;

/* An op has a copy in each call of its function. */
typedef struct copy {
    dx_op *op;
    struct copy *next;
} copy;

struct dx_mirror {
    dx_graph *graph;
    dx_context *ctx;
    dx_host_ir host;
    dx_arena arena, scratch; /* The second lasts for one pull. */
    dx_names values, ops;    /* By handle. A value's key also has its function's copy. */
    dx_names seen;           /* In one pull: ops on the stack, and values defined in regions. */
    DX_VEC(const void *) stack;
    void *lost; /* Stands in for their slots when memory has run out. */
    uint64_t pull_count;
    bool failed;
};

static bool is_pulling(const dx_mirror *m)
{
    return !m->failed && !m->ctx->out_of_memory;
}

static void blame_host(dx_mirror *m, const char *problem)
{
    if (is_pulling(m))
        dx_fail(m->ctx, DX_ERROR_ARGUMENT, "the host's IR %s", problem);
    m->failed = true;
}

static handles list_of(dx_mirror *m, const void *owner, dx_host_list kind)
{
    const void *few[8];
    size_t count = is_pulling(m) ? m->host.list(owner, kind, few, DX_COUNT(few), m->host.user) : 0;
    if (count > DX_MAX_OPS)
        blame_host(m, "has a list that is too long");
    const void **items = is_pulling(m) ? dx_arena_zeroed(&m->scratch, count * sizeof *items) : NULL;
    if (items && count <= DX_COUNT(few))
        memcpy(items, few, count * sizeof *items);
    else if (items)
        m->host.list(owner, kind, items, count, m->host.user);
    return (handles){items, items ? count : 0};
}

static const void *only(dx_mirror *m, const void *owner, dx_host_list kind)
{
    handles list = list_of(m, owner, kind);
    return list.count ? list.items[0] : NULL;
}

static void **slot_in(dx_mirror *m, dx_names *names, const void *handle, const void *scope)
{
    const void *key[] = {handle, scope};
    dx_name *entry = dx_names_intern(names, names == &m->seen ? &m->scratch : &m->arena,
                                     (const char *)key, sizeof key);
    m->lost = NULL;
    return entry ? &entry->meaning : &m->lost;
}

/* `function` is the copy that the value is in, or NULL. */
static dx_value *known_value(dx_mirror *m, const void *handle, const dx_block *function)
{
    dx_value *value = *slot_in(m, &m->values, handle, function);
    const dx_op *owner = !value ? NULL : value->op ? value->op : value->block->parent;
    return owner && owner->erased ? NULL : value;
}

static dx_op *known_op(dx_mirror *m, const void *handle)
{
    for (const copy *c = *slot_in(m, &m->ops, handle, NULL); c; c = c->next)
        if (!c->op->erased && !c->op->block->parent)
            return c->op;
    return NULL;
}

static dx_value *add_leaf(dx_mirror *m, const void *handle, dx_block *block,
                          const dx_block *function)
{
    dx_value *value = is_pulling(m) ? m->host.add_leaf(handle, block, m->host.user) : NULL;
    if (!value)
        blame_host(m, "has a value that could not be added");
    return *slot_in(m, &m->values, handle, function) = value;
}

/* A constant may stand anywhere without a definition. */
static dx_value *used_value(dx_mirror *m, const void *handle, const dx_block *function)
{
    dx_value *value = handle ? known_value(m, handle, function) : NULL;
    if (handle && !value && only(m, handle, DX_HOST_DEFINER))
        blame_host(m, "uses a value before its definition");
    else if (handle && !value)
        value = add_leaf(m, handle, function ? (dx_block *)function : m->graph->top, function);
    return value;
}

static dx_op *add_op(dx_mirror *m, const void *handle, dx_block *block, const dx_block *function);

static void add_block(dx_mirror *m, const void *handle, dx_op *op, const char *name,
                      const dx_block *function)
{
    dx_block *block = is_pulling(m) ? dx_op_add_block(op, name) : NULL;
    m->failed |= !block;
    function = block && strcmp(name, DX_FUNCTION_BODY) == 0 ? block : function;
    handles arguments = list_of(m, handle, DX_HOST_ARGUMENTS),
            ops = list_of(m, handle, DX_HOST_OPS), outputs = list_of(m, handle, DX_HOST_OUTPUTS);
    for (size_t i = 0; i < arguments.count; i++)
        add_leaf(m, arguments.items[i], block, function);
    for (size_t i = 0; i < ops.count && is_pulling(m); i++)
        add_op(m, ops.items[i], block, function);
    for (size_t i = 0; i < outputs.count && is_pulling(m); i++)
        m->failed |= dx_block_add_output(block, used_value(m, outputs.items[i], function)) != DX_OK;
}

static void add_blocks(dx_mirror *m, const void *handle, dx_op *op, const dx_block *function)
{
    handles regions = list_of(m, handle, DX_HOST_REGIONS);
    for (size_t i = 0; i < regions.count && is_pulling(m); i++) {
        char numbered[32];
        (void)snprintf(numbered, sizeof numbered, "(region %zu)", i);
        const char *name =
            m->host.region_name ? m->host.region_name(handle, i, m->host.user) : NULL;
        add_block(m, regions.items[i], op, name ? name : numbered, function);
    }
    const void *callee = only(m, handle, DX_HOST_CALLEE);
    if (callee)
        add_block(m, callee, op, DX_FUNCTION_BODY, function);
}

static dx_op *add_op(dx_mirror *m, const void *handle, dx_block *block, const dx_block *function)
{
    handles used = list_of(m, handle, DX_HOST_OPERANDS),
            results = list_of(m, handle, DX_HOST_RESULTS);
    dx_value **operands = dx_arena_alloc(&m->scratch, used.count * sizeof(dx_value *));
    for (size_t i = 0; operands && i < used.count; i++)
        operands[i] = used.items[i] ? used_value(m, used.items[i], function) : m->graph->omitted;
    dx_op *op = is_pulling(m) ? dx_block_add_op(block, m->host.op_type(handle, m->host.user), NULL,
                                                operands, used.count, results.count)
                              : NULL;
    m->failed |= !op;
    if (!op)
        return NULL;
    m->pull_count++;
    void **copies = slot_in(m, &m->ops, handle, NULL);
    *copies = dx_arena_copy(&m->arena, &(copy){op, *copies}, sizeof(copy));
    add_blocks(m, handle, op, function);
    for (size_t i = 0; i < results.count; i++)
        *slot_in(m, &m->values, results.items[i], function) = &op->results[i];
    if (is_pulling(m) && m->host.describe(handle, op, m->host.user) != DX_OK)
        blame_host(m, "has an op that could not be described");
    if (!is_pulling(m) && !block->parent)
        (void)dx_op_erase(op);
    return op;
}

static void mark_defined(dx_mirror *m, handles values, const void *outermost)
{
    for (size_t i = 0; i < values.count; i++)
        *slot_in(m, &m->seen, values.items[i], outermost) = m;
}

static void stack_definers(dx_mirror *m, handles values, const void *outermost)
{
    for (size_t i = 0; i < values.count; i++) {
        const void *value = values.items[i];
        bool is_missing =
            value && !known_value(m, value, NULL) && !*slot_in(m, &m->seen, value, outermost);
        const void *definer = is_missing ? only(m, value, DX_HOST_DEFINER) : NULL;
        if (definer)
            (void)dx_vec_push(m->ctx, m->stack, definer);
    }
}

/* The ops of its operands, and of the outer values that its regions use. */
static void stack_needs(dx_mirror *m, const void *op, const void *outermost, int depth)
{
    stack_definers(m, list_of(m, op, DX_HOST_OPERANDS), outermost);
    handles regions = depth < DX_MAX_NESTING ? list_of(m, op, DX_HOST_REGIONS) : (handles){0};
    for (size_t i = 0; i < regions.count; i++) {
        mark_defined(m, list_of(m, regions.items[i], DX_HOST_ARGUMENTS), outermost);
        handles ops = list_of(m, regions.items[i], DX_HOST_OPS);
        for (size_t j = 0; j < ops.count; j++) {
            stack_needs(m, ops.items[j], outermost, depth + 1);
            mark_defined(m, list_of(m, ops.items[j], DX_HOST_RESULTS), outermost);
        }
        stack_definers(m, list_of(m, regions.items[i], DX_HOST_OUTPUTS), outermost);
    }
}

/* An op is visited twice: to stack what it needs, and to be added. One on a cycle is added early,
 * which fails. */
static void pull(dx_mirror *m, const void *root)
{
    (void)dx_vec_push(m->ctx, m->stack, root);
    while (m->stack.count && is_pulling(m)) {
        const void *op = m->stack.items[m->stack.count - 1];
        void **is_waiting = slot_in(m, &m->seen, op, NULL);
        if (!known_op(m, op) && !*is_waiting) {
            *is_waiting = m;
            stack_needs(m, op, op, 0);
            continue;
        }
        m->stack.count--;
        if (!known_op(m, op))
            add_op(m, op, m->graph->top, NULL);
    }
}

static bool end_pull(dx_mirror *m)
{
    bool succeeded = is_pulling(m);
    m->failed = false;
    m->stack.count = 0;
    dx_names_free(&m->seen);
    dx_arena_free(&m->scratch);
    m->seen = (dx_names){0};
    m->scratch = (dx_arena){.ctx = m->ctx};
    return succeeded;
}

dx_op *dx_mirror_op(dx_mirror *mirror, const void *op)
{
    if (!mirror || !op)
        return NULL;
    pull(mirror, op);
    return end_pull(mirror) ? known_op(mirror, op) : NULL;
}

static const void *outermost_op(dx_mirror *m, const void *value)
{
    const void *op = only(m, value, DX_HOST_HOLDER), *holder;
    op = op ? op : only(m, value, DX_HOST_DEFINER);
    for (int depth = 0; op && depth < DX_MAX_NESTING && (holder = only(m, op, DX_HOST_PARENT));
         depth++)
        op = holder;
    return op;
}

dx_value *dx_mirror_value(dx_mirror *mirror, const void *value)
{
    dx_value *found = mirror && value ? known_value(mirror, value, NULL) : NULL;
    if (found || !mirror || !value)
        return found;
    const void *op = outermost_op(mirror, value);
    if (op)
        pull(mirror, op);
    found = op ? known_value(mirror, value, NULL) : used_value(mirror, value, NULL);
    if (!found)
        blame_host(mirror, "does not have the value where its lists say");
    return end_pull(mirror) ? found : NULL;
}

/* Users go before what they use. */
static void erase_with_users(dx_mirror *m, dx_op *root)
{
    DX_VEC(dx_op *) pending = {0};
    for (bool goes_on = dx_vec_push(m->ctx, pending, root); goes_on && pending.count;) {
        dx_op *op = pending.items[pending.count - 1], *user = NULL;
        for (uint32_t i = 0; i < op->result_count && !user; i++)
            user = dx_value_user(&op->results[i], 0);
        pending.count -= !user;
        goes_on = user ? dx_vec_push(m->ctx, pending, (dx_op *)dx_outermost(user))
                       : dx_op_erase(op) == DX_OK;
    }
    free(pending.items);
}

dx_status dx_mirror_forget(dx_mirror *mirror, const void *op)
{
    if (!mirror || !op)
        return DX_ERROR_ARGUMENT;
    void **copies = slot_in(mirror, &mirror->ops, op, NULL);
    for (const copy *c = *copies; c; c = c->next)
        if (!c->op->erased)
            erase_with_users(mirror, (dx_op *)dx_outermost(c->op));
    *copies = NULL;
    return dx_memory_status(mirror->ctx);
}

uint64_t dx_mirror_pull_count(const dx_mirror *mirror)
{
    return mirror ? mirror->pull_count : 0;
}

dx_mirror *dx_mirror_new(dx_graph *graph, const dx_host_ir *host)
{
    if (!graph)
        return NULL;
    dx_context *ctx = graph->ctx;
    if (!host || host->size != sizeof *host || !host->list || !host->op_type || !host->describe ||
        !host->add_leaf) {
        dx_fail(ctx, DX_ERROR_ARGUMENT,
                "a host's IR needs its sizeof as its size, and four callbacks");
        return NULL;
    }
    dx_mirror *mirror = dx_alloc_zeroed(ctx, 1, sizeof *mirror);
    if (mirror)
        *mirror = (dx_mirror){
            .graph = graph, .ctx = ctx, .host = *host, .arena.ctx = ctx, .scratch.ctx = ctx};
    return mirror;
}

void dx_mirror_free(dx_mirror *mirror)
{
    if (!mirror)
        return;
    dx_names_free(&mirror->values);
    dx_names_free(&mirror->ops);
    dx_arena_free(&mirror->arena);
    free(mirror->stack.items);
    free(mirror);
}
