/* Merging what two paths of control give. */
#include "infer/shapes.h"

static const dx_expr *join_lists(dx_rule *r, dx_dtype dtype, dx_expr condition, const dx_expr *a,
                                 const dx_expr *b, int count)
{
    dx_expr *joined = dx_rule_alloc(r, (size_t)count * sizeof *joined);
    for (int i = 0; joined && i < count; i++)
        joined[i] = dx_choose(r, dtype, condition, a[i], b[i]);
    return joined;
}

/* An empty sequence says nothing about items. */
static const dx_shape *const *join_items(dx_rule *r, dx_expr condition, const dx_shape *a,
                                         const dx_shape *b)
{
    if (a->dims[0] == DX_ZERO || b->dims[0] == DX_ZERO)
        return a->dims[0] == DX_ZERO ? b->items : a->items;
    dx_shape *item = dx_rule_alloc(r, sizeof *item);
    const dx_shape **items = dx_rule_alloc(r, sizeof(dx_shape *));
    if (!item || !items)
        return a->items;
    *item = dx_join(r, condition, a->items[0], b->items[0]);
    items[0] = item;
    return items;
}

dx_shape dx_join(dx_rule *r, dx_expr condition, const dx_shape *then, const dx_shape *otherwise)
{
    if (then == otherwise)
        return *then;
    uint8_t presence = then->presence == otherwise->presence ? then->presence : DX_MAYBE_PRESENT;
    if (then->presence == DX_NOT_PRESENT || otherwise->presence == DX_NOT_PRESENT) {
        dx_shape joined = then->presence == DX_NOT_PRESENT ? *otherwise : *then;
        joined.presence = presence;
        return joined;
    }

    dx_shape joined = {.kind = DX_SHAPE_TENSOR,
                       .dtype = then->dtype ? then->dtype : otherwise->dtype,
                       .rank = DX_UNKNOWN_RANK,
                       .presence = presence};
    if (then->kind != otherwise->kind || then->rank != otherwise->rank || then->rank < 0)
        return joined;
    joined.dims = join_lists(r, DX_INT64, condition, then->dims, otherwise->dims, then->rank);
    if (!joined.dims)
        return joined;
    joined.kind = then->kind;
    joined.rank = then->rank;
    if (joined.kind == DX_SHAPE_SEQUENCE) {
        joined.items = join_items(r, condition, then, otherwise);
    } else if (then->elements && otherwise->elements && then->dtype == otherwise->dtype &&
               dx_trackable_count(&joined) >= 0) {
        joined.elements = join_lists(r, joined.dtype, condition, then->elements,
                                     otherwise->elements, then->element_count);
        joined.element_count = joined.elements ? then->element_count : 0;
    }
    return joined;
}
