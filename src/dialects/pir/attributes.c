#include "dialects/pir/attributes.h"

static void set_form(dx_value *result, dx_status status, dx_pir_form form)
{
    if (status == DX_OK)
        result->op->attributes->form = (uint8_t)form;
}

void dx_set_integer(dx_value *result, const char *name, dx_pir_form form, int64_t integer)
{
    set_form(result, dx_op_set_int(dx_value_op(result), name, integer), form);
}

void dx_set_integers(dx_value *result, const char *name, dx_pir_form form, const int64_t *integers,
                     size_t count)
{
    set_form(result, dx_op_set_ints(dx_value_op(result), name, integers, count), form);
}

static dx_value *on_the_host(dx_value *result, dx_dtype dtype)
{
    dx_set_integer(result, "dtype", DX_PIR_DTYPE, dtype);
    set_form(result, dx_op_set_string(dx_value_op(result), "place", "cpu"), DX_PIR_PLACE);
    return result;
}

dx_value *dx_describe_list(dx_value *result, const int64_t *integers, size_t count)
{
    dx_set_integers(result, "value", DX_PIR_INT64, integers, count);
    return on_the_host(result, DX_INT64);
}

dx_value *dx_describe_full(dx_value *result, dx_dtype dtype, const int64_t *dims, size_t rank,
                           int64_t integer)
{
    dx_set_integers(result, "shape", DX_PIR_INT_ARRAY, dims, rank);
    set_form(result, dx_op_set_float(dx_value_op(result), "value", (double)integer), DX_PIR_DOUBLE);
    return on_the_host(result, dtype);
}

dx_value *dx_describe_element(dx_value *result, int rank)
{
    dx_set_integers(result, "axes", DX_PIR_INT64, &(int64_t){0}, 1);
    dx_set_integers(result, "decrease_axis", DX_PIR_INT64, &(int64_t){0}, !rank);
    dx_set_integers(result, "infer_flags", DX_PIR_INT64, &(int64_t){1}, 1);
    return result;
}

bool dx_is_pir_constant(const dx_op *op)
{
    return dx_op_is(op, "pd_op.full") || dx_op_is(op, "pd_op.full_int_array");
}
