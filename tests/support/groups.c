#include "support/groups.h"

#include <stdio.h>

enum {
    MAX_AXES = 5,
    MAX_ELEMENTS = 150000 /* Keeps the evaluator quick. */
};

const char *const tiled_programs[5] = {
    "Where(bool[a, 1], Gelu(Add(float16[a, b], float16[b])), Cast(int8[a, b], to=10))",
    "Softmax(Add(Mul(float32[a, b], 0.125), Cast(int64[b], to=1)))",
    "x = float16[b, a]; Sub(x, ReduceMean(x, [0]))",
    "ReduceSum(Mul(int32[b, a], int32[b, a]), [0])",
    "Add(Transpose(float16[b, a]), float16[b])",
};

typedef struct tensor {
    dx_value *value;
    dx_dtype dtype;
    int rank;
    dx_expr dims[MAX_AXES];
} tensor;

static dx_expr new_dim(sized_graph *g, int64_t size)
{
    char name[16];
    (void)snprintf(name, sizeof name, "n%zu_", g->count);
    ck_assert_uint_lt(g->count, MAX_SIZES);
    g->sizes[g->count] = size;
    return g->symbols[g->count++] = dx_expr_symbol(ctx, name, 0, INT64_MAX);
}

static int64_t size_of(const sized_graph *g, dx_expr dim)
{
    int64_t size = 0;
    if (dx_expr_evaluate(ctx, dim, g->symbols, g->sizes, g->count, &size) != DX_OK)
        ck_abort_msg("%s", dx_context_message(ctx));
    return size;
}

static tensor input(sized_graph *g, tensor like)
{
    char name[32];
    dx_block *top = dx_graph_block(g->graph);
    (void)snprintf(name, sizeof name, "x%zu", dx_block_input_count(top));
    like.value = dx_block_add_input(top, name, like.dtype, like.rank, like.dims);
    return like;
}

static dx_value *integers(sized_graph *g, const int64_t *list, int64_t count)
{
    return dx_block_add_constant(dx_graph_block(g->graph), NULL, DX_INT64, 1, &count, list);
}

/* The operands end at the first NULL. The result becomes t's value. */
static dx_op *apply(sized_graph *g, tensor *t, const char *type, dx_value *const operands[6])
{
    size_t count = 0;
    while (operands[count])
        count++;
    dx_op *op = dx_block_add_op(dx_graph_block(g->graph), type, NULL, operands, count, 1);
    ck_assert_msg(op, "%s", dx_context_message(ctx));
    t->value = dx_op_result(op, 0);
    return op;
}

#define APPLY(g, t, type, ...) apply(g, t, type, (dx_value *[6]){__VA_ARGS__})

static int random_axis(const tensor *t)
{
    return (int)random_between(0, t->rank - 1);
}

static void swap_axes(sized_graph *g, tensor *t, int i, int j)
{
    int64_t order[MAX_AXES] = {0, 1, 2, 3, 4};
    order[i] = j;
    order[j] = i;
    dx_op_set_ints(APPLY(g, t, "Transpose", t->value), "perm", order, (size_t)t->rank);
    dx_expr dim = t->dims[i];
    t->dims[i] = t->dims[j];
    t->dims[j] = dim;
}

static tensor transposed_input(sized_graph *g, tensor like)
{
    int i = random_axis(&like), j = random_axis(&like);
    tensor t = like;
    t.dims[i] = like.dims[j];
    t.dims[j] = like.dims[i];
    t = input(g, t);
    swap_axes(g, &t, i, j);
    return t;
}

static tensor sliced_input(sized_graph *g, tensor like)
{
    int64_t axis = random_axis(&like), step = PICK(((int64_t[]){1, 1, 2, -1})),
            margin = PICK(((int64_t[]){0, 1, 4, 8}));
    int64_t start = step < 0 ? -1 - margin : margin, end = step < 0 ? INT64_MIN : INT64_MAX;
    tensor t = like;
    if (step < 0 && !size_of(g, like.dims[axis])) /* Its start would be clamped to the first. */
        return input(g, like);
    t.dims[axis] =
        dx_expr_add(ctx, dx_expr_integer(ctx, margin),
                    dx_expr_mul(ctx, like.dims[axis], dx_expr_integer(ctx, llabs(step))));
    APPLY(g, &like, "Slice", input(g, t).value, integers(g, &start, 1), integers(g, &end, 1),
          integers(g, &axis, 1), integers(g, &step, 1));
    return like;
}

/* Some dims are 1, some are missing, and some are a symbol that may or may not be 1. */
static tensor broadcast_input(sized_graph *g, tensor like)
{
    tensor t = {.dtype = like.dtype};
    for (int i = (int)random_between(0, like.rank) / 2; i < like.rank; i++) {
        int64_t choice = random_between(0, 5);
        t.dims[t.rank++] = choice < 2 ? DX_ONE
                           : choice == 2
                               ? new_dim(g, random_between(0, 1) ? 1 : size_of(g, like.dims[i]))
                               : like.dims[i];
    }
    return input(g, t);
}

static dx_value *partner(sized_graph *g, tensor like)
{
    static tensor (*const ways[])(sized_graph *, tensor) = {input, broadcast_input, broadcast_input,
                                                            transposed_input, sliced_input};
    return (like.rank ? PICK(ways) : input)(g, like).value;
}

static bool is_float(const tensor *t)
{
    return dx_dtype_is_float(t->dtype);
}

static void add_unary(sized_graph *g, tensor *t)
{
    static const char *const types[] = {"Neg",  "Abs", "Relu", "Sigmoid",  "Tanh",     "Gelu",
                                        "Erf",  "Sin", "Cos",  "Floor",    "Softplus", "Round",
                                        "Ceil", "Exp", "Elu",  "HardSwish"};
    APPLY(g, t, types[random_between(0, is_float(t) ? COUNT(types) - 1 : 1)], t->value);
}

static void add_binary(sized_graph *g, tensor *t)
{
    static const char *const types[] = {"Add", "Sub", "Mul", "Min", "Max", "Div"};
    const char *type = types[random_between(0, is_float(t) ? 5 : 4)];
    APPLY(g, t, type, t->value, partner(g, *t));
}

static void add_mask(sized_graph *g, tensor *t)
{
    static const dx_dtype dtypes[] = {DX_BOOL, DX_INT8, DX_UINT8, DX_INT32, DX_INT64, DX_FLOAT32};
    tensor mask = *t;
    mask.dtype = PICK(dtypes);
    mask.value = partner(g, mask);
    if (mask.dtype != DX_BOOL) {
        const char *type = PICK(((const char *[]){"Less", "Equal", "GreaterOrEqual"}));
        APPLY(g, &mask, type, mask.value, partner(g, mask));
    }
    APPLY(g, t, "Where", mask.value, t->value, partner(g, *t));
}

static void add_cast(sized_graph *g, tensor *t)
{
    t->dtype =
        PICK(((dx_dtype[]){DX_FLOAT32, DX_FLOAT64, DX_FLOAT16, DX_BFLOAT16, DX_INT32, DX_INT64}));
    dx_op_set_int(APPLY(g, t, "Cast", t->value), "to", t->dtype);
}

static void add_view(sized_graph *g, tensor *t)
{
    if (t->rank < 2)
        return;
    int axis = random_axis(t);
    if (random_between(0, 1)) {
        swap_axes(g, t, axis, random_axis(t));
        return;
    }
    dx_op_set_int(APPLY(g, t, "Flatten", t->value), "axis", axis);
    dx_expr halves[2] = {DX_ONE, DX_ONE};
    for (int i = 0; i < t->rank; i++)
        halves[i >= axis] = dx_expr_mul(ctx, halves[i >= axis], t->dims[i]);
    *t = (tensor){t->value, t->dtype, 2, {halves[0], halves[1]}};
}

static void add_reduction(sized_graph *g, tensor *t)
{
    static const char *const types[] = {"ReduceSum", "ReduceMax", "ReduceMin", "ReduceMean",
                                        "ReduceL2"};
    tensor whole = *t;
    int64_t axes[MAX_AXES], count = 0;
    for (int i = 0, chosen = random_between(0, 1) ? t->rank - 1 : random_axis(t); i < t->rank; i++)
        if (i == chosen || !random_between(0, 3))
            t->dims[axes[count++] = i] = DX_ONE;
    const char *type = types[random_between(0, is_float(t) ? 4 : 2)];
    APPLY(g, t, type, t->value, integers(g, axes, count));
    if (!random_between(0, 2))
        return;
    if (!random_between(0, 2))
        dx_block_add_output(dx_graph_block(g->graph), t->value);
    APPLY(g, &whole, "Sub", whole.value, t->value);
    *t = whole;
}

static void add_normalization(sized_graph *g, tensor *t)
{
    tensor weights = {.dtype = t->dtype, .rank = 1, .dims = {t->dims[t->rank - 1]}};
    if (!is_float(t))
        return;
    if (random_between(0, 1) || !size_of(g, weights.dims[0])) /* No norm takes an empty row. */
        dx_op_set_int(APPLY(g, t, "Softmax", t->value), "axis", random_axis(t));
    else
        APPLY(g, t, "LayerNormalization", t->value, input(g, weights).value,
              input(g, weights).value);
}

static dx_expr plus(dx_expr dim, int64_t more)
{
    return dx_expr_add(ctx, dim, dx_expr_integer(ctx, more));
}

static bool has_room(const sized_graph *g, const tensor *t)
{
    int64_t count = 1;
    for (int i = 0; i < t->rank; i++)
        count *= size_of(g, t->dims[i]) + 1;
    return count < MAX_ELEMENTS / 2 && g->count < MAX_SIZES / 2;
}

static void add_concat(sized_graph *g, tensor *t)
{
    int axis = random_axis(t), own = (int)random_between(0, 1);
    if (!has_room(g, t))
        return;
    tensor other = *t;
    int64_t size = PICK(((int64_t[]){0, 1, 3, 4, 8}));
    other.dims[axis] = size && random_between(0, 1) ? dx_expr_integer(ctx, size) : new_dim(g, size);
    APPLY(g, &other, "Neg",
          random_between(0, 1) ? input(g, other).value : transposed_input(g, other).value);
    dx_value *parts[3] = {other.value, other.value, random_between(0, 2) ? NULL : t->value};
    parts[own] = t->value;
    dx_op_set_int(APPLY(g, t, "Concat", parts[0], parts[1], parts[2]), "axis", axis);
    t->dims[axis] =
        dx_expr_add(ctx, other.dims[axis],
                    dx_expr_mul(ctx, t->dims[axis], dx_expr_integer(ctx, parts[2] ? 2 : 1)));
}

/* The parts change places, as in a rotary embedding, or only one goes on. */
static void add_split(sized_graph *g, tensor *t)
{
    int axis = random_axis(t);
    int64_t first = PICK(((int64_t[]){1, 2, 4, 8})), at = axis;
    if (size_of(g, t->dims[axis]) < first)
        return;
    tensor sizes = *t, whole = *t;
    APPLY(g, &sizes, "Gather", dx_op_result(APPLY(g, &sizes, "Shape", t->value), 0),
          integers(g, &at, 1));
    APPLY(g, &sizes, "Sub", sizes.value, integers(g, &first, 1));
    dx_op_set_int(APPLY(g, &sizes, "Concat", integers(g, &first, 1), sizes.value), "axis", 0);
    dx_op *split = dx_block_add_op(dx_graph_block(g->graph), "Split", NULL,
                                   (dx_value *[]){t->value, sizes.value}, 2, 2);
    dx_op_set_int(split, "axis", axis);
    APPLY(g, t, "Neg", dx_op_result(split, 1));
    if (random_between(0, 1)) {
        dx_op_set_int(APPLY(g, t, "Concat", t->value, dx_op_result(split, 0)), "axis", axis);
        APPLY(g, t, "Add", t->value, whole.value);
        return;
    }
    t->dims[axis] = plus(t->dims[axis], -first);
    if (random_between(0, 1))
        dx_block_add_output(dx_graph_block(g->graph), dx_op_result(split, 0));
}

/* The tensor is the table. Some of the random indices are out of range for a short axis. */
static void add_gather(sized_graph *g, tensor *t)
{
    int axis = random_axis(t);
    if (!size_of(g, t->dims[axis]) || !has_room(g, t))
        return;
    tensor indices = {.dtype = PICK(((dx_dtype[]){DX_INT32, DX_INT64})),
                      .rank = 1,
                      .dims = {new_dim(g, PICK(((int64_t[]){1, 3, 8})))}};
    indices = input(g, indices);
    if (random_between(0, 1))
        APPLY(g, &indices, "Abs", indices.value);
    dx_op_set_int(APPLY(g, t, "Gather", t->value, indices.value), "axis", axis);
    t->dims[axis] = indices.dims[0];
}

static void add_pad(sized_graph *g, tensor *t)
{
    const char *mode = PICK(((const char *[]){"constant", "constant", "reflect", "edge"}));
    int64_t pads[2 * MAX_AXES] = {0};
    for (int left = 2; left && has_room(g, t); left--) {
        int axis = random_axis(t), side = (int)random_between(0, 1) * t->rank;
        int64_t pad = PICK(((int64_t[]){-1, 1, 4}));
        if (size_of(g, t->dims[axis]) <= (*mode == 'c' ? 0 : 8) || pads[axis + side] ||
            (pad < 0 && *mode != 'c'))
            continue;
        pads[axis + side] = pad;
        t->dims[axis] = plus(t->dims[axis], pad);
    }
    dx_value *fill = random_between(0, 1) ? input(g, (tensor){.dtype = t->dtype}).value : NULL;
    dx_op_set_string(APPLY(g, t, "Pad", t->value, integers(g, pads, 2 * (int64_t)t->rank), fill),
                     "mode", mode);
}

static void add_tile(sized_graph *g, tensor *t)
{
    int64_t repeats[MAX_AXES] = {1, 1, 1, 1, 1};
    int axis = random_axis(t);
    if (!has_room(g, t))
        return;
    repeats[axis] = random_between(2, 3);
    APPLY(g, t, "Tile", t->value, integers(g, repeats, t->rank));
    t->dims[axis] = dx_expr_mul(ctx, t->dims[axis], dx_expr_integer(ctx, repeats[axis]));
}

static void add_sibling(sized_graph *g, tensor *t)
{
    tensor other = *t;
    APPLY(g, &other, "Mul", input(g, other).value, partner(g, other));
    if (random_between(0, 1))
        (is_float(t) && random_between(0, 1) ? add_normalization : add_pad)(g, &other);
    dx_block_add_output(dx_graph_block(g->graph), other.value);
}

static tensor first_tensor(sized_graph *g)
{
    static const int64_t sizes[] = {0,  1,  1,  2,  3,  4,   5,   7,    8,    8,    12,   16,
                                    24, 31, 32, 33, 64, 127, 256, 1000, 1031, 4104, 9001, 40000};
    tensor t = {.dtype = PICK(((dx_dtype[]){DX_FLOAT32, DX_FLOAT32, DX_FLOAT16, DX_BFLOAT16,
                                            DX_FLOAT64, DX_INT32})),
                .rank = (int)random_between(1, 4)};
    for (int64_t i = t.rank, room = MAX_ELEMENTS; i-- > 0;) {
        int64_t size = PICK(sizes);
        while (size > room)
            size = PICK(sizes);
        room /= size ? size : 1;
        t.dims[i] = size && !random_between(0, 3) ? dx_expr_integer(ctx, size) : new_dim(g, size);
    }
    return t;
}

sized_graph random_graph(void)
{
    static void (*const steps[])(sized_graph *, tensor *) = {
        add_unary,  add_unary,     add_binary,    add_binary,        add_mask, add_cast,
        add_view,   add_reduction, add_reduction, add_normalization, add_view, add_concat,
        add_concat, add_split,     add_gather,    add_pad,           add_tile, add_sibling};
    sized_graph g = {.graph = keep_graph(dx_graph_new(ctx))};
    tensor t = first_tensor(&g);
    dx_value *first = partner(&g, t);
    APPLY(&g, &t, "Add", first, input(&g, t).value);
    for (int64_t left = random_between(1, 6); left > 0; left--) {
        dx_value *before = t.value;
        PICK(steps)(&g, &t);
        if (t.value != before && !random_between(0, 5))
            dx_block_add_output(dx_graph_block(g.graph), before);
    }
    dx_block_add_output(dx_graph_block(g.graph), t.value);
    bool allows_empty = random_between(0, 1);
    for (size_t i = 0; i < g.count; i++)
        allows_empty |= !g.sizes[i];
    dx_analysis_allow_empty_inputs(dx_graph_analysis(g.graph), allows_empty);
    return g;
}

sized_graph sized_program(const char *program, const int64_t sizes[4])
{
    sized_graph g = {.graph = build_program(program)};
    for (; g.count < 4; g.count++) {
        g.symbols[g.count] = parse((char[]){(char)('a' + g.count), 0});
        g.sizes[g.count] = sizes[g.count];
    }
    dx_analysis_allow_empty_inputs(dx_graph_analysis(g.graph), true);
    return g;
}

dx_status bind_sizes(dx_launcher *launcher, const sized_graph *graph)
{
    const dx_program *program = dx_launcher_program(launcher);
    int64_t arguments[4 * MAX_SIZES];
    ck_assert_uint_le(dx_program_parameter_count(program), COUNT(arguments));
    for (size_t i = 0; i < dx_program_parameter_count(program); i++)
        if (dx_expr_evaluate(ctx, dx_program_parameter(program, i), graph->symbols, graph->sizes,
                             graph->count, &arguments[i]) != DX_OK)
            arguments[i] = 1; /* The element of a tiny integer input. */
    return dx_launcher_bind(launcher, arguments);
}

planned plan_launches(const sized_graph *graph, dx_device *device, const dx_limits *limits)
{
    planned plan = {.fusion = dx_fusion_plan(dx_graph_analysis(graph->graph))};
    plan.launcher = plan.fusion && limits ? dx_launcher_within(plan.fusion, device, *limits)
                                          : dx_launcher_new(plan.fusion, device);
    if (!plan.launcher || bind_sizes(plan.launcher, graph) != DX_OK)
        ck_abort_msg("%s", dx_context_message(ctx));
    return plan;
}

void free_planned(planned plan)
{
    dx_launcher_free(plan.launcher);
    dx_fusion_free(plan.fusion);
}

const char *show_variant(int variant)
{
    dx_text text = {.ctx = ctx};
    dx_put_variant(&text, variant);
    return keep_text(dx_text_finish(&text));
}

/* PoCL and its compiler keep memory until the process ends. */
const char *__lsan_default_suppressions(void); /* NOLINT */
const char *__lsan_default_suppressions(void)  /* NOLINT */
{
    return "leak:libpocl\nleak:libLLVM\nleak:libclang-cpp\nleak:libOpenCL\nleak:libstdc++\n";
}

/* LeakSanitizer can crash at exit on the thread-local storage of a library that was loaded at run
 * time, whose size it only guesses. */
const char *__asan_default_options(void); /* NOLINT */
const char *__asan_default_options(void)  /* NOLINT */
{
    return "intercept_tls_get_addr=0";
}

dx_device *open_device(bool optimizes)
{
    /* Otherwise PoCL compiles again for each block size. */
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
    setenv("POCL_EXTRA_BUILD_FLAGS", optimizes ? "" : "-cl-opt-disable", 1); /* Twice as quick. */
    dx_device *device = dx_device_open(ctx, DX_BACKEND_OPENCL);
    if (!device)
        skip_test(dx_context_message(ctx));
    return device;
}
