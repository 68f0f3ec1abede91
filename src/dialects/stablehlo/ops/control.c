/* Branches, loops, tuples and custom calls. A call of a function needs no rule: it holds a body. */
#include "dialects/stablehlo/ops/rules.h"

#include <stdio.h>

/* NULL if the op has no such region, or the rule has stopped. */
static const dx_block *region(dx_rule *r, int index, int inputs, int outputs)
{
    char name[32];
    (void)snprintf(name, sizeof name, "(region %d)", index);
    const dx_block *block = dx_op_get_block(r->op, name);
    if (block && ((int)block->inputs.count != inputs || (int)block->outputs.count != outputs))
        dx_reject(r, "region %d needs %d arguments and %d results", index, inputs, outputs);
    return r->stopped ? NULL : block;
}

static void finish_all(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++) {
        dx_shape result = *dx_result(r, i);
        dx_hlo_pass_on(r, i, &result);
    }
}

static dx_expr condition_of(const dx_shape *shape)
{
    return shape->dtype == DX_BOOL && shape->element_count == 1 ? dx_shape_element(shape, 0)
                                                                : DX_NO_EXPR;
}

static void take_one_of_two(dx_rule *r, dx_expr condition)
{
    const dx_block *then = region(r, 0, 0, dx_result_count(r)),
                   *otherwise = region(r, 1, 0, dx_result_count(r));
    if (then && otherwise)
        dx_infer_branches(r, condition, then, otherwise);
    else
        dx_reject(r, "it needs two regions");
    finish_all(r);
}

static void infer_if(dx_rule *r)
{
    take_one_of_two(r, condition_of(dx_tensor_operand(r, 0)));
}

/* An index outside the branches picks the last. */
static void infer_case(dx_rule *r)
{
    dx_env *env = r->env;
    dx_expr index = dx_operand_integer(r, 0);
    int count = 0, results = dx_result_count(r);
    DX_EACH_REGION (each, r->op)
        count++;
    if (count == 2) {
        take_one_of_two(r, dx_is_zero(env, index));
        return;
    }
    dx_outcome *joined = NULL;
    for (int i = count; i-- > 0;) {
        dx_expr taken =
            i < count - 1 ? dx_eq(env, index, DX_SMALL(i))
                          : dx_or(env, dx_lt(env, index, DX_ZERO), dx_le(env, DX_SMALL(i), index));
        const dx_block *block = region(r, i, 0, results);
        dx_outcome *outputs =
            block ? dx_infer_block(r, block, count == 1 ? DX_TRUE : taken, NULL) : NULL;
        for (int j = 0; outputs && joined && j < results; j++)
            outputs[j] = dx_join_outcomes(r, taken, &outputs[j], &joined[j]);
        joined = outputs ? outputs : joined;
    }
    if (!joined)
        dx_reject(r, "none of its branches can run");
    else
        dx_set_outcomes(r, 0, joined, results);
    finish_all(r);
}

static int position_in(const dx_block *block, const dx_value *value)
{
    for (uint32_t i = 0; i < block->inputs.count; i++)
        if (block->inputs.items[i] == value)
            return (int)i;
    return -1;
}

/* A value of one of the loop's regions, if it is an integer that is the same on each trip. */
static dx_expr invariant(dx_rule *r, const dx_block *body, const dx_value *value)
{
    int carried = value->block->parent == r->op ? position_in(value->block, value) : -1;
    if (carried >= 0)
        return body->outputs.items[carried] == body->inputs.items[carried]
                   ? dx_operand_integer(r, carried)
                   : DX_NO_EXPR;
    const dx_attribute *literal =
        value->op && strcmp(value->op->def->type, "stablehlo.constant") == 0
            ? dx_find_attribute(value->op, "value")
            : NULL;
    dx_shape shape = literal && literal->kind == DX_ATTRIBUTE_TENSOR
                         ? dx_shape_of_tensor(r->analysis, literal->tensor)
                     : value->block->parent == r->op ? dx_absent_shape
                                                     : *dx_current_shape(r->analysis, value);
    return dx_dtype_is_integer(shape.dtype) && shape.element_count == 1
               ? dx_shape_element(&shape, 0)
               : DX_NO_EXPR;
}

/* The trips of a loop that counts up by 1 while it is under a bound, as a scan does. */
static dx_expr counted_trips(dx_rule *r, const dx_block *test, const dx_block *body)
{
    const dx_op *less = dx_hlo_producer(test->outputs.items[0], "stablehlo.compare", 2);
    const char *direction = less ? dx_op_get_string(less, "comparison_direction") : NULL;
    int counter =
        direction && strcmp(direction, "LT") == 0 ? position_in(test, less->operands[0]) : -1;
    const dx_op *step =
        counter < 0 ? NULL : dx_hlo_producer(body->outputs.items[counter], "stablehlo.add", 2);
    if (!step || step->operands[0] != body->inputs.items[counter] ||
        invariant(r, body, step->operands[1]) != DX_ONE ||
        !dx_dtype_is_integer(dx_operand(r, counter)->dtype))
        return DX_NO_EXPR;
    return dx_sub(r->env, invariant(r, body, less->operands[1]), dx_operand_integer(r, counter));
}

/* What the test sees on any trip. It was inferred for the first, to tell whether there is one. */
static void widen_test(dx_rule *r, const dx_block *test, const dx_block *body,
                       const dx_shape **inputs)
{
    for (int i = 0; i < dx_operand_count(r); i++) {
        const dx_shape *inside = dx_stored_shape(r->analysis, body->inputs.items[i]);
        inputs[i] = dx_join(r, DX_NO_EXPR, inputs[i], dx_result(r, i));
        inputs[i] = inside ? dx_join(r, DX_NO_EXPR, inputs[i], inside) : inputs[i];
    }
    dx_infer_block(r, test, DX_NO_EXPR, inputs);
}

static void infer_while(dx_rule *r)
{
    int count = dx_operand_count(r);
    const dx_block *test = region(r, 0, count, 1), *body = region(r, 1, count, count);
    const dx_shape **inputs = dx_rule_alloc(r, (size_t)count * sizeof(dx_shape *));
    if (!test || !body || count != dx_result_count(r))
        dx_reject(r, "it needs two regions, and a result for each operand");
    for (int i = 0; i < count && !r->stopped; i++)
        inputs[i] = dx_operand(r, i);
    const dx_outcome *first =
        test && body && !r->stopped ? dx_infer_block(r, test, DX_TRUE, inputs) : NULL;
    if (!first)
        return;
    dx_expr enters = condition_of(first->shape), limit = counted_trips(r, test, body);
    if (!count) {
        dx_infer_block(r, body, enters, inputs);
        return;
    }
    dx_loop_result result = dx_infer_loop(r, &(dx_loop){.body = body,
                                                        .inputs = inputs,
                                                        .carried_count = count,
                                                        .enters = enters,
                                                        .has_limit = true,
                                                        .limit = limit});
    if (result.carried)
        dx_set_outcomes(r, 0, result.carried, count);
    finish_all(r);
    if (!r->stopped)
        widen_test(r, test, body, inputs);
}

static void infer_tuple(dx_rule *r)
{
    const dx_shape **items = dx_rule_alloc(r, (size_t)dx_operand_count(r) * sizeof(dx_shape *));
    for (int i = 0; items && i < dx_operand_count(r); i++)
        items[i] = dx_operand(r, i);
    if (items)
        *dx_result(r, 0) = dx_listed_sequence(r, items, dx_operand_count(r));
}

static void infer_tuple_element(dx_rule *r)
{
    const dx_shape *tuple = dx_operand(r, 0);
    int64_t index = dx_attr_required(r, "index");
    bool is_listed = tuple->kind == DX_SHAPE_SEQUENCE && index >= 0 && index < tuple->element_count;
    dx_hlo_pass_on(r, 0, is_listed ? tuple->items[index + 1] : &dx_absent_shape);
}

static void infer_identity(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++)
        dx_hlo_pass_on(r, i, dx_operand(r, i));
}

static void infer_assertion(dx_rule *r)
{
    dx_expr condition = condition_of(dx_tensor_operand(r, 0));
    dx_require(r, condition, DX_BECAUSE("asserts a condition on sizes"));
}

static void infer_dynamic_top_k(dx_rule *r)
{
    dx_hlo_top_k(r, 0, -1, dx_operand_integer(r, 1));
}

static void infer_static_top_k(dx_rule *r)
{
    dx_hlo_top_k(r, 0, -1, dx_int(r->env, dx_attr_required(r, "mhlo.attributes.k")));
}

/* Its results have the sizes that the last operands give, or else those of their types. */
static void infer_sized_call(dx_rule *r)
{
    dx_dims operands = dx_hlo_axes(r, "indices_of_shape_operands");
    dx_hlo_as_typed(r);
    for (int i = 0; i < operands.rank && operands.rank == dx_result_count(r); i++) {
        dx_dims dims = dx_hlo_sizes_in(r, dx_listed_axis(r, operands, i, dx_operand_count(r)),
                                       dx_hlo_typed_dims(r, i).rank);
        dx_require_sizes(r, dims);
        dx_hlo_result(r, i, dims);
    }
    dx_leave_unchecked(r, "calls code that dimex does not know");
}

/* Its operands are the inputs, their initial values, and k. */
static void infer_approximate_top_k(dx_rule *r)
{
    if (!dx_attr_int(r, "mhlo.backend_config.aggregate_to_topk", 1))
        infer_sized_call(r);
    else
        dx_hlo_top_k(r, 0,
                     dx_axis(r, dx_attr_required(r, "mhlo.backend_config.reduction_dim"),
                             dx_operand_dims(r, 0).rank),
                     dx_operand_integer(r, 2 * dx_result_count(r)));
}

static void infer_random_bits(dx_rule *r)
{
    dx_dims dims = dx_hlo_sizes_in(r, 1, dx_hlo_typed_dims(r, 1).rank);
    dx_require_sizes(r, dims);
    dx_hlo_result(r, 0, dx_operand_dims(r, 0));
    dx_hlo_result(r, 1, dims);
}

static void infer_custom_call(dx_rule *r)
{
    static const struct {
        const char *targets;
        void (*infer)(dx_rule *r);
    } known[] = {
        {"shape_assertion", infer_assertion},
        {"stablehlo.dynamic_approx_top_k", infer_approximate_top_k},
        {"stablehlo.dynamic_reduce_window", dx_hlo_dynamic_reduce_window},
        {"stablehlo.dynamic_rng_bit_generator", infer_random_bits},
        {"stablehlo.dynamic_top_k", infer_dynamic_top_k},
        {"mhlo.topk", infer_static_top_k},
        {"mhlo.acos mhlo.acosh mhlo.asin mhlo.asinh mhlo.atanh mhlo.cosh mhlo.erf mhlo.sinh "
         "mhlo.tan",
         dx_hlo_like_operands},
        {"Sharding LayoutConstraint annotate_device_placement", infer_identity},
    };
    size_t i = 0;
    while (i < DX_COUNT(known) &&
           !dx_lists(known[i].targets, dx_attr_string(r, "call_target_name", "")))
        i++;
    (i < DX_COUNT(known) ? known[i].infer : infer_sized_call)(r);
}

static void infer_assuming(dx_rule *r)
{
    infer_assertion(r);
    const dx_block *body = region(r, 0, 0, dx_result_count(r));
    const dx_outcome *outputs = body ? dx_infer_block(r, body, DX_TRUE, NULL) : NULL;
    if (outputs)
        dx_set_outcomes(r, 0, outputs, dx_result_count(r));
    else
        dx_give_up(r);
    finish_all(r);
}

const dx_op_record dx_hlo_control[] = {
    {"stablehlo.case", infer_case, DX_PURE | DX_BRANCHES},
    {"stablehlo.custom_call", infer_custom_call, DX_EFFECTS | DX_VIEW_OF_ALL},
    {"stablehlo.get_tuple_element", infer_tuple_element, DX_PURE | DX_VIEW_OF(0)},
    {"stablehlo.if", infer_if, DX_PURE | DX_BRANCHES},
    {"stablehlo.optimization_barrier", infer_identity, DX_EFFECTS | DX_VIEW_OF_ALL},
    {"stablehlo.tuple", infer_tuple, DX_PURE | DX_VIEW_OF_ALL},
    {"stablehlo.while", infer_while, DX_PURE | DX_VIEW_OF_ALL},
    {"sdy.sharding_constraint", infer_identity, DX_EFFECTS | DX_VIEW_OF(0)},
    {"shape.assuming", infer_assuming, DX_EFFECTS | DX_VIEW_OF_ALL},
    {"cf.assert", infer_assertion, DX_EFFECTS},
    {0},
};
