/* Carrying shapes out of a nested block. */
#include "analysis/scope.h"
#include "analysis/state.h"

/* What dx_map_shape's functions here need to know. */
typedef struct dx_translation {
    const dx_scope *scope;
    dx_rule *r;
    dx_expr symbol, value;
} dx_translation;

static const dx_shape *translate(dx_analysis *analysis, const dx_shape *shape, dx_shape_map_fn *map,
                                 dx_translation translation)
{
    analysis->translation = &translation;
    shape = dx_map_shape(analysis, shape, map);
    analysis->translation = NULL;
    return shape;
}

/* A map does not reach into floats, so they go if it would change one. */
static const dx_shape *with_valid_reals(dx_analysis *analysis, const dx_shape *shape,
                                        dx_shape_map_fn *map, dx_translation translation)
{
    if (!shape->elements || !dx_dtype_is_float(shape->dtype))
        return shape;
    bool is_spoilt = false;
    analysis->translation = &translation;
    for (int i = 0; i < shape->element_count; i++) {
        dx_real real = shape->elements[i] ? dx_real_at(analysis, shape->elements[i]) : (dx_real){0};
        const dx_expr parts[] = {real.numerator, real.denominator, real.valid_if};
        for (size_t j = 0; j < DX_COUNT(parts); j++)
            is_spoilt |= map(analysis, parts[j]) != parts[j];
    }
    analysis->translation = NULL;
    dx_shape *plain = is_spoilt ? dx_copy_shape(analysis, shape) : NULL;
    if (!plain)
        return shape;
    plain->elements = NULL;
    plain->element_count = 0;
    return plain;
}

dx_expr dx_for_outside(const dx_scope *scope, dx_expr e)
{
    dx_env *env = scope->r->env;
    return dx_birth(env, e) > scope->birth ? DX_NO_EXPR : dx_present(env, e);
}

static dx_expr for_outside(dx_analysis *analysis, dx_expr e)
{
    return dx_for_outside(analysis->translation->scope, e);
}

typedef struct limit_search {
    const dx_scope *scope;
    dx_expr size, limit;
} limit_search;

static void try_limit(limit_search *search, dx_expr candidate)
{
    if (!search->limit && candidate && dx_proves_le(search->scope->r->env, search->size, candidate))
        search->limit = dx_for_outside(search->scope, candidate);
}

/* A size that depends on contents is limited, if at all, by an operand of the op that found it. */
static void try_limits_of(void *user, dx_expr symbol)
{
    limit_search *search = user;
    dx_analysis *analysis = search->scope->r->analysis;
    const dx_origin *origin = dx_origin_of(analysis, symbol);
    const dx_op *op = origin && !dx_for_outside(search->scope, symbol) ? origin->value->op : NULL;
    for (uint32_t i = 0; op && i < op->operand_count; i++) {
        if (!op->operands[i] || !analysis->values.items[op->operands[i]->id].memo)
            continue;
        dx_dims dims = dx_dims_of(dx_current_shape(analysis, op->operands[i]));
        dx_expr product = DX_ONE;
        for (int axis = 0; axis < dims.rank; axis++) {
            try_limit(search, dims.at[axis]);
            product = dx_mul(analysis->env, product, dims.at[axis]);
        }
        try_limit(search, product);
    }
}

static dx_dim_hint hint_for_local(const dx_scope *scope, dx_expr size)
{
    dx_env *env = scope->r->env;
    dx_interval interval = dx_interval_of(env, size);
    limit_search search = {scope, size, DX_NO_EXPR};
    dx_visit_symbols(env, size, try_limits_of, &search);
    if (!search.limit && interval.hi <= DX_SMALL_MAX)
        search.limit = dx_int(env, interval.hi);
    return (dx_dim_hint){dx_int(env, interval.lo > 0 ? interval.lo : 0), search.limit, size};
}

dx_outcome dx_outcome_of(const dx_shape *shape)
{
    dx_outcome outcome = {.shape = shape};
    for (int i = 0; i < shape->rank; i++)
        outcome.hints[i] = (dx_dim_hint){shape->dims[i], shape->dims[i], shape->dims[i]};
    return outcome;
}

dx_outcome *dx_block_outcomes(const dx_scope *scope)
{
    dx_analysis *analysis = scope->r->analysis;
    dx_translation out = {.scope = scope};
    dx_outcome *outcomes = dx_rule_alloc(scope->r, scope->block->outputs.count * sizeof *outcomes);
    for (uint32_t i = 0; outcomes && i < scope->block->outputs.count; i++) {
        const dx_shape *inside = dx_shape_inside(scope, scope->block->outputs.items[i]);
        const dx_shape *outside = translate(analysis, inside, for_outside, out);
        outcomes[i] = dx_outcome_of(with_valid_reals(analysis, outside, for_outside, out));
        for (int axis = 0; axis < inside->rank; axis++)
            if (inside->dims[axis] && !outside->dims[axis])
                outcomes[i].hints[axis] = hint_for_local(scope, inside->dims[axis]);
    }
    return outcomes;
}

typedef struct mention {
    dx_expr symbol;
    bool found;
} mention;

static void note_mention(void *user, dx_expr symbol)
{
    mention *m = user;
    m->found |= symbol == m->symbol;
}

dx_expr dx_expr_at(dx_rule *r, dx_expr e, dx_expr symbol, dx_expr value)
{
    mention m = {symbol, false};
    dx_visit_symbols(r->env, e, note_mention, &m);
    if (!m.found || !value)
        return m.found ? DX_NO_EXPR : e;
    return dx_simplify(r->env, dx_expr_substitute(r->analysis->ctx, e, &symbol, &value, 1));
}

static dx_expr substitute(dx_analysis *analysis, dx_expr e)
{
    const dx_translation *t = analysis->translation;
    return dx_expr_at(t->r, e, t->symbol, t->value);
}

dx_outcome dx_outcome_at(dx_rule *r, dx_outcome outcome, dx_expr symbol, dx_expr value)
{
    dx_translation at = {.r = r, .symbol = symbol, .value = value};
    outcome.shape = with_valid_reals(
        r->analysis, translate(r->analysis, outcome.shape, substitute, at), substitute, at);
    for (int i = 0; i < outcome.shape->rank; i++) {
        outcome.hints[i].least = dx_expr_at(r, outcome.hints[i].least, symbol, value);
        outcome.hints[i].greatest = dx_expr_at(r, outcome.hints[i].greatest, symbol, value);
    }
    return outcome;
}

/* A dim with this identity among the first `count` results, if one has its expression already. */
static dx_expr find_equal(dx_rule *r, int first, const dx_outcome *outcomes, int count,
                          uint64_t identity)
{
    for (int i = 0; identity && i < count; i++) {
        const dx_shape *result = dx_result(r, first + i);
        for (int axis = 0; axis < result->rank; axis++)
            if (outcomes[i].hints[axis].identity == identity && result->dims[axis])
                return result->dims[axis];
    }
    return DX_NO_EXPR;
}

void dx_set_outcomes(dx_rule *r, int first, const dx_outcome *outcomes, int count)
{
    for (int i = 0; i < count; i++) {
        const dx_shape *shape = outcomes[i].shape;
        dx_shape *result = dx_result(r, first + i);
        *result = *shape;
        dx_expr *dims = shape->rank > 0 && shape->presence == DX_PRESENT
                            ? dx_arena_copy(&r->analysis->arena, shape->dims,
                                            (size_t)shape->rank * sizeof *dims)
                            : NULL;
        result->dims = dims ? dims : shape->dims;
        for (int axis = 0; dims && axis < shape->rank; axis++) {
            dx_dim_hint hint = outcomes[i].hints[axis];
            if (!dims[axis])
                dims[axis] = find_equal(r, first, outcomes, i + 1, hint.identity);
            if (dims[axis])
                continue;
            int position = shape->kind == DX_SHAPE_SEQUENCE ? -1 : axis;
            dims[axis] = dx_fresh_size(r, first + i, position, hint.greatest);
            dx_define(r, dx_le(r->env, hint.least, dims[axis]));
        }
    }
}
