/* The indices that a kernel computes, the masks on its loads, and the primitives that use them. */
#include "runtime/codegen/emitter.h"

/* In 64 bits, since any number may stand in the tensor. */
static dx_ref gathered(dx_emitter *e, const dx_group_index *index, const dx_item *item)
{
    dx_code *c = &e->code;
    dx_ref value = dx_cast(c, DX_T_I64, dx_value_of(e, index->primitive, item));
    if (!index->wraps)
        return value;
    dx_ref from_end = dx_plus(c, value, dx_size_as(e, DX_T_I64, index->extent));
    return dx_where(c, dx_below(c, value, dx_literal(c, DX_T_I64, 0)), from_end, value);
}

static dx_ref index_at(dx_emitter *e, const dx_group_index *index, const dx_item *item)
{
    dx_code *c = &e->code;
    if (index->kind == DX_GATHERED)
        return dx_cast(c, c->index_type, gathered(e, index, item));
    dx_ref value = dx_element_of(e, &index->at, item);
    return index->kind == DX_DIVIDED
               ? dx_compute(c, DX_F_DIV, value, dx_size_as_index(e, index->extent))
               : value;
}

dx_ref dx_element_of(dx_emitter *e, const dx_access *access, const dx_item *item)
{
    dx_ref address = dx_lane_address_of(e, access, item);
    for (int i = 0; i < e->group->index_count; i++)
        if (access->steps[i] != DX_ZERO)
            address = dx_times_plus(&e->code, index_at(e, &e->group->indices[i], item),
                                    dx_size_as_index(e, access->steps[i]), address);
    return address;
}

/* The comparison is unsigned, so an index below 0 fails it too. */
dx_ref dx_mask_of(dx_emitter *e, uint32_t guard, const dx_item *item)
{
    dx_code *c = &e->code;
    dx_ref mask = dx_literal(c, DX_T_BOOL, true);
    for (; guard; guard &= guard - 1) {
        const dx_group_index *index = &e->group->indices[__builtin_ctz(guard)];
        dx_scalar type = index->kind == DX_GATHERED ? DX_T_U64 : c->index_type;
        dx_ref value = index->kind == DX_GATHERED ? dx_cast(c, type, gathered(e, index, item))
                                                  : index_at(e, index, item);
        mask = dx_both(c, mask, dx_below(c, value, dx_size_as(e, type, index->extent)));
    }
    return mask;
}

dx_ref dx_load_element(dx_emitter *e, const dx_access *load, const dx_item *item)
{
    dx_ref address = dx_element_of(e, load, item), mask = dx_mask_of(e, load->guard, item);
    return dx_load_if(&e->code, e->buffers[load->buffer], address, mask);
}

/* Under a false guard, the index is none of the model's. */
static void report_unless(dx_emitter *e, const dx_primitive *gather, dx_ref is_inside,
                          const dx_item *item)
{
    dx_code *c = &e->code;
    int op = 0;
    while (e->group->ops[op] != gather->op)
        op++;
    dx_ref counts = dx_mask_of(e, gather->guard, item);
    dx_open_if(c, dx_both(c, counts, dx_compute(c, DX_F_NOT, is_inside, DX_NO_REF)));
    dx_set(c, e->flag, dx_u32(c, op + 1));
    dx_close(c, 1);
}

dx_ref dx_emit_indexed(dx_emitter *e, const dx_primitive *p, const dx_item *item)
{
    dx_code *c = &e->code;
    dx_scalar type = dx_working_type(p->dtype);
    if (p->kind == DX_P_POSITION)
        return dx_cast(c, type, index_at(e, &e->group->indices[p->index], item));
    dx_ref is_inside = dx_mask_of(e, 1U << p->index, item);
    if (p->kind == DX_P_GATHER)
        report_unless(e, p, is_inside, item);
    dx_ref inside = dx_value_of(e, p->operands[p->kind == DX_P_GATHER], item);
    dx_ref outside = p->kind == DX_P_GATHER ? dx_u32(c, 0) : dx_value_of(e, p->operands[1], item);
    return dx_where(c, is_inside, dx_cast(c, type, inside), dx_cast(c, type, outside));
}
