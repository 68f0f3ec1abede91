/* A rule's results. */
#include "analysis/state.h"

void dx_give_up(dx_rule *r)
{
    r->stopped = true;
}

void *dx_rule_alloc(dx_rule *r, size_t size)
{
    void *memory = dx_arena_zeroed(&r->analysis->arena, size);
    r->stopped |= !memory;
    return memory;
}

dx_shape *dx_result(dx_rule *r, int index)
{
    if (index >= 0 && index < dx_result_count(r) && !r->stopped)
        return &r->results[index];
    r->spare = dx_absent_shape;
    return &r->spare;
}

void dx_set_result(dx_rule *r, int index, dx_dims dims)
{
    dx_shape *result = dx_result(r, index);
    if (dims.rank > DX_MAX_RANK)
        dx_leave_unchecked(r, "has a result of too high a rank");
    if (result == &r->spare || dims.rank > DX_MAX_RANK)
        return;
    for (int i = 0; i < dims.rank; i++)
        if (dx_is_small(dims.at[i]) && dx_small_value(dims.at[i]) < 0)
            dx_reject(r, "axis %d of its result would have size %d", i,
                      (int)dx_small_value(dims.at[i]));
    result->dims = dx_arena_copy(&r->analysis->arena, dims.at, (size_t)dims.rank * sizeof *dims.at);
    result->rank = (int8_t)(result->dims ? dims.rank : DX_UNKNOWN_RANK);
}

void dx_set_dtype(dx_rule *r, int index, dx_dtype dtype)
{
    if (index >= 0 && index < dx_result_count(r))
        r->results[index].dtype = (uint8_t)dtype;
}

void dx_copy_dims(dx_rule *r, int index, const dx_shape *like)
{
    dx_shape *result = dx_result(r, index);
    if (dx_is_ranked(like)) {
        result->dims = like->dims;
        result->rank = like->rank;
    }
}

void dx_copy_result(dx_rule *r, int index, const dx_shape *like)
{
    *dx_result(r, index) = *like;
}

dx_expr *dx_new_elements(dx_rule *r, int index)
{
    dx_shape *result = dx_result(r, index);
    int count = dx_trackable_count(result);
    dx_expr *elements = count < 0 ? NULL : dx_rule_alloc(r, (size_t)count * sizeof *elements);
    result->elements = elements;
    result->element_count = elements ? (uint16_t)count : 0;
    return elements;
}

void dx_set_extrema(dx_rule *r, int index, const dx_extrema *extrema, int count)
{
    dx_shape *result = dx_result(r, index);
    if (!count || count > DX_MAX_RANK || !dx_dtype_is_integer(result->dtype) ||
        (count == 1 && !extrema->least && !extrema->greatest))
        return;
    result->extrema = dx_arena_copy(&r->analysis->arena, extrema, (size_t)count * sizeof *extrema);
    result->extrema_count = result->extrema ? (uint8_t)count : 0;
    result->step = 0;
}

dx_expr dx_fresh_size(dx_rule *r, int index, int axis, dx_expr limit)
{
    if (dx_result(r, index) == &r->spare)
        return DX_NO_EXPR;
    if (limit == DX_ZERO)
        return limit;
    dx_expr size = dx_fresh_symbol(
        r->analysis, (dx_origin){&r->op->results[index], axis, false, DX_CAUSE_CONTENTS}, DX_INT64);
    dx_define(r, dx_le(r->env, size, limit));
    return size;
}

bool dx_is_rewriting(const dx_rule *r)
{
    return r->analysis->premises.ignores_declarations;
}

void dx_look_beyond_operands(dx_rule *r)
{
    r->analysis->has_looked_ahead = true;
}

void dx_note_new_shape(dx_rule *r, int operand)
{
    dx_value *value = r->op->operands[operand];
    bool is_dry_run = !r->analysis->frames.count || r->analysis->is_looking_ahead;
    if (value->is_reshaped || !value->is_reassigned || is_dry_run ||
        r->analysis->values.items[value->id].memo->rank < 0)
        return;
    value->is_reshaped = true;
    dx_outdate_graph(r->analysis->graph);
}

dx_shape dx_declared_result(dx_rule *r, int index)
{
    dx_premises premises = r->analysis->premises;
    const dx_type *type = r->op->results[index].type;
    if (!type || !premises.ignores_declarations)
        return dx_shape_of_type(r->analysis, type);
    dx_type kind = {.rank = DX_UNKNOWN_RANK,
                    .dtype = type->dtype,
                    .is_sequence = type->is_sequence,
                    .is_optional = type->is_optional};
    return dx_shape_of_type(r->analysis, premises.keeps_declared_dtypes ? &kind : NULL);
}

dx_expr dx_known_measure(dx_rule *r, const dx_value *value, int measure)
{
    const dx_value_state *state =
        value && !value->is_volatile ? &r->analysis->values.items[value->id] : NULL;
    return state && state->measure == measure ? dx_simplify(r->env, state->measured) : DX_NO_EXPR;
}

dx_expr dx_measured_size(dx_rule *r, const dx_value *value, int measure, int axis, dx_expr limit)
{
    dx_expr known = dx_known_measure(r, value, measure);
    if (known || !value)
        return known;
    dx_value_state *state = &r->analysis->values.items[value->id];
    dx_expr size = dx_fresh_size(r, 0, axis, limit);
    if (!r->analysis->scope_depth) { /* A nested block's symbols end with it. */
        state->measured = size;
        state->measure = measure;
    }
    return size;
}

dx_expr dx_fresh_element(dx_rule *r, int index, int element)
{
    const dx_shape *result = dx_result(r, index);
    if (result == &r->spare)
        return DX_NO_EXPR;
    return dx_fresh_symbol(r->analysis,
                           (dx_origin){&r->op->results[index], element, true, DX_CAUSE_CONTENTS},
                           result->dtype);
}

const dx_op *dx_rule_op(const dx_rule *rule)
{
    return rule->op;
}

dx_analysis *dx_rule_analysis(const dx_rule *rule)
{
    return rule->analysis;
}

const dx_shape *dx_rule_operand(dx_rule *rule, size_t index)
{
    return dx_operand(rule, index < rule->op->operand_count ? (int)index : -1);
}

void dx_rule_set_result(dx_rule *rule, size_t index, const dx_shape *shape)
{
    if (shape && index < rule->op->result_count)
        dx_copy_result(rule, (int)index, shape);
}

void dx_rule_require(dx_rule *rule, dx_expr condition)
{
    if (condition && dx_check_expr(rule->analysis->ctx, condition)) {
        condition = dx_as_condition(rule->env, condition);
        dx_require(rule, condition, DX_BECAUSE("requires $1", .a = condition));
    }
}
