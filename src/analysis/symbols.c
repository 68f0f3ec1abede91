/* The analysis's symbols, and where a run reads each from. */
#include "analysis/state.h"

#include <stdio.h>

#define HASH_NONFATAL_OOM 1
#define uthash_nonfatal_oom(entry) dx_fail_memory(analysis->ctx)
#include <uthash.h>

typedef struct dx_symbol_entry {
    dx_expr symbol;
    uint64_t position_key;
    dx_origin origin;
    UT_hash_handle by_symbol, by_position;
} entry;

static entry *entry_of(const dx_analysis *analysis, dx_expr symbol)
{
    entry *found;
    HASH_FIND(by_symbol, analysis->by_symbol, &symbol, sizeof symbol, found);
    return found;
}

static entry *add_entry(dx_analysis *analysis, dx_expr symbol, dx_origin origin)
{
    entry *added = symbol ? dx_arena_zeroed(&analysis->arena, sizeof *added) : NULL;
    if (added) {
        added->symbol = symbol;
        added->origin = origin;
        HASH_ADD(by_symbol, analysis->by_symbol, symbol, sizeof symbol, added);
    }
    return added;
}

const dx_origin *dx_origin_of(const dx_analysis *analysis, dx_expr symbol)
{
    const entry *found = entry_of(analysis, symbol);
    return found && found->origin.value ? &found->origin : NULL;
}

dx_expr dx_only_element_symbol(const dx_analysis *analysis, const dx_value *input)
{
    if (dx_shape_element_count(dx_stored_shape(analysis, input)) != 1)
        return DX_NO_EXPR;
    for (const entry *e = analysis->by_symbol; e; e = e->by_symbol.next)
        if (e->origin.value == input && e->origin.is_element)
            return e->symbol;
    return DX_NO_EXPR;
}

typedef struct closure {
    const dx_analysis *analysis;
    bool closed;
} closure;

static void check_closed(void *user, dx_expr symbol)
{
    closure *c = user;
    const dx_origin *origin = dx_origin_of(c->analysis, symbol);
    c->closed &= origin && origin->cause == DX_CAUSE_INPUT;
}

bool dx_is_closed(const dx_analysis *analysis, dx_expr e)
{
    closure c = {analysis, e != DX_NO_EXPR};
    dx_visit_symbols(analysis->env, e, check_closed, &c);
    return c.closed;
}

static void check_no_flag(void *user, dx_expr symbol)
{
    closure *c = user;
    const dx_origin *origin = dx_origin_of(c->analysis, symbol);
    c->closed &= !origin || !origin->is_element || dx_value_dtype(origin->value) != DX_BOOL;
}

bool dx_depends_on_flag(const dx_analysis *analysis, dx_expr e)
{
    closure c = {analysis, true};
    dx_visit_symbols(analysis->env, e, check_no_flag, &c);
    return !c.closed;
}

/* Names follow from the position alone, so they do not depend on the order of queries. */
static dx_expr new_symbol(dx_analysis *analysis, dx_origin origin, dx_dtype dtype)
{
    char name[64];
    const char *suffix = origin.position < 0 ? "len" : origin.is_element ? "" : "dim";
    int length = origin.cause == DX_CAUSE_INPUT && *origin.value->name
                     ? snprintf(name, sizeof name, "%.40s_%s", origin.value->name, suffix)
                     : snprintf(name, sizeof name, "%c%u_", origin.is_element ? 'e' : 'n',
                                (unsigned)origin.value->id);
    (void)snprintf(name + length, sizeof name - (size_t)length, "%d",
                   origin.position < 0 ? 0 : origin.position);

    /* A flag goes by its input's name. An input dim has no declared range, so that `dim >= 0` is a
     * fact that a caller can state. */
    bool is_flag = dtype == DX_BOOL, is_input = origin.cause == DX_CAUSE_INPUT;
    const char *hint = is_flag && *origin.value->name ? origin.value->name : name;
    int64_t min = is_flag             ? 0
                  : origin.is_element ? dx_dtype_min(dtype)
                  : is_input          ? INT64_MIN
                                      : 0,
            max = is_flag             ? 1
                  : origin.is_element ? dx_dtype_max(dtype)
                                      : INT64_MAX;
    return is_input ? dx_new_input_symbol(analysis->graph, hint, min, max)
                    : dx_new_symbol(analysis->env, hint, min, max);
}

dx_expr dx_fresh_symbol(dx_analysis *analysis, dx_origin origin, dx_dtype dtype)
{
    uint64_t key = (uint64_t)origin.value->id << 32 |
                   (uint64_t)(origin.is_element ? dtype : 0) << 16 | (uint16_t)origin.position;
    entry *found;
    HASH_FIND(by_position, analysis->by_position, &key, sizeof key, found);
    if (!found) {
        found = add_entry(analysis, new_symbol(analysis, origin, dtype), origin);
        if (!found)
            return DX_NO_EXPR;
        found->position_key = key;
        HASH_ADD(by_position, analysis->by_position, position_key, sizeof key, found);
    }
    found->origin = origin;
    if (origin.cause != DX_CAUSE_INPUT)
        dx_learn_symbol(analysis, found->symbol);
    return found->symbol;
}

/* `list` may be NULL, when all are unknown. */
static const dx_expr *with_symbols(dx_analysis *analysis, const dx_expr *list, int count,
                                   dx_origin origin, dx_dtype dtype)
{
    dx_expr *named = NULL;
    int first = origin.position;
    for (int i = 0; i < count; i++) {
        if (list && list[i])
            continue;
        size_t size = (size_t)count * sizeof *named;
        if (!named && !(named = list ? dx_arena_copy(&analysis->arena, list, size)
                                     : dx_arena_alloc(&analysis->arena, size)))
            break;
        origin.position = first + i;
        named[i] = dx_fresh_symbol(analysis, origin, dtype);
    }
    return named ? named : list;
}

void dx_forget_contents(dx_analysis *analysis, dx_shape *shape)
{
    if (shape->kind != DX_SHAPE_SEQUENCE) {
        shape->elements = NULL;
        shape->extrema = NULL;
        shape->element_count = shape->extrema_count = 0;
        return;
    }
    const dx_shape **items = dx_arena_copy(&analysis->arena, shape->items,
                                           (shape->element_count + 1U) * sizeof(dx_shape *));
    for (int i = 0; items && i <= shape->element_count; i++) {
        dx_shape *item = dx_copy_shape(analysis, items[i]);
        if (item) {
            dx_forget_contents(analysis, item);
            items[i] = item;
        }
    }
    shape->items = items ? items : shape->items;
}

static bool is_flag(const dx_shape *shape)
{
    return shape->dtype == DX_BOOL && !shape->elements && dx_trackable_count(shape) == 1;
}

/* That an assignment keeps a tensor's shape is taken on trust only while all ops are inferred in
 * order: its rule will then run, and make the analysis start again if it cannot prove that. */
static bool has_many_shapes(const dx_analysis *analysis, const dx_value *value,
                            const dx_shape *shape)
{
    if (shape->kind == DX_SHAPE_SEQUENCE) /* Any write counts for one of no declared length. */
        return value->is_resized ||
               (value->is_volatile && value->type && value->type->is_sequence &&
                dx_details_of(value->type) && !dx_details_of(value->type)->items);
    bool is_lazy = value->op && (!analysis->ops_in_order || analysis->queried_lazily);
    return value->is_reassigned &&
           (value->is_reshaped || is_lazy || analysis->premises.ignores_declarations);
}

bool dx_name_unknowns(dx_analysis *analysis, const dx_value *value, dx_shape *shape, dx_cause cause)
{
    if (has_many_shapes(analysis, value, shape))
        *shape =
            (dx_shape){.kind = DX_SHAPE_TENSOR, .dtype = shape->dtype, .rank = DX_UNKNOWN_RANK};
    const dx_expr *dims = shape->dims;
    dx_origin origin = {value, shape->kind == DX_SHAPE_SEQUENCE ? -1 : 0, false, cause};
    if (shape->presence != DX_PRESENT)
        return false;
    shape->dims = with_symbols(analysis, dims, shape->rank, origin, DX_INT64);

    if (value->is_volatile) {
        dx_forget_contents(analysis, shape);
    } else if (cause == DX_CAUSE_INPUT && is_flag(shape)) {
        origin.is_element = true;
        dx_expr is_set = dx_eq(analysis->env, dx_fresh_symbol(analysis, origin, DX_BOOL), DX_ONE);
        shape->elements = dx_arena_copy(&analysis->arena, &is_set, sizeof is_set);
        shape->element_count = shape->elements != NULL;
    } else if ((shape->dtype == DX_INT64 || shape->dtype == DX_INT32) && shape->rank <= 1 &&
               !shape->lost) {
        int count = dx_trackable_count(shape);
        origin.is_element = true;
        if (count > 0 && count <= DX_MAX_SYMBOL_ELEMENTS) {
            shape->elements = with_symbols(analysis, shape->elements, count, origin, shape->dtype);
            shape->element_count = shape->elements ? (uint16_t)count : 0;
        }
    }
    return shape->dims != dims;
}

static void claim(dx_analysis *analysis, dx_expr e, dx_origin origin)
{
    if (!e || dx_expr_get_kind(analysis->ctx, e) != DX_EXPR_SYMBOL)
        return;
    entry *found = entry_of(analysis, e);
    if (!found)
        add_entry(analysis, e, origin);
    else if (!found->origin.value)
        found->origin = origin;
}

void dx_claim_symbols(dx_analysis *analysis, const dx_value *value, const dx_shape *shape,
                      dx_cause cause)
{
    for (int i = 0; i < dx_shape_rank(shape); i++)
        claim(analysis, shape->dims[i], (dx_origin){value, i, false, cause});
    for (int i = 0; i < (int)dx_shape_element_count(shape); i++)
        claim(analysis, shape->elements[i], (dx_origin){value, i, true, cause});
}

void dx_forget_claims(dx_analysis *analysis)
{
    for (entry *e = analysis->by_symbol; e; e = e->by_symbol.next)
        if (e->origin.cause == DX_CAUSE_INPUT || e->origin.cause == DX_CAUSE_STATED)
            e->origin.value = NULL;
}

void dx_free_symbols(dx_analysis *analysis)
{
    HASH_CLEAR(by_symbol, analysis->by_symbol);
    HASH_CLEAR(by_position, analysis->by_position);
}
