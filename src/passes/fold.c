/* Shape folding.
 *
 * The ops are taken in order, with the facts that earlier ops have found. An op that requires
 * something new of the inputs is one of the model's checks, and stays. */
#include "passes/fold.h"

#include "dimexpr/store.h"

#include <dimex/fold.h>

/* The marks of an op. */
enum {
    CHECKS = 1,   /* It requires something that no earlier op does. */
    COMPUTES = 2, /* Its result is a shape, or like one. */
    NEEDED = 4,   /* Such an op, which an earlier fold has left in use. */
    RESIZES = 8   /* It is the identity if it keeps its operand's shape. */
};

enum {
    MAX_COST = 64 /* Counted, of the ops behind one shape. */
};

dx_dims dx_dims_so_far(const dx_folder *f, const dx_value *value)
{
    const dx_shape *shape = dx_first_shape(f->edit.analysis, value);
    dx_dims dims = shape ? dx_dims_of(shape) : DX_SCALAR;
    for (int i = 0; i < dims.rank; i++)
        dims.at[i] = dx_simplify(f->env, dims.at[i]);
    return dims;
}

static dx_name *source_entry(dx_folder *f, dx_expr size)
{
    return dx_names_intern(&f->sources, &f->edit.arena, (const char *)&size, sizeof size);
}

const dx_size_source *dx_source_of_size(dx_folder *f, dx_expr size)
{
    const dx_name *entry = source_entry(f, size);
    return entry ? entry->meaning : NULL;
}

static void offer_sizes(dx_folder *f, dx_value *tensor)
{
    /* An assignment can change its dims. */
    dx_dims dims = tensor->is_overwritten ? DX_SCALAR : dx_dims_so_far(f, tensor);
    for (int axis = 0;
         axis < dims.rank && dx_first_shape(f->edit.analysis, tensor)->presence == DX_PRESENT;
         axis++) {
        dx_name *entry = dx_is_small(dims.at[axis]) ? NULL : source_entry(f, dims.at[axis]);
        if (entry && !entry->meaning)
            entry->meaning = dx_arena_copy(&f->edit.arena, &(dx_size_source){tensor, axis},
                                           sizeof(dx_size_source));
    }
}

static uint8_t marks_of(const dx_folder *f, const dx_op *op)
{
    return op && op->id < f->op_count ? f->marks[op->id] : 0;
}

/* How many ops but constants would stay for this value alone, at most `budget`. With `keep`, they
 * now do. */
static int cost_of(dx_folder *f, const dx_value *value, int budget, bool keep)
{
    const dx_op *op = value ? value->op : NULL;
    if (!op || (marks_of(f, op) & (CHECKS | NEEDED | COMPUTES)) != COMPUTES || !op->operand_count ||
        budget <= 0)
        return 0;
    f->marks[op->id] |= keep ? NEEDED : 0;
    int cost = 1;
    for (uint32_t i = 0; i < op->operand_count; i++)
        cost += cost_of(f, op->operands[i], budget - cost, keep);
    return cost;
}

static bool feeds_tensor_op(dx_folder *f, const dx_value *value)
{
    dx_users users = dx_users_of(value);
    for (uint32_t i = 0; i < users.count; i++)
        if ((marks_of(f, users.items[i]) & (COMPUTES | CHECKS)) != COMPUTES)
            return true;
    return false;
}

static void fold_known(dx_folder *f, dx_value *value, const dx_known_tensor *tensor)
{
    dx_name *entry = dx_tensor_entry(f, tensor);
    dx_value *same = tensor->is_constant ? dx_fold_constant(f, tensor, value) : NULL;
    same = same || !entry ? same : entry->meaning;
    bool is_needed = feeds_tensor_op(f, value);
    if (!tensor->is_constant && is_needed) {
        dx_value *minimal =
            dx_minimal_form(f, tensor, cost_of(f, same ? same : value, MAX_COST, false));
        same = minimal ? minimal : same;
    }
    same = same ? same : value;
    if (entry && (same != value || !tensor->is_constant || !dx_dtype_is_float(tensor->dtype)))
        entry->meaning = same;
    if (is_needed)
        cost_of(f, same, MAX_COST, true);
    dx_redirect_uses(value, same, true);
}

static bool only_resizes(dx_folder *f, const dx_op *op)
{
    dx_traits traits = op->result_count && dx_op_operand(op, 0) ? dx_traits_of(op) : 0;
    if (!(traits & DX_MOVES_AXES))
        return traits & DX_RESIZES;
    dx_motion motion = {0};
    const dx_shape *result = dx_dry_run_rule(f->edit.analysis, op, &motion);
    for (int i = 0; result && i < result->rank; i++)
        if (motion.step[i] ? motion.step[i] != DX_ONE : motion.from[i] != i)
            return false;
    return result && motion.is_set;
}

static bool keeps_shape(const dx_folder *f, const dx_op *op)
{
    const dx_shape *x = dx_first_shape(f->edit.analysis, op->operands[0]),
                   *y = dx_first_shape(f->edit.analysis, op->results);
    if (!x || !y || !dx_is_ranked(x) || x->rank != y->rank || x->dtype != y->dtype || !x->dtype)
        return false;
    dx_dims before = dx_dims_so_far(f, op->operands[0]), after = dx_dims_so_far(f, op->results);
    for (int i = 0; i < before.rank; i++)
        if (dx_eq(f->env, before.at[i], after.at[i]) != DX_TRUE)
            return false;
    return true;
}

static void fold_op(dx_folder *f, dx_op *op)
{
    f->edit.op = op;
    bool checks = f->marks[op->id] & CHECKS;
    if (!checks) /* Its facts, if any, are assumptions, which are kept. */
        dx_replay_facts(f->edit.analysis, op, f->env, &f->learned);
    /* Two equal values do not stay equal if one is overwritten. */
    bool is_pinned = dx_has_pinned_result(&f->edit, op);
    bool may_go = !checks && !is_pinned && op->result_count && !dx_is_graph_output(op->results) &&
                  !op->results->is_overwritten;
    dx_known_tensor tensor;
    if (may_go && op->result_count == 1 && dx_read_known(f, op->results, &tensor)) {
        fold_known(f, op->results, &tensor);
    } else if (may_go && f->marks[op->id] & RESIZES && keeps_shape(f, op) &&
               !op->operands[0]->is_overwritten) {
        dx_redirect_uses(op->results, op->operands[0], true);
    } else {
        if (f->edit.build->simplify_op && !is_pinned)
            f->edit.build->simplify_op(f, checks);
        dx_replay_facts(f->edit.analysis, op, f->env, &f->learned);
        for (uint32_t i = 0; i < op->result_count; i++)
            offer_sizes(f, &op->results[i]);
    }
}

/* A list counts if it only leads to shapes, so its users must have their marks. */
static bool computes_shape(dx_folder *f, const dx_op *op)
{
    const dx_shape *result =
        op->result_count == 1 ? dx_first_shape(f->edit.analysis, op->results) : NULL;
    return result && !op->results->is_overwritten &&
           (result->elements ||
            (result->kind == DX_SHAPE_SEQUENCE && dx_has_role(dx_traits_of(op), DX_VIEWED, 1) &&
             !feeds_tensor_op(f, op->results)));
}

static void mark_ops(dx_folder *f, dx_op_list order, uint8_t *live)
{
    dx_analysis *analysis = f->edit.analysis;
    for (uint32_t i = 0; i < dx_guards_of(analysis).count; i++) {
        const dx_guard *guard = &dx_guards_of(analysis).items[i];
        const dx_op *op = dx_guard_owner(analysis, guard);
        if (op && guard->kind == DX_GUARD_REQUIRED && live[op->id])
            f->marks[op->id] |= CHECKS;
        else if (op && guard->kind == DX_GUARD_ASSUMED && dx_is_closed(analysis, guard->condition))
            dx_keep_guard(analysis, guard);
    }
    for (uint32_t i = order.count; i-- > 0;) {
        const dx_op *op = order.items[i];
        f->marks[op->id] |=
            (computes_shape(f, op) ? COMPUTES : 0) | (only_resizes(f, op) ? RESIZES : 0);
    }
}

static void fold_in_order(dx_folder *f, dx_op_list order)
{
    const dx_block *top = f->edit.graph->top;
    dx_replay_facts(f->edit.analysis, NULL, f->env, &f->learned);
    for (uint32_t i = 0; i < top->inputs.count; i++)
        offer_sizes(f, top->inputs.items[i]);
    for (uint32_t i = 0; i < order.count && !f->edit.ctx->out_of_memory; i++)
        fold_op(f, (dx_op *)order.items[i]);
}

static uint8_t *live_ops(dx_folder *f)
{
    uint8_t *live = dx_arena_zeroed(&f->edit.arena, f->edit.graph->op_count);
    for (uint32_t i = 0; live && i < f->op_count; i++)
        live[i] = f->marks[i] & CHECKS;
    if (live)
        dx_mark_live_ops(f->edit.graph, live);
    return live;
}

static void fold_ops(dx_folder *f)
{
    dx_analysis *analysis = f->edit.analysis;
    f->op_count = dx_graph_of(analysis)->op_count;
    f->marks = dx_arena_zeroed(&f->edit.arena, f->op_count);
    f->env = dx_env_new(dx_analysis_context(analysis));
    dx_op_list order = dx_schedule(dx_graph_of(analysis), false);
    uint8_t *live = f->marks && f->env ? live_ops(f) : NULL;
    if (live) {
        mark_ops(f, order, live);
        fold_in_order(f, order);
        live = live_ops(f);
    }
    if (live && !dx_analysis_context(analysis)->out_of_memory)
        dx_erase_dead_ops(f->edit.graph, live);
    free(order.items);
    dx_env_free(f->env);
}

/* The folded graph rests on the sizes that the facts fix, so its inputs must say them. If one is
 * pinned, the facts stay to say so. */
static void fix_inputs(dx_editor *e)
{
    dx_analysis *analysis = e->analysis;
    const dx_block *top = e->graph->top;
    bool needs_facts = false;
    for (uint32_t i = 0; i < top->inputs.count; i++) {
        dx_value *input = top->inputs.items[i];
        dx_dims dims = dx_dims_of(dx_current_shape(analysis, input));
        bool changes = false;
        for (int axis = 0; input->type && axis < dims.rank && axis < input->type->rank; axis++) {
            dims.at[axis] = dx_is_small(dims.at[axis]) ? dims.at[axis] : input->type->dims[axis];
            changes |= dims.at[axis] != input->type->dims[axis];
        }
        needs_facts |= changes && dx_is_pinned(e, input);
        if (changes && !dx_is_pinned(e, input))
            (void)dx_value_set_type(input, input->type->dtype, dims.rank, dims.at);
    }
    if (!needs_facts)
        dx_retract_fixed_sizes(analysis);
    e->status = dx_analysis_infer_all(analysis);
}

dx_status dx_pass_fold(dx_analysis *analysis)
{
    dx_folder f = {.edit = dx_begin_edit(analysis)};
    dx_status *status = &f.edit.status;
    f.edit.shares_constants = f.edit.sharpens_types = true;
    while (*status == DX_OK && (*status = dx_analysis_infer_all(analysis)) == DX_OK &&
           dx_inline_branches(&f.edit))
        continue;
    dx_find_pinned(&f.edit, NULL);
    if (*status == DX_OK)
        fix_inputs(&f.edit);
    if (*status == DX_OK)
        fold_ops(&f);
    dx_names_free(&f.tensors);
    dx_names_free(&f.sources);
    dx_names_free(&f.parts);
    return dx_end_edit(&f.edit);
}
