/* Primitives as values of the loop IR. */
#include "runtime/codegen/emitter.h"
#include "runtime/reference/numbers.h"

dx_scalar dx_stored_type(dx_dtype dtype)
{
    static const dx_scalar types[] = {
        [DX_FLOAT64] = DX_T_F64,  [DX_FLOAT32] = DX_T_F32, [DX_FLOAT16] = DX_T_U16,
        [DX_BFLOAT16] = DX_T_U16, [DX_BOOL] = DX_T_U8,     [DX_UINT8] = DX_T_U8,
        [DX_INT8] = DX_T_I8,      [DX_INT32] = DX_T_I32,   [DX_INT64] = DX_T_I64};
    return types[dtype];
}

dx_scalar dx_working_type(dx_dtype dtype)
{
    if (dx_dtype_is_float(dtype))
        return dtype == DX_FLOAT64 ? DX_T_F64 : DX_T_F32;
    return dtype == DX_INT64 ? DX_T_I64 : DX_T_I32;
}

dx_ref dx_from_stored(dx_code *c, dx_ref stored, dx_dtype dtype)
{
    if (dx_stored_type(dtype) == DX_T_U16)
        return DX_NODE(c, dtype == DX_FLOAT16 ? DX_N_FROM_HALF : DX_N_FROM_BFLOAT, DX_T_F32,
                       stored);
    return dx_cast(c, dx_working_type(dtype),
                   dtype == DX_BOOL ? dx_cast(c, DX_T_BOOL, stored) : stored);
}

dx_ref dx_to_stored(dx_code *c, dx_ref value, dx_dtype dtype)
{
    if (dx_stored_type(dtype) == DX_T_U16)
        return DX_NODE(c, dtype == DX_FLOAT16 ? DX_N_TO_HALF : DX_N_TO_BFLOAT, DX_T_U16,
                       dx_cast(c, DX_T_F32, value));
    if (dtype == DX_BOOL)
        value = dx_cast(c, DX_T_BOOL, value);
    else if (dx_node_at(c, value).type >= DX_T_F32 && !dx_dtype_is_float(dtype))
        value = DX_NODE(c, DX_N_TO_INTEGER, DX_T_I64, value);
    return dx_cast(c, dx_stored_type(dtype), value);
}

dx_ref dx_value_of(dx_emitter *e, int primitive, const dx_item *item)
{
    return dx_load_at(&e->code, e->values[primitive],
                      dx_varies(e->group, primitive) ? item->index : item->row_index);
}

static dx_ref operand_of(dx_emitter *e, const dx_primitive *p, int index, const dx_item *item)
{
    if (index >= p->operand_count)
        return DX_NO_REF;
    dx_scalar type = dx_working_type(dx_working_dtype(e->group->primitives, p));
    return dx_cast(&e->code, type, dx_value_of(e, p->operands[index], item));
}

static int use_count(const dx_group *group, int primitive)
{
    int count = 0;
    for (const dx_primitive *p = group->primitives; p < group->primitives + group->primitive_count;
         p++)
        for (int i = 0; i < p->operand_count; i++)
            count += p->operands[i] == primitive;
    for (int i = 0; i < group->output_count; i++)
        count += group->stores[i].primitive == primitive;
    return count;
}

/* Whether that operand of a sum is a product whose rounded value nothing else has seen. */
static bool can_fuse(const dx_group *group, const dx_primitive *sum, int index)
{
    const dx_primitive *p = &group->primitives[sum->operands[index]];
    return sum->function == DX_F_ADD && p->kind == DX_P_MAP && p->function == DX_F_MUL &&
           dx_dtype_is_float(p->dtype) && p->dtype == sum->dtype &&
           use_count(group, sum->operands[index]) == 1;
}

static dx_ref fused(dx_emitter *e, int product, dx_ref addend, const dx_item *item)
{
    const dx_primitive *p = &e->group->primitives[product];
    dx_ref a = operand_of(e, p, 0, item), b = operand_of(e, p, 1, item);
    return dx_times_plus(&e->code, a, b, addend);
}

static bool stores_only_16_bits(const dx_group *group)
{
    for (int i = 0; i < group->output_count; i++)
        if (dx_stored_type(group->stores[i].dtype) != DX_T_U16)
            return false;
    return true;
}

/* A softmax has rounded its exponent already, and 16 bits do not show the last places of erf. */
static int operation_of(const dx_group *group, const dx_primitive *p)
{
    if (p->dtype != DX_FLOAT32)
        return (int)p->function;
    if (p->function == DX_F_ERF && stores_only_16_bits(group))
        return DX_N_QUICK_ERF;
    const dx_primitive *x = dx_source_of(group, p, 0);
    if (p->function != DX_F_EXP || x->kind != DX_P_MAP || x->function != DX_F_SUB)
        return (int)p->function;
    const dx_primitive *top = dx_source_of(group, x, 1);
    return top->kind == DX_P_REDUCE && top->function == DX_F_MAX ? DX_N_QUICK_EXP : DX_F_EXP;
}

static dx_ref emit_map(dx_emitter *e, const dx_primitive *p, const dx_item *item)
{
    dx_code *c = &e->code;
    if (p->function == DX_F_COPY)
        return dx_from_stored(c, dx_to_stored(c, dx_value_of(e, p->operands[0], item), p->dtype),
                              p->dtype);
    /* What is added to a reduction may have to cancel it exactly. */
    for (int i = 0; i < p->operand_count; i++)
        if (can_fuse(e->group, p, i) && !e->kernel->passes_before[p->operands[1 - i]])
            return fused(e, p->operands[i], operand_of(e, p, 1 - i, item), item);
    dx_ref second = operand_of(e, p, 1, item), third = operand_of(e, p, 2, item);
    if (p->function == DX_F_WHERE)
        return dx_where(c, dx_value_of(e, p->operands[0], item), second, third);
    return dx_compute(c, operation_of(e->group, p), operand_of(e, p, 0, item), second);
}

dx_ref dx_emit_primitive(dx_emitter *e, int primitive, const dx_item *item)
{
    const dx_primitive *p = &e->group->primitives[primitive];
    switch (p->kind) {
    case DX_P_NUMBER:
        return dx_real_literal(&e->code, dx_working_type(p->dtype), p->number);
    case DX_P_SIZE:
        return dx_size_as(e, DX_T_I64, p->size);
    case DX_P_MAP:
        return emit_map(e, p, item);
    case DX_P_POSITION:
    case DX_P_PLACE:
    case DX_P_GATHER:
        return dx_emit_indexed(e, p, item);
    default: /* A view changes only where its operand is loaded from. */
        return dx_value_of(e, p->operands[0], item);
    }
}

dx_ref dx_emit_identity(dx_emitter *e, int reduction)
{
    const dx_primitive *p = &e->group->primitives[reduction];
    dx_number identity = dx_identity_of(e->group->primitives, p);
    return dx_dtype_is_float(p->dtype)
               ? dx_real_literal(&e->code, dx_working_type(p->dtype), identity.real)
               : dx_literal(&e->code, DX_T_I64, identity.integer);
}

dx_ref dx_fold_pair(dx_emitter *e, int reduction, dx_ref a, dx_ref b)
{
    return dx_compute(&e->code, (int)e->group->primitives[reduction].function, a, b);
}

dx_ref dx_fold_item(dx_emitter *e, int reduction, dx_ref so_far, const dx_item *item)
{
    const dx_primitive *p = &e->group->primitives[reduction];
    return can_fuse(e->group, p, 0) ? fused(e, p->operands[0], so_far, item)
                                    : dx_fold_pair(e, reduction, so_far, operand_of(e, p, 0, item));
}
