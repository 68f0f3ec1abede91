/* Turning an op's formula into primitives. */
#include "fusion/expander.h"

#include "fusion/formula.h"
#include "infer/shapes.h"
#include "ir/rewrite.h"

#include <math.h>

int dx_decline(dx_expander *e, const char *problem)
{
    if (!e->decomposition->problem)
        e->decomposition->problem = problem;
    return DX_MISSING;
}

/* The library's rules require what their formulas need. A host's rule need not. */
static void insist(dx_expander *e, dx_expr condition)
{
    if (e->r.op->def->has_host_formula && dx_env_prove(e->r.env, condition) != DX_TRUTH_TRUE)
        dx_decline(e, "has shapes that are not proved to fit its formula");
}

dx_dims dx_primitive_dims(const dx_primitive *p)
{
    dx_dims dims = {0};
    for (int i = 0; i < p->rank; i++)
        dx_push(&dims, p->dims[i]);
    return dims;
}

static bool are_same(const dx_primitive *a, const dx_primitive *b)
{
    return a->kind == b->kind && a->function == b->function && a->dtype == b->dtype &&
           a->value == b->value && a->number == b->number &&
           !signbit(a->number) == !signbit(b->number) && a->size == b->size &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

int dx_add_primitive(dx_expander *e, dx_primitive p, dx_dims dims)
{
    dx_decomposition *decomposition = e->decomposition;
    bool is_told_by_operands = p.kind == DX_P_MAP
                                   ? p.function != DX_F_COPY
                                   : p.kind < DX_P_POSITION || p.kind == DX_P_REDUCE ||
                                         p.kind == DX_P_TRANSPOSE || p.kind == DX_P_SLICE;
    for (int i = 0; i < decomposition->count && is_told_by_operands; i++)
        if (are_same(&decomposition->at[i], &p))
            return i;
    p.rank = dims.rank;
    p.dims =
        dx_arena_copy(dx_arena_of(e->r.analysis), dims.at, (size_t)dims.rank * sizeof *dims.at);
    if (!p.dims || decomposition->count == DX_MAX_DECOMPOSITION)
        return dx_decline(e, "has a formula that is too long");
    decomposition->at[decomposition->count] = p;
    return decomposition->count++;
}

dx_dtype dx_widened(dx_dtype dtype)
{
    return dtype == DX_FLOAT64 ? DX_FLOAT64 : DX_FLOAT32;
}

int dx_add_number(dx_expander *e, double number, dx_dtype dtype)
{
    return dx_add_primitive(
        e, (dx_primitive){.kind = DX_P_NUMBER, .dtype = dx_widened(dtype), .number = number},
        DX_SCALAR);
}

/* A formula's numbers and an op's attributes are as precise as the first operand or the result. */
static int add_literal(dx_expander *e, double number)
{
    bool is_double = dx_has_operand(&e->r, 0) && dx_operand(&e->r, 0)->dtype == DX_FLOAT64;
    return dx_add_number(e, number, is_double ? DX_FLOAT64 : e->result->dtype);
}

int dx_add_size(dx_expander *e, dx_expr size)
{
    return dx_add_primitive(e, (dx_primitive){.kind = DX_P_SIZE, .dtype = DX_INT64, .size = size},
                            DX_SCALAR);
}

static bool has_kernels(dx_dtype dtype)
{
    return dtype == DX_FLOAT64 || dtype == DX_FLOAT32 || dtype == DX_FLOAT16 ||
           dtype == DX_BFLOAT16 || dtype == DX_BOOL || dtype == DX_INT64 || dtype == DX_INT32 ||
           dtype == DX_INT8 || dtype == DX_UINT8;
}

static bool is_plain_tensor(dx_expander *e, const dx_shape *shape)
{
    if (!dx_is_ranked(shape) || shape->presence != DX_PRESENT)
        dx_decline(e, "has a value that is no tensor of known rank");
    else if (!has_kernels(shape->dtype))
        dx_decline(e, "has a dtype that kernels do not handle");
    return !e->decomposition->problem;
}

/* A flag lies on the device like any tensor. */
bool dx_is_host_integer(const dx_analysis *analysis, dx_expr e)
{
    return dx_is_closed(analysis, e) && !dx_depends_on_flag(analysis, e);
}

/* As a size, it would have to be known on the host although it lies on the device. */
static bool is_read_from(const dx_analysis *analysis, dx_expr element, const dx_value *value)
{
    const dx_origin *origin = dx_origin_of(analysis, element);
    return origin && origin->is_element && origin->value == value;
}

int dx_add_input(dx_expander *e, const dx_value *value)
{
    const dx_shape *shape = dx_current_shape(e->r.analysis, value);
    dx_primitive input = {.kind = DX_P_INPUT, .dtype = shape->dtype, .value = value};
    return is_plain_tensor(e, shape) ? dx_add_primitive(e, input, dx_dims_of(shape)) : DX_MISSING;
}

int dx_add_operand(dx_expander *e, int index)
{
    dx_analysis *analysis = e->r.analysis;
    const dx_shape *shape = dx_operand(&e->r, index);
    if (!dx_has_operand(&e->r, index) || !is_plain_tensor(e, shape))
        return DX_MISSING;
    /* What is moved or reduced keeps its dims. */
    bool may_be_scalar = index > 0 || !(e->motion->is_set || e->axes);
    dx_expr only = shape->element_count == 1 && may_be_scalar ? shape->elements[0] : DX_NO_EXPR;
    if (only && dx_dtype_is_float(shape->dtype) &&
        dx_real_at(analysis, only).kind == DX_REAL_CONSTANT)
        return dx_add_number(e, dx_real_at(analysis, only).constant, shape->dtype);
    if (only && !dx_dtype_is_float(shape->dtype) && dx_is_host_integer(analysis, only) &&
        !is_read_from(analysis, only, e->r.op->operands[index]))
        return dx_add_size(e, dx_as_integer(e->r.env, only));
    return dx_add_input(e, e->r.op->operands[index]);
}

int dx_add_map(dx_expander *e, dx_function function, int x, int y, int z)
{
    dx_primitive p = {.kind = DX_P_MAP,
                      .function = function,
                      .dtype = DX_INT64,
                      .operands = {x, y, z},
                      .operand_count = dx_functions[function].arity};
    dx_dims dims = {0};
    for (int i = 0; i < p.operand_count; i++) {
        if (p.operands[i] == DX_MISSING)
            return dx_decline(e, "lacks an operand");
        const dx_primitive *operand = &e->decomposition->at[p.operands[i]];
        if (dx_dtype_is_float(operand->dtype) && (i || function != DX_F_WHERE) &&
            p.dtype != DX_FLOAT64)
            p.dtype = dx_widened(operand->dtype);
        dx_dims longer = operand->rank > dims.rank ? dx_primitive_dims(operand) : dims;
        for (int back = 1; back <= operand->rank && back <= dims.rank; back++) {
            dx_expr a = dx_dim(dims, -back), b = operand->dims[operand->rank - back];
            insist(e, a == b ? DX_TRUE : dx_broadcastable(e->r.env, a, b));
            longer.at[longer.rank - back] = dx_simplify(e->r.env, dx_broadcast(e->r.env, a, b));
        }
        dims = longer;
    }
    if (function >= DX_F_DIV && p.dtype == DX_INT64)
        return dx_decline(e, "has a kernel for floats only");
    if (function >= DX_F_EQUAL && function <= DX_F_NOT)
        p.dtype = DX_BOOL;
    return dx_add_primitive(e, p, dims);
}

static int add_reduction(dx_expander *e, dx_function function, int x)
{
    const dx_primitive *operand = &e->decomposition->at[x];
    uint32_t axes = e->axes & ((1U << operand->rank) - 1);
    dx_primitive p = {.kind = DX_P_REDUCE,
                      .function = function,
                      .dtype =
                          dx_dtype_is_float(operand->dtype) ? dx_widened(operand->dtype) : DX_INT64,
                      .operands = {x},
                      .operand_count = 1,
                      .reduced = axes};
    return dx_add_primitive(e, p, dx_reduce_dims(dx_primitive_dims(operand), axes, true));
}

static int add_mean(dx_expander *e, int x)
{
    dx_expr count = DX_ONE;
    for (int i = 0; i < e->decomposition->at[x].rank; i++)
        count = e->axes >> i & 1 ? dx_mul(e->r.env, count, e->decomposition->at[x].dims[i]) : count;
    return dx_add_map(e, DX_F_DIV, add_reduction(e, DX_F_ADD, x), dx_add_size(e, count), 0);
}

int dx_add_view(dx_expander *e, dx_primitive_kind kind, int x, dx_dims dims)
{
    for (int i = 0; kind == DX_P_SLICE && i < dims.rank; i++)
        if (!e->motion->start[i] || !e->motion->step[i])
            return dx_decline(e, "starts at a place that is not known");
    if (kind != DX_P_RESHAPE && !e->motion->is_set)
        return dx_decline(e, "has axes that are not known");
    return dx_add_primitive(e,
                            (dx_primitive){.kind = kind,
                                           .dtype = e->decomposition->at[x].dtype,
                                           .operands = {x},
                                           .operand_count = 1,
                                           .motion = e->motion},
                            dims);
}

static int add_channels(dx_expander *e, int x)
{
    dx_dims dims = dx_filled(dx_operand(&e->r, 0)->rank - 1, DX_ONE);
    dims.at[0] = e->decomposition->at[x].rank ? e->decomposition->at[x].dims[0] : DX_ONE;
    return e->decomposition->at[x].rank > 1 || !dims.rank ? dx_decline(e, "has no plain channels")
                                                          : dx_add_view(e, DX_P_RESHAPE, x, dims);
}

static int add_spread(dx_expander *e, int x)
{
    dx_dims own = dx_primitive_dims(&e->decomposition->at[x]), dims = {0};
    int next = 0;
    for (int i = 0; i < e->result->rank; i++)
        dx_push(&dims, e->axes >> i & 1 ? DX_ONE : dx_dim(own, next++));
    return next == own.rank ? dx_add_view(e, DX_P_RESHAPE, x, dims)
                            : dx_decline(e, "has axes that are not known");
}

static int add_name(dx_expander *e, dx_span name)
{
    if (dx_has_operand(&e->r, dx_operand_named(name)))
        return dx_add_operand(e, dx_operand_named(name));
    const dx_attribute *a = dx_number_named(e->r.op, name);
    if (!a)
        return DX_MISSING;
    return a->kind == DX_ATTRIBUTE_INTS ? dx_add_size(e, dx_int(e->r.env, a->ints[0]))
                                        : add_literal(e, a->floats[0]);
}

static dx_expr element_count(dx_expander *e, dx_dims dims)
{
    return dx_product(&e->r, dims, 0, dims.rank);
}

static int add_reshape(dx_expander *e, int x)
{
    dx_dims dims = dx_dims_of(e->result);
    insist(e, dx_eq(e->r.env, element_count(e, dx_primitive_dims(&e->decomposition->at[x])),
                    element_count(e, dims)));
    return dx_add_view(e, DX_P_RESHAPE, x, dims);
}

/* `made` has the primitive for each earlier term. */
static int add_term(dx_expander *e, const dx_formula_term *term, const int *made)
{
    if (term->kind == DX_TERM_NAME)
        return add_name(e, term->name);
    if (term->kind == DX_TERM_INTEGER || term->kind == DX_TERM_FLOAT)
        return term->kind == DX_TERM_FLOAT ? add_literal(e, term->number)
                                           : dx_add_size(e, DX_SMALL((int)term->number));
    int x = made[term->operands[0]], y = made[term->operands[1]];
    if (term->kind == DX_TERM_FALLBACK)
        return x == DX_MISSING ? y : x;
    if (x == DX_MISSING)
        return dx_decline(e, "lacks an operand");
    switch (term->kind) {
    case DX_TERM_REDUCE:
        return add_reduction(e, term->function, x);
    case DX_TERM_MEAN:
        return add_mean(e, x);
    case DX_TERM_CHANNELS:
        return add_channels(e, x);
    case DX_TERM_SPREAD:
        return add_spread(e, x);
    case DX_TERM_RESHAPE:
        return add_reshape(e, x);
    case DX_TERM_TRANSPOSE:
        return dx_add_view(e, DX_P_TRANSPOSE, x, dx_dims_of(e->result));
    case DX_TERM_SLICE:
        return dx_add_view(e, DX_P_SLICE, x, dx_dims_of(e->result));
    default:
        return dx_add_map(e, term->function, x, y, made[term->operands[2]]);
    }
}

static int add_formula(dx_expander *e, const dx_formula *formula)
{
    int made[DX_MAX_TERMS] = {0};
    for (int i = 0; i < formula->count; i++)
        made[i] = add_term(e, &formula->terms[i], made);
    int last = made[formula->count - 1];
    if (last == DX_MISSING)
        return dx_decline(e, "lacks an operand");
    dx_dims dims = dx_primitive_dims(&e->decomposition->at[last]), result = dx_dims_of(e->result);
    insist(e, dx_bool(dims.rank <= result.rank));
    for (int back = 1; back <= dims.rank && back <= result.rank; back++)
        insist(e, dx_or(e->r.env, dx_eq(e->r.env, dx_dim(dims, -back), DX_ONE),
                        dx_eq(e->r.env, dx_dim(dims, -back), dx_dim(result, -back))));
    return last;
}

static int add_by_formula(dx_expander *e)
{
    const dx_op_record *record = &e->r.op->def->record;
    dx_formula formula;
    e->axes = e->motion->reduced;
    const char *text = record->choose_formula
                           ? record->choose_formula(&e->r, record->formula, &e->axes)
                           : record->formula;
    if (!text || e->r.stopped || !dx_parse_formula(text, &formula))
        return dx_decline(e, "is opaque with these attributes");
    if (dx_formula_reduces(&formula) && !e->motion->is_set && !e->axes)
        return dx_decline(e, "has axes that are not known");
    return add_formula(e, &formula);
}

static int add_op(dx_expander *e)
{
    dx_analysis *analysis = e->r.analysis;
    bool has_formula = dx_computes_formula(e->r.op);
    if (!has_formula && !dx_choose_pattern(e))
        return dx_decline(e, "is opaque");
    const dx_op *op = e->r.op;
    if (dx_has_attribute_beyond_formula(op))
        dx_decline(e, "has an attribute that its formula does not account for");
    for (uint32_t i = 1; has_formula && i < op->result_count; i++)
        if (&op->results[i] == e->value || dx_is_used(&op->results[i]))
            dx_decline(e, "has more than one result in use");
    e->result = dx_current_shape(analysis, e->value);
    dx_motion *motion = dx_arena_zeroed(dx_arena_of(analysis), sizeof *motion);
    if (!motion || !is_plain_tensor(e, e->result) || !dx_dry_run_rule(analysis, op, motion))
        return DX_MISSING;
    e->motion = motion;
    return has_formula ? add_by_formula(e) : dx_add_pattern(e);
}

void dx_decompose(dx_analysis *analysis, const dx_op *op, dx_decomposition *decomposition)
{
    dx_decompose_result(analysis, op->result_count ? op->results : NULL, decomposition);
}

void dx_decompose_result(dx_analysis *analysis, const dx_value *result,
                         dx_decomposition *decomposition)
{
    decomposition->count = 0;
    decomposition->problem = result && result->op ? NULL : "is opaque";
    decomposition->helper = NULL;
    if (decomposition->problem)
        return;
    dx_expander e = {.r = {.env = dx_env_of(analysis),
                           .op = result->op,
                           .analysis = analysis,
                           .is_read_only = true},
                     .decomposition = decomposition,
                     .value = result};
    int last = add_op(&e);
    if (last == DX_MISSING || decomposition->count == DX_MAX_DECOMPOSITION)
        dx_decline(&e, "has a formula that is too long");
    if (decomposition->problem)
        return;
    /* Between ops, a 16-bit float keeps the precision of float32. A bare operand is a cast. */
    bool keeps_precision = dx_dtype_is_float(e.result->dtype) &&
                           decomposition->at[last].kind >= DX_P_MAP &&
                           dx_dtype_is_float(decomposition->at[last].dtype);
    decomposition->at[decomposition->count++] =
        (dx_primitive){.kind = DX_P_MAP,
                       .function = DX_F_COPY,
                       .dtype = keeps_precision ? dx_widened(e.result->dtype) : e.result->dtype,
                       .operands = {last},
                       .operand_count = 1,
                       .rank = e.result->rank,
                       .dims = e.result->dims};
}

bool dx_is_view(const dx_decomposition *decomposition)
{
    return !decomposition->problem && decomposition->count == 3 &&
           decomposition->at[0].kind == DX_P_INPUT && decomposition->at[1].kind == DX_P_RESHAPE;
}

bool dx_has_primitive(const dx_decomposition *decomposition, dx_primitive_kind kind)
{
    for (int i = 0; i < decomposition->count; i++)
        if (decomposition->at[i].kind == kind)
            return true;
    return false;
}

bool dx_does_arithmetic(const dx_decomposition *decomposition)
{
    for (int i = 0; i < decomposition->count; i++)
        if (decomposition->at[i].function != DX_F_COPY)
            return true;
    return false;
}

static bool is_known(dx_analysis *analysis, const dx_shape *shape)
{
    for (int i = 0; shape->elements && i < shape->element_count; i++) {
        dx_expr e = shape->elements[i];
        if (!e ||
            !(dx_dtype_is_float(shape->dtype) ? dx_real_at(analysis, e).kind == DX_REAL_CONSTANT
                                              : dx_is_host_integer(analysis, e)))
            return false;
    }
    return shape->elements != NULL;
}

bool dx_is_known_on_host(dx_analysis *analysis, const dx_op *op)
{
    if (dx_traits_of(op) & DX_ON_HOST)
        return true;
    for (uint32_t i = 0; i < op->result_count; i++)
        if (!is_known(analysis, dx_current_shape(analysis, &op->results[i])))
            return false;
    return op->result_count > 0 && !dx_effects_of(op);
}
