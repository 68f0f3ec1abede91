#include "dialects/pir/ops/derived.h"

#include <assert.h>

void dx_pir_infer_as(dx_rule *r, const char *type)
{
    const dx_op_record *other = dx_find_record(&dx_pir_dialect, type);
    assert(other && other->infer);
    int own = r->variant;
    r->variant = own ? own : other->variant;
    if (other->signature)
        dx_pir_apply_signature(r, other->signature);
    else
        other->infer(r);
    r->variant = own;
}

dx_expr dx_pir_attribute(dx_rule *r, const char *name)
{
    return dx_int(r->env, dx_attr_required(r, name));
}

dx_expr dx_pir_attribute_length(dx_rule *r, const char *name)
{
    const dx_attribute *list = dx_find_attribute(r->op, name);
    return dx_int(r->env, list ? list->count : 0);
}

void dx_pir_set_listed_dims(dx_rule *r, const char *name)
{
    dx_dims dims = dx_attr_list(r, name);
    for (int i = 0; i < dims.rank; i++)
        dims.at[i] = dx_at_least(r->env, dims.at[i], 0) ? dims.at[i] : DX_NO_EXPR;
    if (dx_has_attr(r, name))
        dx_set_result(r, 0, dims);
}

void dx_pir_set_pieces(dx_rule *r, int index, dx_dtype dtype, dx_dims dims, int axis,
                       const char *sizes, int divisor)
{
    const dx_attribute *listed = dx_attr(r, sizes, DX_ATTRIBUTE_INTS);
    if (!listed || !listed->count || listed->count > DX_MAX_ELEMENTS)
        return;
    const dx_shape **items = dx_rule_alloc(r, listed->count * sizeof(dx_shape *));
    if (!items)
        return;
    for (uint32_t i = 0; i < listed->count; i++) {
        dims.at[axis] = dx_int(r->env, listed->ints[i] / divisor);
        dx_require_size(r, dims.at[axis]);
        items[i] = dx_new_tensor(r, dtype, dims);
    }
    *dx_result(r, index) = dx_listed_sequence(r, items, (int)listed->count);
}

dx_dtype dx_pir_requantized_dtype(dx_rule *r, const char *scale)
{
    enum {
        INT8_BOUND = 127,
        FLOAT8_BOUND = 448
    };
    dx_dtype own = dx_tensor_operand(r, 0)->dtype;
    if (dx_attr_float(r, scale, -1) > 0) {
        double bound = dx_attr_float(r, "quant_max_bound", INT8_BOUND);
        return bound == INT8_BOUND || own == DX_INT32 ? DX_INT8
               : bound == FLOAT8_BOUND && own         ? DX_FLOAT8_E4M3FN
                                                      : DX_DTYPE_UNKNOWN;
    }
    return own != DX_INT32                          ? own
           : dx_attr_is(r, "compute_dtype", "bf16") ? DX_BFLOAT16
           : dx_attr_is(r, "compute_dtype", "fp16") ? DX_FLOAT16
           : dx_attr_is(r, "compute_dtype", "fp32") ? DX_FLOAT32
                                                    : DX_DTYPE_UNKNOWN;
}

void dx_pir_overwrite_dims(dx_rule *r)
{
    const dx_shape *old = dx_operand(r, 0), *new = dx_result(r, 0);
    if (!dx_is_ranked(old) || !dx_is_ranked(new) || !r->op->operands[0]->is_volatile)
        return;
    bool stays = old->rank == new->rank;
    for (int i = 0; stays && i < old->rank; i++)
        stays = dx_rely_on(r, dx_eq(r->env, new->dims[i], old->dims[i]),
                           DX_BECAUSE("assigns a size of $1 to one of $2, which is read again",
                                      new->dims[i], old->dims[i]));
    if (!stays)
        dx_reject(r, "it changes the shape of a value that is read again, which is not supported");
}
