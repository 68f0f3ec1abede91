/* Merging what two paths of control give. */
#include "infer/flow.h"

const dx_shape *dx_keep_shape(dx_rule *r, dx_shape shape)
{
    dx_shape *kept = dx_rule_alloc(r, sizeof *kept);
    if (!kept)
        return &dx_absent_shape;
    *kept = shape;
    kept->clock = 0;
    return kept;
}

const dx_shape *dx_new_tensor(dx_rule *r, dx_dtype dtype, dx_dims dims)
{
    dx_shape shape = dx_unknown_tensor(dtype);
    dx_expr *kept = dx_rule_alloc(r, (size_t)dims.rank * sizeof *kept);
    if (kept && dims.rank <= DX_MAX_RANK) {
        shape.dims = memcpy(kept, dims.at, (size_t)dims.rank * sizeof *kept);
        shape.rank = (int8_t)dims.rank;
    }
    return dx_keep_shape(r, shape);
}

static const dx_expr *join_lists(dx_rule *r, dx_dtype dtype, dx_expr condition, const dx_expr *a,
                                 const dx_expr *b, int count)
{
    dx_expr *joined = dx_rule_alloc(r, (size_t)count * sizeof *joined);
    for (int i = 0; joined && i < count; i++)
        joined[i] = dx_choose(r, dtype, condition, a[i], b[i]);
    return joined;
}

/* An empty sequence says nothing about items. */
static void join_items(dx_rule *r, dx_expr condition, const dx_shape *a, const dx_shape *b,
                       dx_shape *joined)
{
    joined->items = a->dims[0] == DX_ZERO ? b->items : a->items;
    if (a->dims[0] == DX_ZERO || b->dims[0] == DX_ZERO)
        return;
    uint16_t listed = a->element_count == b->element_count ? a->element_count : 0;
    const dx_shape **items = dx_rule_alloc(r, (listed + 1U) * sizeof(dx_shape *));
    if (!items)
        return;
    for (int i = 0; i <= listed; i++)
        items[i] = dx_join(r, condition, a->items[i], b->items[i]);
    joined->items = items;
    joined->element_count = listed;
}

static dx_shape join_present(dx_rule *r, dx_expr condition, const dx_shape *a, const dx_shape *b)
{
    dx_shape joined = dx_unknown_tensor(a->dtype ? a->dtype : b->dtype);
    if (a->kind != b->kind || a->rank != b->rank || a->rank < 0)
        return joined;
    joined.dims = join_lists(r, DX_INT64, condition, a->dims, b->dims, a->rank);
    if (!joined.dims)
        return joined;
    joined.kind = a->kind;
    joined.rank = a->rank;
    if (joined.kind == DX_SHAPE_SEQUENCE) {
        join_items(r, condition, a, b, &joined);
    } else if (a->elements && b->elements && a->dtype == b->dtype &&
               a->element_count == b->element_count &&
               dx_trackable_count(&joined) == a->element_count) {
        joined.elements =
            join_lists(r, joined.dtype, condition, a->elements, b->elements, a->element_count);
        joined.element_count = joined.elements ? a->element_count : 0;
    }
    return joined;
}

const dx_shape *dx_join(dx_rule *r, dx_expr condition, const dx_shape *then,
                        const dx_shape *otherwise)
{
    if (then == otherwise || condition == DX_TRUE || condition == DX_FALSE)
        return condition == DX_FALSE ? otherwise : then;
    dx_shape joined = then->presence == DX_NOT_PRESENT ? *otherwise
                      : otherwise->presence == DX_NOT_PRESENT
                          ? *then
                          : join_present(r, condition, then, otherwise);
    joined.presence = then->presence == otherwise->presence ? then->presence : DX_MAYBE_PRESENT;
    return dx_keep_shape(r, joined);
}

dx_outcome dx_join_outcomes(dx_rule *r, dx_expr condition, const dx_outcome *then,
                            const dx_outcome *otherwise)
{
    if (condition == DX_TRUE || condition == DX_FALSE)
        return condition == DX_TRUE ? *then : *otherwise;
    dx_outcome joined = {.shape = dx_join(r, condition, then->shape, otherwise->shape)};
    for (int i = 0; i < joined.shape->rank; i++) {
        dx_dim_hint a = then->hints[i], b = otherwise->hints[i];
        if (!joined.shape->dims[i])
            joined.hints[i] = (dx_dim_hint){
                dx_min(r->env, a.least, b.least), dx_max(r->env, a.greatest, b.greatest),
                a.identity && b.identity ? a.identity << 32 | b.identity : 0};
    }
    return joined;
}

/* Results of two ranks would end all inference, but later ops often take only one of them. Returns
 * the side that must not run, or -1. */
static int rule_out_side(dx_rule *r, const dx_scope *scopes, const dx_outcome *a,
                         const dx_outcome *b)
{
    bool ranks_differ = false;
    for (int i = 0; i < dx_result_count(r); i++)
        ranks_differ |= dx_is_ranked(a[i].shape) && dx_is_ranked(b[i].shape) &&
                        a[i].shape->rank != b[i].shape->rank;
    if (!ranks_differ)
        return -1;
    dx_failure_ahead failures[] = {dx_look_ahead(&scopes[0], a), dx_look_ahead(&scopes[1], b)};
    if (!failures[0].op == !failures[1].op)
        return -1;
    int side = !failures[0].op;
    dx_rule_out_block(&scopes[side], failures[side]);
    return side;
}

void dx_infer_branches(dx_rule *r, dx_expr condition, const dx_block *then,
                       const dx_block *otherwise)
{
    dx_scope scopes[2];
    dx_outcome *a = dx_explore_block(r, then, condition, NULL, &scopes[0]);
    dx_outcome *b = dx_explore_block(r, otherwise, dx_not(r->env, condition), NULL, &scopes[1]);
    if (!a && !b) {
        dx_reject(r, "neither of its branches can run");
        return;
    }
    int dead_end = a && b ? rule_out_side(r, scopes, a, b) : -1;
    a = dead_end == 0 ? NULL : a;
    b = dead_end == 1 ? NULL : b;
    for (int i = 0; a && b && i < 2; i++)
        dx_export_common_guards(&scopes[i], &scopes[!i]);
    if (!a || !b)
        scopes[!a].condition = DX_TRUE;
    for (int i = 0; i < 2; i++)
        if (i ? b : a)
            dx_export_block(&scopes[i]);
    for (int i = 0; a && b && i < dx_result_count(r); i++)
        a[i] = dx_join_outcomes(r, condition, &a[i], &b[i]);
    dx_set_outcomes(r, 0, a ? a : b, dx_result_count(r));
}
