#include "dimexpr/env.h"

dx_env *dx_env_new(dx_context *ctx)
{
    dx_env *env = ctx ? dx_alloc_zeroed(ctx, 1, sizeof *env) : NULL;
    if (!env)
        return NULL;
    env->head = (dx_env_head){ctx, ctx->store};
    env->clock = 1;
    if (!dx_vec_push(ctx, env->knowledge, (dx_knowledge){.bounds = DX_UNBOUNDED}) ||
        !dx_vec_push(ctx, env->watches, (dx_watch){0})) {
        dx_env_free(env);
        return NULL;
    }
    return env;
}

void dx_env_free(dx_env *env)
{
    if (!env)
        return;
    free(env->slots.items);
    free(env->knowledge.items);
    free(env->watches.items);
    free(env->trail.items);
    free(env->checkpoints.items);
    free(env);
}

dx_slot *dx_edit_slot(dx_env *env, dx_expr e)
{
    dx_context *ctx = env->head.ctx;
    size_t index = e >> 1;
    if (!dx_vec_extend(ctx, env->slots, index + 1))
        return &env->spare_slot;
    dx_slot *slot = &env->slots.items[index];
    if (env->checkpoints.count && !dx_vec_push(ctx, env->trail, (dx_undo){e, slot->knowledge}))
        return &env->spare_slot;
    return slot;
}

dx_knowledge *dx_learn(dx_env *env, dx_expr e)
{
    if (!e || dx_is_small(e))
        return &env->spare_knowledge;
    dx_slot *slot = dx_edit_slot(env, e);
    uint32_t open = env->checkpoints.count;
    uint32_t first_own = open ? env->checkpoints.items[open - 1].knowledge : 1;
    if (slot->knowledge < first_own) {
        dx_knowledge copy = env->knowledge.items[slot->knowledge];
        if (!dx_vec_push(env->head.ctx, env->knowledge, copy))
            return &env->spare_knowledge;
        slot->knowledge = env->knowledge.count - 1;
    }
    return &env->knowledge.items[slot->knowledge];
}

void dx_touch(dx_env *env, uint64_t symbols)
{
    env->clock++;
    for (; symbols; symbols &= symbols - 1)
        env->changed_at[__builtin_ctzll(symbols)] = env->clock;
}

uint32_t dx_env_clock(const dx_env *env)
{
    return env->clock;
}

dx_status dx_env_checkpoint(dx_env *env)
{
    if (!env)
        return DX_ERROR_ARGUMENT;
    dx_checkpoint now = {env->trail.count, env->knowledge.count, env->watches.count};
    return dx_vec_push(env->head.ctx, env->checkpoints, now) ? DX_OK : DX_ERROR_MEMORY;
}

dx_status dx_env_rollback(dx_env *env)
{
    if (!env)
        return DX_ERROR_ARGUMENT;
    if (!env->checkpoints.count)
        return dx_fail(env->head.ctx, DX_ERROR_ARGUMENT, "there is no checkpoint to roll back to");
    dx_checkpoint then = env->checkpoints.items[--env->checkpoints.count];
    while (env->trail.count > then.trail) {
        dx_undo undo = env->trail.items[--env->trail.count];
        env->slots.items[undo.e >> 1] = (dx_slot){.knowledge = undo.knowledge};
    }
    env->knowledge.count = then.knowledge;
    env->watches.count = then.watches;
    env->clock++;
    return DX_OK;
}

void dx_introduce(dx_env *env, dx_expr symbol)
{
    dx_learn(env, symbol)->birth = ++env->births;
}

uint32_t dx_latest_birth(const dx_env *env)
{
    return env->births;
}

uint32_t dx_birth(dx_env *env, dx_expr e)
{
    if (!env->births || !dx_has_operands(env, e))
        return dx_known(env, e)->birth;
    const dx_node *node = dx_node_of(env, e);
    uint32_t latest = 0;
    for (int i = 0; i < node->count; i++) {
        uint32_t birth = dx_birth(env, node->operands[i]);
        latest = birth > latest ? birth : latest;
    }
    return latest;
}
