/* The operators on sequences and optionals. */
#include "dialects/onnx/ops/rules.h"
#include "infer/flow.h"

static dx_expr integer_operand(dx_rule *r, int index)
{
    return dx_dtype_is_integer(dx_tensor_operand(r, index)->dtype) ? dx_operand_scalar(r, index)
                                                                   : DX_NO_EXPR;
}

static void set_scalar(dx_rule *r, dx_dtype dtype, dx_expr value)
{
    dx_set_dtype(r, 0, dtype);
    dx_set_result(r, 0, DX_SCALAR);
    dx_expr *element = dx_new_elements(r, 0);
    if (element)
        *element = value;
}

static void infer_empty(dx_rule *r)
{
    dx_shape item = dx_unknown_tensor(dx_attr_dtype(r, "dtype", DX_FLOAT32));
    *dx_result(r, 0) = dx_uniform_sequence(r, DX_ZERO, &item);
}

static void infer_construct(dx_rule *r)
{
    const dx_shape **items = dx_rule_alloc(r, r->op->operand_count * sizeof(dx_shape *));
    for (int i = 0; items && i < dx_operand_count(r); i++)
        items[i] = dx_tensor_operand(r, i);
    if (items)
        *dx_result(r, 0) = dx_listed_sequence(r, items, dx_operand_count(r));
}

static void infer_length(dx_rule *r)
{
    set_scalar(r, DX_INT64, dx_sequence_operand(r, 0)->dims[0]);
}

static void infer_at(dx_rule *r)
{
    dx_infer_item(r, dx_sequence_operand(r, 0), integer_operand(r, 1));
}

static void infer_insert(dx_rule *r)
{
    const dx_shape *sequence = dx_sequence_operand(r, 0);
    dx_infer_insert(r, sequence, dx_has_operand(r, 2) ? integer_operand(r, 2) : sequence->dims[0],
                    dx_tensor_operand(r, 1));
}

static void infer_erase(dx_rule *r)
{
    dx_infer_erase(r, dx_sequence_operand(r, 0),
                   dx_has_operand(r, 1) ? integer_operand(r, 1) : DX_MINUS_ONE);
}

static void infer_split(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0), *split = dx_operand(r, 1);
    dx_shape unknown = dx_unknown_tensor(x->dtype);
    *dx_result(r, 0) = dx_uniform_sequence(r, DX_NO_EXPR, &unknown);
    if (x->rank < 0 || (dx_has_operand(r, 1) && !dx_is_ranked(split)))
        return;
    int axis = dx_axis(r, dx_attr_int(r, "axis", 0), x->rank);
    if (split->rank > 1) /* onnxruntime flattens it. */
        dx_give_up(r);
    if (r->stopped)
        return;

    /* onnxruntime takes an empty list of sizes for none, and drops the axis unless it has a list.
     */
    dx_expr is_listed = split->rank == 1 ? dx_le(r->env, DX_ONE, split->dims[0]) : DX_FALSE;
    dx_expr chunk = split->rank == 0 ? integer_operand(r, 1) : DX_ONE;
    bool keeps_axis = dx_attr_int(r, "keepdims", 1) != 0;
    if (is_listed == DX_TRUE || (is_listed != DX_FALSE && keeps_axis)) {
        dx_shape sizes = *split;
        dx_expr count = dx_select(r->env, is_listed, split->dims[0], x->dims[axis]);
        sizes.dims = &count;
        dx_infer_pieces(r, x, axis, &sizes);
    } else if (keeps_axis) {
        dx_infer_chunks(r, x, axis, chunk);
    } else if (is_listed == DX_FALSE && chunk == DX_ONE) {
        dx_infer_unstack(r, x, axis);
    } else {
        dx_cover_only(r, false);
    }
}

static void infer_concat(dx_rule *r)
{
    (dx_attr_flag(r, "new_axis") ? dx_infer_stack_items : dx_infer_concat_items)(
        r, dx_sequence_operand(r, 0), dx_attr_required(r, "axis"));
}

/* Infers the body for the item at this index, or with -1 for any item. */
static const dx_outcome *map_item(dx_rule *r, const dx_block *body, dx_expr runs, int index)
{
    const dx_shape **inputs = dx_rule_alloc(r, r->op->operand_count * sizeof(dx_shape *));
    for (int i = 0; inputs && i < dx_operand_count(r); i++) {
        const dx_shape *operand = dx_operand(r, i);
        inputs[i] = operand->kind != DX_SHAPE_SEQUENCE ? operand
                    : index < operand->element_count   ? operand->items[index + 1]
                                                       : operand->items[0];
    }
    return dx_infer_block(r, body, runs, inputs);
}

/* Sets the results from each of the first `count` items, unless that takes too long. */
static bool map_each_item(dx_rule *r, const dx_block *body, int count)
{
    size_t results = r->op->result_count;
    const dx_shape **items = dx_rule_alloc(r, results * (size_t)count * sizeof(dx_shape *));
    for (int i = 0; i < count; i++) {
        const dx_outcome *mapped = dx_may_repeat_blocks(r) ? map_item(r, body, DX_TRUE, i) : NULL;
        if (!mapped)
            return false;
        for (size_t j = 0; j < results; j++)
            items[j * (size_t)count + (size_t)i] = mapped[j].shape;
    }
    for (size_t j = 0; j < results; j++)
        *dx_result(r, (int)j) = dx_listed_sequence(r, items + j * (size_t)count, count);
    return true;
}

static void infer_map(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++)
        dx_set_dtype(r, i, DX_DTYPE_UNKNOWN);
    const dx_shape *first = dx_sequence_operand(r, 0);
    const dx_block *body = dx_onnx_block(r, "body", dx_operand_count(r), dx_result_count(r));
    dx_expr length = first->dims[0];
    for (int i = 1; i < dx_operand_count(r); i++)
        if (dx_operand(r, i)->kind == DX_SHAPE_SEQUENCE)
            length = dx_require_equal(r, length, dx_operand(r, i)->dims[0]);
    if (!body)
        return;
    bool is_listed = first->element_count && map_each_item(r, body, first->element_count);

    /* Last, so that the values inside are left as they are for any item. */
    const dx_outcome *mapped = map_item(r, body, dx_le(r->env, DX_ONE, length), -1);
    dx_shape unknown = dx_unknown_tensor(DX_DTYPE_UNKNOWN);
    for (int i = 0; !is_listed && i < dx_result_count(r); i++)
        *dx_result(r, i) = dx_uniform_sequence(r, length, mapped ? mapped[i].shape : &unknown);
}

static void infer_optional(dx_rule *r)
{
    const dx_attribute *declared = dx_attr(r, "type", DX_ATTRIBUTE_TYPE);
    if (dx_has_operand(r, 0)) {
        dx_copy_result(r, 0, dx_operand(r, 0));
        return;
    }
    dx_shape *result = dx_result(r, 0);
    *result = dx_shape_of_type(r->analysis, declared ? declared->type : NULL);
    result->presence = DX_NOT_PRESENT;
}

static void infer_has_element(dx_rule *r)
{
    const dx_shape *x = dx_operand(r, 0);
    bool is_empty = x->kind == DX_SHAPE_ABSENT || x->presence == DX_NOT_PRESENT;
    bool is_there = x->presence == DX_PRESENT && x->rank >= 0;
    set_scalar(r, DX_BOOL, is_empty ? DX_FALSE : is_there ? DX_TRUE : DX_NO_EXPR);
}

static void infer_get_element(dx_rule *r)
{
    const dx_shape *x = dx_operand(r, 0);
    if (x->kind == DX_SHAPE_ABSENT || x->presence == DX_NOT_PRESENT)
        dx_reject(r, "its optional is empty");
    dx_copy_result(r, 0, x);
    dx_result(r, 0)->presence = DX_PRESENT;
}

const dx_op_record dx_onnx_sequence[] = {
    {"ConcatFromSequence", infer_concat, DX_PURE | DX_COMPLETE},
    {"SequenceAt", infer_at, DX_PURE | DX_VIEW_OF(0) | DX_COMPLETE},
    {"SequenceConstruct", infer_construct, DX_PURE | DX_VIEW_OF_ALL | DX_COMPLETE},
    {"SequenceEmpty", infer_empty, DX_PURE | DX_COMPLETE},
    {"SequenceErase", infer_erase, DX_PURE | DX_VIEW_OF(0) | DX_COMPLETE},
    {"SequenceInsert", infer_insert, DX_PURE | DX_VIEW_OF_ALL | DX_COMPLETE},
    {"SequenceLength", infer_length, DX_PURE | DX_COMPLETE},
    {"SequenceMap", infer_map, DX_PURE | DX_VIEW_OF_ALL},
    {"SplitToSequence", infer_split, DX_PURE | DX_COMPLETE},
    {"Optional", infer_optional, DX_PURE | DX_VIEW_OF(0)},
    {"OptionalGetElement", infer_get_element, DX_PURE | DX_VIEW_OF(0)},
    {"OptionalHasElement", infer_has_element, DX_PURE},
    {0},
};
