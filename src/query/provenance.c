#include "query/provenance.h"

#include "query/branches.h"

enum {
    MAX_SOURCES = 16,
    MAX_HIDDEN = 128 /* Places of one op's operands. Its rule runs again for each. */
};

typedef struct sources {
    dx_place at[MAX_SOURCES];
    int count;
    bool is_copy; /* Of the one source. */
    bool is_loss;
} sources;

static const dx_shape *memo_of(const dx_analysis *analysis, const dx_value *value)
{
    const dx_shape *memo = dx_stored_shape(analysis, value);
    return memo ? memo : &dx_absent_shape;
}

static dx_expr entry_of(const dx_shape *shape, dx_place place)
{
    int count = place.is_element ? (shape->elements ? shape->element_count : 0) : shape->rank;
    if (place.index < 0 || place.index >= count)
        return DX_NO_EXPR;
    return (place.is_element ? shape->elements : shape->dims)[place.index];
}

dx_expr dx_first_at(const dx_analysis *analysis, dx_place place)
{
    const dx_shape *first = dx_first_shape(analysis, place.value);
    return entry_of(first ? first : &dx_absent_shape, place);
}

static bool is_float(const dx_analysis *analysis, dx_place place)
{
    return place.is_element && dx_dtype_is_float(memo_of(analysis, place.value)->dtype);
}

static dx_expr normalised(dx_analysis *analysis, const dx_shape *shape, dx_place place)
{
    dx_expr e = entry_of(shape, place);
    /* Equal floats have different handles, so only whether one is known can be compared. */
    return is_float(analysis, place) ? (e ? DX_TRUE : e) : dx_simplify(dx_env_of(analysis), e);
}

static dx_expr now_at(dx_analysis *analysis, dx_place place)
{
    return normalised(analysis, memo_of(analysis, place.value), place);
}

/* Steps through the dims, then the elements, of each operand. Start with a zeroed place. */
static bool next_operand_place(const dx_analysis *analysis, const dx_op *op, uint32_t *operand,
                               dx_place *place)
{
    place->index += place->value != NULL;
    while (*operand < op->operand_count) {
        place->value = op->operands[*operand];
        const dx_shape *shape = memo_of(analysis, place->value);
        if (place->value &&
            place->index <
                (place->is_element ? (shape->elements ? shape->element_count : 0) : shape->rank))
            return true;
        *operand += place->is_element;
        place->is_element = !place->is_element;
        place->index = 0;
    }
    return false;
}

dx_place dx_find_operand_place(dx_analysis *analysis, const dx_op *op, dx_expr e)
{
    dx_place place = {0};
    for (uint32_t operand = 0; e && next_operand_place(analysis, op, &operand, &place);)
        if (!is_float(analysis, place) &&
            now_at(analysis, place) == dx_simplify(dx_env_of(analysis), e))
            return place;
    return (dx_place){0};
}

static dx_expr answer_in(dx_analysis *analysis, const dx_shape *results, dx_place place)
{
    return results ? normalised(analysis, &results[place.value - place.value->op->results], place)
                   : DX_NO_EXPR;
}

static dx_expr infer_without(dx_analysis *analysis, dx_place place, dx_place hidden)
{
    const dx_shape *whole = dx_stored_shape(analysis, hidden.value);
    if (!whole || whole->kind != DX_SHAPE_TENSOR)
        return DX_NO_EXPR;
    dx_shape *partial = dx_copy_shape(analysis, whole);
    size_t size =
        (size_t)(hidden.is_element ? whole->element_count : whole->rank) * sizeof(dx_expr);
    dx_expr *list = dx_arena_copy(dx_arena_of(analysis),
                                  hidden.is_element ? whole->elements : whole->dims, size);
    if (!partial || !list)
        return DX_NO_EXPR;
    list[hidden.index] = DX_NO_EXPR;
    *(hidden.is_element ? &partial->elements : &partial->dims) = list;
    return answer_in(analysis, dx_dry_run_with(analysis, place.value->op, hidden.value, partial),
                     place);
}

static bool is_own_symbol(const dx_analysis *analysis, dx_place place)
{
    const dx_origin *origin =
        is_float(analysis, place) ? NULL : dx_origin_of(analysis, dx_first_at(analysis, place));
    return origin && origin->value->op == place.value->op && origin->cause != DX_CAUSE_INPUT;
}

static sources copy_of(dx_place source)
{
    return (sources){.at = {source}, .count = 1, .is_copy = true};
}

static sources sources_of_rank(const dx_analysis *analysis, const dx_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (op->operands[i] && memo_of(analysis, op->operands[i])->rank < 0)
            return copy_of((dx_place){op->operands[i], DX_THE_RANK, false});
    return (sources){.is_loss = true};
}

/* The dims of a small tensor only say where its elements lie, so hiding one tells nothing. */
static bool may_be_source(const dx_analysis *analysis, dx_place place)
{
    return place.is_element || !memo_of(analysis, place.value)->elements;
}

/* The same place in what each branch of its op gives. */
static sources sources_in_branches(const dx_analysis *analysis, dx_place place)
{
    sources found = {0};
    uint32_t result = (uint32_t)(place.value - place.value->op->results);
    DX_EACH_REGION (region, place.value->op) {
        const dx_block *block = region->block;
        if (!dx_is_live_branch(analysis, block) || result >= block->outputs.count ||
            !block->outputs.items[result] || found.count == MAX_SOURCES)
            continue;
        dx_place source = {block->outputs.items[result], place.index, place.is_element};
        if (place.index == DX_THE_RANK ? memo_of(analysis, source.value)->rank < 0
                                       : dx_first_at(analysis, source) != DX_NO_EXPR)
            found.at[found.count++] = source;
    }
    return found;
}

static sources sources_of(dx_analysis *analysis, dx_place place)
{
    const dx_op *op = place.value->op;
    if (!op || dx_stated_shape(analysis, place.value))
        return (sources){.is_loss = !op && place.index == DX_THE_RANK};
    if (!dx_has_rule(op))
        return (sources){.is_loss = true};
    dx_expr e = now_at(analysis, place);
    sources inside = sources_in_branches(analysis, place);
    inside.is_loss = e && is_own_symbol(analysis, place) && !dx_is_closed(analysis, e);
    if (inside.count)
        return inside;
    if (!e || is_own_symbol(analysis, place)) {
        sources found = sources_of_rank(analysis, op);
        found.is_copy = found.count && place.index == DX_THE_RANK;
        return found;
    }

    sources found = {0};
    dx_place source = {0},
             same = is_float(analysis, place) ? source : dx_find_operand_place(analysis, op, e);
    dx_expr answer = op->has_blocks
                         ? DX_NO_EXPR
                         : answer_in(analysis, dx_dry_run_rule(analysis, op, NULL), place);
    for (uint32_t operand = 0, hidden = 0;
         answer && hidden < MAX_HIDDEN && next_operand_place(analysis, op, &operand, &source);) {
        hidden += may_be_source(analysis, source);
        if (!may_be_source(analysis, source) || infer_without(analysis, place, source) == answer)
            continue;
        if (dx_first_at(analysis, source) == dx_first_at(analysis, place) &&
            is_float(analysis, source) == is_float(analysis, place))
            return copy_of(source);
        if (now_at(analysis, source) == e && !is_float(analysis, place) &&
            dx_first_at(analysis, place) == e)
            return copy_of(source);
        if (found.count < MAX_SOURCES)
            found.at[found.count++] = source;
    }
    /* Where two operands agree, neither alone matters. */
    return !found.count && same.value && e != DX_ONE ? copy_of(same) : found;
}

static bool is_constant(const dx_analysis *analysis, dx_place place)
{
    dx_expr e = dx_first_at(analysis, place);
    if (e && is_float(analysis, place))
        return dx_real_at(analysis, e).kind == DX_REAL_CONSTANT;
    return dx_expr_get_kind(dx_analysis_context(analysis), e) == DX_EXPR_INTEGER;
}

static bool has_step(const dx_chain *chain, dx_place place)
{
    for (int i = 0; i < chain->count; i++) {
        dx_place other = chain->steps[i].place;
        if (other.value == place.value && other.index == place.index &&
            other.is_element == place.is_element)
            return true;
    }
    return false;
}

void dx_trace(dx_analysis *analysis, dx_place place, dx_chain *chain)
{
    dx_step step = {.place = place};
    sources from = sources_of(analysis, place);
    for (; from.is_copy && !dx_analysis_context(analysis)->out_of_memory; step.carried++) {
        step.place = from.at[0];
        from = sources_of(analysis, step.place);
    }
    if (has_step(chain, step.place) || chain->started == DX_MAX_STEPS)
        return;
    chain->started++;
    /* Beside a symbolic source, the constants are plain to see in the expression. */
    for (int i = 0; i < from.count; i++)
        if (is_constant(analysis, step.place) || !is_constant(analysis, from.at[i]) ||
            from.at[i].value->block->depth > step.place.value->block->depth)
            dx_trace(analysis, from.at[i], chain);
    step.is_loss = from.is_loss;
    chain->steps[chain->count++] = step;
}

dx_place dx_loss_in(dx_analysis *analysis, const dx_value *value)
{
    const dx_shape *shape = memo_of(analysis, value);
    bool is_own = !value->op || sources_of_rank(analysis, value->op).is_loss;
    if (is_own && shape->kind == DX_SHAPE_TENSOR && shape->rank < 0)
        return (dx_place){value, DX_THE_RANK, false};
    for (int axis = 0; is_own && value->op && axis < dx_shape_rank(shape); axis++) {
        dx_place place = {value, axis, false};
        if (is_own_symbol(analysis, place) && !dx_is_closed(analysis, now_at(analysis, place)))
            return place;
    }
    return (dx_place){0};
}
