/* The small tensors that folding knows, each made once. */
#include "dimexpr/store.h"
#include "passes/fold.h"

bool dx_read_known(const dx_folder *f, const dx_value *value, dx_known_tensor *tensor)
{
    const dx_shape *shape = dx_first_shape(f->edit.analysis, value);
    if (!shape || !shape->elements || shape->presence != DX_PRESENT ||
        (dx_dtype_is_float(shape->dtype) && shape->dtype != DX_FLOAT32))
        return false;
    tensor->dims = dx_dims_of(shape);
    tensor->dtype = shape->dtype;
    tensor->count = shape->element_count;
    tensor->is_constant = true;
    for (int i = 0; i < tensor->count; i++) {
        dx_expr e = tensor->elements[i] = shape->dtype == DX_FLOAT32
                                              ? shape->elements[i]
                                              : dx_simplify(f->env, shape->elements[i]);
        if (!e ||
            (shape->dtype == DX_FLOAT32 ? dx_real_at(f->edit.analysis, e).kind != DX_REAL_CONSTANT
                                        : !dx_is_closed(f->edit.analysis, e)))
            return false;
        int64_t number;
        if (shape->dtype != DX_FLOAT32 && dx_is_integer(f->env, e) &&
            !dx_int_value(f->env, e, &number))
            return false; /* The size of a tensor that no machine could hold. */
        tensor->is_constant &= shape->dtype == DX_FLOAT32 || dx_kind(f->env, e) <= DX_EXPR_BOOLEAN;
    }
    return true;
}

/* As a file has them. */
static void pack_elements(const dx_folder *f, const dx_known_tensor *tensor, unsigned char *bytes)
{
    size_t width = dx_dtype_info_of(tensor->dtype)->bytes;
    for (int i = 0; i < tensor->count; i++) {
        int64_t bits = 0;
        if (tensor->dtype == DX_FLOAT32) {
            float single = (float)dx_real_at(f->edit.analysis, tensor->elements[i]).constant;
            uint32_t word;
            memcpy(&word, &single, sizeof word);
            bits = word;
        } else {
            dx_int_value(f->env, dx_as_integer(f->env, tensor->elements[i]), &bits);
        }
        for (size_t byte = 0; byte < width; byte++)
            *bytes++ = (unsigned char)((uint64_t)bits >> 8 * byte);
    }
}

dx_name *dx_tensor_entry(dx_folder *f, const dx_known_tensor *tensor)
{
    dx_expr key[2 + DX_MAX_RANK + DX_MAX_ELEMENTS] = {tensor->dtype, (dx_expr)tensor->dims.rank};
    dx_expr *elements = key + 2 + tensor->dims.rank;
    memcpy(key + 2, tensor->dims.at, (size_t)tensor->dims.rank * sizeof *key);
    memcpy(elements, tensor->elements, (size_t)tensor->count * sizeof *key);
    if (tensor->dtype == DX_FLOAT32)
        pack_elements(f, tensor, (unsigned char *)elements);
    return dx_names_intern(&f->tensors, &f->edit.arena, (const char *)key,
                           (size_t)(elements + tensor->count - key) * sizeof *key);
}

dx_value *dx_fold_constant(dx_folder *f, const dx_known_tensor *tensor, dx_value *value)
{
    int64_t dims[DX_MAX_RANK];
    unsigned char bytes[DX_MAX_ELEMENTS * sizeof(int64_t)];
    for (int i = 0; i < tensor->dims.rank; i++)
        dims[i] = dx_small_value(tensor->dims.at[i]);
    pack_elements(f, tensor, bytes);
    dx_tensor packed = {
        .dims = dims, .data = bytes, .rank = tensor->dims.rank, .dtype = tensor->dtype};
    /* Where a float lives, on the host or the device, is the program's choice. */
    if (value && dx_traits_of(value->op) & DX_LITERAL && !dx_dtype_is_float(tensor->dtype))
        dx_offer_constant(&f->edit, &packed, value);
    return dx_emit_constant(&f->edit, &packed);
}

dx_value *dx_fold_integers(dx_folder *f, const dx_expr *integers, int count, int rank)
{
    dx_known_tensor tensor = {dx_filled(rank, DX_SMALL(count)), DX_INT64, count, true, {0}};
    memcpy(tensor.elements, integers, (size_t)count * sizeof *integers);
    return dx_fold_constant(f, &tensor, NULL);
}
