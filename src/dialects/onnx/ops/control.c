/* Operators that run subgraphs. */
#include "analysis/notes.h"
#include "dialects/onnx/ops/rules.h"
#include "infer/flow.h"

const dx_block *dx_onnx_block(dx_rule *r, const char *name, int inputs, int outputs)
{
    const dx_attribute *found = dx_attr(r, name, DX_ATTRIBUTE_BLOCK);
    if (!found || (int)found->block->inputs.count != inputs ||
        (int)found->block->outputs.count != outputs)
        dx_reject(r, "it needs a %s with %d inputs and %d outputs", name, inputs, outputs);
    return found && !r->stopped ? found->block : NULL;
}

static void forget_dtypes(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++)
        dx_set_dtype(r, i, DX_DTYPE_UNKNOWN);
}

/* The one element of an operand, if it has the dtype that it should. */
static dx_expr sole_element(dx_rule *r, int index, dx_dtype dtype)
{
    const dx_shape *shape = dx_tensor_operand(r, index);
    for (int i = 0; i < shape->rank; i++)
        dx_require(r, dx_eq(r->env, shape->dims[i], DX_ONE),
                   DX_BECAUSE("needs one element, not an axis of $1", .a = shape->dims[i]));
    return shape->dtype == dtype ? dx_operand_scalar(r, index) : DX_NO_EXPR;
}

static void infer_if(dx_rule *r)
{
    forget_dtypes(r);
    dx_expr condition = sole_element(r, 0, DX_BOOL);
    const dx_block *then = dx_onnx_block(r, "then_branch", 0, dx_result_count(r));
    const dx_block *otherwise = dx_onnx_block(r, "else_branch", 0, dx_result_count(r));
    if (then && otherwise)
        dx_infer_branches(r, condition, then, otherwise);
}

static dx_outcome with_axis(dx_rule *r, const dx_outcome *item, int64_t axis_number, dx_expr size)
{
    const dx_shape *shape = item->shape;
    if (!dx_is_ranked(shape) || shape->rank == DX_MAX_RANK)
        return dx_outcome_of(dx_keep_shape(r, dx_unknown_tensor(shape->dtype)));
    int axis = dx_axis(r, axis_number, shape->rank + 1);
    dx_outcome stacked = {0};
    dx_dims dims = {0};
    for (int i = 0; i <= shape->rank; i++) {
        dx_push(&dims, i == axis ? size : shape->dims[i - (i > axis)]);
        stacked.hints[i] = i == axis ? (dx_dim_hint){0} : item->hints[i - (i > axis)];
    }
    stacked.shape = dx_new_tensor(r, shape->dtype, dims);
    return stacked;
}

/* The counter or the condition, which has the rank that the body declares. */
static const dx_shape *loop_variable(dx_rule *r, const dx_value *input, dx_dtype dtype)
{
    return dx_new_tensor(r, dtype,
                         input->type && input->type->rank == 1 ? DX_DIMS(DX_ONE) : DX_SCALAR);
}

/* What onnxruntime takes one trip's output to be when there are no trips: the shape that it has
 * inferred before the run, with 0 for each dim that is not a number. Of that, only what the body
 * declares and what varies with the inputs is certain. `item` may be NULL. */
static dx_outcome output_of_no_trip(dx_rule *r, const dx_value *output, const dx_shape *item)
{
    dx_shape declared = dx_shape_of_type(r->analysis, output->type);
    dx_dims dims = dx_dims_of(&declared), seen = item ? dx_dims_of(item) : DX_SCALAR;
    for (int i = 0; i < dims.rank; i++) {
        bool varies = seen.rank == dims.rank && seen.at[i] && !dx_is_small(seen.at[i]);
        if (!dx_is_small(dims.at[i]))
            dims.at[i] = varies ? DX_ZERO : DX_NO_EXPR;
    }
    return dx_outcome_of(dx_is_ranked(&declared)
                             ? dx_new_tensor(r, declared.dtype, dims)
                             : dx_keep_shape(r, dx_unknown_tensor(declared.dtype)));
}

static void stack_loop_outputs(dx_rule *r, const dx_loop *loop, dx_loop_result result)
{
    int first = loop->carried_count, count = dx_result_count(r) - first;
    dx_expr runs = result.others ? dx_le(r->env, DX_ONE, result.trips) : DX_FALSE;
    dx_outcome *stacked = dx_rule_alloc(r, (size_t)count * sizeof *stacked);
    for (int i = 0; stacked && i < count; i++) {
        const dx_outcome *some = result.others ? &result.others[i] : NULL;
        dx_outcome none = output_of_no_trip(r, loop->body->outputs.items[1 + first + i],
                                            some ? some->shape : NULL);
        dx_outcome item = dx_join_outcomes(r, runs, some ? some : &none, &none);
        stacked[i] = with_axis(r, &item, 0, result.trips);
    }
    if (stacked)
        dx_set_outcomes(r, first, stacked, count);
}

static void infer_loop(dx_rule *r)
{
    enum {
        LIMIT,
        CONDITION,
        CARRIED
    };
    forget_dtypes(r);
    int carried = dx_operand_count(r) > CARRIED ? dx_operand_count(r) - CARRIED : 0;
    if (!dx_result_count(r) || dx_result_count(r) < carried)
        dx_reject(r, "it has too few results");
    const dx_block *body = dx_onnx_block(r, "body", CARRIED + carried, 1 + dx_result_count(r));
    const dx_shape **inputs = dx_rule_alloc(r, (size_t)(CARRIED + carried) * sizeof(dx_shape *));
    if (!body || !inputs)
        return;
    inputs[0] = loop_variable(r, body->inputs.items[0], DX_INT64);
    inputs[1] = loop_variable(r, body->inputs.items[1], DX_BOOL);
    for (int i = CARRIED; i < CARRIED + carried; i++)
        inputs[i] = dx_operand(r, i);

    /* onnxruntime heeds the body's condition even if the op has none. */
    dx_loop loop = {
        .body = body,
        .inputs = inputs,
        .carried_count = carried,
        .has_counter = true,
        .has_condition = true,
        .carries_condition = true,
        .stacks_outputs = dx_result_count(r) > carried,
        .enters = dx_has_operand(r, CONDITION) ? sole_element(r, CONDITION, DX_BOOL) : DX_TRUE,
        .has_limit = dx_has_operand(r, LIMIT),
        .limit = dx_has_operand(r, LIMIT) ? sole_element(r, LIMIT, DX_INT64) : DX_NO_EXPR};
    dx_loop_result result = dx_infer_loop(r, &loop);
    if (!result.carried)
        return;
    dx_set_outcomes(r, 0, result.carried, carried);
    stack_loop_outputs(r, &loop, result);
}

/* Takes an axis off an operand, and requires that it has the size that the others have. */
static const dx_shape *without_axis(dx_rule *r, const dx_shape *x, int64_t axis_number,
                                    dx_expr *size)
{
    if (x->rank < 0)
        return x;
    int axis = dx_axis(r, axis_number, x->rank);
    dx_dims dims = dx_dims_of(x);
    *size = *size ? dx_require_equal(r, *size, dx_dim(dims, axis)) : dx_dim(dims, axis);
    return dx_new_tensor(r, x->dtype, dx_reduce_dims(dims, 1U << axis, false));
}

static int64_t listed_axis(dx_rule *r, const char *name, int index)
{
    const dx_attribute *axes = dx_attr(r, name, DX_ATTRIBUTE_INTS);
    return axes && (uint32_t)index < axes->count ? axes->ints[index] : 0;
}

static bool have_same_dims(const dx_shape *a, const dx_shape *b)
{
    for (int i = 0; i < a->rank && i < b->rank; i++)
        if (a->dims[i] != b->dims[i])
            return false;
    return a->rank == b->rank;
}

static void infer_scan(dx_rule *r)
{
    /* In opset 8 the lengths come first, and everything has a batch axis in front. */
    bool is_batched = r->op->version < 9;
    forget_dtypes(r);
    int count = dx_operand_count(r) - is_batched, results = dx_result_count(r);
    int64_t scanned = dx_attr_required(r, "num_scan_inputs");
    if (scanned < 1 || scanned > count || count - scanned > results || !results)
        dx_reject(r, "num_scan_inputs does not fit its operands and results");
    const dx_block *body = dx_onnx_block(r, "body", count, results);
    const dx_shape **inputs = body ? dx_rule_alloc(r, (size_t)count * sizeof(dx_shape *)) : NULL;
    if (!inputs)
        return;
    int states = count - (int)scanned;
    dx_expr batch = DX_NO_EXPR, length = DX_NO_EXPR;
    for (int i = 0; i < count; i++) {
        inputs[i] = dx_tensor_operand(r, is_batched + i);
        if (is_batched)
            inputs[i] = without_axis(r, inputs[i], 0, &batch);
        if (i >= states)
            inputs[i] =
                without_axis(r, inputs[i], listed_axis(r, "scan_input_axes", i - states), &length);
    }
    dx_require(r, dx_le(r->env, DX_ONE, length), DX_BECAUSE("scans $1 steps", .a = length));
    length = dx_simplify(r->env, length);

    dx_loop loop = {.body = body,
                    .inputs = inputs,
                    .carried_count = states,
                    .enters = DX_TRUE,
                    .has_limit = true,
                    .limit = length};
    dx_loop_result result = dx_infer_loop(r, &loop);
    if (is_batched) /* Each row has a length of its own. */
        dx_note_trips(r, (dx_trips){0});
    if (!result.carried || !result.others)
        return;
    for (int i = 0; i < results; i++) {
        dx_outcome *outcome = i < states ? &result.carried[i] : &result.others[i - states];
        if (i < states) /* A state has to keep its shape. */
            dx_cover_only(r, !is_batched && have_same_dims(outcome->shape, inputs[i]));
        if (i >= states)
            *outcome =
                with_axis(r, outcome, listed_axis(r, "scan_output_axes", i - states), length);
        if (is_batched)
            *outcome = with_axis(r, outcome, 0, batch);
    }
    dx_set_outcomes(r, 0, result.carried, states);
    dx_set_outcomes(r, states, result.others, results - states);
}

const dx_op_record dx_onnx_control[] = {
    {"If", infer_if, DX_PURE | DX_BRANCHES | DX_COMPLETE},
    {"Loop", infer_loop, DX_PURE | DX_VIEW_OF_ALL | DX_COMPLETE},
    {"Scan", infer_scan, DX_PURE | DX_VIEW_OF_ALL | DX_COMPLETE_UNLESS_EMPTY},
    {0},
};
