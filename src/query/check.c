/* The three verdicts.
 *
 * The graph is inferred again with the sizes or ranges as facts. What it then still requires, and
 * what it leaves unchecked, is all that stands between them and "runs". */
#include "query/check.h"

#include "query/box.h"

static void fail_at(dx_check *c, dx_rejection rejection)
{
    c->verdict = DX_VERDICT_FAILS;
    c->rejection = rejection;
}

static void list_open(dx_check *c, dx_guard_kind kind)
{
    dx_guard_list left = dx_contract(c->analysis, kind);
    for (uint32_t i = 0; i < left.count; i++)
        (void)dx_vec_push(dx_analysis_context(c->analysis), c->open, left.items[i]);
    free(left.items);
}

static void list_doubts(dx_check *c)
{
    list_open(c, DX_GUARD_REQUIRED);
    list_open(c, DX_GUARD_ASSUMED);
    c->unchecked = dx_notes_of(c->analysis, DX_NOTE_UNCHECKED);
}

/* A clause that breaks at a point proves a failure if the graph fails there, whatever the dims are
 * that were not listed. The check keeps the first such point, unless that is only a hole. */
static bool confirm(dx_check *c, dx_expr clause, const int64_t *point, int64_t *kept)
{
    for (uint32_t i = 0; i < c->listed; i++)
        c->trial.pins.items[i].size = point[i];
    dx_rejection rejection = dx_try_pins_fully(&c->trial);
    if (!rejection.rejected || !rejection.guard.op)
        return false;
    bool is_hole = dx_expr_symbols(dx_analysis_context(c->analysis), clause, NULL, 0) == 1;
    if (c->verdict != DX_VERDICT_FAILS || (c->has_only_holes && !is_hole)) {
        fail_at(c, rejection);
        c->has_only_holes = is_hole;
        memcpy(kept, point, c->listed * sizeof *point);
    }
    return true;
}

/* Each clause is searched among the sizes that meet those before it. */
static void search_between(dx_check *c)
{
    dx_context *ctx = dx_analysis_context(c->analysis);
    dx_env *env = dx_given_env(c->analysis);
    int64_t *point = dx_alloc_zeroed(ctx, 2 * (size_t)c->dims.count + 1, sizeof *point),
            *kept = point ? point + c->dims.count : NULL;
    uint32_t open = 0;
    for (uint32_t i = 0; env && point && i < c->open.count; i++) {
        dx_guard clause = c->open.items[i];
        dx_truth truth =
            dx_holds_throughout(ctx, env, clause.condition, c->dims.items, c->dims.count, point);
        if (truth == DX_TRUTH_FALSE && clause.kind == DX_GUARD_REQUIRED &&
            confirm(c, clause.condition, point, kept))
            (void)dx_vec_push(ctx, c->broken, clause);
        else if (truth != DX_TRUTH_TRUE)
            c->open.items[open++] = clause;
        if (!dx_is_refuted(env, clause.condition))
            (void)dx_assume(env, clause.condition);
    }
    c->open.count = open;
    for (uint32_t i = 0; point && i < c->listed; i++)
        c->trial.pins.items[i].size = kept[i];
    free(point);
    dx_env_free(env);
}

static dx_status check_profile(dx_check *c)
{
    if (!dx_try_points(c)) {
        fail_at(c, c->rejection);
        return DX_OK;
    }
    dx_state_ranges(c);
    dx_status status = dx_analysis_infer_all(c->analysis);
    if (status != DX_OK)
        return status;
    list_doubts(c);
    search_between(c);
    return DX_OK;
}

static dx_status check_point(dx_check *c)
{
    dx_rejection rejection = dx_try_pins_fully(&c->trial);
    dx_status status = rejection.rejected ? DX_OK : dx_analysis_infer_all(c->analysis);
    if (rejection.rejected)
        fail_at(c, rejection);
    else if (status == DX_OK)
        list_doubts(c);
    return status;
}

static dx_status run_check(dx_check *c, const dx_sizes *sizes)
{
    dx_status status = dx_start_trial_at(c->analysis, sizes, c->listed, &c->trial);
    dx_guard unmet = dx_failure_of(c->analysis).unmet;
    if (status == DX_ERROR_CONTRADICTION && unmet.op) {
        fail_at(c, (dx_rejection){true, unmet});
        return DX_OK;
    }
    if (status != DX_OK)
        return status;
    dx_note_list unchecked = dx_notes_of(c->analysis, DX_NOTE_UNCHECKED);
    c->is_exact = !unchecked.count;
    free(unchecked.items);
    c->contract = dx_contract(c->analysis, DX_GUARD_REQUIRED);

    status = c->is_profile ? check_profile(c) : check_point(c);
    if (c->verdict != DX_VERDICT_FAILS && !c->open.count && !c->unchecked.count &&
        !c->irregular_dim)
        c->verdict = DX_VERDICT_RUNS;
    if (c->verdict == DX_VERDICT_FAILS && c->failing_point != DX_BETWEEN)
        c->nearest = dx_nearest_sizes(&c->trial, c->rejection, c->is_exact);
    if (status != DX_OK || (c->verdict != DX_VERDICT_FAILS && !c->is_profile))
        return status;
    /* Reports speak of the graph as it is at any size. */
    dx_retract_facts(c->analysis, c->trial.stated_facts);
    return dx_analysis_infer_all(c->analysis);
}

static dx_check *new_check(dx_analysis *analysis, const dx_sizes *sizes, size_t count,
                           bool is_profile)
{
    dx_context *ctx = analysis ? dx_analysis_context(analysis) : NULL;
    if (ctx && ((count && !sizes) || count > INT32_MAX)) {
        dx_fail(ctx, DX_ERROR_ARGUMENT, "a check needs its sizes");
        return NULL;
    }
    dx_check *c = ctx ? dx_alloc_zeroed(ctx, 1, sizeof *c) : NULL;
    if (!c)
        return NULL;
    *c = (dx_check){analysis, dx_stated_fact_count(analysis), is_profile, .listed = (uint32_t)count,
                    .failing_point = DX_AT_OPT};
    for (size_t i = 0; i < count; i++)
        (void)dx_vec_push(ctx, c->dims, sizes[i]);
    if (!ctx->out_of_memory && run_check(c, sizes) == DX_OK && !ctx->out_of_memory)
        return c;
    dx_check_free(c);
    return NULL;
}

dx_check *dx_check_sizes(dx_analysis *analysis, const dx_sizes *sizes, size_t count)
{
    return new_check(analysis, sizes, count, false);
}

dx_check *dx_check_profile(dx_analysis *analysis, const dx_sizes *sizes, size_t count)
{
    return new_check(analysis, sizes, count, true);
}

void dx_check_free(dx_check *check)
{
    if (!check)
        return;
    dx_retract_facts(check->analysis, check->callers_facts);
    dx_end_trial(&check->trial);
    for (int i = 0; i < DX_POINT_COUNT; i++)
        dx_env_free(check->points[i]);
    free(check->dims.items);
    free(check->formulas.items);
    free(check->is_shape_tensor.items);
    free(check->nearest.items);
    free(check->contract.items);
    free(check->broken.items);
    free(check->open.items);
    free(check->unchecked.items);
    free(check);
}

dx_verdict dx_check_verdict(const dx_check *check)
{
    return check ? check->verdict : DX_VERDICT_UNKNOWN;
}

int64_t dx_check_failing_size(const dx_check *check, size_t index)
{
    return dx_check_broken_guard(check) && index < check->listed
               ? check->trial.pins.items[index].size
               : -1;
}

const dx_guard *dx_check_broken_guard(const dx_check *check)
{
    return dx_check_verdict(check) == DX_VERDICT_FAILS ? &check->rejection.guard : NULL;
}

bool dx_check_has_only_holes(const dx_check *check)
{
    return check && check->has_only_holes;
}

const dx_op *dx_check_unchecked(const dx_check *check, size_t index, const char **reason)
{
    if (!check || index >= check->unchecked.count)
        return NULL;
    if (reason)
        *reason = check->unchecked.items[index].reason.text;
    return check->unchecked.items[index].op;
}

const dx_guard *dx_check_contract(const dx_check *check, size_t index)
{
    return check && index < check->contract.count ? &check->contract.items[index] : NULL;
}

const dx_guard *dx_check_open_guard(const dx_check *check, size_t index)
{
    return check && index < check->open.count ? &check->open.items[index] : NULL;
}

const int64_t *dx_check_suggestion(const dx_check *check, size_t index)
{
    return check && check->listed && index < check->nearest.count / check->listed
               ? check->nearest.items + index * check->listed
               : NULL;
}
