/* Turning an op's formula into primitives. */
#include "fusion/formula.h"

#include "infer/shapes.h"
#include "ir/rewrite.h"

const dx_function_info dx_functions[DX_FUNCTION_COUNT] = {
    [DX_F_COPY] = {"copy", 1},   [DX_F_ADD] = {"add", 2},   [DX_F_SUB] = {"sub", 2},
    [DX_F_MUL] = {"mul", 2},     [DX_F_MIN] = {"min", 2},   [DX_F_MAX] = {"max", 2},
    [DX_F_NEG] = {"neg", 1},     [DX_F_ABS] = {"abs", 1},   [DX_F_WHERE] = {"where", 3},
    [DX_F_EQUAL] = {"equal", 2}, [DX_F_LESS] = {"less", 2}, [DX_F_LESS_EQUAL] = {"less_equal", 2},
    [DX_F_AND] = {"and", 2},     [DX_F_OR] = {"or", 2},     [DX_F_NOT] = {"not", 1},
    [DX_F_DIV] = {"div", 2},     [DX_F_POW] = {"pow", 2},   [DX_F_SQRT] = {"sqrt", 1},
    [DX_F_EXP] = {"exp", 1},     [DX_F_LOG] = {"log", 1},   [DX_F_TANH] = {"tanh", 1},
    [DX_F_ERF] = {"erf", 1},     [DX_F_SIN] = {"sin", 1},   [DX_F_COS] = {"cos", 1},
    [DX_F_FLOOR] = {"floor", 1}, [DX_F_CEIL] = {"ceil", 1}, [DX_F_ROUND] = {"round", 1},
};

enum {
    MISSING = -1 /* In place of a primitive's index. */
};

typedef struct expander {
    dx_rule r;
    dx_decomposition *decomposition;
    const char *at; /* In the formula. */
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

static int add_number(expander *e, double number)
{
    return add(e, (dx_primitive){.kind = DX_P_NUMBER, .dtype = DX_FLOAT32, .number = number},
               DX_SCALAR);
}

static int add_size(expander *e, dx_expr size)
{
    return add(e, (dx_primitive){.kind = DX_P_SIZE, .dtype = DX_INT64, .size = size}, DX_SCALAR);
}

static bool has_kernels(dx_dtype dtype)
{
    return dtype == DX_FLOAT32 || dtype == DX_FLOAT16 || dtype == DX_BOOL || dtype == DX_INT64 ||
           dtype == DX_INT32 || dtype == DX_INT8 || dtype == DX_UINT8;
}

static bool is_plain_tensor(expander *e, const dx_shape *shape)
{
    if (!dx_is_ranked(shape) || shape->presence != DX_PRESENT)
        refuse(e, "has a value that is no tensor of known rank");
    else if (!has_kernels(shape->dtype))
        refuse(e, "has a dtype that kernels do not handle");
    return !e->decomposition->problem;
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
        return add_number(e, dx_real_at(analysis, only).constant);
    if (only && !dx_dtype_is_float(shape->dtype) && dx_is_closed(analysis, only) &&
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
        if (dx_dtype_is_float(operand->dtype) && (i || function != DX_F_WHERE))
            p.dtype = DX_FLOAT32;
        dx_dims longer = operand->rank > dims.rank ? dims_of(operand) : dims;
        for (int back = 1; back <= operand->rank && back <= dims.rank; back++)
            longer.at[longer.rank - back] =
                dx_simplify(e->r.env, dx_broadcast(e->r.env, dx_dim(dims, -back),
                                                   operand->dims[operand->rank - back]));
        dims = longer;
    }
    if (function >= DX_F_DIV && p.dtype != DX_FLOAT32)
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
                      .dtype = dx_dtype_is_float(operand->dtype) ? DX_FLOAT32 : DX_INT64,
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

/* The formulas are the library's own, so nothing here looks for syntax errors. */

static int read_sum(expander *e);

static bool accept(expander *e, char token)
{
    e->at += strspn(e->at, " ");
    bool found = *e->at == token;
    e->at += found;
    return found;
}

static int read_call(expander *e, dx_span name)
{
    static const struct {
        const char *name;
        dx_function function;
    } reductions[] = {
        {"sum", DX_F_ADD}, {"prod", DX_F_MUL}, {"amin", DX_F_MIN}, {"amax", DX_F_MAX}};
    int x[DX_MAX_ARITY] = {0}, count = 0;
    do
        x[count++] = read_sum(e);
    while (count < DX_MAX_ARITY && accept(e, ','));
    accept(e, ')');
    if (x[0] == MISSING)
        return refuse(e, "lacks an operand");
    for (int f = 0; f < DX_FUNCTION_COUNT; f++)
        if (dx_span_is(name, dx_functions[f].name))
            return add_map(e, (dx_function)f, x[0], x[1], x[2]);
    for (size_t i = 0; i < DX_COUNT(reductions); i++)
        if (dx_span_is(name, reductions[i].name))
            return add_reduction(e, reductions[i].function, x[0]);
    if (dx_span_is(name, "mean") || dx_span_is(name, "channels"))
        return dx_span_is(name, "mean") ? add_mean(e, x[0]) : add_channels(e, x[0]);
    return add_view(e,
                    dx_span_is(name, "slice")       ? DX_P_SLICE
                    : dx_span_is(name, "transpose") ? DX_P_TRANSPOSE
                                                    : DX_P_RESHAPE,
                    x[0], dx_dims_of(e->result));
}

static int read_name(expander *e, dx_span name)
{
    const char *operands = "xyzuv", *operand = name.size == 1 ? strchr(operands, *name.data) : NULL;
    if (operand && dx_has_operand(&e->r, (int)(operand - operands)))
        return add_operand(e, (int)(operand - operands));
    for (const dx_attribute *a = e->r.op->attributes; a; a = a->next)
        if (dx_span_is(name, a->name) && a->count == 1 && a->kind <= DX_ATTRIBUTE_FLOATS)
            return a->kind == DX_ATTRIBUTE_INTS ? add_size(e, dx_int(e->r.env, a->ints[0]))
                                                : add_number(e, a->floats[0]);
    return MISSING;
}

/* By hand, since strtod depends on the host's locale. */
static int read_number(expander *e)
{
    double digits = 0, scale = 0;
    for (; (*e->at >= '0' && *e->at <= '9') || *e->at == '.'; e->at++) {
        scale = *e->at == '.' ? 1 : 10 * scale;
        digits = *e->at == '.' ? digits : 10 * digits + (*e->at - '0');
    }
    return scale > 0 ? add_number(e, digits / scale) : add_size(e, DX_SMALL((int)digits));
}

static int read_factor(expander *e)
{
    if (accept(e, '-'))
        return add_map(e, DX_F_NEG, read_factor(e), 0, 0);
    dx_span name = {e->at, strspn(e->at, "abcdefghijklmnopqrstuvwxyz_")};
    e->at += name.size;
    int found;
    if (name.size) {
        found = accept(e, '(') ? read_call(e, name) : read_name(e, name);
    } else if (accept(e, '(')) {
        found = read_sum(e);
        accept(e, ')');
    } else {
        found = read_number(e);
    }
    int fallback = accept(e, '?') ? read_factor(e) : MISSING;
    return found == MISSING ? fallback : found;
}

static int read_product(expander *e)
{
    int left = read_factor(e);
    for (bool times; (times = accept(e, '*')) || accept(e, '/');)
        left = add_map(e, times ? DX_F_MUL : DX_F_DIV, left, read_factor(e), 0);
    return left;
}

static int read_sum(expander *e)
{
    int left = read_product(e);
    for (bool plus; (plus = accept(e, '+')) || accept(e, '-');)
        left = add_map(e, plus ? DX_F_ADD : DX_F_SUB, left, read_product(e), 0);
    return left;
}

static const dx_formula *formula_of(const char *type)
{
    static const dx_formula *const tables[] = {dx_onnx_formulas, dx_pir_formulas};
    for (size_t i = 0; i < DX_COUNT(tables); i++)
        for (const dx_formula *formula = tables[i]; formula->op_type; formula++)
            if (formula->op_type[0] == type[0] && strcmp(formula->op_type, type) == 0)
                return formula;
    return NULL;
}

static bool start_expansion(expander *e)
{
    const dx_op *op = e->r.op;
    dx_analysis *analysis = e->r.analysis;
    const dx_formula *formula = formula_of(op->def->type);
    /* Before opset 7, ONNX's own ops broadcast in another way. Other domains count from 1. */
    bool is_legacy = op->version < 7 && !strchr(op->def->type, '.');
    if (!formula || !op->result_count || is_legacy || dx_has_custom_rule(analysis, op))
        return refuse(e, "is opaque") != MISSING;
    for (uint32_t i = 1; i < op->result_count; i++)
        if (dx_is_used(&op->results[i]))
            refuse(e, "has more than one result in use");
    e->result = dx_current_shape(analysis, op->results);
    dx_motion *motion = dx_arena_zeroed(dx_arena_of(analysis), sizeof *motion);
    if (!motion || !is_plain_tensor(e, e->result) || !dx_dry_run_rule(analysis, op, motion))
        return false;
    e->motion = motion;
    e->axes = motion->reduced;
    e->at = formula->choose ? formula->choose(&e->r, formula->text, &e->axes) : formula->text;
    if (!e->at || e->r.stopped)
        refuse(e, "is opaque with these attributes");
    else if (strncmp(e->at, "reshape(", 8) == 0 && e->at[9] != ')' && !motion->is_set)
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
    int last = start_expansion(&e) ? read_sum(&e) : MISSING;
    if (last == MISSING || decomposition->count == DX_MAX_DECOMPOSITION)
        refuse(&e, "has a formula that is too long");
    if (decomposition->problem)
        return;
    /* Between ops, float16 keeps the precision of float32. A bare operand is a cast. */
    bool keeps_precision = dx_dtype_is_float(e.result->dtype) &&
                           decomposition->at[last].kind >= DX_P_MAP &&
                           dx_dtype_is_float(decomposition->at[last].dtype);
    decomposition->at[decomposition->count++] =
        (dx_primitive){.kind = DX_P_MAP,
                       .function = DX_F_COPY,
                       .dtype = keeps_precision ? DX_FLOAT32 : e.result->dtype,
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
                                              : dx_is_closed(analysis, e)))
            return false;
    }
    return shape->elements != NULL;
}

bool dx_is_known_on_host(dx_analysis *analysis, const dx_op *op)
{
    static const char *const always[] = {"Constant",          "Shape",      "Size",
                                         "builtin.parameter", "pd_op.data", "pd_op.shape",
                                         "pd_op.shape64"};
    for (size_t i = 0; i < DX_COUNT(always); i++)
        if (strcmp(op->def->type, always[i]) == 0)
            return true;
    for (uint32_t i = 0; i < op->result_count; i++)
        if (!is_known(analysis, dx_current_shape(analysis, &op->results[i])))
            return false;
    return op->result_count > 0;
}
