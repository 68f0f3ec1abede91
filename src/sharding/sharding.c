/* Sharding: carrying the splits of tensors from op to op.
 *
 * Through a reshape, a split of one axis is a split of another if as many elements lie before both,
 * and the devices' shares are equal: the axes have one size, or the mesh's axis divides both.
 * Through other ops it follows the labels of their axes. */
#include "passes/edit.h"
#include "sharding/labels.h"

/* The mappings with which one op runs. */
typedef struct placement {
    const int *operands[DX_MAX_LABELLED], *results[2];
    const int *splits; /* The mesh's axis for each label, or -1. NULL for a reshape. */
} placement;

typedef struct step {
    const dx_op *op;
    const dx_op_labels *labels; /* NULL for a reshape. */
} step;

struct dx_sharding {
    dx_analysis *analysis;
    dx_arena arena;
    const int64_t *mesh;
    size_t mesh_rank;
    const int **stated, **found; /* By value. */
    placement *placements;       /* By op. */
    uint32_t value_count, op_count;
    DX_VEC(step) steps;
    dx_status status;
};

dx_sharding *dx_sharding_new(dx_analysis *analysis, const int64_t *mesh, size_t mesh_rank)
{
    if (!analysis)
        return NULL;
    bool is_mesh = mesh && mesh_rank;
    for (size_t i = 0; is_mesh && i < mesh_rank; i++)
        is_mesh = mesh[i] >= 1;
    if (!is_mesh)
        dx_fail(dx_analysis_context(analysis), DX_ERROR_ARGUMENT,
                "a mesh needs axes of size 1 or more");
    dx_sharding *s = is_mesh ? dx_alloc_zeroed(dx_analysis_context(analysis), 1, sizeof *s) : NULL;
    if (!s)
        return NULL;
    *s = (dx_sharding){.analysis = analysis,
                       .arena.ctx = dx_analysis_context(analysis),
                       .mesh_rank = mesh_rank,
                       .value_count = dx_graph_of(analysis)->value_count,
                       .op_count = dx_graph_of(analysis)->op_count};
    s->mesh = dx_arena_copy(&s->arena, mesh, mesh_rank * sizeof *mesh);
    s->stated = dx_arena_zeroed(&s->arena, s->value_count * sizeof(int *));
    s->found = dx_arena_zeroed(&s->arena, s->value_count * sizeof(int *));
    s->placements = dx_arena_zeroed(&s->arena, s->op_count * sizeof *s->placements);
    if (!dx_analysis_context(analysis)->out_of_memory)
        return s;
    dx_sharding_free(s);
    return NULL;
}

void dx_sharding_free(dx_sharding *sharding)
{
    if (!sharding)
        return;
    dx_arena_free(&sharding->arena);
    free(sharding->steps.items);
    free(sharding);
}

static bool knows(const dx_sharding *s, const dx_value *value)
{
    return s && value && value->block->graph == dx_graph_of(s->analysis) &&
           value->id < s->value_count;
}

dx_status dx_sharding_set(dx_sharding *sharding, const dx_value *value, const int *mapping,
                          size_t rank)
{
    if (!sharding)
        return DX_ERROR_ARGUMENT;
    dx_context *ctx = dx_analysis_context(sharding->analysis);
    if (!knows(sharding, value) || (rank && !mapping))
        return dx_fail(ctx, DX_ERROR_ARGUMENT, "a mapping needs a value of the graph, and entries");
    const dx_shape *shape = dx_analysis_get(sharding->analysis, value);
    if (!shape)
        return ctx->status;
    if (dx_shape_rank(shape) < 0 || (size_t)shape->rank != rank)
        return dx_fail(ctx, DX_ERROR_ARGUMENT, "a mapping needs one entry for each known axis");
    for (size_t i = 0; i < rank; i++) {
        if (mapping[i] < -1 || (mapping[i] >= 0 && (size_t)mapping[i] >= sharding->mesh_rank))
            return dx_fail(ctx, DX_ERROR_ARGUMENT, "the mesh has no axis %d", mapping[i]);
        for (size_t j = 0; j < i; j++)
            if (mapping[i] >= 0 && mapping[i] == mapping[j])
                return dx_fail(ctx, DX_ERROR_ARGUMENT, "axis %d of the mesh splits two axes",
                               mapping[i]);
    }
    sharding->stated[value->id] = dx_arena_copy(&sharding->arena, mapping, rank * sizeof *mapping);
    return dx_memory_status(ctx);
}

const int *dx_sharding_get(const dx_sharding *sharding, const dx_value *value)
{
    if (!knows(sharding, value))
        return NULL;
    return sharding->stated[value->id] ? sharding->stated[value->id] : sharding->found[value->id];
}

static const placement *placement_of(const dx_sharding *s, const dx_op *op)
{
    static const placement nowhere;
    return knows(s, dx_op_result(op, 0)) ? &s->placements[op->id] : &nowhere;
}

const int *dx_sharding_operand(const dx_sharding *sharding, const dx_op *op, size_t index)
{
    const placement *p = placement_of(sharding, op);
    return index < DX_COUNT(p->operands) ? p->operands[index] : NULL;
}

const int *dx_sharding_result(const dx_sharding *sharding, const dx_op *op, size_t index)
{
    const placement *p = placement_of(sharding, op);
    return index < DX_COUNT(p->results) ? p->results[index] : NULL;
}

bool dx_sharding_is_partial(const dx_sharding *sharding, const dx_op *op, size_t mesh_axis)
{
    const int *splits = placement_of(sharding, op)->splits;
    for (int label = DX_FIRST_REDUCED; splits && label < DX_MAX_LABELS; label++)
        if (splits[label] >= 0 && (size_t)splits[label] == mesh_axis)
            return true;
    return false;
}

static bool holds(const dx_sharding *s, dx_expr condition)
{
    return dx_analysis_prove(s->analysis, condition) == DX_TRUTH_TRUE;
}

static bool splits_evenly(const dx_sharding *s, dx_expr size, int mesh_axis)
{
    dx_context *ctx = dx_analysis_context(s->analysis);
    dx_expr devices = dx_expr_integer(ctx, s->mesh[mesh_axis]);
    return holds(s, dx_expr_equal(ctx, dx_expr_mod(ctx, size, devices), DX_ZERO));
}

static bool splits_alike(const dx_sharding *s, dx_expr a, dx_expr b, int mesh_axis)
{
    return holds(s, dx_expr_equal(dx_analysis_context(s->analysis), a, b)) ||
           (splits_evenly(s, a, mesh_axis) && splits_evenly(s, b, mesh_axis));
}

static int rank_of(const dx_sharding *s, const dx_value *value)
{
    return dx_shape_rank(dx_analysis_get(s->analysis, value));
}

/* One more entry, a -1, stands before it: that makes it the mapping of its value's XShape. */
static int *replicated(dx_sharding *s, int rank)
{
    int *mapping = dx_arena_alloc(&s->arena, ((size_t)rank + 1) * sizeof *mapping);
    for (int i = 0; mapping && i <= rank; i++)
        mapping[i] = -1;
    return mapping ? mapping + 1 : NULL;
}

/* What remains of a mapping, and what that becomes. */
typedef struct carried {
    int *from, *to;
} carried;

static carried carry(dx_sharding *s, const dx_value *from, const int *mapping, const dx_value *to)
{
    const dx_shape *a = dx_analysis_get(s->analysis, from), *b = dx_analysis_get(s->analysis, to);
    if (!a || !b)
        return (carried){0};
    carried c = {replicated(s, a->rank), replicated(s, b->rank)};
    if (!c.from || !c.to)
        return (carried){0};
    for (int i = 0; i < a->rank; i++) {
        for (int j = 0; j < b->rank && mapping[i] >= 0 && c.from[i] < 0; j++)
            if (c.to[j] < 0 && splits_alike(s, a->dims[i], b->dims[j], mapping[i]) &&
                dx_analysis_range_products_equal(s->analysis, from, 0, i, to, 0, j) ==
                    DX_TRUTH_TRUE)
                c.from[i] = c.to[j] = mapping[i];
    }
    return c;
}

static bool is_gradient(const dx_op *op)
{
    return dx_traits_of(op) & DX_GRADIENT;
}

static void offer(dx_sharding *s, const dx_value *value, const int *mapping)
{
    if (value && !s->found[value->id])
        s->found[value->id] = mapping;
}

/* Records how the op runs, given the mappings of x and of the other shape: a result or a gradient.
 */
static void place(dx_sharding *s, const dx_op *op, const int *x, const int *other)
{
    placement *p = &s->placements[op->id];
    if (!x)
        return;
    if (!is_gradient(op)) {
        bool has_xshape = rank_of(s, dx_op_result(op, 1)) == rank_of(s, op->operands[0]) + 1;
        *p = (placement){{x}, {other, has_xshape ? x - 1 : NULL}};
    } else {
        const int *own = dx_sharding_get(s, op->operands[0]);
        int extra = rank_of(s, op->operands[0]) - rank_of(s, op->results);
        *p = (placement){{own ? own : extra == 0 || extra == 1 ? x - extra : NULL, other}, {x}};
    }
    for (size_t i = 0; i < 2; i++) {
        offer(s, dx_op_operand(op, i), p->operands[i]);
        offer(s, dx_op_result(op, i), p->results[i]);
    }
}

static void refuse_to_reshard(dx_sharding *s, const dx_op *op, int axis)
{
    dx_text label = {.ctx = dx_analysis_context(s->analysis)};
    dx_put_op_label_and_type(&label, op);
    s->status = dx_fail(label.ctx, DX_ERROR_CONTRADICTION,
                        "%.400s would have to reshard x: its gradient's shape cannot be split like "
                        "axis %d",
                        dx_text_view(&label), axis);
    dx_text_free(&label);
}

/* The gradient of a reshape follows x; the others follow the gradient that they are given. */
static void go_forward(dx_sharding *s, const dx_op *op)
{
    bool backward = is_gradient(op);
    const dx_value *source = op->operands[backward];
    const int *x = dx_sharding_get(s, op->operands[0]), *mapping = dx_sharding_get(s, source);
    int rank = rank_of(s, op->results), extra = rank_of(s, op->operands[0]) - rank;
    if (backward && dx_traits_of(op) & DX_RESHAPE && x && (extra == 0 || extra == 1)) {
        carried c = carry(s, op->results, x + extra, source);
        for (int i = 0; c.from && i < rank; i++)
            if (c.from[i] != x[i + extra])
                refuse_to_reshard(s, op, i);
        place(s, op, c.from, c.to);
    } else if (mapping) {
        carried c = carry(s, source, mapping, op->results);
        place(s, op, backward ? c.to : c.from, backward ? c.from : c.to);
    }
}

static void go_in_reverse(dx_sharding *s, const dx_op *op)
{
    bool backward = is_gradient(op);
    const int *mapping = dx_sharding_get(s, op->results);
    if (mapping) {
        carried c = carry(s, op->results, mapping, op->operands[backward]);
        place(s, op, backward ? c.from : c.to, backward ? c.to : c.from);
    }
}

/* The first split that is asked of a label stands, and a mesh's axis splits only one label. */
static void ask_split(const dx_op_labels *labels, int *splits, int label, int mesh_axis)
{
    if (label < 0 || mesh_axis < 0 || !(labels->splittable >> label & 1) || splits[label] >= 0)
        return;
    for (int other = 0; other < DX_MAX_LABELS; other++)
        if (splits[other] == mesh_axis)
            return;
    splits[label] = mesh_axis;
}

/* False if no operand has a say: one that is whole and has no labels, such as a scalar, has none.
 */
static bool follow_operands(dx_sharding *s, step at, int *splits)
{
    bool is_asked = false;
    for (uint32_t i = 0; i < at.op->operand_count; i++) {
        const int *mapping = dx_sharding_get(s, at.op->operands[i]);
        const dx_shape *shape = mapping ? dx_analysis_get(s->analysis, at.op->operands[i]) : NULL;
        for (int axis = 0; axis < dx_shape_rank(shape); axis++) {
            int label = at.labels->of[i][axis];
            bool is_averaged = at.labels->is_mean && label >= DX_FIRST_REDUCED;
            is_asked |= label != DX_UNLABELLED || mapping[axis] >= 0;
            if (mapping[axis] >= 0 &&
                (!is_averaged || splits_evenly(s, shape->dims[axis], mapping[axis])))
                ask_split(at.labels, splits, label, mapping[axis]);
        }
    }
    return is_asked;
}

static bool follow_result(dx_sharding *s, step at, int *splits)
{
    const int *mapping = dx_sharding_get(s, at.op->results);
    for (int axis = 0; mapping && axis < rank_of(s, at.op->results); axis++)
        ask_split(at.labels, splits, axis, mapping[axis]);
    return mapping != NULL;
}

static void place_by_labels(dx_sharding *s, step at, bool in_reverse)
{
    int splits[DX_MAX_LABELS];
    for (int label = 0; label < DX_MAX_LABELS; label++)
        splits[label] = -1;
    if (!(in_reverse ? follow_result : follow_operands)(s, at, splits))
        return;
    placement *p = &s->placements[at.op->id];
    p->results[0] = p->splits = dx_arena_copy(&s->arena, splits, sizeof splits);
    offer(s, at.op->results, p->results[0]);
    for (uint32_t i = 0; i < at.op->operand_count; i++) {
        int rank = rank_of(s, at.op->operands[i]), *mapping = rank < 0 ? NULL : replicated(s, rank);
        for (int axis = 0; mapping && axis < rank; axis++)
            mapping[axis] = at.labels->of[i][axis] < 0 ? -1 : splits[at.labels->of[i][axis]];
        p->operands[i] = mapping;
        offer(s, at.op->operands[i], mapping);
    }
}

static void collect_step(void *sharding, dx_op *op)
{
    dx_sharding *s = sharding;
    dx_context *ctx = dx_analysis_context(s->analysis);
    dx_op_labels labels;
    if (dx_reshape_traits(op)) {
        if (rank_of(s, op->results) >= 0 && rank_of(s, op->operands[is_gradient(op)]) >= 0)
            (void)dx_vec_push(ctx, s->steps, (step){op});
    } else if (dx_label_op(s->analysis, op, &labels)) {
        step labelled = {op, dx_arena_copy(&s->arena, &labels, sizeof labels)};
        if (labelled.labels)
            (void)dx_vec_push(ctx, s->steps, labelled);
    }
}

/* Returns whether it placed any op. */
static bool sweep(dx_sharding *s, bool in_reverse)
{
    bool placed = false;
    for (uint32_t i = 0; i < s->steps.count && s->status == DX_OK; i++) {
        step at = s->steps.items[in_reverse ? s->steps.count - 1 - i : i];
        if (s->placements[at.op->id].results[0])
            continue;
        if (at.labels)
            place_by_labels(s, at, in_reverse);
        else
            (in_reverse ? go_in_reverse : go_forward)(s, at.op);
        placed |= s->placements[at.op->id].results[0] != NULL;
    }
    return placed;
}

dx_status dx_pass_sharding(dx_sharding *sharding)
{
    dx_sharding *s = sharding;
    if (!s)
        return DX_ERROR_ARGUMENT;
    const dx_graph *graph = dx_graph_of(s->analysis);
    if (graph->value_count != s->value_count || graph->op_count != s->op_count)
        return dx_fail(graph->ctx, DX_ERROR_ARGUMENT,
                       "the graph has changed since dx_sharding_new");
    memset(s->found, 0, s->value_count * sizeof(int *));
    memset(s->placements, 0, s->op_count * sizeof *s->placements);
    s->steps.count = 0;
    s->status = dx_analysis_infer_all(s->analysis);
    if (s->status == DX_OK)
        dx_visit_ops(graph->top, collect_step, s);
    do
        (void)sweep(s, false);
    while (sweep(s, true));
    return s->status == DX_OK ? dx_memory_status(graph->ctx) : s->status;
}
