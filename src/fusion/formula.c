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

typedef struct cook {
    dx_rule r;
    dx_recipe *recipe;
    const char *at; /* In the formula. */
    const dx_shape *result;
    const dx_motion *motion;
    uint32_t axes;
} cook;

static int spoil(cook *c, const char *problem)
{
    if (!c->recipe->problem)
        c->recipe->problem = problem;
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

static int add(cook *c, dx_primitive p, dx_dims dims)
{
    dx_recipe *recipe = c->recipe;
    for (int i = 0; i < recipe->count && p.kind != DX_P_RESHAPE; i++)
        if (are_same(&recipe->at[i], &p))
            return i;
    p.rank = dims.rank;
    p.dims = dx_arena_copy(&c->r.analysis->arena, dims.at, (size_t)dims.rank * sizeof *dims.at);
    if (!p.dims || recipe->count == DX_MAX_RECIPE)
        return spoil(c, "is too intricate");
    recipe->at[recipe->count] = p;
    return recipe->count++;
}

static int add_number(cook *c, double number)
{
    return add(c, (dx_primitive){.kind = DX_P_NUMBER, .dtype = DX_FLOAT32, .number = number},
               DX_SCALAR);
}

static int add_size(cook *c, dx_expr size)
{
    return add(c, (dx_primitive){.kind = DX_P_SIZE, .dtype = DX_INT64, .size = size}, DX_SCALAR);
}

static bool has_kernels(dx_dtype dtype)
{
    return dtype == DX_FLOAT32 || dtype == DX_FLOAT16 || dtype == DX_BOOL || dtype == DX_INT64 ||
           dtype == DX_INT32 || dtype == DX_INT8 || dtype == DX_UINT8;
}

static bool is_plain_tensor(cook *c, const dx_shape *shape)
{
    if (!dx_is_ranked(shape) || shape->presence != DX_PRESENT)
        spoil(c, "has a value that is no tensor of known rank");
    else if (!has_kernels(shape->dtype))
        spoil(c, "has a dtype that kernels do not handle");
    return !c->recipe->problem;
}

/* As a size, it would have to be known on the host although it lies on the device. */
static bool is_read_from(const dx_analysis *analysis, dx_expr element, const dx_value *value)
{
    const dx_origin *origin = dx_origin_of(analysis, element);
    return origin && origin->is_element && origin->value == value;
}

static int add_operand(cook *c, int index)
{
    dx_analysis *analysis = c->r.analysis;
    const dx_shape *shape = dx_operand(&c->r, index);
    if (!dx_has_operand(&c->r, index) || !is_plain_tensor(c, shape))
        return MISSING;
    /* What is moved or reduced keeps its dims. */
    bool may_be_scalar = index > 0 || !(c->motion->is_set || c->axes);
    dx_expr only = shape->element_count == 1 && may_be_scalar ? shape->elements[0] : DX_NO_EXPR;
    if (only && dx_dtype_is_float(shape->dtype) &&
        dx_real_at(analysis, only).kind == DX_REAL_CONSTANT)
        return add_number(c, dx_real_at(analysis, only).constant);
    if (only && !dx_dtype_is_float(shape->dtype) && dx_is_closed(analysis, only) &&
        !is_read_from(analysis, only, c->r.op->operands[index]))
        return add_size(c, dx_as_integer(c->r.env, only));
    return add(c,
               (dx_primitive){
                   .kind = DX_P_INPUT, .dtype = shape->dtype, .value = c->r.op->operands[index]},
               dx_dims_of(shape));
}

static int add_map(cook *c, dx_function function, int x, int y, int z)
{
    dx_primitive p = {.kind = DX_P_MAP,
                      .function = function,
                      .dtype = DX_INT64,
                      .operands = {x, y, z},
                      .operand_count = dx_functions[function].arity};
    dx_dims dims = {0};
    for (int i = 0; i < p.operand_count; i++) {
        if (p.operands[i] == MISSING)
            return spoil(c, "lacks an operand");
        const dx_primitive *operand = &c->recipe->at[p.operands[i]];
        if (dx_dtype_is_float(operand->dtype) && (i || function != DX_F_WHERE))
            p.dtype = DX_FLOAT32;
        dx_dims longer = operand->rank > dims.rank ? dims_of(operand) : dims;
        for (int back = 1; back <= operand->rank && back <= dims.rank; back++)
            longer.at[longer.rank - back] =
                dx_simplify(c->r.env, dx_broadcast(c->r.env, dx_dim(dims, -back),
                                                   operand->dims[operand->rank - back]));
        dims = longer;
    }
    if (function >= DX_F_DIV && p.dtype != DX_FLOAT32)
        return spoil(c, "has a kernel for floats only");
    if (function >= DX_F_EQUAL && function <= DX_F_NOT)
        p.dtype = DX_BOOL;
    return add(c, p, dims);
}

static int add_reduction(cook *c, dx_function function, int x)
{
    const dx_primitive *operand = &c->recipe->at[x];
    uint32_t axes = c->axes & ((1U << operand->rank) - 1);
    dx_primitive p = {.kind = DX_P_REDUCE,
                      .function = function,
                      .dtype = dx_dtype_is_float(operand->dtype) ? DX_FLOAT32 : DX_INT64,
                      .operands = {x},
                      .operand_count = 1,
                      .reduced = axes};
    return add(c, p, dx_reduce_dims(dims_of(operand), axes, true));
}

static int add_mean(cook *c, int x)
{
    dx_expr count = DX_ONE;
    for (int i = 0; i < c->recipe->at[x].rank; i++)
        count = c->axes >> i & 1 ? dx_mul(c->r.env, count, c->recipe->at[x].dims[i]) : count;
    return add_map(c, DX_F_DIV, add_reduction(c, DX_F_ADD, x), add_size(c, count), 0);
}

static int add_view(cook *c, dx_primitive_kind kind, int x, dx_dims dims)
{
    for (int i = 0; kind == DX_P_SLICE && i < dims.rank; i++)
        if (!c->motion->start[i] || !c->motion->step[i])
            return spoil(c, "starts at a place that is not known");
    if (kind != DX_P_RESHAPE && !c->motion->is_set)
        return spoil(c, "has axes that are not known");
    return add(c,
               (dx_primitive){.kind = kind,
                              .dtype = c->recipe->at[x].dtype,
                              .operands = {x},
                              .operand_count = 1,
                              .motion = c->motion},
               dims);
}

static int add_channels(cook *c, int x)
{
    dx_dims dims = dx_filled(dx_operand(&c->r, 0)->rank - 1, DX_ONE);
    dims.at[0] = c->recipe->at[x].rank ? c->recipe->at[x].dims[0] : DX_ONE;
    return c->recipe->at[x].rank > 1 || !dims.rank ? spoil(c, "has no plain channels")
                                                   : add_view(c, DX_P_RESHAPE, x, dims);
}

/* The formulas are the library's own, so nothing here looks for syntax errors. */

static int read_sum(cook *c);

static bool accept(cook *c, char token)
{
    c->at += strspn(c->at, " ");
    bool found = *c->at == token;
    c->at += found;
    return found;
}

static int read_call(cook *c, dx_span name)
{
    static const struct {
        const char *name;
        dx_function function;
    } reductions[] = {
        {"sum", DX_F_ADD}, {"prod", DX_F_MUL}, {"amin", DX_F_MIN}, {"amax", DX_F_MAX}};
    int x[DX_MAX_ARITY] = {0}, count = 0;
    do
        x[count++] = read_sum(c);
    while (count < DX_MAX_ARITY && accept(c, ','));
    accept(c, ')');
    if (x[0] == MISSING)
        return spoil(c, "lacks an operand");
    for (int f = 0; f < DX_FUNCTION_COUNT; f++)
        if (dx_span_is(name, dx_functions[f].name))
            return add_map(c, (dx_function)f, x[0], x[1], x[2]);
    for (size_t i = 0; i < DX_COUNT(reductions); i++)
        if (dx_span_is(name, reductions[i].name))
            return add_reduction(c, reductions[i].function, x[0]);
    if (dx_span_is(name, "mean") || dx_span_is(name, "channels"))
        return dx_span_is(name, "mean") ? add_mean(c, x[0]) : add_channels(c, x[0]);
    return add_view(c,
                    dx_span_is(name, "slice")       ? DX_P_SLICE
                    : dx_span_is(name, "transpose") ? DX_P_TRANSPOSE
                                                    : DX_P_RESHAPE,
                    x[0], dx_dims_of(c->result));
}

static int read_name(cook *c, dx_span name)
{
    const char *operands = "xyzuv", *operand = name.size == 1 ? strchr(operands, *name.data) : NULL;
    if (operand && dx_has_operand(&c->r, (int)(operand - operands)))
        return add_operand(c, (int)(operand - operands));
    for (const dx_attribute *a = c->r.op->attributes; a; a = a->next)
        if (dx_span_is(name, a->name) && a->count == 1 && a->kind <= DX_ATTRIBUTE_FLOATS)
            return a->kind == DX_ATTRIBUTE_INTS ? add_size(c, dx_int(c->r.env, a->ints[0]))
                                                : add_number(c, a->floats[0]);
    return MISSING;
}

/* By hand, since strtod depends on the host's locale. */
static int read_number(cook *c)
{
    double digits = 0, scale = 0;
    for (; (*c->at >= '0' && *c->at <= '9') || *c->at == '.'; c->at++) {
        scale = *c->at == '.' ? 1 : 10 * scale;
        digits = *c->at == '.' ? digits : 10 * digits + (*c->at - '0');
    }
    return scale > 0 ? add_number(c, digits / scale) : add_size(c, DX_SMALL((int)digits));
}

static int read_factor(cook *c)
{
    if (accept(c, '-'))
        return add_map(c, DX_F_NEG, read_factor(c), 0, 0);
    dx_span name = {c->at, strspn(c->at, "abcdefghijklmnopqrstuvwxyz_")};
    c->at += name.size;
    int found;
    if (name.size) {
        found = accept(c, '(') ? read_call(c, name) : read_name(c, name);
    } else if (accept(c, '(')) {
        found = read_sum(c);
        accept(c, ')');
    } else {
        found = read_number(c);
    }
    int fallback = accept(c, '?') ? read_factor(c) : MISSING;
    return found == MISSING ? fallback : found;
}

static int read_product(cook *c)
{
    int left = read_factor(c);
    for (bool times; (times = accept(c, '*')) || accept(c, '/');)
        left = add_map(c, times ? DX_F_MUL : DX_F_DIV, left, read_factor(c), 0);
    return left;
}

static int read_sum(cook *c)
{
    int left = read_product(c);
    for (bool plus; (plus = accept(c, '+')) || accept(c, '-');)
        left = add_map(c, plus ? DX_F_ADD : DX_F_SUB, left, read_product(c), 0);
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

static bool start_cooking(cook *c)
{
    const dx_op *op = c->r.op;
    dx_analysis *analysis = c->r.analysis;
    const dx_formula *formula = formula_of(op->def->type);
    /* Before opset 7, ONNX's own ops broadcast in another way. Other domains count from 1. */
    bool is_legacy = op->version < 7 && !strchr(op->def->type, '.');
    if (!formula || !op->result_count || is_legacy || analysis->rules.items[op->def->id].custom)
        return spoil(c, "is opaque") != MISSING;
    for (uint32_t i = 1; i < op->result_count; i++)
        if (dx_is_used(&op->results[i]))
            spoil(c, "has more than one result in use");
    c->result = dx_current_shape(analysis, op->results);
    dx_motion *motion = dx_arena_zeroed(&analysis->arena, sizeof *motion);
    if (!motion || !is_plain_tensor(c, c->result) || !dx_rehearse_rule(analysis, op, motion))
        return false;
    c->motion = motion;
    c->axes = motion->reduced;
    c->at = formula->choose ? formula->choose(&c->r, formula->text, &c->axes) : formula->text;
    if (!c->at || c->r.stopped)
        spoil(c, "is opaque with these attributes");
    else if (strncmp(c->at, "reshape(", 8) == 0 && c->at[9] != ')' && !motion->is_set)
        spoil(c, "has axes that are not known");
    return !c->recipe->problem;
}

void dx_read_recipe(dx_analysis *analysis, const dx_op *op, dx_recipe *recipe)
{
    cook c = {.r = {.env = analysis->env, .op = op, .analysis = analysis, .is_onlooker = true},
              .recipe = recipe};
    recipe->count = 0;
    recipe->problem = NULL;
    int last = start_cooking(&c) ? read_sum(&c) : MISSING;
    if (last == MISSING || recipe->count == DX_MAX_RECIPE)
        spoil(&c, "is too intricate");
    if (recipe->problem)
        return;
    /* Between ops, float16 keeps the precision of float32. A bare operand is a cast. */
    bool keeps_precision = dx_dtype_is_float(c.result->dtype) &&
                           recipe->at[last].kind >= DX_P_MAP &&
                           dx_dtype_is_float(recipe->at[last].dtype);
    recipe->at[recipe->count++] =
        (dx_primitive){.kind = DX_P_MAP,
                       .function = DX_F_COPY,
                       .dtype = keeps_precision ? DX_FLOAT32 : c.result->dtype,
                       .operands = {last},
                       .operand_count = 1,
                       .rank = c.result->rank,
                       .dims = c.result->dims};
}

bool dx_is_view(const dx_recipe *recipe)
{
    return !recipe->problem && recipe->count == 3 && recipe->at[0].kind == DX_P_INPUT &&
           recipe->at[1].kind == DX_P_RESHAPE;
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
