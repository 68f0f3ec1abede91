/* How often the ops of a subgraph run. */
#include "analysis/notes.h"
#include "query/cost.h"

enum {
    MAX_DEGREE = 3 /* In the trip's number. Attention without a cache has 2. */
};

typedef struct reach {
    const dx_analysis *analysis;
    bool is_known;
} reach;

static void check_known(void *user, dx_expr symbol)
{
    reach *r = user;
    const dx_origin *origin = dx_origin_of(r->analysis, symbol);
    bool is_trip = origin && origin->is_element && origin->position < 0;
    r->is_known &= origin && !is_trip && !origin->value->block->parent;
}

bool dx_is_known_at_top(dx_analysis *analysis, dx_expr e)
{
    reach r = {analysis, e != DX_NO_EXPR};
    dx_visit_symbols(dx_env_of(analysis), e, check_known, &r);
    return r.is_known;
}

/* Newton's series: the kth difference at 0, times "trips choose k + 1". DX_NO_EXPR unless `each` is
 * a polynomial in the trip. */
static dx_expr sum_over_trips(dx_analysis *analysis, dx_trips trips, dx_expr each)
{
    dx_context *ctx = dx_analysis_context(analysis);
    dx_env *root = dx_root_env(ctx);
    dx_expr zero = DX_ZERO, next = dx_add(root, trips.number, DX_ONE);
    dx_expr sum = DX_ZERO, falling = DX_ONE;
    for (int k = 0, factorial = 1; k <= MAX_DEGREE && each && each != DX_ZERO; k++) {
        falling = dx_mul(root, falling, dx_sub(root, trips.count, DX_SMALL(k)));
        factorial *= k + 1;
        dx_expr first = dx_expr_substitute(ctx, each, &trips.number, &zero, 1);
        sum = dx_add(root, sum,
                     dx_floor_div(root, dx_mul(root, first, falling), DX_SMALL(factorial)));
        each = dx_sub(root, dx_expr_substitute(ctx, each, &trips.number, &next, 1),
                      dx_simplify(root, each));
    }
    return each == DX_ZERO ? sum : DX_NO_EXPR;
}

static dx_expr over_runs_of_parent(dx_analysis *analysis, const dx_block *block, dx_expr each,
                                   const char **reason)
{
    dx_env *env = dx_env_of(analysis);
    if (dx_body_of(block->parent) == block)
        return each;
    if (dx_traits_of(block->parent) & DX_BRANCHES) {
        dx_expr condition = dx_simplify(env, dx_block_condition(analysis, block));
        *reason = condition ? *reason : "is in a branch that the contents of a tensor choose";
        return condition ? dx_select(env, condition, each, DX_ZERO) : DX_NO_EXPR;
    }
    dx_trips trips = dx_trips_of(analysis, block->parent);
    dx_expr sum = trips.count ? sum_over_trips(analysis, trips, each) : DX_NO_EXPR;
    if (!sum)
        *reason = trips.count ? "has sizes that change irregularly from trip to trip"
                              : "is in a loop whose number of trips is not known";
    return dx_simplify(env, sum);
}

dx_expr dx_over_all_runs(dx_analysis *analysis, const dx_block *block, dx_expr each,
                         const char **reason)
{
    *reason = "has sizes that are known only inside its subgraph";
    if (!block->parent)
        return each;
    for (; block->parent && each; block = block->parent->block)
        each = over_runs_of_parent(analysis, block, each, reason);
    return dx_is_known_at_top(analysis, each) ? each : DX_NO_EXPR;
}
