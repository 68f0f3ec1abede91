/* Dropping the ops that static shapes and constants make needless. */
#include "dialects/onnx/build.h"

bool dx_onnx_contents(dx_editor *e, const dx_value *value, dx_array *array)
{
    return value && value->constant &&
           dx_read_contents(e->graph, &e->arena, value->constant, array);
}

bool dx_onnx_is_all(dx_editor *e, const dx_value *value, int number)
{
    dx_array array;
    if (!dx_onnx_contents(e, value, &array))
        return false;
    for (int64_t i = 0; i < array.count; i++) {
        dx_element x = dx_array_get(&array, i);
        if (x.error > 0 ||
            (dx_dtype_is_float(array.dtype) ? x.real != number : x.integer != number))
            return false;
    }
    return true;
}

dx_op *dx_onnx_feeder(const dx_editor *e, size_t operand, const char *type)
{
    dx_op *op = dx_onnx_producer(dx_op_operand(e->op, operand), type);
    return op && op->result_count == 1 && dx_only_user(op->results) && !dx_has_pinned_result(e, op)
               ? op
               : NULL;
}

/* Puts an operand in the place of the result, if it has that shape. */
static bool pass_on(dx_editor *e, size_t operand)
{
    dx_value *x = dx_op_operand(e->op, operand);
    const dx_shape *from = dx_onnx_shape(e->analysis, x),
                   *to = dx_onnx_shape(e->analysis, e->op->results);
    if (!dx_have_one_shape(from, to) || from->dtype != to->dtype)
        return false;
    dx_replace(e, e->op->results, x);
    return true;
}

/* fold leaves those that name an output. */
static void shorten_identity(dx_editor *e)
{
    dx_value *x = dx_op_operand(e->op, 0);
    if (x && x->op && x->block == e->op->block && !dx_is_output(x) && !dx_is_pinned(e, x))
        pass_on(e, 0);
}

static void shorten_dropout(dx_editor *e)
{
    const dx_value *trains = dx_op_operand(e->op, 2), *mask = dx_op_result(e->op, 1);
    if ((!trains || dx_onnx_is_all(e, trains, 0)) && !(mask && dx_is_used(mask)) && pass_on(e, 0))
        (void)dx_op_erase(e->op); /* It counts as having effects. */
}

static bool holds_all_of(dx_dtype wide, dx_dtype narrow)
{
    if (dx_dtype_is_float(narrow))
        return narrow == DX_FLOAT32 && wide == DX_FLOAT64;
    if (narrow == DX_BOOL)
        return dx_dtype_info_of(wide)->bytes != 0;
    return dx_dtype_is_integer(narrow) && dx_dtype_is_integer(wide) && narrow != DX_UINT64 &&
           dx_dtype_min(wide) <= dx_dtype_min(narrow) && dx_dtype_max(wide) >= dx_dtype_max(narrow);
}

static void shorten_cast(dx_editor *e)
{
    const dx_op *inner = dx_onnx_producer(dx_op_operand(e->op, 0), "Cast");
    const dx_shape *x = dx_onnx_shape(e->analysis, dx_op_operand(inner, 0));
    dx_dtype last = dx_dtype_from_number(dx_onnx_integer(e->op, "to", 0));
    if (x && dx_dtype_info_of(last)->bytes &&
        holds_all_of(dx_dtype_from_number(dx_onnx_integer(inner, "to", 0)), x->dtype))
        (void)dx_op_set_operand(e->op, 0, inner->operands[0]);
}

static void shorten_pad(dx_editor *e)
{
    if (dx_onnx_is_all(e, dx_op_operand(e->op, 1), 0))
        pass_on(e, 0);
}

static bool spans(const dx_array *x, const dx_array *result, int back)
{
    return back <= x->rank && x->dims[x->rank - back] == result->dims[result->rank - back];
}

/* An op that broadcasts needs no Expand along the axes that its other operands have. */
static void skip_expand(dx_editor *e, uint32_t operand)
{
    const dx_op *op = e->op, *expand = dx_onnx_feeder(e, operand, "Expand");
    dx_array result, x;
    if (!expand || !dx_read_static(e->analysis, op->results, &result) || !result.count)
        return;
    uint32_t spanned = 0;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        if (!dx_read_static(e->analysis, i == operand ? expand->operands[0] : op->operands[i], &x))
            return;
        for (int back = 1; back <= result.rank; back++)
            spanned |= (uint32_t)spans(&x, &result, back) << (back - 1);
    }
    if (spanned == (1U << result.rank) - 1)
        (void)dx_op_set_operand(e->op, operand, expand->operands[0]);
}

static void shorten_broadcast(dx_editor *e)
{
    for (uint32_t i = 0; i < e->op->operand_count; i++)
        skip_expand(e, i);
}

/* -0 + 0 is +0, so adding 0 to a float changes nothing only if its users cannot tell those apart.
 */
static bool ignores_sign_of_zero(dx_editor *e)
{
    const dx_shape *y = dx_onnx_shape(e->analysis, e->op->results);
    dx_users users = dx_users_of(e->op->results);
    if (y && dx_dtype_is_integer(y->dtype))
        return true;
    for (uint32_t i = 0; i < users.count; i++)
        if (!dx_lists("Softmax LogSoftmax Exp Sigmoid", users.items[i]->def->type))
            return false;
    return !dx_is_output(e->op->results);
}

static void shorten_arithmetic(dx_editor *e)
{
    const dx_op *op = e->op;
    bool commutes = !dx_lists("Sub Div Pow", op->def->type),
         adds = dx_lists("Add Sub", op->def->type);
    int neutral = !adds && !dx_onnx_is(op, "Or");
    for (size_t side = 0; op->operand_count == 2 && side <= commutes; side++)
        if ((dx_onnx_is_all(e, op->operands[!side], neutral) &&
             (!adds || ignores_sign_of_zero(e)) && pass_on(e, side)) ||
            (dx_lists("Add Mul", op->def->type) && dx_absorb_into_layer(e, side)))
            return;
    shorten_broadcast(e);
}

static void shorten_where(dx_editor *e)
{
    for (int truth = 0; truth < 2; truth++)
        if (dx_onnx_is_all(e, dx_op_operand(e->op, 0), truth) && pass_on(e, truth ? 1 : 2))
            return;
    dx_op *op = e->op, *negation = dx_onnx_feeder(e, 0, "Not");
    if (negation && op->operand_count == 3)
        dx_replace(e, op->results,
                   DX_EMIT(e, "Where", negation->operands[0], op->operands[2], op->operands[1]));
    else
        shorten_broadcast(e);
}

void dx_onnx_shorten(dx_editor *e)
{
    static const struct {
        const char *types;
        void (*shorten)(dx_editor *e);
    } rules[] = {
        {"Add Sub Mul Div Pow And Or", shorten_arithmetic},
        {"Equal Less LessOrEqual Greater GreaterOrEqual Xor", shorten_broadcast},
        {"BatchNormalization", dx_shorten_batch_normalization},
        {"Cast", shorten_cast},
        {"Concat", dx_shorten_concat},
        {"Conv", dx_shorten_conv},
        {"Dropout", shorten_dropout},
        {"Gather", dx_shorten_gather},
        {"Identity", shorten_identity},
        {"Pad", shorten_pad},
        {"Slice", dx_shorten_slice},
        {"Where", shorten_where},
    };
    for (size_t i = 0; i < DX_COUNT(rules); i++)
        if (dx_lists(rules[i].types, e->op->def->type))
            rules[i].shorten(e);
}
