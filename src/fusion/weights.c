#include "fusion/weights.h"

#include "ir/rewrite.h"

static bool is_constant(dx_env *env, dx_expr e)
{
    int64_t value;
    return e && dx_int_value(env, e, &value);
}

static bool are_constants(dx_env *env, const dx_expr *list, int count)
{
    for (int i = 0; i < count; i++)
        if (!is_constant(env, list[i]))
            return false;
    return true;
}

static bool has_constant_sizes(dx_env *env, const dx_primitive *p)
{
    return are_constants(env, p->dims, p->rank) && (!p->size || is_constant(env, p->size)) &&
           (p->kind != DX_P_SLICE || (are_constants(env, p->motion->start, p->rank) &&
                                      are_constants(env, p->motion->step, p->rank)));
}

static bool is_weight(const dx_value *value)
{
    return value->constant || dx_pattern_of(value->op) == DX_WEIGHT;
}

static bool has_constant_elements(dx_analysis *analysis, const dx_value *value)
{
    const dx_shape *shape = dx_current_shape(analysis, value);
    return shape->elements &&
           (dx_dtype_is_float(shape->dtype) ||
            are_constants(dx_env_of(analysis), shape->elements, shape->element_count));
}

/* A gather stays in each run, so that each run reports a bad index. */
static bool is_computed_once(dx_analysis *analysis, const dx_op *op, const bool *is_invariant,
                             dx_space scratch)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (op->operands[i] && !is_invariant[dx_behind_borders(op->operands[i])->id])
            return false;
    if (op->result_count != 1 || !(dx_traits_of(op) & DX_PURE) || dx_is_graph_output(op->results))
        return false;
    dx_decomposition decomposition;
    dx_decompose(analysis, op, &decomposition);
    for (int i = 0; i < decomposition.count; i++)
        if (!has_constant_sizes(scratch.env, &decomposition.at[i]))
            return false;
    return !decomposition.problem && !dx_has_primitive(&decomposition, DX_P_GATHER) &&
           dx_start_space(&scratch, &decomposition, op->results);
}

bool *dx_find_invariants(dx_analysis *analysis, dx_op_list order, dx_space scratch)
{
    bool *is_invariant = dx_alloc_zeroed(dx_analysis_context(analysis),
                                         dx_graph_of(analysis)->value_count + 1U, sizeof(bool));
    for (uint32_t i = 0; is_invariant && i < order.count; i++) {
        const dx_op *op = order.items[i];
        for (uint32_t j = 0; j < op->operand_count; j++) {
            const dx_value *operand = dx_behind_borders(op->operands[j]);
            if (operand && is_weight(operand))
                is_invariant[operand->id] = !operand->is_overwritten;
        }
        if (op->result_count && !op->results->is_overwritten)
            is_invariant[op->results->id] =
                dx_is_known_on_host(analysis, op)
                    ? has_constant_elements(analysis, op->results)
                    : is_computed_once(analysis, op, is_invariant, scratch);
    }
    return is_invariant;
}

/* Some ops, such as a batch norm, write an operand only in a form that has no formula. */
static bool is_invariant_in(const dx_op *op, const dx_value *value, const bool *is_invariant)
{
    if (value->id >= op->block->graph->value_count)
        return false; /* A temporary: this part has been taken out. */
    return is_invariant[value->id] ||
           (is_weight(value) && dx_users_of(value).count == 1 && dx_users_of(value).items[0] == op);
}

int dx_invariant_part(dx_env *env, const dx_op *op, const dx_decomposition *decomposition,
                      const bool *is_invariant)
{
    bool stays[DX_MAX_DECOMPOSITION], reads[DX_MAX_DECOMPOSITION], works[DX_MAX_DECOMPOSITION];
    for (int i = 0; i < decomposition->count; i++) {
        const dx_primitive *p = &decomposition->at[i];
        reads[i] = p->kind == DX_P_INPUT;
        works[i] = false;
        stays[i] = has_constant_sizes(env, p) && p->kind != DX_P_GATHER &&
                   (!reads[i] || is_invariant_in(op, p->value, is_invariant));
        for (int j = 0; j < p->operand_count; j++) {
            stays[i] &= stays[p->operands[j]];
            reads[i] |= reads[p->operands[j]];
            works[i] |= works[p->operands[j]] || p->function != DX_F_COPY;
        }
        for (int j = 0; j < p->operand_count && !stays[i]; j++)
            if (stays[p->operands[j]] && reads[p->operands[j]] && works[p->operands[j]])
                return p->operands[j];
    }
    return -1;
}

void dx_prune(dx_decomposition *decomposition, int last)
{
    bool is_live[DX_MAX_DECOMPOSITION] = {0};
    int moved[DX_MAX_DECOMPOSITION];
    is_live[last] = true;
    for (int i = last; i >= 0; i--)
        for (int j = 0; is_live[i] && j < decomposition->at[i].operand_count; j++)
            is_live[decomposition->at[i].operands[j]] = true;
    decomposition->count = 0;
    for (int i = 0; i <= last; i++) {
        dx_primitive p = decomposition->at[i];
        if (!is_live[i])
            continue;
        for (int j = 0; j < p.operand_count; j++)
            p.operands[j] = moved[p.operands[j]];
        moved[i] = decomposition->count++;
        decomposition->at[moved[i]] = p;
    }
}
