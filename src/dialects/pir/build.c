/* How shape folding writes PIR. */
#include "dialects/pir/attributes.h"
#include "passes/fold.h"

static dx_value *add_list(dx_folder *f, const int64_t *values, int count)
{
    return dx_describe_list(dx_fold_emit(f, "pd_op.full_int_array", NULL, 0), values,
                            (size_t)count);
}

static dx_value *add_uniform(dx_folder *f, int64_t value, const dx_known_tensor *tensor)
{
    int64_t dims[DX_MAX_RANK];
    for (int i = 0; i < tensor->dims.rank; i++)
        dims[i] = dx_small_value(tensor->dims.at[i]);
    return dx_describe_full(dx_fold_emit(f, "pd_op.full", NULL, 0), tensor->dtype, dims,
                            (size_t)tensor->dims.rank, value);
}

/* A double does not hold every int64, but a list does. */
static dx_value *add_large_scalar(dx_folder *f, int64_t value)
{
    dx_value *operands[] = {add_list(f, &value, 1), add_list(f, &value, 0)};
    return dx_fold_emit(f, "pd_op.reshape", operands, DX_COUNT(operands));
}

/* Paddle has a constant for a list of int64, and one for a tensor of a single double. */
static dx_value *add_constant(dx_folder *f, const dx_known_tensor *tensor)
{
    if (dx_dtype_is_float(tensor->dtype))
        return NULL; /* Where it lives, on the host or the device, is the program's choice. */
    if (dx_is_pir_constant(f->op))
        return f->op->results;
    int64_t values[DX_MAX_ELEMENTS] = {0};
    bool is_uniform = true;
    for (int i = 0; i < tensor->count; i++) {
        dx_int_value(f->env, dx_as_integer(f->env, tensor->elements[i]), &values[i]);
        is_uniform &= values[i] == values[0] &&
                      (dx_is_small(tensor->elements[i]) || tensor->dtype == DX_BOOL);
    }
    if (tensor->dtype == DX_INT64 && tensor->dims.rank == 1)
        return add_list(f, values, tensor->count);
    if (is_uniform)
        return add_uniform(f, values[0], tensor);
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
    return dx_describe_element(dx_fold_emit(f, "pd_op.slice", operands, DX_COUNT(operands)), rank);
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
        dx_is_pir_constant(dx_value_op(dx_op_operand(op, 1))))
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
