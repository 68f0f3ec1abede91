/* Summing what each op costs: in all, by its type, and by the prefix of its name. */
#include "query/cost.h"

#include "analysis/notes.h"

#include <dimex/sizes.h>

typedef enum value_role {
    UNREAD = 1 << 0, /* A weight that has not been charged to an op. */
    FIXED = 1 << 1   /* It follows from weights alone. */
} value_role;

typedef struct counter {
    dx_cost *cost;
    dx_analysis *analysis;
    dx_context *ctx;
    dx_env *env;
    size_t depth;
    uint8_t *roles;   /* By value. */
    dx_expr *weights; /* Likewise: their bytes. */
    dx_names stored;  /* Where weights lie in the file. Each call has a copy of its function. */
} counter;

/* Of one slice along an axis, or with -1 of the whole. DX_NO_EXPR if unknown. */
static dx_expr bytes_of(dx_env *env, const dx_shape *shape, int axis)
{
    int bits = dx_dtype_bits(shape->dtype);
    dx_expr size = bits && dx_is_ranked(shape) ? DX_SMALL(bits) : DX_NO_EXPR;
    for (int i = 0; i < shape->rank && size; i++)
        size = i == axis ? size : dx_mul(env, size, shape->dims[i]);
    return dx_ceil_div(env, size, DX_SMALL(8));
}

static void leave_out(counter *c, dx_measure measure, dx_omission omission)
{
    (void)dx_vec_push(c->ctx, c->cost->omissions[measure], omission);
}

/* Parts */

static void settle(dx_analysis *analysis, dx_tally *tally)
{
    dx_env *env = dx_env_of(analysis);
    const char *reason;
    if (tally->block)
        dx_accumulate(
            env, &tally->earlier,
            dx_over_all_runs(analysis, tally->block, dx_accumulated(env, &tally->latest), &reason));
    *tally = (dx_tally){tally->earlier};
}

static void add_to(counter *c, dx_tally *tally, const dx_block *block, dx_expr amount)
{
    if (!block->parent) {
        dx_accumulate(c->env, &tally->earlier, amount);
        return;
    }
    if (tally->block != block)
        settle(c->analysis, tally);
    tally->block = block;
    dx_accumulate(c->env, &tally->latest, amount);
}

/* The first few parts of a path, and never its last. */
static dx_span prefix_in(const char *name, char separator, size_t depth)
{
    const char *end = name;
    for (const char *next; depth && *end && (next = strchr(end + 1, separator)); depth--)
        end = next;
    return (dx_span){name, (size_t)(end - name)};
}

/* Some exporters only number their ops, but keep the paths of the weights. */
static dx_span prefix_of(const counter *c, const dx_op *op)
{
    dx_span prefix = prefix_in(op->name, '/', c->depth);
    for (uint32_t i = 0; !prefix.size && !strchr(op->name, '/') && i < op->operand_count; i++)
        if (op->operands[i] && c->weights[op->operands[i]->id])
            prefix = prefix_in(op->operands[i]->name, '.', c->depth);
    return prefix;
}

static void add_to_parts(counter *c, const dx_op *op, dx_measure measure, const dx_block *block,
                         dx_expr amount)
{
    dx_span names[] = {
        [DX_BY_TYPE] = {op->def->type, strlen(op->def->type)}, [DX_BY_PREFIX] = prefix_of(c, op)};
    for (int by = 0; by < DX_BREAKDOWN_COUNT && amount != DX_ZERO; by++) {
        dx_name *name =
            dx_names_intern(&c->cost->parts[by], &c->cost->arena, names[by].data, names[by].size);
        if (name && !name->meaning)
            name->meaning = dx_arena_zeroed(&c->cost->arena, sizeof(dx_part));
        if (name && name->meaning)
            add_to(c, &((dx_part *)name->meaning)->tallies[measure], block, amount);
    }
}

static void charge(counter *c, const dx_op *op, dx_measure measure, dx_expr each)
{
    const char *reason;
    if (each == DX_ZERO)
        return;
    if (!dx_over_all_runs(c->analysis, op->block, each, &reason)) {
        leave_out(
            c, measure,
            (dx_omission){op, reason, dx_is_known_at_top(c->analysis, each) ? each : DX_NO_EXPR});
        return;
    }
    add_to(c, &c->cost->whole.tallies[measure], op->block, each);
    add_to_parts(c, op, measure, op->block, each);
}

/* Weights, which count whether their block runs or not */

static bool is_weight_op(const dx_op *op)
{
    return !op->operand_count && op->result_count && !dx_declares_input(op) &&
           dx_traits_of(op) & (DX_EXTERNAL | DX_ON_HOST) && op->def->record.traits;
}

static const dx_tensor *tensor_of(const dx_value *value)
{
    const dx_tensor *tensor = value->constant;
    for (const dx_attribute *a = value->op ? value->op->attributes : NULL; a; a = a->next)
        tensor = a->kind == DX_ATTRIBUTE_TENSOR ? a->tensor : tensor;
    return tensor;
}

static dx_expr stored_bytes(counter *c, const dx_value *value)
{
    const dx_tensor *tensor = tensor_of(value);
    if (!tensor)
        return dx_has_run(c->analysis, value->op)
                   ? bytes_of(c->env, dx_current_shape(c->analysis, value), -1)
                   : DX_NO_EXPR;
    if (tensor->is_sparse || !dx_dtype_bits(tensor->dtype))
        return tensor->source.size ? dx_int(c->env, (int64_t)tensor->source.size) : DX_NO_EXPR;
    dx_expr bits = DX_SMALL(dx_dtype_bits(tensor->dtype));
    for (int i = 0; i < tensor->rank; i++)
        bits = dx_mul(c->env, bits, dx_int(c->env, tensor->dims[i]));
    return dx_ceil_div(c->env, bits, DX_SMALL(8));
}

static void note_weight(counter *c, const dx_value *value)
{
    dx_span source = tensor_of(value) ? tensor_of(value)->source : value->op->source;
    uint32_t known = c->stored.all.count;
    c->roles[value->id] = FIXED;
    if (source.size && value->block->parent &&
        dx_names_intern(&c->stored, &c->cost->arena, (const char *)&source.data,
                        sizeof source.data) &&
        c->stored.all.count == known)
        return;
    dx_expr bytes = stored_bytes(c, value);
    if (bytes) {
        c->weights[value->id] = bytes;
        c->roles[value->id] |= UNREAD;
        add_to(c, &c->cost->whole.tallies[DX_MEASURE_WEIGHTS], value->block->graph->top, bytes);
    } else if (value->op) {
        leave_out(c, DX_MEASURE_WEIGHTS, (dx_omission){value->op, "has a size that is not known"});
    }
}

static void find_weights(counter *c, const dx_block *block)
{
    for (uint32_t i = 0; i < block->constants.count; i++)
        if (block->constants.items[i]->constant) /* Not an input's default. */
            note_weight(c, block->constants.items[i]);
    for (uint32_t i = 0; i < block->ops.count; i++) {
        const dx_op *op = block->ops.items[i];
        if (is_weight_op(op))
            note_weight(c, op->results);
        DX_EACH_REGION (region, op)
            find_weights(c, region->block);
    }
}

static void charge_weights(counter *c, const dx_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const dx_value *operand = op->operands[i];
        if (operand && c->roles[operand->id] & UNREAD) {
            c->roles[operand->id] = FIXED;
            add_to_parts(c, op, DX_MEASURE_WEIGHTS, op->block->graph->top, c->weights[operand->id]);
        }
    }
}

/* Ops */

static void charge_flops(counter *c, const dx_op *op)
{
    const dx_op_def *def = op->def;
    const char *reason = NULL;
    if (!def->record.infer && !def->record.formula) {
        reason = def->host_rule ? "has a rule that does not say what it computes" : "has no rule";
    } else if (def->record.multiply_adds) {
        dx_rule r = {.env = c->env, .op = op, .analysis = c->analysis, .is_read_only = true};
        dx_expr flops = dx_mul(c->env, DX_SMALL(2), def->record.multiply_adds(&r));
        if (flops && !r.stopped)
            charge(c, op, DX_MEASURE_FLOPS, flops);
        else
            reason = "has products whose number is not known";
    }
    if (reason)
        leave_out(c, DX_MEASURE_FLOPS, (dx_omission){op, reason});
}

/* Weights are no activations, and nor are the sizes that the host works out. */
static dx_expr activation_bytes(counter *c, const dx_value *value)
{
    if (!value || c->roles[value->id] & FIXED)
        return DX_ZERO;
    const dx_shape *shape = dx_current_shape(c->analysis, value);
    if (shape->kind == DX_SHAPE_ABSENT || shape->elements)
        return DX_ZERO;
    if (shape->kind != DX_SHAPE_SEQUENCE)
        return bytes_of(c->env, shape, -1);
    dx_expr bytes = DX_ZERO;
    for (int i = 1; i <= shape->element_count; i++)
        bytes = dx_add(c->env, bytes, bytes_of(c->env, shape->items[i], -1));
    return shape->element_count
               ? bytes
               : dx_mul(c->env, shape->dims[0], bytes_of(c->env, shape->items[0], -1));
}

/* An op that may be a view is one if it only regroups tensors, or keeps their dtype and size. */
static bool is_view(counter *c, const dx_op *op)
{
    dx_traits traits = op->def->record.traits;
    if (traits & DX_ANY_RESHAPE)
        return true;
    if (!(traits & DX_VIEW_OF(0)) || !(traits & DX_PURE) || op->def->record.multiply_adds ||
        !op->operand_count || !op->operands[0] || !op->result_count)
        return false;
    const dx_shape *x = dx_current_shape(c->analysis, op->operands[0]),
                   *y = dx_current_shape(c->analysis, op->results);
    dx_expr bytes = bytes_of(c->env, x, -1);
    return x->kind == DX_SHAPE_SEQUENCE || y->kind == DX_SHAPE_SEQUENCE ||
           (bytes && x->dtype == y->dtype && bytes == bytes_of(c->env, y, -1));
}

static void charge_traffic(counter *c, const dx_op *op)
{
    dx_traits traits = op->def->record.traits;
    bool is_fixed = traits & DX_PURE && op->operand_count;
    dx_long_sum sum = {0};
    for (uint32_t i = 0; i < op->operand_count; i++) {
        is_fixed &= !op->operands[i] || c->roles[op->operands[i]->id] & FIXED;
        if (!dx_has_role(traits, DX_MEASURED, i))
            dx_accumulate(c->env, &sum, activation_bytes(c, op->operands[i]));
    }
    for (uint32_t i = 0; i < op->result_count; i++) {
        c->roles[op->results[i].id] |= is_fixed ? FIXED : 0;
        dx_expr written = activation_bytes(c, &op->results[i]);
        bool is_omitted = i && !*op->results[i].name && (*op->results[0].name || !written);
        dx_accumulate(c->env, &sum, is_omitted ? DX_ZERO : written);
    }
    dx_expr bytes = dx_accumulated(c->env, &sum);
    if (is_view(c, op) || (!op->result_count && traits))
        return;
    if (bytes)
        charge(c, op, DX_MEASURE_TRAFFIC, bytes);
    else
        leave_out(c, DX_MEASURE_TRAFFIC, (dx_omission){op, "has a tensor whose size is not known"});
}

static void count_block(counter *c, const dx_block *block);

/* A block that its op's rule has not inferred is either dead, or beyond that rule. */
static void count_regions(counter *c, const dx_op *op)
{
    bool is_followed = !op->def->host_rule && (dx_traits_of(op) & (DX_BRANCHES | DX_BODY) ||
                                               dx_trips_of(c->analysis, op).count);
    bool is_missed = false;
    DX_EACH_REGION (region, op) {
        const dx_block *block = region->block;
        if (block->ops.count && dx_has_run(c->analysis, block->ops.items[0]))
            count_block(c, block);
        else
            is_missed |= block->ops.count && !is_followed;
    }
    if (is_missed) {
        dx_omission omission = {op, "has a subgraph whose sizes are not known"};
        leave_out(c, DX_MEASURE_FLOPS, omission);
        leave_out(c, DX_MEASURE_TRAFFIC, omission);
    }
}

/* As a reduction's is, which says how to combine two elements. */
static bool has_scalar_regions(const dx_op *op)
{
    bool are_scalar =
        op->def->record.infer && !op->def->host_rule && op->def->record.traits == DX_PURE;
    DX_EACH_REGION (region, op)
        for (uint32_t i = 0; i < region->block->inputs.count; i++)
            are_scalar &=
                region->block->inputs.items[i]->type && !region->block->inputs.items[i]->type->rank;
    return are_scalar;
}

static void count_block(counter *c, const dx_block *block)
{
    for (uint32_t i = 0; i < block->ops.count && !c->ctx->out_of_memory; i++) {
        const dx_op *op = block->ops.items[i];
        if (is_weight_op(op) || dx_declares_input(op) || !dx_has_run(c->analysis, op))
            continue;
        bool is_plain = !op->has_blocks || has_scalar_regions(op);
        if (is_plain || op->def->record.multiply_adds) {
            charge_flops(c, op);
            charge_traffic(c, op);
        }
        charge_weights(c, op);
        if (!is_plain)
            count_regions(c, op);
    }
}

static void settle_part(dx_analysis *analysis, dx_part *part)
{
    for (int i = 0; part && i < DX_MEASURE_COUNT; i++) {
        settle(analysis, &part->tallies[i]);
        dx_env *env = dx_env_of(analysis);
        part->tallies[i].total = dx_present(env, dx_accumulated(env, &part->tallies[i].earlier));
    }
}

static void count_graph(dx_cost *cost, dx_cache_list caches, size_t depth)
{
    dx_analysis *analysis = cost->analysis;
    const dx_graph *graph = dx_graph_of(analysis);
    counter c = {cost, analysis, graph->ctx, dx_env_of(analysis), depth};
    c.roles = dx_arena_zeroed(&cost->arena, graph->value_count);
    c.weights = dx_arena_zeroed(&cost->arena, graph->value_count * sizeof *c.weights);
    if (!c.roles || !c.weights)
        return;
    find_weights(&c, graph->top);
    dx_names_free(&c.stored);
    count_block(&c, graph->top);
    settle_part(analysis, &cost->whole);
    for (int by = 0; by < DX_BREAKDOWN_COUNT; by++)
        for (uint32_t i = 0; i < cost->parts[by].all.count; i++)
            settle_part(analysis, cost->parts[by].all.items[i]->meaning);
    dx_long_sum growth = {0};
    for (uint32_t i = 0; i < caches.count; i++)
        dx_accumulate(c.env, &growth,
                      bytes_of(c.env, dx_current_shape(analysis, caches.items[i].output),
                               caches.items[i].axis));
    cost->cache_bytes = dx_present(c.env, dx_accumulated(c.env, &growth));
    cost->cache_count = caches.count;
}

/* The caches are found first, as numbers no longer show what was added to what. */
dx_cost *dx_cost_count(dx_analysis *analysis, const dx_sizes *sizes, size_t count, size_t depth)
{
    dx_context *ctx = analysis ? dx_analysis_context(analysis) : NULL;
    if (ctx && count && !sizes) {
        dx_fail(ctx, DX_ERROR_ARGUMENT, "the sizes are missing");
        return NULL;
    }
    dx_cost *cost = ctx ? dx_alloc_zeroed(ctx, 1, sizeof *cost) : NULL;
    if (!cost)
        return NULL;
    *cost = (dx_cost){
        analysis,
        dx_stated_fact_count(analysis),
        {.ctx = ctx},
    };
    dx_cache_list caches =
        dx_analysis_infer_all(analysis) == DX_OK ? dx_find_caches(analysis) : (dx_cache_list){0};
    dx_status status = dx_analysis_bind(analysis, sizes, count);
    status = status == DX_OK ? dx_analysis_infer_all(analysis) : status;
    if (status == DX_OK)
        count_graph(cost, caches, depth);
    free(caches.items);
    if (status == DX_OK && !ctx->out_of_memory)
        return cost;
    dx_cost_free(cost);
    return NULL;
}

void dx_cost_free(dx_cost *cost)
{
    if (!cost)
        return;
    if (dx_stated_fact_count(cost->analysis) > cost->callers_facts)
        dx_retract_facts(cost->analysis, cost->callers_facts);
    for (int i = 0; i < DX_MEASURE_COUNT; i++)
        free(cost->omissions[i].items);
    for (int i = 0; i < DX_BREAKDOWN_COUNT; i++)
        dx_names_free(&cost->parts[i]);
    dx_arena_free(&cost->arena);
    free(cost);
}

static dx_expr figure_of(const dx_part *part, dx_measure measure)
{
    return part && (unsigned)measure < DX_MEASURE_COUNT ? part->tallies[measure].total : DX_NO_EXPR;
}

dx_expr dx_cost_total(const dx_cost *cost, dx_measure measure)
{
    return figure_of(cost ? &cost->whole : NULL, measure);
}

dx_expr dx_cost_cache_bytes_per_token(const dx_cost *cost)
{
    return cost ? cost->cache_bytes : DX_NO_EXPR;
}

static const dx_name *part_at(const dx_cost *cost, dx_breakdown by, size_t index)
{
    return cost && (unsigned)by < DX_BREAKDOWN_COUNT && index < cost->parts[by].all.count
               ? cost->parts[by].all.items[index]
               : NULL;
}

const char *dx_cost_part_name(const dx_cost *cost, dx_breakdown by, size_t index)
{
    return part_at(cost, by, index) ? part_at(cost, by, index)->text : NULL;
}

dx_expr dx_cost_part(const dx_cost *cost, dx_breakdown by, size_t index, dx_measure measure)
{
    return figure_of(part_at(cost, by, index) ? part_at(cost, by, index)->meaning : NULL, measure);
}

const dx_op *dx_cost_left_out(const dx_cost *cost, dx_measure measure, size_t index,
                              const char **reason)
{
    if (!cost || (unsigned)measure >= DX_MEASURE_COUNT || index >= cost->omissions[measure].count)
        return NULL;
    if (reason)
        *reason = cost->omissions[measure].items[index].reason;
    return cost->omissions[measure].items[index].op;
}
