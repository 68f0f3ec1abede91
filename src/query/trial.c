#include "query/trial.h"

#include <dimex/sizes.h>

enum {
    MAX_CANDIDATES = 4096 /* Tried in each direction, in steps of what the guards allow. */
};

dx_trial dx_start_trial(dx_analysis *analysis)
{
    dx_trial trial = {.analysis = analysis,
                      .env = dx_given_env(analysis),
                      .stated_facts = dx_stated_fact_count(analysis)};
    dx_guard_span guards = dx_guards_of(analysis);
    for (uint32_t i = 0; i < guards.count; i++)
        (void)dx_vec_push(dx_analysis_context(analysis), trial.guards, guards.items[i]);
    return trial;
}

void dx_end_trial(dx_trial *trial)
{
    dx_env_free(trial->env);
    free(trial->pins.items);
    free(trial->guards.items);
}

dx_status dx_analysis_bind(dx_analysis *analysis, const dx_sizes *sizes, size_t count)
{
    if (!analysis)
        return DX_ERROR_ARGUMENT;
    dx_context *ctx = dx_analysis_context(analysis);
    if (count && !sizes)
        return dx_fail(ctx, DX_ERROR_ARGUMENT, "the sizes are missing");
    DX_VEC(dx_expr) facts = {0};
    dx_status status = DX_OK;
    for (size_t i = 0; i < count && status == DX_OK; i++) {
        dx_expr fact = dx_expr_equal(ctx, sizes[i].dim, dx_expr_integer(ctx, sizes[i].opt));
        status = fact && dx_vec_push(ctx, facts, fact) ? DX_OK : ctx->status;
    }
    if (status == DX_OK)
        status = dx_assume_together(analysis, facts.items, facts.count);
    free(facts.items);
    return status;
}

/* If a stated fact rules out 0, the trial will say so. */
static void allow_zeros(dx_analysis *analysis, const dx_sizes *sizes, size_t count)
{
    dx_context *ctx = dx_analysis_context(analysis);
    DX_VEC(dx_expr) facts = {0};
    for (size_t i = 0; i < count; i++)
        if (sizes[i].min == 0)
            (void)dx_vec_push(ctx, facts, dx_expr_less_equal(ctx, DX_ZERO, sizes[i].dim));
    if (facts.count && dx_assume_together(analysis, facts.items, facts.count) != DX_OK)
        for (uint32_t i = 0; i < facts.count; i++)
            (void)dx_analysis_assume(analysis, facts.items[i]);
    free(facts.items);
}

static dx_status infer_for_sizes(dx_analysis *analysis, const dx_sizes *sizes, size_t count)
{
    dx_context *ctx = dx_analysis_context(analysis);
    for (size_t i = 0; i < count; i++) {
        dx_sizes s = sizes[i];
        if (!dx_check_expr(ctx, s.dim))
            return ctx->status;
        if (s.min < 0 || s.min > s.opt || s.opt > s.max || s.max > DX_LARGEST_SIZE)
            return dx_fail(ctx, DX_ERROR_ARGUMENT, "sizes need 0 <= min <= opt <= max <= 2**60");
    }
    allow_zeros(analysis, sizes, count);
    return dx_analysis_infer_all(analysis);
}

dx_status dx_start_trial_at(dx_analysis *analysis, const dx_sizes *sizes, size_t count,
                            dx_trial *trial)
{
    dx_status status = infer_for_sizes(analysis, sizes, count);
    *trial = dx_start_trial(analysis);
    for (size_t i = 0; i < count; i++)
        (void)dx_vec_push(dx_analysis_context(analysis), trial->pins,
                          (dx_pin){sizes[i].dim, sizes[i].opt});
    return status == DX_OK ? dx_memory_status(dx_analysis_context(analysis)) : status;
}

dx_status dx_infer_pinned(const dx_trial *trial)
{
    dx_env *root = dx_root_env(dx_analysis_context(trial->analysis));
    dx_retract_facts(trial->analysis, trial->stated_facts);
    for (uint32_t i = 0; i < trial->pins.count; i++) {
        dx_pin pin = trial->pins.items[i];
        if (pin.size != DX_UNPINNED)
            dx_state_fact(trial->analysis, dx_eq(root, pin.dim, dx_int(root, pin.size)));
    }
    return dx_analysis_infer_all(trial->analysis);
}

/* These two leave their facts in the environment. */
static dx_rejection assume_pins(dx_trial *trial)
{
    dx_env *env = trial->env, *root = dx_root_env(dx_analysis_context(trial->analysis));
    for (uint32_t i = 0; i < trial->pins.count; i++) {
        dx_pin pin = trial->pins.items[i];
        dx_expr size = dx_int(root, pin.size), pinned = dx_eq(root, pin.dim, size);
        if (pin.size != DX_UNPINNED && !dx_assume(env, pinned))
            return (dx_rejection){true, {.condition = pinned, .reason = {NULL, pin.dim, size}}};
    }
    return (dx_rejection){0};
}

static dx_rejection assume_all(dx_trial *trial)
{
    dx_env *env = trial->env;
    dx_rejection conflict = assume_pins(trial);
    for (uint32_t i = 0; i < trial->guards.count && !conflict.rejected; i++) {
        dx_guard guard = trial->guards.items[i];
        /* Past an assumption that fails, shapes may be other than the later guards take them to be.
         */
        if (guard.kind == DX_GUARD_ASSUMED && dx_simplify(env, guard.condition) == DX_FALSE)
            break;
        if (guard.kind != DX_GUARD_REQUIRED)
            continue;
        guard.reason.a = dx_present(env, dx_simplify(env, guard.reason.a));
        guard.reason.b = dx_present(env, dx_simplify(env, guard.reason.b));
        if (!dx_assume(env, guard.condition))
            return (dx_rejection){true, guard};
    }
    return conflict;
}

dx_rejection dx_try_pins(dx_trial *trial)
{
    if (dx_env_checkpoint(trial->env) != DX_OK)
        return (dx_rejection){0};
    dx_rejection rejection = assume_all(trial);
    dx_env_rollback(trial->env);
    return rejection;
}

dx_rejection dx_try_pins_fully(dx_trial *trial)
{
    dx_rejection rejection = dx_try_pins(trial);
    if (rejection.rejected || dx_infer_pinned(trial) != DX_ERROR_CONTRADICTION)
        return rejection;
    dx_guard unmet = dx_failure_of(trial->analysis).unmet;
    return (dx_rejection){unmet.op != NULL, unmet};
}

void dx_apply_pins(dx_trial *trial, dx_expr *list, int count)
{
    if (dx_env_checkpoint(trial->env) != DX_OK)
        return;
    assume_pins(trial);
    for (int i = 0; i < count; i++)
        list[i] = dx_env_simplify(trial->env, list[i]);
    dx_env_rollback(trial->env);
}

int64_t dx_next_size(dx_trial *trial, uint32_t index, int64_t start, int direction)
{
    dx_pin *pin = &trial->pins.items[index];
    dx_range range;
    if (dx_env_checkpoint(trial->env) != DX_OK)
        return DX_UNPINNED;
    bool has_range =
        !assume_all(trial).rejected && dx_env_range(trial->env, pin->dim, &range) == DX_OK;
    dx_env_rollback(trial->env);
    if (!has_range || range.modulus > INT32_MAX)
        return DX_UNPINNED;

    int64_t least = range.min > 0 ? range.min : 0,
            greatest = range.max < DX_LARGEST_SIZE ? range.max : DX_LARGEST_SIZE;
    int64_t size = direction > 0 ? (start > least ? start : least)
                                 : (start < greatest ? start : greatest),
            found = DX_UNPINNED;
    size += direction *
            ((direction * (range.residue - size) % range.modulus + range.modulus) % range.modulus);
    for (int i = 0; i < MAX_CANDIDATES && size >= least && size <= greatest && found == DX_UNPINNED;
         i++) {
        pin->size = size;
        found = dx_try_pins(trial).rejected ? DX_UNPINNED : size;
        size += direction * range.modulus;
    }
    pin->size = DX_UNPINNED;
    return found;
}
