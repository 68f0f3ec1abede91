#include "dialects/pir/build.h"

#include "dialects/registry.h"
#include "passes/fold.h"

/* A double holds every integer up to this. */
#define EXACT_DOUBLE (INT64_C(1) << 53)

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

static dx_value *add_literal(dx_editor *e, const char *type, dx_dtype dtype)
{
    dx_value *literal = dx_emit(e, type, NULL, 0);
    dx_set_integers(literal, "stop_gradient", DX_PIR_BOOL, &(int64_t){true}, 1);
    dx_set_integer(literal, "dtype", DX_PIR_DTYPE, dtype);
    set_form(literal, dx_op_set_string(dx_value_op(literal), "place", "cpu"), DX_PIR_PLACE);
    return literal;
}

static dx_value *add_list(dx_editor *e, const int64_t *integers, size_t count)
{
    dx_value *list = add_literal(e, "pd_op.full_int_array", DX_INT64);
    dx_set_integers(list, "value", DX_PIR_INT64, integers, count);
    return list;
}

static dx_value *add_full(dx_editor *e, const dx_tensor *like, int64_t integer)
{
    dx_value *full = add_literal(e, "pd_op.full", like->dtype);
    dx_set_integers(full, "shape", DX_PIR_INT_ARRAY, like->dims, (size_t)like->rank);
    set_form(full, dx_op_set_float(dx_value_op(full), "value", (double)integer), DX_PIR_DOUBLE);
    return full;
}

/* Paddle has a constant for a list of int64, and one for a tensor of a single double. A float is
 * left alone: where it lives, on the host or the device, is the program's choice. */
static dx_value *add_constant(dx_editor *e, const dx_tensor *tensor)
{
    if (dx_dtype_is_float(tensor->dtype))
        return NULL;
    int64_t values[DX_MAX_ELEMENTS] = {0};
    int count = dx_tensor_small_count(tensor);
    bool is_uniform = true;
    for (int i = 0; i < count; i++) {
        values[i] = dx_tensor_integer(tensor, i);
        is_uniform &=
            values[i] == values[0] && values[i] >= -EXACT_DOUBLE && values[i] <= EXACT_DOUBLE;
    }
    if (tensor->dtype == DX_INT64 && tensor->rank == 1)
        return add_list(e, values, (size_t)count);
    if (is_uniform)
        return add_full(e, tensor, values[0]);
    if (tensor->dtype != DX_INT64 || tensor->rank)
        return NULL;
    dx_value *list = add_list(e, values, 1);
    return DX_EMIT(e, "pd_op.reshape", list, add_list(e, values, 0));
}

static const char *size_op(const dx_editor *e, dx_size_op op)
{
    (void)e;
    static const char *const types[DX_SIZE_OP_COUNT] = {
        [DX_SIZE_SHAPE] = "pd_op.shape64",    [DX_SIZE_ELEMENT] = "pd_op.slice",
        [DX_SIZE_CONCAT] = "pd_op.concat",    [DX_SIZE_ADD] = "pd_op.add",
        [DX_SIZE_SUB] = "pd_op.subtract",     [DX_SIZE_MUL] = "pd_op.multiply",
        [DX_SIZE_DIV] = "pd_op.floor_divide", [DX_SIZE_MIN] = "pd_op.minimum",
        [DX_SIZE_MAX] = "pd_op.maximum"};
    return types[op];
}

static dx_value *list_of(dx_editor *e, int64_t number)
{
    return dx_emit_integers(e, &number, 1, 1);
}

static dx_value *add_element(dx_editor *e, dx_value *vector, int64_t index, int rank)
{
    dx_value *start = list_of(e, index);
    dx_value *element = DX_EMIT(e, "pd_op.slice", vector, start, list_of(e, index + 1));
    dx_set_integers(element, "axes", DX_PIR_INT64, &(int64_t){0}, 1);
    dx_set_integers(element, "decrease_axis", DX_PIR_INT64, &(int64_t){0}, !rank);
    dx_set_integers(element, "infer_flags", DX_PIR_INT64, &(int64_t){1}, 1);
    return element;
}

static dx_value *add_concat(dx_editor *e, dx_value *const *pieces, size_t count)
{
    dx_value *axis = list_of(e, 0), *list = dx_emit(e, "builtin.combine", pieces, count);
    return DX_EMIT(e, "pd_op.concat", list, axis);
}

static dx_value *target_of(dx_editor *e, const dx_reshaping *to)
{
    if (dx_has_constant_target(to))
        return dx_emit_integers(e, to->sizes, (size_t)to->rank, 1);
    dx_value *shape = DX_EMIT(e, "pd_op.shape64", e->op->operands[0]), *sizes[DX_MAX_RANK];
    for (int i = 0; i < to->rank; i++)
        sizes[i] = to->sizes[i] < 0 ? add_element(e, shape, to->sources[i], 0)
                                    : dx_emit_integers(e, &to->sizes[i], 1, 0);
    return dx_emit(e, "builtin.combine", sizes, (size_t)to->rank);
}

static dx_value *add_reshape(dx_editor *e, const dx_reshaping *to)
{
    dx_value *x = e->op->operands[0];
    bool is_in_place = dx_traits_of(e->op) & DX_IN_PLACE;
    if (!dx_is_in_group(e->op) || !dx_has_constant_target(to) || is_in_place)
        return DX_EMIT(e, is_in_place ? "pd_op.reshape_" : "pd_op.reshape", x, target_of(e, to));
    dx_value *reshaped = DX_EMIT(e, "cinn_op.reshape", x);
    dx_set_integers(reshaped, "shape", DX_PIR_INT32, to->sizes, (size_t)to->rank);
    return reshaped;
}

static void make_in_place(dx_editor *e)
{
    dx_text type = {.ctx = e->ctx};
    dx_text_format(&type, "%s_", e->op->def->type);
    if (type.bytes.count)
        (void)dx_retype_op(e->op, dx_text_view(&type));
    dx_text_free(&type);
}

/* A 0 in a reshape's target copies a dim only from a tensor that is not empty. */
static void simplify_op(dx_folder *f, bool is_a_check)
{
    const dx_op *op = f->edit.op, *target = dx_value_op(dx_op_operand(op, 1));
    if (!(dx_op_is(op, "pd_op.reshape") || dx_op_is(op, "pd_op.reshape_")) ||
        (target && (dx_traits_of(target) & DX_LITERAL || op->operands[1]->is_pinned)))
        return;
    dx_dims source = dx_dims_so_far(f, dx_op_operand(op, 0));
    bool has_elements = true;
    for (int i = 0; i < source.rank; i++)
        has_elements &= dx_at_least(f->env, source.at[i], 1);
    dx_fold_reshape_target(f, has_elements, is_a_check);
}

const dx_builders dx_pir_builders = {
    .constant = add_constant,
    .size_op = size_op,
    .element = add_element,
    .concat = add_concat,
    .concat_cost = 2,
    .group_type = DX_GROUP_TYPE,
    .reshape = add_reshape,
    .make_in_place = make_in_place,
    .simplify_op = simplify_op,
    .sharpen_types = dx_pir_declare_types,
    .type_of = dx_pir_inferred_type,
};
