/* How shape folding writes PIR. */
#include "formats/pir/pir.h"
#include "passes/fold.h"

static void set_form(dx_op *op, dx_pir_form form)
{
    if (op && op->attributes)
        op->attributes->form = (uint8_t)form;
}

static dx_value *finish_constant(dx_op *op, const dx_known_tensor *tensor)
{
    dx_op_set_int(op, "dtype", tensor->dtype);
    set_form(op, DX_PIR_DTYPE);
    dx_op_set_string(op, "place", "cpu");
    set_form(op, DX_PIR_PLACE);
    dx_value_set_type(dx_op_result(op, 0), tensor->dtype, tensor->dims.rank, tensor->dims.at);
    return dx_op_result(op, 0);
}

/* Paddle has a constant for a list of int64, and one for a tensor of a single double. */
static dx_value *add_constant(dx_folder *f, const dx_known_tensor *tensor)
{
    if (dx_dtype_is_float(tensor->dtype))
        return NULL; /* Where it lives, on the host or the device, is the program's choice. */
    if (dx_op_is(f->op, "pd_op.full") || dx_op_is(f->op, "pd_op.full_int_array"))
        return f->op->results;
    int64_t values[DX_MAX_ELEMENTS] = {0}, dims[DX_MAX_RANK];
    bool is_uniform = true;
    for (int i = 0; i < tensor->count; i++) {
        dx_int_value(f->env, dx_as_integer(f->env, tensor->elements[i]), &values[i]);
        is_uniform &= values[i] == values[0] &&
                      (dx_is_small(tensor->elements[i]) || tensor->dtype == DX_BOOL);
    }
    bool is_list = tensor->dtype == DX_INT64 && tensor->dims.rank == 1;
    dx_op *op = is_list || is_uniform
                    ? dx_op_insert_before(f->op, is_list ? "pd_op.full_int_array" : "pd_op.full",
                                          NULL, NULL, 0, 1)
                    : NULL;
    if (is_list) {
        dx_op_set_ints(op, "value", values, (size_t)tensor->count);
        set_form(op, DX_PIR_INT64);
    } else {
        for (int i = 0; i < tensor->dims.rank; i++)
            dims[i] = dx_small_value(tensor->dims.at[i]);
        dx_op_set_ints(op, "shape", dims, (size_t)tensor->dims.rank);
        set_form(op, DX_PIR_INT_ARRAY);
        dx_op_set_float(op, "value", (double)values[0]);
        set_form(op, DX_PIR_DOUBLE);
    }
    return finish_constant(op, tensor);
}

const dx_fold_dialect dx_pir_folding = {
    .resizers = (const char *const[]){"pd_op.reshape", "pd_op.flatten", "pd_op.squeeze",
                                      "pd_op.expand", "pd_op.cast", "pd_op.tile", NULL},
    .movers = (const char *const[]){"pd_op.slice", "pd_op.strided_slice", "pd_op.transpose", NULL},
    .conditional = "pd_op.if",
    .branches = {DX_FIRST_REGION, DX_SECOND_REGION},
    .constant = add_constant,
};
