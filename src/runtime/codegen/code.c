/* Building the loop IR. */
#include "runtime/codegen/code.h"

dx_ref dx_append(dx_code *c, dx_code_node node)
{
    return dx_vec_extend(c->ctx, c->nodes, 1) && dx_vec_push(c->ctx, c->nodes, node)
               ? c->nodes.count - 1
               : DX_NO_REF;
}

dx_code_node dx_node_at(const dx_code *c, dx_ref ref)
{
    return ref ? c->nodes.items[ref] : (dx_code_node){0};
}

int dx_scalar_bytes(dx_scalar type)
{
    static const uint8_t bytes[DX_SCALAR_COUNT] = {
        [DX_T_BOOL] = 1, [DX_T_I8] = 1,  [DX_T_U8] = 1,  [DX_T_U16] = 2, [DX_T_I32] = 4,
        [DX_T_U32] = 4,  [DX_T_I64] = 8, [DX_T_U64] = 8, [DX_T_F32] = 4, [DX_T_F64] = 8};
    return bytes[type];
}

dx_ref dx_literal(dx_code *c, dx_scalar type, int64_t integer)
{
    uint64_t bits = dx_scalar_bytes(type) == 8 ? (uint64_t)integer : (uint32_t)integer;
    return dx_append(c, (dx_code_node){DX_N_CONSTANT, type, .immediate = bits});
}

/* By its bits, which no locale and no compiler reads differently. */
dx_ref dx_real_literal(dx_code *c, dx_scalar type, double real)
{
    union {
        float single;
        uint32_t word;
    } narrow = {(float)real};
    int64_t wide;
    memcpy(&wide, &real, sizeof wide);
    return DX_NODE(c, DX_N_BITS_TO_FLOAT, type,
                   type == DX_T_F64 ? dx_literal(c, DX_T_U64, wide)
                                    : dx_literal(c, DX_T_U32, narrow.word));
}

dx_ref dx_u32(dx_code *c, int integer)
{
    return dx_literal(c, DX_T_U32, integer);
}

static dx_scalar type_of(const dx_code *c, dx_ref value)
{
    return dx_node_at(c, value).type;
}

static dx_scalar common_type(const dx_code *c, dx_ref a, dx_ref b)
{
    return type_of(c, a) > type_of(c, b) ? type_of(c, a) : type_of(c, b);
}

static bool is_literal(const dx_code *c, dx_ref value, uint64_t integer)
{
    dx_code_node node = dx_node_at(c, value);
    return node.operation == DX_N_CONSTANT && node.immediate == integer;
}

dx_ref dx_cast(dx_code *c, dx_scalar type, dx_ref value)
{
    if (!value || type_of(c, value) == type)
        return value;
    if (type < DX_T_F32 && (is_literal(c, value, 0) || is_literal(c, value, 1)))
        return dx_literal(c, type, is_literal(c, value, 1));
    return DX_NODE(c, DX_F_COPY, type, value);
}

/* Which keeps the text short. The compiler does all the rest. */
static dx_ref without_identity(const dx_code *c, int operation, dx_ref a, dx_ref b)
{
    bool is_logic = type_of(c, a) == DX_T_BOOL;
    bool is_product = operation == DX_F_MUL || (operation == DX_F_AND && is_logic);
    if (!is_product && operation != DX_F_ADD)
        return operation == DX_F_DIV && is_literal(c, b, 1) ? a : DX_NO_REF;
    if (is_literal(c, a, is_product) || (is_product && is_literal(c, b, 0)))
        return b;
    return is_literal(c, b, is_product) || (is_product && is_literal(c, a, 0)) ? a : DX_NO_REF;
}

dx_ref dx_compute(dx_code *c, int operation, dx_ref a, dx_ref b)
{
    dx_scalar type = common_type(c, a, b);
    a = dx_cast(c, type, a);
    b = dx_cast(c, type, b);
    dx_ref same = without_identity(c, operation, a, b);
    bool gives_bool = operation >= DX_F_EQUAL && operation <= DX_F_NOT;
    return same ? same : DX_NODE(c, operation, gives_bool ? DX_T_BOOL : type, a, b);
}

dx_ref dx_plus(dx_code *c, dx_ref a, dx_ref b)
{
    return dx_compute(c, DX_F_ADD, a, b);
}

dx_ref dx_minus(dx_code *c, dx_ref a, dx_ref b)
{
    return dx_compute(c, DX_F_SUB, a, b);
}

dx_ref dx_times(dx_code *c, dx_ref a, dx_ref b)
{
    return dx_compute(c, DX_F_MUL, a, b);
}

dx_ref dx_times_plus(dx_code *c, dx_ref a, dx_ref b, dx_ref addend)
{
    dx_scalar type = common_type(c, a, b);
    if (type < DX_T_F32)
        return dx_plus(c, dx_times(c, a, b), addend);
    return DX_NODE(c, DX_N_FMA, type, dx_cast(c, type, a), dx_cast(c, type, b),
                   dx_cast(c, type, addend));
}

dx_ref dx_below(dx_code *c, dx_ref a, dx_ref b)
{
    return dx_compute(c, DX_F_LESS, a, b);
}

dx_ref dx_equals(dx_code *c, dx_ref a, dx_ref b)
{
    return dx_compute(c, DX_F_EQUAL, a, b);
}

dx_ref dx_both(dx_code *c, dx_ref a, dx_ref b)
{
    return dx_compute(c, DX_F_AND, a, b);
}

dx_ref dx_either(dx_code *c, dx_ref a, dx_ref b)
{
    return dx_compute(c, DX_F_OR, a, b);
}

dx_ref dx_where(dx_code *c, dx_ref condition, dx_ref if_true, dx_ref if_false)
{
    dx_scalar type = common_type(c, if_true, if_false);
    if_true = dx_cast(c, type, if_true);
    if_false = dx_cast(c, type, if_false);
    return is_literal(c, condition, 1)
               ? if_true
               : DX_NODE(c, DX_F_WHERE, type, dx_cast(c, DX_T_BOOL, condition), if_true, if_false);
}

dx_ref dx_registers(dx_code *c, dx_scalar type, int lanes, int count)
{
    return dx_append(c, (dx_code_node){DX_N_REGISTERS, type, lanes, .immediate = (uint64_t)count});
}

dx_ref dx_variable(dx_code *c, dx_ref first_value)
{
    dx_ref variable = dx_registers(c, type_of(c, first_value), 0, 1);
    dx_set(c, variable, first_value);
    return variable;
}

dx_ref dx_get(dx_code *c, dx_ref variable)
{
    return dx_load_at(c, variable, dx_u32(c, 0));
}

void dx_set(dx_code *c, dx_ref variable, dx_ref value)
{
    dx_store_at(c, variable, dx_u32(c, 0), value);
}

dx_ref dx_load_at(dx_code *c, dx_ref memory, dx_ref index)
{
    dx_code_node from = dx_node_at(c, memory);
    return dx_append(c, (dx_code_node){DX_N_LOAD, from.type, from.lanes, {memory, index}});
}

dx_ref dx_load_if(dx_code *c, dx_ref memory, dx_ref index, dx_ref mask)
{
    return is_literal(c, mask, 1)
               ? dx_load_at(c, memory, index)
               : DX_NODE(c, DX_N_LOAD_IF, type_of(c, memory), memory, index, mask);
}

void dx_store_at(dx_code *c, dx_ref memory, dx_ref index, dx_ref value)
{
    DX_NODE(c, DX_N_STORE, DX_T_VOID, memory, index, dx_cast(c, type_of(c, memory), value));
}

dx_ref dx_open_unrolled(dx_code *c, int count)
{
    return dx_append(c, (dx_code_node){DX_N_UNROLLED, DX_T_U32, .immediate = (uint64_t)count});
}

void dx_open_if(dx_code *c, dx_ref condition)
{
    DX_NODE(c, DX_N_IF, DX_T_VOID, condition);
}

void dx_statement(dx_code *c, int operation)
{
    dx_append(c, (dx_code_node){.operation = operation});
}

void dx_close(dx_code *c, int depth)
{
    for (; depth > 0; depth--)
        dx_statement(c, DX_N_END);
}
