/* Computing an op from the formula in its record. */
#include "dialects/evaluate.h"

#include "fusion/formula.h"

int64_t dx_integer_at(dx_evaluation *v, const dx_array *array, int64_t index)
{
    if (!dx_provided(v, array && index < array->count && !dx_dtype_is_float(array->dtype)))
        return 0;
    dx_element element = dx_array_get(array, index);
    return dx_provided(v, element.error == 0) ? element.integer : 0;
}

static bool broadcasts_to(const dx_array *x, const dx_array *result)
{
    for (int back = 1; x && back <= x->rank; back++)
        if (back > result->rank || (x->dims[x->rank - back] != 1 &&
                                    x->dims[x->rank - back] != result->dims[result->rank - back]))
            return false;
    return x && x->bytes;
}

void dx_map_arrays(dx_evaluation *v, dx_array *result, const dx_array *const *operands, int count,
                   dx_element_fn *function, const void *user)
{
    dx_strides strides[DX_MAX_ARITY];
    for (int j = 0; j < count; j++) {
        if (!dx_provided(v, broadcasts_to(operands[j], result)))
            return;
        strides[j] = dx_strides_of(operands[j], result->rank);
    }
    int64_t point[DX_MAX_RANK] = {0};
    for (int64_t i = 0; i < result->count; i++, dx_next_point(point, result->dims, result->rank)) {
        dx_element elements[DX_MAX_ARITY] = {0};
        for (int j = 0; j < count; j++)
            elements[j] = dx_array_get(operands[j], dx_offset_of(&strides[j], point, result->rank));
        dx_array_put(result, i, function(v, elements, user));
    }
}

typedef struct interpreter {
    dx_evaluation *v;
    dx_motion motion;
    uint32_t axes;
    dx_dtype dtype;    /* Of the formula's numbers. */
    int rounded_steps; /* With more than one, a runtime's kernel may round in other places. */
    bool saturates;    /* It has an exp or the like, so a kernel may be some other approximation. */
} interpreter;

typedef struct map_step {
    dx_function function;
    dx_dtype from[DX_MAX_ARITY], working;
    bool is_loose;
} map_step;

static dx_array *new_array(interpreter *in, dx_array shape)
{
    dx_array *array = in->v->r.stopped ? NULL : dx_arena_copy(in->v->scratch, &shape, sizeof shape);
    return dx_provided(in->v, array && (array->bytes || dx_allocate_array(in->v->scratch, array)))
               ? array
               : NULL;
}

static const dx_array *number(interpreter *in, double real)
{
    dx_array *array = new_array(in, (dx_array){.dtype = in->dtype});
    if (array)
        dx_array_put(array, 0, dx_cast_element((dx_element){.real = real}, DX_FLOAT64, in->dtype));
    return array;
}

static dx_element apply_step(dx_evaluation *v, const dx_element *operands, const void *user)
{
    (void)v;
    const map_step *step = user;
    dx_element x[DX_MAX_ARITY] = {operands[0]};
    for (int j = step->function == DX_F_WHERE; j < dx_functions[step->function].arity; j++)
        x[j] = dx_cast_element(operands[j], step->from[j], step->working);
    dx_element y =
        step->function == DX_F_COPY ? x[0] : dx_calculate(step->function, step->working, x);
    if (step->is_loose && isfinite(y.real))
        y.error += fabs(y.real) * dx_epsilon_of(step->working);
    return y;
}

static bool rounds(dx_function function)
{
    return function == DX_F_ADD || function == DX_F_SUB || function == DX_F_MUL ||
           (function >= DX_F_DIV && function < DX_F_FLOOR);
}

static const dx_array *map(interpreter *in, dx_function function, const dx_array *const *operands,
                           int count)
{
    map_step step = {.function = function};
    dx_array shape = {0};
    int arity = dx_functions[function].arity;
    for (int j = 0; j < arity; j++) {
        if (!dx_provided(in->v, j < count && operands[j]))
            return NULL;
        step.from[j] = operands[j]->dtype;
        shape.rank = operands[j]->rank > shape.rank ? operands[j]->rank : shape.rank;
    }
    for (int back = 1; back <= shape.rank; back++) {
        shape.dims[shape.rank - back] = 1;
        for (int j = 0; j < arity; j++)
            if (back <= operands[j]->rank && operands[j]->dims[operands[j]->rank - back] != 1)
                shape.dims[shape.rank - back] = operands[j]->dims[operands[j]->rank - back];
    }
    step.working = step.from[function == DX_F_WHERE];
    shape.dtype = function >= DX_F_EQUAL && function <= DX_F_NOT ? DX_BOOL : step.working;
    step.is_loose = in->rounded_steps > 1 && rounds(function) && dx_dtype_is_float(shape.dtype);
    dx_provided(in->v, function != DX_F_WHERE || step.from[0] == DX_BOOL);
    dx_array *result = new_array(in, shape);
    if (result)
        dx_map_arrays(in->v, result, operands, arity, apply_step, &step);
    return result;
}

static dx_element fold_row(dx_function function, const dx_array *x, int64_t start,
                           const dx_array *row)
{
    dx_strides strides = dx_strides_of(x, x->rank);
    dx_sum sum = {.dtype = x->dtype};
    dx_element total = DX_UNDEFINED;
    int64_t point[DX_MAX_RANK] = {0};
    for (int64_t i = 0; i < row->count; i++, dx_next_point(point, row->dims, row->rank)) {
        dx_element term = dx_array_get(x, start + dx_offset_of(&strides, point, x->rank));
        if (function == DX_F_ADD)
            dx_add_term(&sum, term);
        else
            total = i ? dx_calculate(function, x->dtype, (dx_element[]){total, term}) : term;
        if (function == DX_F_MUL && i > 1 && dx_dtype_is_float(x->dtype))
            total.error += fabs(total.real) * dx_epsilon_of(x->dtype);
    }
    /* onnxruntime multiplies and compares some integers as doubles. */
    if (!dx_dtype_is_float(x->dtype) && fabs((double)total.integer) >= 0x1p53)
        return DX_UNDEFINED;
    return function == DX_F_ADD ? dx_total_of(&sum) : total;
}

static const dx_array *reduce(interpreter *in, dx_function function, const dx_array *x,
                              bool is_mean)
{
    dx_array shape = {.rank = x->rank, .dtype = x->dtype}, row = shape;
    for (int i = 0; i < x->rank; i++) {
        shape.dims[i] = in->axes >> i & 1 ? 1 : x->dims[i];
        row.dims[i] = in->axes >> i & 1 ? x->dims[i] : 1;
    }
    row.count = dx_span_of_dims(&row, 0, row.rank);
    dx_provided(in->v, x->count && (in->motion.is_set || in->axes));
    dx_array *result = new_array(in, shape);
    dx_strides strides = dx_strides_of(x, x->rank);
    int64_t point[DX_MAX_RANK] = {0};
    for (int64_t i = 0; result && i < result->count; i++, dx_next_point(point, shape.dims, x->rank))
        dx_array_put(result, i,
                     fold_row(function, x, dx_offset_of(&strides, point, x->rank), &row));
    return is_mean
               ? map(in, DX_F_DIV, (const dx_array *[]){result, number(in, (double)row.count)}, 2)
               : result;
}

static const dx_array *reshape(interpreter *in, const dx_array *x, const dx_array *like)
{
    dx_array view = *x;
    view.rank = like->rank;
    memcpy(view.dims, like->dims, sizeof view.dims);
    return dx_provided(in->v, x->count == like->count) ? new_array(in, view) : NULL;
}

static const dx_array *along_channels(interpreter *in, const dx_array *x)
{
    dx_array like = {.rank = in->v->results->rank - 1, .count = x->count};
    for (int i = 0; i < like.rank; i++)
        like.dims[i] = i ? 1 : x->count;
    return dx_provided(in->v, like.rank > 0) ? reshape(in, x, &like) : NULL;
}

static int64_t number_of(interpreter *in, dx_expr e)
{
    dx_env *env = in->v->r.env;
    int64_t integer = 0;
    dx_provided(in->v, e && dx_int_value(env, dx_simplify(env, e), &integer));
    return integer;
}

static const dx_array *move(interpreter *in, const dx_array *x, bool transposes)
{
    dx_array shape = *in->v->results;
    dx_strides dense = dx_strides_of(x, x->rank), strides = {0};
    int64_t start = 0;
    dx_provided(in->v, in->motion.is_set && shape.rank == x->rank);
    for (int axis = 0; axis < shape.rank && shape.count && !in->v->r.stopped; axis++) {
        int from = transposes ? in->motion.from[axis] : axis;
        int64_t first = transposes ? 0 : number_of(in, in->motion.start[axis]),
                size = x->dims[from];
        int64_t step =
            transposes || shape.dims[axis] == 1 ? 1 : number_of(in, in->motion.step[axis]);
        double last = (double)first + (double)step * (double)(shape.dims[axis] - 1);
        if (dx_provided(in->v, first >= 0 && first < size && last >= 0 && last < (double)size)) {
            start += first * dense.at[from];
            strides.at[axis] = step * dense.at[from];
        }
    }
    shape.bytes = NULL;
    shape.dtype = x->dtype;
    dx_array *result = new_array(in, shape);
    int64_t point[DX_MAX_RANK] = {0};
    for (int64_t i = 0; result && i < shape.count;
         i++, dx_next_point(point, shape.dims, shape.rank))
        dx_array_put(result, i, dx_array_get(x, start + dx_offset_of(&strides, point, shape.rank)));
    return result;
}

/* NULL if the op has nothing of this name. */
static const dx_array *named(interpreter *in, dx_span name)
{
    const dx_array *operand = dx_array_at(in->v, dx_operand_named(name));
    const dx_attribute *a = operand ? NULL : dx_number_named(in->v->r.op, name);
    if (!a)
        return !operand || dx_provided(in->v, operand->bytes) ? operand : NULL;
    return number(in, a->kind == DX_ATTRIBUTE_INTS ? (double)a->ints[0] : a->floats[0]);
}

static const dx_array *interpret(interpreter *in, const dx_formula_term *term,
                                 const dx_array *const *made)
{
    if (term->kind <= DX_TERM_FLOAT)
        return term->kind == DX_TERM_NAME ? named(in, term->name) : number(in, term->number);
    const dx_array *x = made[term->operands[0]], *y = made[term->operands[1]];
    if (term->kind == DX_TERM_FALLBACK)
        return x ? x : y;
    if (!dx_provided(in->v, x))
        return NULL;
    switch (term->kind) {
    case DX_TERM_REDUCE:
        return reduce(in, term->function, x, false);
    case DX_TERM_MEAN:
        return reduce(in, DX_F_ADD, x, true);
    case DX_TERM_CHANNELS:
        return along_channels(in, x);
    case DX_TERM_RESHAPE:
        return reshape(in, x, in->v->results);
    case DX_TERM_TRANSPOSE:
    case DX_TERM_SLICE:
        return move(in, x, term->kind == DX_TERM_TRANSPOSE);
    default:
        return map(in, term->function, (const dx_array *[]){x, y, made[term->operands[2]]},
                   DX_MAX_ARITY);
    }
}

static bool choose_formula(interpreter *in, dx_formula *formula)
{
    dx_rule *r = &in->v->r;
    const dx_op_record *record = &r->op->def->record;
    if (!dx_provided(in->v, r->op->result_count == 1 && dx_array_at(in->v, 0) &&
                                !dx_has_attribute_beyond_formula(r->op) &&
                                dx_dry_run_rule(r->analysis, r->op, &in->motion)))
        return false;
    in->axes = in->motion.reduced;
    const char *text = record->choose_formula
                           ? record->choose_formula(r, record->formula, &in->axes)
                           : record->formula;
    if (!dx_provided(in->v, text && dx_parse_formula(text, formula)))
        return false;
    in->dtype = in->v->operands[0]->dtype;
    for (int i = 0; i < formula->count; i++) {
        const dx_formula_term *term = &formula->terms[i];
        bool is_map = term->kind == DX_TERM_MAP;
        in->rounded_steps += term->kind == DX_TERM_MEAN ? 2 : is_map && rounds(term->function);
        in->saturates |= is_map && term->function >= DX_F_EXP && term->function <= DX_F_ERF;
    }
    return dx_provided(in->v, in->rounded_steps < 2 || dx_dtype_is_float(in->dtype));
}

void dx_evaluate_formula(dx_evaluation *v)
{
    interpreter in = {.v = v};
    dx_formula formula;
    const dx_array *made[DX_MAX_TERMS] = {0};
    if (!choose_formula(&in, &formula))
        return;
    for (int i = 0; i < formula.count && !v->r.stopped; i++)
        made[i] = interpret(&in, &formula.terms[i], made);
    const dx_array *last = made[formula.count - 1];
    if (!dx_provided(v, last))
        return;
    dx_array *result = v->results;
    dx_map_arrays(v, result, &last, 1, apply_step,
                  &(map_step){DX_F_COPY, {last->dtype}, result->dtype, false});
    for (int64_t i = 0; in.saturates && in.rounded_steps > 1 && i < result->count; i++) {
        dx_element y = dx_array_get(result, i);
        y.error += dx_epsilon_of(result->dtype);
        dx_array_put(result, i, y);
    }
}
