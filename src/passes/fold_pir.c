/* How shape folding writes PIR. */
#include "formats/pir/pir.h"
#include "passes/fold.h"

static void set_form(dx_op *op, dx_status status, dx_pir_form form)
{
    if (status == DX_OK)
        op->attributes->form = (uint8_t)form;
}

static void set_integers(dx_op *op, const char *name, const int64_t *integers, size_t count)
{
    set_form(op, dx_op_set_ints(op, name, integers, count), DX_PIR_INT64);
}

static dx_op *add_list(dx_folder *f, const int64_t *values, int count)
{
    dx_op *op = dx_value_op(dx_fold_emit(f, "pd_op.full_int_array", NULL, 0));
    set_integers(op, "value", values, (size_t)count);
    return op;
}

static dx_op *add_uniform(dx_folder *f, int64_t value, dx_dims shape)
{
    int64_t dims[DX_MAX_RANK];
    for (int i = 0; i < shape.rank; i++)
        dims[i] = dx_small_value(shape.at[i]);
    dx_op *op = dx_value_op(dx_fold_emit(f, "pd_op.full", NULL, 0));
    set_form(op, dx_op_set_ints(op, "shape", dims, (size_t)shape.rank), DX_PIR_INT_ARRAY);
    set_form(op, dx_op_set_float(op, "value", (double)value), DX_PIR_DOUBLE);
    return op;
}

static dx_value *finish_constant(dx_op *op, dx_dtype dtype)
{
    set_form(op, dx_op_set_int(op, "dtype", dtype), DX_PIR_DTYPE);
    set_form(op, dx_op_set_string(op, "place", "cpu"), DX_PIR_PLACE);
    return dx_op_result(op, 0);
}

/* A double does not hold every int64, but a list does. */
static dx_value *add_large_scalar(dx_folder *f, int64_t value)
{
    dx_value *operands[] = {finish_constant(add_list(f, &value, 1), DX_INT64),
                            finish_constant(add_list(f, &value, 0), DX_INT64)};
    return dx_fold_emit(f, "pd_op.reshape", operands, DX_COUNT(operands));
}

static bool is_constant(const dx_op *op)
{
    return dx_op_is(op, "pd_op.full") || dx_op_is(op, "pd_op.full_int_array");
}

/* Paddle has a constant for a list of int64, and one for a tensor of a single double. */
static dx_value *add_constant(dx_folder *f, const dx_known_tensor *tensor)
{
    if (dx_dtype_is_float(tensor->dtype))
        return NULL; /* Where it lives, on the host or the device, is the program's choice. */
    if (is_constant(f->op))
        return f->op->results;
    int64_t values[DX_MAX_ELEMENTS] = {0};
    bool is_uniform = true;
    for (int i = 0; i < tensor->count; i++) {
        dx_int_value(f->env, dx_as_integer(f->env, tensor->elements[i]), &values[i]);
        is_uniform &= values[i] == values[0] &&
                      (dx_is_small(tensor->elements[i]) || tensor->dtype == DX_BOOL);
    }
    if (tensor->dtype == DX_INT64 && tensor->dims.rank == 1)
        return finish_constant(add_list(f, values, tensor->count), DX_INT64);
    if (is_uniform)
        return finish_constant(add_uniform(f, values[0], tensor->dims), tensor->dtype);
    return tensor->dtype == DX_INT64 && !tensor->dims.rank ? add_large_scalar(f, values[0]) : NULL;
}

static const char *size_op(const dx_folder *f, dx_size_op op)
{
    (void)f;
    static const char *const types[] = {
        [DX_SIZE_SHAPE] = "pd_op.shape64",    [DX_SIZE_ADD] = "pd_op.add",
        [DX_SIZE_SUB] = "pd_op.subtract",     [DX_SIZE_MUL] = "pd_op.multiply",
        [DX_SIZE_DIV] = "pd_op.floor_divide", [DX_SIZE_MIN] = "pd_op.minimum",
        [DX_SIZE_MAX] = "pd_op.maximum"};
    return types[op];
}

static dx_value *list_of(dx_folder *f, int number)
{
    dx_expr element = DX_SMALL(number);
    return dx_fold_integers(f, &element, 1, 1);
}

static dx_value *add_element(dx_folder *f, dx_value *vector, int index, int rank)
{
    dx_value *operands[] = {vector, list_of(f, index), NULL};
    operands[2] = list_of(f, index + 1);
    dx_value *element = dx_fold_emit(f, "pd_op.slice", operands, DX_COUNT(operands));
    set_integers(dx_value_op(element), "axes", &(int64_t){0}, 1);
    set_integers(dx_value_op(element), "decrease_axis", &(int64_t){0}, !rank);
    set_integers(dx_value_op(element), "infer_flags", &(int64_t){1}, 1);
    return element;
}

static dx_value *add_concat(dx_folder *f, dx_value *const *pieces, size_t count)
{
    dx_value *axis = list_of(f, 0), *list = dx_fold_emit(f, "builtin.combine", pieces, count);
    return dx_fold_emit(f, "pd_op.concat", (dx_value *[]){list, axis}, 2);
}

/* A 0 in a reshape's target copies a dim only from a tensor that is not empty. */
static void simplify_op(dx_folder *f, bool is_a_check)
{
    const dx_op *op = f->op;
    if (is_a_check || !(dx_op_is(op, "pd_op.reshape") || dx_op_is(op, "pd_op.reshape_")) ||
        is_constant(dx_value_op(dx_op_operand(op, 1))))
        return;
    dx_dims source = dx_dims_so_far(f, dx_op_operand(op, 0));
    bool has_elements = true;
    for (int i = 0; i < source.rank; i++)
        has_elements &= dx_at_least(f->env, source.at[i], 1);
    dx_fold_reshape_target(f, has_elements);
}

const dx_fold_dialect dx_pir_folding = {
    .resizers = (const char *const[]){"pd_op.reshape", "pd_op.flatten", "pd_op.squeeze",
                                      "pd_op.expand", "pd_op.expand_as", "pd_op.cast", "pd_op.tile",
                                      "cinn_op.reshape", NULL},
    .movers = (const char *const[]){"pd_op.slice", "pd_op.strided_slice", "pd_op.transpose", NULL},
    .conditional = "pd_op.if",
    .branches = {DX_FIRST_REGION, DX_SECOND_REGION},
    .constant = add_constant,
    .size_op = size_op,
    .element = add_element,
    .concat = add_concat,
    .concat_cost = 2,
    .simplify_op = simplify_op,
    .declare_types = dx_pir_declare_types,
};
