/* Computing ahead of a run what does not depend on the inputs' contents.
 *
 * All such values are computed, each element with a bound on how far runtimes differ. Then, from
 * the last op to the first, a value that a remaining op needs becomes a constant if that bound is
 * small enough. Otherwise its own op remains. */
#include "passes/static.h"

#include <inttypes.h>

enum {
    BUDGET = 32 /* Times the limit on one constant, for all values of a sweep. */
};

/* Why an op on constants stays. */
typedef enum obstacle {
    NONE,
    TOO_LARGE,
    DISPUTED,
    UNSUPPORTED,
    DECLINED, /* Its evaluator does not take these operands, and a runtime may be as strict. */
    PINNED,
    OBSTACLE_COUNT
} obstacle;

typedef enum need {
    UNNEEDED,
    CLOSE,   /* To what any runtime computes. */
    EXACT,   /* A remaining op could magnify a difference. */
    COMPUTED /* A runtime could refuse the model if it saw a constant there. */
} need;

typedef struct constants {
    dx_editor *e;
    dx_arena arena;
    dx_array **arrays;  /* By value. */
    uint8_t *needs;     /* By value. */
    uint8_t *obstacles; /* By op. */
    size_t max_bytes, spent;
    need asked; /* By the op whose uses are being visited. */
} constants;

dx_value *dx_emit_array(dx_editor *e, const dx_array *array)
{
    dx_value *value =
        dx_block_add_constant(e->op->block, NULL, array->dtype, array->rank, array->dims, NULL);
    if (value)
        value->constant->data = dx_arena_copy(&e->graph->arena, array->bytes, dx_bytes_of(array));
    return value;
}

static bool only_measures(const dx_op *op, uint32_t operand)
{
    return dx_has_role(dx_traits_of(op), DX_MEASURED, operand);
}

static bool has_known_operands(const constants *c, const dx_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const dx_value *x = op->operands[i];
        dx_array sizes;
        if (x && !(only_measures(op, i) ? dx_read_static(c->e->analysis, x, &sizes)
                                        : x->constant || c->arrays[x->id]))
            return false;
    }
    const dx_shape *result = op->result_count ? dx_stored_shape(c->e->analysis, op->results) : NULL;
    return result && result->kind == DX_SHAPE_TENSOR && dx_traits_of(op) & DX_PURE &&
           !op->has_blocks;
}

static const dx_array *read_operand(constants *c, dx_evaluation *v, uint32_t index)
{
    const dx_value *x = v->r.op->operands[index];
    if (!x || c->arrays[x->id])
        return x ? c->arrays[x->id] : NULL;
    bool is_measured = only_measures(v->r.op, index);
    dx_array *array = dx_arena_alloc(&c->arena, sizeof *array);
    v->r.stopped |=
        !array || !(is_measured ? dx_read_static(c->e->analysis, x, array)
                                : dx_read_contents(c->e->graph, &c->arena, x->constant, array));
    if (!v->r.stopped && !is_measured)
        c->arrays[x->id] = array;
    return array;
}

static obstacle prepare_results(constants *c, dx_evaluation *v, const dx_evaluator *evaluator)
{
    const dx_op *op = v->r.op;
    for (uint32_t i = 0; i < op->result_count; i++) {
        dx_array *y = &v->results[i];
        v->is_sized = dx_read_static(c->e->analysis, &op->results[i], y);
        if (evaluator->sizes_itself)
            continue;
        if (!v->is_sized || !dx_dtype_info_of(y->dtype)->bytes)
            return UNSUPPORTED;
        if (dx_bytes_of(y) > c->max_bytes || (c->spent + dx_bytes_of(y)) / BUDGET > c->max_bytes)
            return TOO_LARGE;
        c->spent += dx_bytes_of(y);
        if (!dx_allocate_array(&c->arena, y))
            return TOO_LARGE;
    }
    return NONE;
}

static obstacle evaluate(constants *c, const dx_op *op, dx_arena *scratch)
{
    dx_analysis *analysis = c->e->analysis;
    const dx_evaluator *evaluator = c->e->build->for_static->evaluator_of(op);
    const dx_array **operands = dx_arena_zeroed(scratch, op->operand_count * sizeof(dx_array *));
    dx_evaluation v = {
        .r = {.env = dx_env_of(analysis), .op = op, .analysis = analysis, .is_read_only = true},
        .operands = operands,
        .results = dx_arena_zeroed(&c->arena, op->result_count * sizeof(dx_array)),
        .arena = &c->arena,
        .scratch = scratch,
        .variant = evaluator ? evaluator->variant : 0};
    obstacle found =
        evaluator && operands && v.results ? prepare_results(c, &v, evaluator) : UNSUPPORTED;
    if (found)
        return found;
    for (uint32_t i = 0; i < op->operand_count; i++)
        operands[i] = read_operand(c, &v, i);
    if (v.r.stopped)
        return UNSUPPORTED;
    evaluator->evaluate(&v);
    if (v.r.stopped || c->e->ctx->out_of_memory)
        return DECLINED;
    if (op->operand_count && dx_bytes_of(v.results) > c->max_bytes)
        return TOO_LARGE;
    for (uint32_t i = 0; i < op->result_count; i++)
        c->arrays[op->results[i].id] = &v.results[i];
    return NONE;
}

/* Close means to about three digits, of the element or of the tensor's scale up to 1. */
static bool meets(const dx_array *array, need needed)
{
    bool may_differ = needed == CLOSE && dx_dtype_is_float(array->dtype);
    double scale = 0, share = dx_dtype_info_of(array->dtype)->bytes == 2 ? 0x1p-6 : 0x1p-10;
    for (int64_t i = 0; may_differ && array->errors && i < array->count; i++)
        scale = fmax(scale, fmin(1, fabs(dx_array_get(array, i).real)));
    for (int64_t i = 0; needed && array->errors && i < array->count; i++) {
        dx_element x = dx_array_get(array, i);
        if (isinf(x.error) || x.error > (may_differ ? share * fmax(scale, fabs(x.real)) : 0))
            return false;
    }
    return true;
}

static void ask_for(void *user, const dx_value *value)
{
    constants *c = user;
    if (c->needs[value->id] < c->asked)
        c->needs[value->id] = (uint8_t)c->asked;
}

/* An output has to be the result of some op, so it stays one that only names a constant. */
static bool only_names_constant(const constants *c, const dx_op *op)
{
    const dx_value *x = op->operand_count == 1 ? op->operands[0] : NULL;
    const dx_array *y = c->arrays[op->results->id];
    return dx_is_output(op->results) &&
           (!op->operand_count ||
            (x && x->constant && dx_traits_of(op) & DX_RESIZES && x->constant->dtype == y->dtype &&
             dx_have_same_dims(c->arrays[x->id], y)));
}

/* Whether the contents of its operands could decide the size of a result. */
static bool may_take_sizes(const constants *c, const dx_op *op)
{
    dx_array sizes;
    return op->result_count && !op->has_blocks && !op->def->record.formula &&
           !dx_read_static(c->e->analysis, op->results, &sizes);
}

static void ask_for_operands(constants *c, const dx_walk *walk, const dx_op *op)
{
    obstacle found = c->obstacles[op->id];
    c->asked = found == DECLINED                                        ? COMPUTED
               : (found && found != TOO_LARGE) || may_take_sizes(c, op) ? EXACT
                                                                        : CLOSE;
    if (!dx_is_open(walk, op)) {
        dx_visit_uses(op, ask_for, c);
        return;
    }
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (op->operands[i])
            ask_for(c, op->operands[i]);
    DX_EACH_REGION (a, op)
        for (uint32_t i = 0; i < a->block->outputs.count; i++)
            ask_for(c, a->block->outputs.items[i]);
}

static bool may_go(constants *c, const dx_op *op)
{
    if (!op->result_count || !c->arrays[op->results->id])
        return false;
    for (uint32_t i = 0; i < op->result_count; i++) {
        const dx_value *y = &op->results[i];
        if (op->operand_count &&
            (c->needs[y->id] == COMPUTED || (c->needs[y->id] && dx_is_pinned(c->e, y))))
            c->obstacles[op->id] = PINNED;
        else if (!meets(c->arrays[y->id], c->needs[y->id]))
            c->obstacles[op->id] = DISPUTED;
    }
    return !c->obstacles[op->id] && !only_names_constant(c, op);
}

static void settle(constants *c, const dx_walk *walk)
{
    const dx_block *top = c->e->graph->top;
    c->asked = CLOSE;
    for (uint32_t i = 0; i < top->outputs.count; i++)
        ask_for(c, top->outputs.items[i]);
    bool *goes = dx_arena_zeroed(&c->arena, walk->order.count);
    for (uint32_t i = walk->order.count; goes && i-- > 0;)
        if (!(goes[i] = may_go(c, walk->order.items[i])))
            ask_for_operands(c, walk, walk->order.items[i]);
    for (uint32_t i = 0; goes && i < walk->order.count; i++) {
        dx_op *op = c->e->op = (dx_op *)walk->order.items[i];
        for (dx_value *y = op->results; goes[i] && y < op->results + op->result_count; y++)
            if (c->needs[y->id])
                dx_replace(c->e, y, dx_emit_array(c->e, c->arrays[y->id]));
    }
}

static void describe(const constants *c, const dx_walk *walk, obstacle which, dx_text *notes)
{
    static const char *const reasons[OBSTACLE_COUNT] = {
        [TOO_LARGE] = "the constants would be too large",
        [DISPUTED] = "runtimes may round or overflow differently",
        [UNSUPPORTED] = "dimex does not compute them",
        [DECLINED] = "dimex does not compute them for these operands",
        [PINNED] = "a runtime must not learn their values"};
    const dx_op *example = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < walk->order.count; i++) {
        if (c->obstacles[walk->order.items[i]->id] == which) {
            example = walk->order.items[i];
            count++;
        }
    }
    if (!example)
        return;
    dx_text_format(notes, "ops on constants stay where %s: ", reasons[which]);
    dx_put_op_label_and_type(notes, example);
    if (count > 1)
        dx_text_format(notes, " and %" PRIu32 " more", count - 1);
    dx_text_put(notes, "\n");
}

void dx_make_constants(dx_editor *e, const dx_walk *walk, size_t max_bytes, dx_text *notes)
{
    constants c = {.e = e, .arena.ctx = e->ctx, .max_bytes = max_bytes};
    c.arrays = dx_arena_zeroed(&c.arena, e->graph->value_count * sizeof(dx_array *));
    c.needs = dx_arena_zeroed(&c.arena, e->graph->value_count);
    c.obstacles = dx_arena_zeroed(&c.arena, e->graph->op_count);
    for (uint32_t i = 0; i < walk->order.count && !e->ctx->out_of_memory; i++) {
        const dx_op *op = walk->order.items[i];
        dx_arena scratch = {.ctx = e->ctx};
        if (has_known_operands(&c, op))
            c.obstacles[op->id] = (uint8_t)evaluate(&c, op, &scratch);
        dx_arena_free(&scratch);
    }
    if (!e->ctx->out_of_memory)
        settle(&c, walk);
    for (obstacle which = TOO_LARGE; which < OBSTACLE_COUNT && !e->ctx->out_of_memory; which++)
        describe(&c, walk, which, notes);
    dx_arena_free(&c.arena);
}
