#include "dialects/bounds.h"

#include "fusion/formula.h"
#include "infer/shapes.h"

enum {
    MAX_VISITS = 200 /* Ops, for one tensor. A table of relative positions takes about 60. */
};

static dx_elements bound_value(dx_bounder *outer, const dx_value *value, int column,
                               bool is_aligned);

/* `is_aligned`: each element of the result comes from the operand's at the same place. */
static dx_elements bound_name(dx_bounder *b, dx_span name, bool is_aligned)
{
    int operand = dx_operand_named(name);
    if (dx_has_operand(&b->r, operand)) {
        dx_expr width = dx_dim(dx_dims_of(dx_operand(&b->r, operand)), -1);
        const dx_shape *result = dx_current_shape(b->r.analysis, b->r.op->results);
        bool keeps_columns = (is_aligned || dx_traits_of(b->r.op) & DX_ANY_RESHAPE) &&
                             width == dx_dim(dx_dims_of(result), -1);
        return bound_value(b, b->r.op->operands[operand], keeps_columns ? b->column : -1,
                           is_aligned);
    }
    const dx_attribute *a = dx_number_named(b->r.op, name);
    if (a && a->kind == DX_ATTRIBUTE_INTS)
        return dx_integers_between(dx_int(b->r.env, a->ints[0]), dx_int(b->r.env, a->ints[0]));
    return a ? dx_floats_between((float)a->floats[0], (float)a->floats[0])
             : (dx_elements){.is_missing = true};
}

/* NULL if the op has none. */
static const dx_formula_term *read_formula(dx_rule *r, dx_formula *formula)
{
    const dx_op_record *record = &r->op->def->record;
    uint32_t axes = 0;
    const char *text = !dx_computes_formula(r->op) ? NULL
                       : record->choose_formula ? record->choose_formula(r, record->formula, &axes)
                                                : record->formula;
    return text && !r->stopped && dx_parse_formula(text, formula)
               ? &formula->terms[formula->count - 1]
               : NULL;
}

static const dx_value *value_of(const dx_op *op, const dx_formula_term *term)
{
    int operand = term->kind == DX_TERM_NAME ? dx_operand_named(term->name) : -1;
    return operand < 0 ? NULL : dx_op_operand(op, (size_t)operand);
}

static dx_rule reader_of(dx_analysis *analysis, const dx_op *op)
{
    return (dx_rule){
        .env = dx_env_of(analysis), .op = op, .analysis = analysis, .is_read_only = true};
}

/* What a condition that compares two integer tensors says of them, where it is true or false. */
static void refine(dx_bounder *b, const dx_value *condition, bool holds)
{
    dx_formula formula;
    const dx_op *op = dx_value_op(condition);
    dx_rule r = reader_of(b->r.analysis, op);
    const dx_formula_term *top = op ? read_formula(&r, &formula) : NULL;
    if (!top || top->kind != DX_TERM_MAP ||
        (top->function != DX_F_LESS && top->function != DX_F_LESS_EQUAL))
        return;
    const dx_value *lesser = value_of(op, &formula.terms[top->operands[!holds]]),
                   *greater = value_of(op, &formula.terms[top->operands[holds]]);
    if (!lesser || !greater)
        return;
    dx_elements x = bound_value(b, lesser, -1, true), y = bound_value(b, greater, -1, true);
    dx_expr gap = DX_SMALL(holds == (top->function == DX_F_LESS));
    if (x.is_float || y.is_float)
        return;
    b->refinements[0] =
        (dx_refinement){lesser, DX_NO_EXPR, dx_sub(r.env, dx_own_bounds(y.integer).high, gap)};
    b->refinements[1] =
        (dx_refinement){greater, dx_add(r.env, dx_own_bounds(x.integer).low, gap), DX_NO_EXPR};
}

static dx_elements bound_term(dx_bounder *b, const dx_formula *formula, int index, bool is_aligned);

static bool is_sum_with(dx_bounder *b, const dx_value *sum, const dx_value *x)
{
    dx_formula formula;
    dx_rule r = reader_of(b->r.analysis, dx_value_op(sum));
    const dx_formula_term *top = r.op ? read_formula(&r, &formula) : NULL;
    return top && top->kind == DX_TERM_MAP && top->function == DX_F_ADD &&
           value_of(r.op, &formula.terms[top->operands[0]]) == x;
}

static dx_elements bound_select(dx_bounder *b, const dx_formula *formula,
                                const dx_formula_term *term, bool is_aligned)
{
    dx_elements sides[2];
    dx_refinement lesser = {0};
    for (int i = 0; i < 2; i++) {
        dx_bounder side = *b;
        if (is_aligned)
            refine(&side, value_of(b->r.op, &formula->terms[term->operands[0]]), !i);
        sides[i] = bound_term(&side, formula, term->operands[1 + i], is_aligned);
        lesser = i ? lesser : side.refinements[0];
    }
    /* where(x < 0, x + n, x), which makes a negative index count from the end. */
    dx_bounds moved = sides[0].integer, kept = sides[1].integer;
    if (moved.input && moved.input == kept.input && kept.offset == DX_ZERO &&
        lesser.value == value_of(b->r.op, &formula->terms[term->operands[2]]) && lesser.value &&
        dx_at_least(b->r.env, moved.offset, 0) &&
        is_sum_with(b, value_of(b->r.op, &formula->terms[term->operands[1]]), lesser.value))
        sides[0] = dx_integers_between(moved.low, dx_add(b->r.env, lesser.high, moved.offset));

    if (!sides[0].is_float && !sides[1].is_float)
        return (dx_elements){.integer =
                                 dx_join_bounds(b->r.env, sides[0].integer, sides[1].integer)};
    dx_elements x = dx_as_floats(b->r.env, sides[0]), y = dx_as_floats(b->r.env, sides[1]);
    return dx_floats_between(fmin(x.low, y.low), fmax(x.high, y.high));
}

static dx_elements bound_map(dx_bounder *b, const dx_formula *formula, const dx_formula_term *term,
                             bool is_aligned)
{
    if (term->function == DX_F_WHERE)
        return bound_select(b, formula, term, is_aligned);
    if (term->function >= DX_F_EQUAL && term->function <= DX_F_NOT)
        return dx_integers_between(DX_ZERO, DX_ONE);
    dx_elements x = bound_term(b, formula, term->operands[0], is_aligned);
    dx_elements y = dx_functions[term->function].arity > 1
                        ? bound_term(b, formula, term->operands[1], is_aligned)
                        : x;
    if (x.is_float || y.is_float)
        return dx_map_floats(term->function, dx_as_floats(b->r.env, x), dx_as_floats(b->r.env, y));
    return (dx_elements){.integer =
                             dx_map_integers(b->r.env, term->function, x.integer, y.integer)};
}

static dx_elements bound_term(dx_bounder *b, const dx_formula *formula, int index, bool is_aligned)
{
    const dx_formula_term *term = &formula->terms[index];
    switch (term->kind) {
    case DX_TERM_NAME:
        return bound_name(b, term->name, is_aligned);
    case DX_TERM_INTEGER:
        return dx_integers_between(DX_SMALL((int)term->number), DX_SMALL((int)term->number));
    case DX_TERM_FLOAT:
        return dx_floats_between((float)term->number, (float)term->number);
    case DX_TERM_FALLBACK: {
        dx_elements first = bound_term(b, formula, term->operands[0], is_aligned);
        return first.is_missing ? bound_term(b, formula, term->operands[1], is_aligned) : first;
    }
    case DX_TERM_MAP:
        return bound_map(b, formula, term, is_aligned);
    case DX_TERM_RESHAPE:
    case DX_TERM_TRANSPOSE:
    case DX_TERM_SLICE:
        return bound_term(b, formula, term->operands[0], false);
    default: /* Even a maximum has no bounds, since its row may be empty. */
        return dx_dtype_is_float(dx_operand(&b->r, 0)->dtype)
                   ? dx_any_float
                   : dx_integers_between(DX_NO_EXPR, DX_NO_EXPR);
    }
}

dx_bounds dx_bound_tensor(dx_bounder *b, const dx_tensor *tensor)
{
    dx_graph *graph = dx_graph_of(b->r.analysis);
    int64_t found[2];
    if (!graph->scan_integers || !graph->scan_integers(graph, tensor, found))
        return (dx_bounds){0};
    return (dx_bounds){dx_int(b->r.env, found[0]), dx_int(b->r.env, found[1])};
}

static dx_elements bound_floats(dx_analysis *analysis, const dx_shape *shape)
{
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < shape->element_count; i++) {
        dx_real real =
            shape->elements[i] ? dx_real_at(analysis, shape->elements[i]) : (dx_real){DX_REAL_NEAR};
        if (real.kind != DX_REAL_CONSTANT || isnan(real.constant))
            return dx_any_float;
        low = fmin(low, real.constant);
        high = fmax(high, real.constant);
    }
    return dx_floats_between(low, high);
}

static dx_elements bound_source(dx_bounder *b, const dx_value *value)
{
    const dx_op *op = value->op;
    dx_formula formula;
    if (value->is_volatile || --*b->budget < 0)
        return dx_any_float;
    if (!op && !value->constant && !value->block->parent)
        return (dx_elements){.integer = {DX_ZERO, DX_MINUS_ONE, value, DX_ZERO}};
    if (value->constant)
        return (dx_elements){.integer = dx_bound_tensor(b, value->constant)};
    if (op && value == op->results && read_formula(&b->r, &formula))
        return bound_term(b, &formula, formula.count - 1, true);
    if (op && op->def->record.bound && !op->def->host_rule)
        return (dx_elements){.integer = op->def->record.bound(b, (int)(value - op->results))};
    return dx_any_float;
}

static dx_elements bound_value(dx_bounder *outer, const dx_value *value, int column,
                               bool is_aligned)
{
    dx_analysis *analysis = outer->r.analysis;
    dx_env *env = outer->r.env;
    dx_bounder b = {reader_of(analysis, value->op), column, outer->budget};
    if (is_aligned)
        memcpy(b.refinements, outer->refinements, sizeof b.refinements);
    const dx_shape *shape =
        dx_stored_shape(analysis, value) ? dx_current_shape(analysis, value) : &dx_absent_shape;
    if (shape->kind != DX_SHAPE_TENSOR || shape->dtype == DX_BOOL)
        return dx_convert_elements(env, dx_any_float, shape->dtype);
    if (dx_dtype_is_float(shape->dtype)) {
        if (!value->op && !value->constant) /* Keras feeds token ids as floats. */
            return bound_source(&b, value);
        dx_elements listed = shape->elements ? bound_floats(analysis, shape) : dx_any_float;
        bool has_formula = value->op && !value->op->def->record.bound;
        return isfinite(listed.low) || !has_formula
                   ? listed
                   : dx_convert_elements(env, bound_source(&b, value), shape->dtype);
    }
    dx_extrema extrema =
        column < 0 ? dx_extrema_of(&b.r, shape) : dx_column_extrema(&b.r, shape, column);
    dx_elements x = dx_integers_between(extrema.least, extrema.greatest);
    if (!dx_is_closed(analysis, extrema.least) || !dx_is_closed(analysis, extrema.greatest)) {
        dx_bounds found = dx_convert_elements(env, bound_source(&b, value), shape->dtype).integer;
        x.integer = found.input
                        ? found
                        : (dx_bounds){dx_tighter(dx_max, env, found.low, extrema.least),
                                      dx_tighter(dx_min, env, found.high, extrema.greatest)};
    }
    for (const dx_refinement *known = b.refinements;
         known < b.refinements + DX_COUNT(b.refinements); known++)
        if (known->value == value && !x.integer.input)
            x.integer = (dx_bounds){dx_tighter(dx_max, env, x.integer.low, known->low),
                                    dx_tighter(dx_min, env, x.integer.high, known->high)};
    return x;
}

dx_bounds dx_bound_operand(dx_bounder *b, int operand, int column)
{
    return dx_has_operand(&b->r, operand)
               ? bound_value(b, b->r.op->operands[operand], column, false).integer
               : (dx_bounds){0};
}

dx_bounds dx_bound_by_first(dx_bounder *b, int result)
{
    (void)result;
    return dx_bound_operand(b, 0, -1);
}

dx_bounds dx_bound_elements(dx_analysis *analysis, const dx_value *value, int column)
{
    int budget = MAX_VISITS;
    dx_bounder b = {reader_of(analysis, NULL), column, &budget};
    return bound_value(&b, value, column, false).integer;
}
