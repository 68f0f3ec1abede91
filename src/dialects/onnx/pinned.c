/* onnxruntime runs ONNX's shape inference when it loads a model, from the annotations and constants
 * that it finds. In the places that this file lists, a sharper result changes what the model does.
 * That inference goes forward, so it is enough to leave all that leads to them as it was. */
#include "dialects/onnx/pinned.h"

#include "dialects/onnx/reshape_fusion.h"
#include "ir/rewrite.h"

enum {
    BRANCHES_MAY_DIFFER = 11, /* The opset from which those of an If may give different shapes. */
    TAKES_NEGATIVE_AXES = 11,
    DROPS_LAST_WINDOW = 22 /* That from which ONNX's inference does so too. */
};

typedef struct pinner {
    dx_analysis *analysis;
    bool *pinned;
    DX_VEC(const dx_value *) pending;
} pinner;

static void pin(pinner *p, const dx_value *value)
{
    if (value && !p->pinned[value->id] &&
        dx_vec_push(dx_analysis_context(p->analysis), p->pending, value))
        p->pinned[value->id] = true;
}

static void pin_operands(void *p, dx_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        pin(p, op->operands[i]);
}

static void pin_outputs_of_blocks(pinner *p, const dx_op *op)
{
    for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
        for (uint32_t i = 0; a->kind == DX_ATTRIBUTE_BLOCK && i < a->block->outputs.count; i++)
            pin(p, a->block->outputs.items[i]);
}

static void pin_ancestors(pinner *p)
{
    while (p->pending.count) {
        const dx_value *value = p->pending.items[--p->pending.count];
        if (value->op) {
            pin_operands(p, value->op);
            pin_outputs_of_blocks(p, value->op);
        } else if (value->block->parent && !value->constant) {
            pin_operands(p, value->block->parent);
        }
    }
}

const dx_shape *dx_onnx_shape(dx_analysis *analysis, const dx_value *value)
{
    if (value && value->constant)
        dx_infer_leaf(analysis, value);
    return dx_stored_shape(analysis, value) ? dx_current_shape(analysis, value) : NULL;
}

static bool takes_any_shape(const dx_op *op)
{
    return dx_onnx_is(op, "Identity") || dx_onnx_is(op, "Constant") || dx_onnx_is(op, "Cast") ||
           dx_onnx_is(op, "Shape");
}

/* A block is checked even if it never runs, and one that is invalid keeps the model from loading.
 */
static void check_idle_block(pinner *p, const dx_block *block)
{
    dx_expr runs = dx_block_condition(p->analysis, block);
    bool is_ruled_out = runs && dx_is_refuted(dx_env_of(p->analysis), runs); /* By a later op. */
    for (uint32_t i = 0; i < block->ops.count; i++) {
        if ((is_ruled_out || !dx_has_run(p->analysis, block->ops.items[i])) &&
            !takes_any_shape(block->ops.items[i])) {
            dx_visit_ops(block, pin_operands, p);
            if (block->inputs.count)
                pin_operands(p, block->parent);
            return;
        }
    }
}

bool dx_have_one_shape(const dx_shape *a, const dx_shape *b)
{
    return a && b && dx_is_ranked(a) && a->rank == b->rank &&
           (!a->rank || memcmp(a->dims, b->dims, (size_t)a->rank * sizeof *a->dims) == 0);
}

/* What is known of one branch of an early If is taken to hold for the other. */
static void check_if(pinner *p, const dx_op *op)
{
    const dx_block *then = dx_op_get_block(op, "then_branch"),
                   *otherwise = dx_op_get_block(op, "else_branch");
    for (uint32_t i = 0; op->version < BRANCHES_MAY_DIFFER && i < op->result_count; i++)
        if (!dx_have_one_shape(dx_onnx_shape(p->analysis, dx_block_output(then, i)),
                               dx_onnx_shape(p->analysis, dx_block_output(otherwise, i))))
            pin(p, &op->results[i]);
}

static bool declares_its_fixed_sizes(const dx_type *declared, const dx_shape *shape)
{
    if (!shape || !declared || !dx_is_ranked(shape) || declared->rank != shape->rank)
        return false;
    for (int i = 0; i < shape->rank; i++)
        if ((dx_is_small(shape->dims[i]) || dx_is_small(declared->dims[i])) &&
            declared->dims[i] != shape->dims[i])
            return false;
    return true;
}

/* The stacked result tells, unless its rank is unknown. */
static bool may_make_no_trip(const pinner *p, const dx_op *op, uint32_t stacked)
{
    const dx_shape *shape = dx_onnx_shape(p->analysis, &op->results[stacked]);
    return !shape || !dx_is_ranked(shape) || !shape->rank ||
           !dx_at_least(dx_env_of(p->analysis), shape->dims[0], 1);
}

/* After no trips, a stacked result has the rank and the sizes that were inferred for the body's
 * output, and 0 for the others. */
static void check_loop(pinner *p, const dx_op *op)
{
    const dx_block *body = dx_op_get_block(op, "body");
    for (uint32_t i = 0; i < op->result_count; i++) {
        const dx_value *item = dx_block_output(body, i + 1);
        if (item && i + 2 >= body->inputs.count && may_make_no_trip(p, op, i) &&
            !declares_its_fixed_sizes(item->type, dx_onnx_shape(p->analysis, item)))
            pin(p, item);
    }
}

static bool has_element(const pinner *p, const dx_value *value, int64_t least, int64_t greatest)
{
    const dx_shape *shape = dx_onnx_shape(p->analysis, value);
    for (size_t i = 0; i < dx_shape_element_count(shape); i++) {
        int64_t element;
        if (dx_int_value(dx_env_of(p->analysis), dx_shape_element(shape, i), &element) &&
            element >= least && element <= greatest)
            return true;
    }
    return false;
}

static bool has_integer(const dx_op *op, const char *name, int64_t least, int64_t greatest)
{
    size_t count = 0;
    const int64_t *list = dx_op_get_ints(op, name, &count);
    for (size_t i = 0; i < count; i++)
        if (list[i] >= least && list[i] <= greatest)
            return true;
    return false;
}

static bool has_text(const dx_op *op, const char *name, const char *prefix)
{
    const dx_attribute *text = dx_find_attribute(op, name);
    return text && text->kind == DX_ATTRIBUTE_STRINGS && text->count &&
           strncmp(text->strings[0], prefix, strlen(prefix)) == 0;
}

/* The optimiser makes a Slice of such a Gather, which is wrong if the range crosses 0. */
static bool gathers_negative_range(const pinner *p, const dx_op *gather)
{
    const dx_op *range = dx_value_op(dx_op_operand(gather, 1));
    if (!range || !dx_onnx_is(range, "Range"))
        return false;
    dx_env *env = dx_env_of(p->analysis);
    for (uint32_t i = 0; i < range->operand_count; i++) {
        dx_expr bound = dx_shape_element(dx_onnx_shape(p->analysis, range->operands[i]), 0);
        if (bound && dx_at_most(env, bound, -1))
            return true;
    }
    return false;
}

/* The kernel skips an empty part, whatever its other dims are. */
static bool joins_unlike_parts(const pinner *p, const dx_op *concat)
{
    size_t count = 0;
    const int64_t *axis = dx_op_get_ints(concat, "axis", &count);
    if (!count)
        return false;
    int rank = DX_UNKNOWN_RANK;
    dx_expr fixed[DX_MAX_RANK] = {0};
    for (uint32_t i = 0; i < concat->operand_count; i++) {
        const dx_shape *part = dx_onnx_shape(p->analysis, concat->operands[i]);
        if (!part || !dx_is_ranked(part))
            continue;
        if (rank >= 0 && rank != part->rank)
            return true;
        rank = part->rank;
        for (int j = 0; j < rank; j++) {
            if (j == *axis || j - rank == *axis || !dx_is_small(part->dims[j]))
                continue;
            if (fixed[j] && fixed[j] != part->dims[j])
                return true;
            fixed[j] = part->dims[j];
        }
    }
    return false;
}

static bool is_pool(const dx_op *op)
{
    return dx_onnx_is(op, "MaxPool") || dx_onnx_is(op, "AveragePool") || dx_onnx_is(op, "LpPool");
}

/* The optimiser gives these a blocked layout once it knows the channels, and has none for 0. */
static bool has_no_channels(const pinner *p, const dx_op *op)
{
    return (is_pool(op) || dx_onnx_is(op, "GlobalMaxPool") || dx_onnx_is(op, "GlobalAveragePool") ||
            dx_onnx_is(op, "Conv")) &&
           dx_shape_dim(dx_onnx_shape(p->analysis, dx_op_result(op, 0)), 1) == DX_ZERO;
}

/* It runs only as long as its operands are not known in advance. */
static bool is_fragile(const pinner *p, const dx_op *op)
{
    if (dx_onnx_is(op, "Concat"))
        return joins_unlike_parts(p, op);
    if (dx_onnx_is(op, "Flatten"))
        return op->version < TAKES_NEGATIVE_AXES && has_integer(op, "axis", INT64_MIN, -1);
    if (has_no_channels(p, op))
        return true;
    return dx_onnx_is(op, "Reshape") && has_integer(op, "allowzero", 1, 1) &&
           has_element(p, dx_op_operand(op, 1), 0, 0) &&
           has_element(p, dx_op_operand(op, 1), -1, -1);
}

static bool shrinks_fixed_axis(const pinner *p, const dx_op *op)
{
    size_t count = 0;
    const int64_t *sizes = dx_op_get_ints(op, "output_shape", &count);
    const dx_shape *x = dx_onnx_shape(p->analysis, dx_op_operand(op, 0));
    for (size_t i = 0; i < count; i++) {
        dx_expr size = dx_shape_dim(x, (int)i - (int)count);
        if (dx_is_small(size) && sizes[i] < dx_small_value(size))
            return true;
    }
    return false;
}

static int64_t integer_at(const dx_op *op, const char *name, uint32_t index, int64_t fallback)
{
    size_t count = 0;
    const int64_t *list = dx_op_get_ints(op, name, &count);
    return index < count ? list[index] : fallback;
}

/* With ceil_mode, the kernel drops a last window that would start after the input. */
static bool may_drop_last_window(const pinner *p, const dx_op *pool)
{
    int axes = dx_shape_rank(dx_onnx_shape(p->analysis, dx_op_operand(pool, 0))) - 2;
    if (pool->version >= DROPS_LAST_WINDOW || !has_integer(pool, "ceil_mode", 1, 1))
        return false;
    for (uint32_t i = 0; (int)i < axes; i++) {
        int64_t stride = integer_at(pool, "strides", i, 1),
                size = integer_at(pool, "kernel_shape", i, 1);
        if (stride > 0 && size > 0 &&
            integer_at(pool, "pads", (uint32_t)axes + i, 0) > size - stride)
            return true;
    }
    return false;
}

/* ONNX's inference or the optimiser gives other sizes than the kernel does. A true annotation of
 * any later value could contradict them, so then all values are pinned. */
static bool is_misjudged(const pinner *p, const dx_op *op)
{
    enum {
        ENDS = 2,
        STEPS = 4
    };
    if (dx_onnx_is(op, "Slice"))
        return has_element(p, dx_op_operand(op, STEPS), INT64_MIN, -1) &&
               (has_element(p, dx_op_operand(op, ENDS), INT32_MAX, INT32_MAX) ||
                has_element(p, dx_op_operand(op, ENDS), INT64_MAX, INT64_MAX));
    if (dx_onnx_is(op, "Gather"))
        return gathers_negative_range(p, op);
    if (dx_onnx_is(op, "ConvTranspose"))
        return shrinks_fixed_axis(p, op);
    if (dx_onnx_is(op, "NonZero"))
        return dx_shape_rank(dx_onnx_shape(p->analysis, dx_op_operand(op, 0))) == 0;
    if (dx_onnx_is(op, "Resize"))
        return has_text(op, "keep_aspect_ratio_policy", "not_") &&
               has_integer(op, "axes", INT64_MIN, -1);
    if (is_pool(op))
        return (has_text(op, "auto_pad", "SAME") && has_integer(op, "dilations", 2, INT64_MAX)) ||
               may_drop_last_window(p, op);
    return false;
}

static void check_op(void *user, dx_op *op)
{
    pinner *p = user;
    if (!dx_has_run(p->analysis, op))
        return;
    for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
        if (a->kind == DX_ATTRIBUTE_BLOCK)
            check_idle_block(p, a->block);
    if (dx_onnx_is(op, "If"))
        check_if(p, op);
    else if (dx_onnx_is(op, "Loop"))
        check_loop(p, op);
    else if (dx_reshape_fusion_risk(p->analysis, op) == DX_RISK_FROM_SIZES)
        pin_operands(p, op);
    else if (is_fragile(p, op))
        pin(p, dx_op_result(op, 0));
    else if (is_misjudged(p, op))
        memset(p->pinned, true, dx_graph_of(p->analysis)->value_count * sizeof *p->pinned);
}

void dx_onnx_pin_values(dx_analysis *analysis, dx_op *const *ops, uint32_t count, bool *pinned)
{
    pinner p = {.analysis = analysis, .pinned = pinned};
    for (uint32_t i = 0; i < count; i++) {
        check_op(&p, ops[i]);
        for (const dx_attribute *a = ops[i]->attributes; ops[i]->has_blocks && a; a = a->next)
            if (a->kind == DX_ATTRIBUTE_BLOCK)
                dx_visit_ops(a->block, check_op, &p);
    }
    pin_ancestors(&p);
    free(p.pending.items);
    dx_pin_twins(analysis, pinned);
}

bool dx_is_stacked_by_loop(const dx_value *value)
{
    const dx_block *body = value->block;
    if (!value->op || !body->parent || !dx_onnx_is(body->parent, "Loop"))
        return false;
    for (uint32_t i = body->inputs.count - 1; i < body->outputs.count; i++)
        if (body->outputs.items[i] == value)
            return true;
    return false;
}
