/* Turning an op's formula into primitives. */
#include "fusion/decompose.h"

#include "fusion/formula.h"
#include "infer/shapes.h"
#include "ir/rewrite.h"

enum {
    MISSING = -1 /* In place of a primitive's index. */
};

typedef struct expander {
    dx_rule r;
    dx_decomposition *decomposition;
    dx_formula formula;
    const dx_shape *result;
    const dx_motion *motion;
    uint32_t axes;
} expander;

static int refuse(expander *e, const char *problem)
{
    if (!e->decomposition->problem)
        e->decomposition->problem = problem;
    return MISSING;
}

/* The library's rules require what their formulas need. A host's rule need not. */
static void insist(expander *e, dx_expr condition)
{
    if (e->r.op->def->has_host_formula && dx_env_prove(e->r.env, condition) != DX_TRUTH_TRUE)
        refuse(e, "has shapes that are not proved to fit its formula");
}

static dx_dims dims_of(const dx_primitive *p)
{
    dx_dims dims = {0};
    for (int i = 0; i < p->rank; i++)
        dx_push(&dims, p->dims[i]);
    return dims;
}

static bool are_same(const dx_primitive *a, const dx_primitive *b)
{
    return a->kind == b->kind && a->function == b->function && a->dtype == b->dtype &&
           a->value == b->value && a->number == b->number && a->size == b->size &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

static int add(expander *e, dx_primitive p, dx_dims dims)
{
    dx_decomposition *decomposition = e->decomposition;
    for (int i = 0; i < decomposition->count && p.kind != DX_P_RESHAPE; i++)
        if (are_same(&decomposition->at[i], &p))
            return i;
    p.rank = dims.rank;
    p.dims =
        dx_arena_copy(dx_arena_of(e->r.analysis), dims.at, (size_t)dims.rank * sizeof *dims.at);
    if (!p.dims || decomposition->count == DX_MAX_DECOMPOSITION)
        return refuse(e, "has a formula that is too long");
    decomposition->at[decomposition->count] = p;
    return decomposition->count++;
}

/* What floats of this dtype are computed in. */
static dx_dtype widened(dx_dtype dtype)
{
    return dtype == DX_FLOAT64 ? DX_FLOAT64 : DX_FLOAT32;
}

static int add_number(expander *e, double number, dx_dtype dtype)
{
    return add(e, (dx_primitive){.kind = DX_P_NUMBER, .dtype = widened(dtype), .number = number},
               DX_SCALAR);
}

/* A formula's numbers and an op's attributes are as precise as the first operand or the result. */
static int add_literal(expander *e, double number)
{
    bool is_double = dx_has_operand(&e->r, 0) && dx_operand(&e->r, 0)->dtype == DX_FLOAT64;
    return add_number(e, number, is_double ? DX_FLOAT64 : e->result->dtype);
}

static int add_size(expander *e, dx_expr size)
{
    return add(e, (dx_primitive){.kind = DX_P_SIZE, .dtype = DX_INT64, .size = size}, DX_SCALAR);
}

static bool has_kernels(dx_dtype dtype)
{
    return dtype == DX_FLOAT64 || dtype == DX_FLOAT32 || dtype == DX_FLOAT16 ||
           dtype == DX_BFLOAT16 || dtype == DX_BOOL || dtype == DX_INT64 || dtype == DX_INT32 ||
           dtype == DX_INT8 || dtype == DX_UINT8;
}

static bool is_plain_tensor(expander *e, const dx_shape *shape)
{
    if (!dx_is_ranked(shape) || shape->presence != DX_PRESENT)
        refuse(e, "has a value that is no tensor of known rank");
    else if (!has_kernels(shape->dtype))
        refuse(e, "has a dtype that kernels do not handle");
    return !e->decomposition->problem;
}

/* A flag lies on the device like any tensor. */
static bool is_host_integer(const dx_analysis *analysis, dx_expr e)
{
    return dx_is_closed(analysis, e) && !dx_depends_on_flag(analysis, e);
}

/* As a size, it would have to be known on the host although it lies on the device. */
static bool is_read_from(const dx_analysis *analysis, dx_expr element, const dx_value *value)
{
    const dx_origin *origin = dx_origin_of(analysis, element);
    return origin && origin->is_element && origin->value == value;
}

static int add_operand(expander *e, int index)
{
    dx_analysis *analysis = e->r.analysis;
    const dx_shape *shape = dx_operand(&e->r, index);
    if (!dx_has_operand(&e->r, index) || !is_plain_tensor(e, shape))
        return MISSING;
    /* What is moved or reduced keeps its dims. */
    bool may_be_scalar = index > 0 || !(e->motion->is_set || e->axes);
    dx_expr only = shape->element_count == 1 && may_be_scalar ? shape->elements[0] : DX_NO_EXPR;
    if (only && dx_dtype_is_float(shape->dtype) &&
        dx_real_at(analysis, only).kind == DX_REAL_CONSTANT)
        return add_number(e, dx_real_at(analysis, only).constant, shape->dtype);
    if (only && !dx_dtype_is_float(shape->dtype) && is_host_integer(analysis, only) &&
        !is_read_from(analysis, only, e->r.op->operands[index]))
        return add_size(e, dx_as_integer(e->r.env, only));
    return add(e,
               (dx_primitive){
                   .kind = DX_P_INPUT, .dtype = shape->dtype, .value = e->r.op->operands[index]},
               dx_dims_of(shape));
}

static int add_map(expander *e, dx_function function, int x, int y, int z)
{
    dx_primitive p = {.kind = DX_P_MAP,
                      .function = function,
                      .dtype = DX_INT64,
                      .operands = {x, y, z},
                      .operand_count = dx_functions[function].arity};
    dx_dims dims = {0};
    for (int i = 0; i < p.operand_count; i++) {
        if (p.operands[i] == MISSING)
            return refuse(e, "lacks an operand");
        const dx_primitive *operand = &e->decomposition->at[p.operands[i]];
        if (dx_dtype_is_float(operand->dtype) && (i || function != DX_F_WHERE) &&
            p.dtype != DX_FLOAT64)
            p.dtype = widened(operand->dtype);
        dx_dims longer = operand->rank > dims.rank ? dims_of(operand) : dims;
        for (int back = 1; back <= operand->rank && back <= dims.rank; back++) {
            dx_expr a = dx_dim(dims, -back), b = operand->dims[operand->rank - back];
            insist(e, a == b ? DX_TRUE : dx_broadcastable(e->r.env, a, b));
            longer.at[longer.rank - back] = dx_simplify(e->r.env, dx_broadcast(e->r.env, a, b));
        }
        dims = longer;
    }
    if (function >= DX_F_DIV && p.dtype == DX_INT64)
        return refuse(e, "has a kernel for floats only");
    if (function >= DX_F_EQUAL && function <= DX_F_NOT)
        p.dtype = DX_BOOL;
    return add(e, p, dims);
}

static int add_reduction(expander *e, dx_function function, int x)
{
    const dx_primitive *operand = &e->decomposition->at[x];
    uint32_t axes = e->axes & ((1U << operand->rank) - 1);
    dx_primitive p = {.kind = DX_P_REDUCE,
                      .function = function,
                      .dtype =
                          dx_dtype_is_float(operand->dtype) ? widened(operand->dtype) : DX_INT64,
                      .operands = {x},
                      .operand_count = 1,
                      .reduced = axes};
    return add(e, p, dx_reduce_dims(dims_of(operand), axes, true));
}

static int add_mean(expander *e, int x)
{
    dx_expr count = DX_ONE;
    for (int i = 0; i < e->decomposition->at[x].rank; i++)
        count = e->axes >> i & 1 ? dx_mul(e->r.env, count, e->decomposition->at[x].dims[i]) : count;
    return add_map(e, DX_F_DIV, add_reduction(e, DX_F_ADD, x), add_size(e, count), 0);
}

static int add_view(expander *e, dx_primitive_kind kind, int x, dx_dims dims)
{
    for (int i = 0; kind == DX_P_SLICE && i < dims.rank; i++)
        if (!e->motion->start[i] || !e->motion->step[i])
            return refuse(e, "starts at a place that is not known");
    if (kind != DX_P_RESHAPE && !e->motion->is_set)
        return refuse(e, "has axes that are not known");
    return add(e,
               (dx_primitive){.kind = kind,
                              .dtype = e->decomposition->at[x].dtype,
                              .operands = {x},
                              .operand_count = 1,
                              .motion = e->motion},
               dims);
}

static int add_channels(expander *e, int x)
{
    dx_dims dims = dx_filled(dx_operand(&e->r, 0)->rank - 1, DX_ONE);
    dims.at[0] = e->decomposition->at[x].rank ? e->decomposition->at[x].dims[0] : DX_ONE;
    return e->decomposition->at[x].rank > 1 || !dims.rank ? refuse(e, "has no plain channels")
                                                          : add_view(e, DX_P_RESHAPE, x, dims);
}

static int add_spread(expander *e, int x)
{
    dx_dims own = dims_of(&e->decomposition->at[x]), dims = {0};
    int next = 0;
    for (int i = 0; i < e->result->rank; i++)
        dx_push(&dims, e->axes >> i & 1 ? DX_ONE : dx_dim(own, next++));
    return next == own.rank ? add_view(e, DX_P_RESHAPE, x, dims)
                            : refuse(e, "has axes that are not known");
}

static int add_name(expander *e, dx_span name)
{
    if (dx_has_operand(&e->r, dx_operand_named(name)))
        return add_operand(e, dx_operand_named(name));
    const dx_attribute *a = dx_number_named(e->r.op, name);
    if (!a)
        return MISSING;
    return a->kind == DX_ATTRIBUTE_INTS ? add_size(e, dx_int(e->r.env, a->ints[0]))
                                        : add_literal(e, a->floats[0]);
}

static dx_expr element_count(expander *e, dx_dims dims)
{
    return dx_product(&e->r, dims, 0, dims.rank);
}

static int add_reshape(expander *e, int x)
{
    dx_dims dims = dx_dims_of(e->result);
    insist(e, dx_eq(e->r.env, element_count(e, dims_of(&e->decomposition->at[x])),
                    element_count(e, dims)));
    return add_view(e, DX_P_RESHAPE, x, dims);
}

/* `made` has the primitive for each earlier term. */
static int add_term(expander *e, const dx_formula_term *term, const int *made)
{
    if (term->kind == DX_TERM_NAME)
        return add_name(e, term->name);
    if (term->kind == DX_TERM_INTEGER || term->kind == DX_TERM_FLOAT)
        return term->kind == DX_TERM_FLOAT ? add_literal(e, term->number)
                                           : add_size(e, DX_SMALL((int)term->number));
    int x = made[term->operands[0]], y = made[term->operands[1]];
    if (term->kind == DX_TERM_FALLBACK)
        return x == MISSING ? y : x;
    if (x == MISSING)
        return refuse(e, "lacks an operand");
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
        return add_view(e, DX_P_TRANSPOSE, x, dx_dims_of(e->result));
    case DX_TERM_SLICE:
        return add_view(e, DX_P_SLICE, x, dx_dims_of(e->result));
    default:
        return add_map(e, term->function, x, y, made[term->operands[2]]);
    }
}

static int add_formula(expander *e)
{
    int made[DX_MAX_TERMS] = {0};
    for (int i = 0; i < e->formula.count; i++)
        made[i] = add_term(e, &e->formula.terms[i], made);
    int last = made[e->formula.count - 1];
    if (last == MISSING)
        return refuse(e, "lacks an operand");
    dx_dims dims = dims_of(&e->decomposition->at[last]), result = dx_dims_of(e->result);
    insist(e, dx_bool(dims.rank <= result.rank));
    for (int back = 1; back <= dims.rank && back <= result.rank; back++)
        insist(e, dx_or(e->r.env, dx_eq(e->r.env, dx_dim(dims, -back), DX_ONE),
                        dx_eq(e->r.env, dx_dim(dims, -back), dx_dim(result, -back))));
    return last;
}

static bool choose_formula(expander *e)
{
    const dx_op *op = e->r.op;
    dx_analysis *analysis = e->r.analysis;
    if (!dx_computes_formula(op) || !op->result_count)
        return refuse(e, "is opaque") != MISSING;
    if (dx_has_attribute_beyond_formula(op))
        refuse(e, "has an attribute that its formula does not account for");
    for (uint32_t i = 1; i < op->result_count; i++)
        if (dx_is_used(&op->results[i]))
            refuse(e, "has more than one result in use");
    e->result = dx_current_shape(analysis, op->results);
    dx_motion *motion = dx_arena_zeroed(dx_arena_of(analysis), sizeof *motion);
    if (!motion || !is_plain_tensor(e, e->result) || !dx_dry_run_rule(analysis, op, motion))
        return false;
    e->motion = motion;
    e->axes = motion->reduced;
    const dx_op_record *record = &op->def->record;
    const char *text = record->choose_formula
                           ? record->choose_formula(&e->r, record->formula, &e->axes)
                           : record->formula;
    if (!text || e->r.stopped || !dx_parse_formula(text, &e->formula))
        return refuse(e, "is opaque with these attributes") != MISSING;
    bool reduces = dx_formula_reduces(&e->formula);
    if (reduces && !motion->is_set && !e->axes)
        refuse(e, "has axes that are not known");

    return !e->decomposition->problem;
}

void dx_decompose(dx_analysis *analysis, const dx_op *op, dx_decomposition *decomposition)
{
    expander e = {
        .r = {.env = dx_env_of(analysis), .op = op, .analysis = analysis, .is_read_only = true},
        .decomposition = decomposition};
    decomposition->count = 0;
    decomposition->problem = NULL;
    int last = choose_formula(&e) ? add_formula(&e) : MISSING;
    if (last == MISSING || decomposition->count == DX_MAX_DECOMPOSITION)
        refuse(&e, "has a formula that is too long");
    if (decomposition->problem)
        return;
    /* Between ops, a 16-bit float keeps the precision of float32. A bare operand is a cast. */
    bool keeps_precision = dx_dtype_is_float(e.result->dtype) &&
                           decomposition->at[last].kind >= DX_P_MAP &&
                           dx_dtype_is_float(decomposition->at[last].dtype);
    decomposition->at[decomposition->count++] =
        (dx_primitive){.kind = DX_P_MAP,
                       .function = DX_F_COPY,
                       .dtype = keeps_precision ? widened(e.result->dtype) : e.result->dtype,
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

static bool is_known(dx_analysis *analysis, const dx_shape *shape)
{
    for (int i = 0; shape->elements && i < shape->element_count; i++) {
        dx_expr e = shape->elements[i];
        if (!e ||
            !(dx_dtype_is_float(shape->dtype) ? dx_real_at(analysis, e).kind == DX_REAL_CONSTANT
                                              : is_host_integer(analysis, e)))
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
