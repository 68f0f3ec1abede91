/* Shape folding.
 *
 * The ops are taken in order, with the facts that earlier ops have found. An op that requires
 * something new of the inputs is one of the model's checks, and stays. */
#include "passes/fold.h"

#include "analysis/notes.h"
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
    const dx_size_source *source = entry ? entry->meaning : NULL;
    return source && dx_is_in_sight(&f->edit, source->tensor) ? source : NULL;
}

static void offer_sizes(dx_folder *f, dx_value *tensor)
{
    /* An assignment can change its dims. */
    dx_dims dims = tensor->is_overwritten ? DX_SCALAR : dx_dims_so_far(f, tensor);
    for (int axis = 0;
         axis < dims.rank && dx_first_shape(f->edit.analysis, tensor)->presence == DX_PRESENT;
         axis++) {
        dx_name *entry = dx_is_small(dims.at[axis]) ? NULL : source_entry(f, dims.at[axis]);
        if (entry && !dx_source_of_size(f, dims.at[axis]))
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
    same = same || !entry || !dx_is_in_sight(&f->edit, entry->meaning) ? same : entry->meaning;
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

/* Those of a block hold only there, and its ops' shapes rest on them already. */
static void learn_facts(dx_folder *f, const dx_op *op)
{
    if (!op->block->parent)
        dx_replay_facts(f->edit.analysis, op, f->env, &f->learned);
}

static void fold_op(dx_folder *f, dx_op *op)
{
    f->edit.op = op;
    bool checks = f->marks[op->id] & CHECKS;
    if (!checks) /* Its facts, if any, are assumptions, which are kept. */
        learn_facts(f, op);
    /* Two equal values do not stay equal if one is overwritten. */
    bool is_pinned = dx_has_pinned_result(&f->edit, op);
    bool may_go = !checks && !is_pinned && op->result_count && !dx_is_output(op->results) &&
                  !op->results->is_overwritten;
    dx_known_tensor tensor;
    if (may_go && op->result_count == 1 && dx_read_known(f, op->results, &tensor) &&
        !(f->edit.build->may_be_optional && f->edit.build->may_be_optional(op->results))) {
        fold_known(f, op->results, &tensor);
    } else if (may_go && f->marks[op->id] & RESIZES && keeps_shape(f, op) &&
               !op->operands[0]->is_overwritten) {
        dx_redirect_uses(op->results, op->operands[0], true);
    } else {
        if (f->edit.build->simplify_op && !is_pinned)
            f->edit.build->simplify_op(f, checks);
        learn_facts(f, op);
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

/* What an op in a block requires is a guard outside it, or else the op counts as unchecked. */
static void mark_inner_checks(dx_folder *f, const uint8_t *live)
{
    dx_guard_span guards = dx_guards_of(f->edit.analysis);
    for (uint32_t i = 0; i < guards.count; i++) {
        const dx_op *op = guards.items[i].op;
        if (op && op->block->parent && guards.items[i].kind == DX_GUARD_REQUIRED && live[op->id])
            f->marks[op->id] |= CHECKS;
    }
    dx_note_list notes = dx_notes_of(f->edit.analysis, DX_NOTE_UNCHECKED);
    for (uint32_t i = 0; i < notes.count; i++)
        if (notes.items[i].op->block->parent && live[notes.items[i].op->id])
            f->marks[notes.items[i].op->id] |= CHECKS;
    free(notes.items);
}

static void mark_ops(dx_folder *f, dx_op_list order, const uint8_t *live)
{
    dx_analysis *analysis = f->edit.analysis;
    if (order.count > f->edit.graph->top->ops.count)
        mark_inner_checks(f, live);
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
    f->env = dx_env_new(f->edit.ctx);
    f->edit.op = NULL;
    f->learned = 0;
    if (!f->env)
        return;
    dx_replay_facts(f->edit.analysis, NULL, f->env, &f->learned);
    for (uint32_t i = 0; i < top->inputs.count; i++)
        offer_sizes(f, top->inputs.items[i]);
    for (uint32_t i = 0; i < order.count && !f->edit.ctx->out_of_memory; i++)
        fold_op(f, (dx_op *)order.items[i]);
    dx_env_free(f->env);
    dx_names *tables[] = {&f->tensors, &f->sources, &f->parts, &f->edit.constants};
    for (size_t i = 0; i < DX_COUNT(tables); i++) {
        dx_names_free(tables[i]);
        *tables[i] = (dx_names){0};
    }
}

/* NULL when out of memory. */
static uint8_t *live_ops(dx_folder *f, const dx_walk *walk, uint32_t *count)
{
    uint8_t *live = f->marks ? dx_arena_zeroed(&f->edit.arena, f->edit.graph->op_count) : NULL;
    for (uint32_t i = 0; live && i < f->op_count; i++)
        live[i] = f->marks[i] & CHECKS;
    *count = live ? dx_mark_live_ops(walk, live) : 0;
    return live;
}

/* A form that is shorter for one shape can cost more ops than it saves, if a later shape keeps the
 * old ones in use. Then folding starts again without new forms, and at last gives up. */
static void fold_ops(dx_folder *f, const dx_walk *walk)
{
    f->op_count = f->edit.graph->op_count;
    f->marks = dx_arena_zeroed(&f->edit.arena, f->op_count);
    uint32_t before, after;
    uint8_t *live = live_ops(f, walk, &before);
    if (!live)
        return;
    mark_ops(f, walk->order, live);
    dx_snapshot snapshot = dx_take_snapshot(&f->edit);
    for (int attempt = 0; attempt < 2; attempt++) {
        f->is_frugal = attempt > 0;
        fold_in_order(f, walk->order);
        if (f->may_grow || (live_ops(f, walk, &after) && after <= before))
            break;
        dx_restore(&f->edit, snapshot);
    }
    live = live_ops(f, walk, &after);
    if (live)
        dx_erase_dead_ops(walk, live);
}

static void lower_sequences(dx_editor *e, bool may_grow)
{
    dx_find_pinned(e, NULL);
    dx_walk walk = dx_walk_of(e);
    uint32_t before = dx_count_used_ops(e, &walk);
    dx_snapshot snapshot = dx_take_snapshot(e);
    for (int attempt = 0; attempt < 2; attempt++) {
        e->build->lower_sequences(e, walk.order.items, walk.order.count, attempt == 0);
        if (may_grow || e->graph->edit_count == snapshot.edit_count ||
            dx_count_used_ops(e, &walk) <= before)
            break;
        dx_restore(e, snapshot);
    }
    if (e->graph->edit_count != snapshot.edit_count) {
        dx_erase_unused_ops(e, &walk);
        dx_outdate_graph(e->graph);
        e->status = e->status == DX_OK ? dx_analysis_infer_all(e->analysis) : e->status;
    }
    free(walk.order.items);
}

/* The folded graph rests on the sizes that the facts fix, so its inputs must say them. If one is
 * pinned, the facts stay to say so, and the result is false. */
static bool fix_inputs(dx_editor *e)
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
    return !needs_facts;
}

static void fold_graph(dx_folder *f)
{
    dx_editor *e = &f->edit;
    dx_find_pinned(e, NULL);
    bool are_inputs_fixed = fix_inputs(e);
    if (e->status == DX_OK && e->build->lower_sequences)
        lower_sequences(e, f->may_grow);
    if (e->status != DX_OK)
        return;
    dx_find_pinned(e, NULL);
    dx_walk walk = dx_walk_of(e);
    e->shares_constants = true;
    fold_ops(f, &walk);
    free(walk.order.items);
    if (are_inputs_fixed || e->status != DX_OK)
        return;
    dx_outdate_graph(e->graph); /* What pinned them may be gone. */
    e->status = dx_analysis_infer_all(e->analysis);
    dx_find_pinned(e, NULL);
    if (e->status == DX_OK)
        fix_inputs(e);
}

dx_status dx_fold(dx_analysis *analysis, bool may_grow)
{
    dx_folder f = {.edit = dx_begin_edit(analysis), .may_grow = may_grow};
    dx_status *status = &f.edit.status;
    f.edit.sharpens_types = true;
    while (*status == DX_OK && (*status = dx_analysis_infer_all(analysis)) == DX_OK &&
           dx_inline_branches(&f.edit))
        continue;
    if (*status == DX_OK)
        fold_graph(&f);
    return dx_end_edit(&f.edit);
}

dx_status dx_pass_fold(dx_analysis *analysis)
{
    return dx_fold(analysis, false);
}
