#include "dimexpr/store.h"

static const dx_node first_nodes[] = {
    {.kind = DX_EXPR_INVALID},
    {.kind = DX_EXPR_BOOLEAN, .hash = 1, .size = 1},
    {.kind = DX_EXPR_BOOLEAN, .hash = 2, .size = 1},
};

dx_context *dx_context_new(void)
{
    dx_context *ctx = calloc(1, sizeof *ctx);
    dx_store *store = ctx ? dx_alloc_zeroed(ctx, 1, sizeof *store) : NULL;
    if (!store) {
        free(ctx);
        return NULL;
    }
    ctx->store = store;
    store->arena.ctx = ctx;
    for (size_t i = 0; i < DX_COUNT(first_nodes); i++) {
        dx_node *node = dx_arena_copy(&store->arena, &first_nodes[i], sizeof *node);
        (void)dx_vec_push(ctx, store->nodes, node);
    }
    store->root = dx_env_new(ctx);
    if (ctx->out_of_memory) {
        dx_context_free(ctx);
        return NULL;
    }
    return ctx;
}

void dx_context_free(dx_context *ctx)
{
    if (!ctx)
        return;
    dx_store *store = ctx->store;
    dx_env_free(store->root);
    dx_names_free(&store->symbol_names);
    dx_arena_free(&store->arena);
    free(store->nodes.items);
    free(store->index.buckets);
    free(store->terms.items);
    free(store->operands.items);
    free(store);
    free(ctx);
}

dx_env *dx_root_env(const dx_context *ctx)
{
    return ctx->store->root;
}

bool dx_check_expr(dx_context *ctx, dx_expr e)
{
    if (e == DX_SMALL(-DX_SMALL_MAX - 1) ||
        (!dx_is_small(e) && e >> 1 >= ctx->store->nodes.count)) {
        dx_fail(ctx, DX_ERROR_ARGUMENT, "%u is not an expression of this context", (unsigned)e);
        return false;
    }
    if (e == DX_NO_EXPR && ctx->status == DX_OK)
        dx_fail(ctx, DX_ERROR_ARGUMENT, "an expression is missing");
    return e != DX_NO_EXPR;
}

/* Finds the node that equals `wanted`, whose payload has `bytes` bytes, or stores a copy. */
static dx_expr intern_node(dx_env *env, const dx_node *wanted, size_t bytes)
{
    dx_store *store = dx_store_of(env);
    dx_context *ctx = dx_context_of(env);
    if (!dx_index_reserve(ctx, &store->index, 1))
        return DX_NO_EXPR;
    dx_bucket *bucket = NULL;
    while ((bucket = dx_index_probe(&store->index, (uint32_t)wanted->hash, bucket))->id) {
        const dx_node *node = store->nodes.items[bucket->id];
        if (node->kind == wanted->kind && node->count == wanted->count &&
            memcmp(node->limbs, wanted->limbs, bytes) == 0)
            return bucket->id << 1;
    }

    dx_node *node = dx_arena_alloc(&store->arena, sizeof *node + bytes);
    if (!node || !dx_vec_push(ctx, store->nodes, node))
        return DX_NO_EXPR;
    *node = *wanted;
    node->limbs = memcpy(node + 1, wanted->limbs, bytes);
    dx_index_insert(&store->index, bucket, (uint32_t)wanted->hash, store->nodes.count - 1);
    return bucket->id << 1;
}

dx_expr dx_intern(dx_env *env, dx_expr_kind kind, const dx_expr *operands, int count)
{
    dx_node node = {.hash = kind, .operands = operands, .size = 1, .count = count};
    node.kind = (uint8_t)kind;
    dx_store_of(env)->work += (uint64_t)count;
    for (int i = 0; i < count; i++) {
        if (dx_is_small(operands[i])) {
            node.hash = dx_hash_mix(node.hash, operands[i]);
            continue;
        }
        if (!operands[i])
            return DX_NO_EXPR;
        const dx_node *operand = dx_node_of(env, operands[i]);
        node.hash = dx_hash_mix(node.hash, operand->hash);
        node.symbols |= operand->symbols;
        node.size += operand->size;
        node.partial |= operand->partial;
        if (operand->depth >= node.depth)
            node.depth = operand->depth + 1;
    }
    if (kind == DX_EXPR_FLOOR_DIV)
        node.partial |= operands[1] == DX_ZERO || !dx_is_integer(env, operands[1]);
    if (node.depth > DX_MAX_DEPTH || node.size > DX_MAX_SIZE) {
        dx_fail(dx_context_of(env), DX_ERROR_LIMIT,
                "an expression is more than %d levels deep or has more than %d parts", DX_MAX_DEPTH,
                DX_MAX_SIZE);
        return DX_NO_EXPR;
    }
    return intern_node(env, &node, (size_t)count * sizeof *operands);
}

dx_expr dx_intern_limbs(dx_env *env, const void *limbs, int signed_count, size_t bytes)
{
    dx_node node = {.limbs = limbs, .size = 1, .count = signed_count, .kind = DX_EXPR_INTEGER};
    node.hash = dx_hash_mix(dx_hash_bytes(limbs, bytes), (uint64_t)signed_count);
    return intern_node(env, &node, bytes);
}

void dx_operands_push(dx_env *env, dx_operands *list, dx_expr e)
{
    if (list->count == DX_MAX_OPERANDS)
        dx_fail(dx_context_of(env), DX_ERROR_LIMIT, "an expression has more than %d operands",
                DX_MAX_OPERANDS);
    if (list->count == DX_MAX_OPERANDS || !e)
        list->failed = true;
    else
        list->at[list->count++] = e;
}

void dx_operands_splice(dx_env *env, dx_operands *list, dx_expr_kind kind, dx_expr e)
{
    if (dx_kind(env, e) != kind) {
        dx_operands_push(env, list, e);
        return;
    }
    const dx_node *node = dx_node_of(env, e);
    for (int i = 0; i < node->count; i++)
        dx_operands_push(env, list, node->operands[i]);
}

void dx_operands_remove(dx_operands *list, int index)
{
    list->count--;
    for (int i = index; i < list->count; i++)
        list->at[i] = list->at[i + 1];
}

dx_expr dx_operands_intern(dx_env *env, dx_operands *list, dx_expr_kind kind, dx_expr identity)
{
    if (list->failed)
        return DX_NO_EXPR;
    if (list->count <= 1)
        return list->count ? list->at[0] : identity;
    for (int i = 1; i < list->count; i++) {
        dx_expr e = list->at[i];
        int j = i;
        for (; j > 0 && dx_precedes(env, e, list->at[j - 1]); j--)
            list->at[j] = list->at[j - 1];
        list->at[j] = e;
    }
    return dx_intern(env, kind, list->at, list->count);
}

uint64_t dx_work_done(const dx_env *env)
{
    return dx_store_of(env)->work;
}
