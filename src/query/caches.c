/* Caches: the outputs that are one, and the dims that may be 0 because one starts empty. */
#include "analysis/notes.h"
#include "query/cost.h"

#include <dimex/sizes.h>

enum {
    MAX_TRIED = 3,         /* Each try infers the graph again. */
    MAX_WORK_PER_OP = 2000 /* In a try. Sizes that take more have not stayed as they were. */
};

typedef DX_VEC(dx_expr) expr_list;

typedef struct finder {
    dx_context *ctx;
    dx_arena arena;
    dx_names kept;    /* Dims that an output has as they are. */
    dx_names lengths; /* Those that may be the length of a cache. */
} finder;

/* Adds a dim to a set, or only looks for it. With a shape, where it stands counts too. */
static bool look_up(finder *f, dx_names *set, bool adds, dx_expr dim, const dx_shape *shape,
                    int axis)
{
    uint32_t key[] = {dim, shape ? shape->dtype : 0, shape ? (uint32_t)shape->rank : 0,
                      (uint32_t)axis};
    dx_name *name = dx_names_intern(set, &f->arena, (const char *)key, sizeof key);
    if (name && adds)
        name->meaning = f;
    return name && name->meaning;
}

static void free_finder(finder *f)
{
    dx_names_free(&f->kept);
    dx_names_free(&f->lengths);
    dx_arena_free(&f->arena);
}

static void note_summands(finder *f, dx_expr size)
{
    dx_expr_kind kind = dx_expr_get_kind(f->ctx, size);
    for (size_t i = 1; kind == DX_EXPR_SELECT && i <= 2; i++)
        note_summands(f, dx_expr_operand(f->ctx, size, i));
    for (size_t i = 0; kind == DX_EXPR_SUM && i < dx_expr_operand_count(f->ctx, size); i++)
        if (dx_expr_coefficient(f->ctx, size, i) == DX_ONE)
            look_up(f, &f->lengths, true, dx_expr_operand(f->ctx, size, i), NULL, 0);
    if (kind == DX_EXPR_SYMBOL)
        look_up(f, &f->kept, true, size, NULL, 0);
}

/* The dims that outputs have only as part of a sum. */
static void list_candidates(dx_analysis *analysis, expr_list *dims)
{
    const dx_block *top = dx_graph_of(analysis)->top;
    finder f = {top->graph->ctx, {.ctx = top->graph->ctx}};
    for (uint32_t i = 0; i < top->outputs.count; i++) {
        const dx_shape *shape = dx_analysis_get(analysis, top->outputs.items[i]);
        for (int axis = 0; axis < dx_shape_rank(shape); axis++)
            note_summands(&f, shape->dims[axis]);
    }
    for (uint32_t i = 0; i < dx_guards_of(analysis).count && dims->count < MAX_TRIED; i++) {
        dx_guard guard = dx_guards_of(analysis).items[i];
        dx_expr dim;
        if (guard.kind == DX_GUARD_DEFAULT &&
            dx_expr_symbols(f.ctx, guard.condition, &dim, 1) == 1 &&
            guard.condition == dx_le(dx_root_env(f.ctx), DX_ONE, dim) &&
            look_up(&f, &f.lengths, false, dim, NULL, 0) &&
            !look_up(&f, &f.kept, false, dim, NULL, 0))
            (void)dx_vec_push(f.ctx, *dims, dim);
    }
    free_finder(&f);
}

static void list_dims(dx_analysis *analysis, const dx_block *block, expr_list *list)
{
    dx_context *ctx = dx_analysis_context(analysis);
    for (uint32_t i = 0; i < block->ops.count; i++) {
        const dx_op *op = block->ops.items[i];
        for (uint32_t j = 0; j < op->result_count && dx_has_run(analysis, op); j++) {
            const dx_shape *shape = dx_current_shape(analysis, &op->results[j]);
            (void)dx_vec_push(ctx, *list, DX_SMALL(shape->rank));
            for (int axis = 0; axis < shape->rank; axis++)
                (void)dx_vec_push(ctx, *list, shape->dims[axis]);
        }
        DX_EACH_REGION (region, op)
            list_dims(analysis, region->block, list);
    }
}

/* Every rank and dim, and then how many ops are unchecked. */
static void summarise(dx_analysis *analysis, expr_list *list)
{
    list->count = 0;
    list_dims(analysis, dx_graph_of(analysis)->top, list);
    dx_note_list unchecked = dx_notes_of(analysis, DX_NOTE_UNCHECKED);
    (void)dx_vec_push(dx_analysis_context(analysis), *list, DX_SMALL(unchecked.count));
    free(unchecked.items);
}

dx_status dx_analysis_allow_empty_caches(dx_analysis *analysis)
{
    dx_status status = dx_analysis_infer_all(analysis);
    if (status != DX_OK)
        return status;
    expr_list dims = {0}, before = {0}, after = {0};
    uint64_t most_work = MAX_WORK_PER_OP * (uint64_t)dx_graph_of(analysis)->op_count +
                         4 * dx_work_done(dx_env_of(analysis));
    list_candidates(analysis, &dims);
    if (dims.count)
        summarise(analysis, &before);
    for (uint32_t i = 0; i < dims.count && before.count; i++) {
        dx_let_be_empty(analysis, dims.items[i]);
        bool may_be_empty =
            dx_infers_all_within(analysis, most_work) &&
            !dx_at_least(dx_env_of(analysis), dx_simplify(dx_env_of(analysis), dims.items[i]), 1);
        if (may_be_empty)
            summarise(analysis, &after);
        if (!may_be_empty || after.count != before.count ||
            memcmp(after.items, before.items, before.count * sizeof(dx_expr)) != 0)
            dx_forbid_empty(analysis, dims.items[i]);
    }
    free(dims.items);
    free(before.items);
    free(after.items);
    return dx_analysis_infer_all(analysis);
}

/* A cache in a buffer of its own grows to the larger of two lengths. */
static bool adds_to_length(finder *f, const dx_shape *shape, int axis, dx_expr size, bool is_part)
{
    dx_expr_kind kind = dx_expr_get_kind(f->ctx, size);
    if (kind == DX_EXPR_SYMBOL)
        return is_part && look_up(f, &f->lengths, false, size, shape, axis);
    bool adds = false, is_choice = kind == DX_EXPR_SELECT;
    if (!is_choice && kind != DX_EXPR_SUM && kind != DX_EXPR_MAX)
        return false;
    for (size_t i = is_choice; i < dx_expr_operand_count(f->ctx, size); i++)
        adds |=
            (kind != DX_EXPR_SUM || dx_expr_coefficient(f->ctx, size, i) == DX_ONE) &&
            adds_to_length(f, shape, axis, dx_expr_operand(f->ctx, size, i), is_part || !is_choice);
    return adds;
}

/* With fixed sizes, only the op that makes an output can show that it extends an input. */
static bool extends_operand(dx_analysis *analysis, const dx_value *output, int axis)
{
    const dx_shape *shape = dx_current_shape(analysis, output);
    for (uint32_t i = 0; output->op && i < output->op->operand_count && i < DX_MAX_LIST; i++) {
        const dx_value *input = output->op->operands[i];
        const dx_shape *past = input && !input->op && !input->constant
                                   ? dx_current_shape(analysis, input)
                                   : &dx_absent_shape;
        bool extends =
            dx_is_ranked(past) && past->rank == shape->rank && past->dtype == shape->dtype &&
            dx_is_small(past->dims[axis]) && axis && axis < past->rank - 1 &&
            dx_proves_le(dx_env_of(analysis), DX_SMALL(dx_small_value(past->dims[axis]) + 1),
                         shape->dims[axis]);
        for (int other = 0; extends && other < shape->rank; other++)
            extends = other == axis || past->dims[other] == shape->dims[other];
        if (extends)
            return true;
    }
    return false;
}

dx_cache_list dx_find_caches(dx_analysis *analysis)
{
    const dx_block *top = dx_graph_of(analysis)->top;
    finder f = {top->graph->ctx, {.ctx = top->graph->ctx}};
    for (uint32_t i = 0; i < top->outputs.count; i++) {
        const dx_shape *shape = dx_analysis_get(analysis, top->outputs.items[i]);
        for (int axis = 0; axis < dx_shape_rank(shape); axis++)
            look_up(&f, &f.kept, true, shape->dims[axis], NULL, 0);
    }
    for (uint32_t i = 0; i < top->inputs.count; i++) {
        const dx_shape *shape = dx_analysis_get(analysis, top->inputs.items[i]);
        for (int axis = 0; axis < dx_shape_rank(shape); axis++)
            if (!look_up(&f, &f.kept, false, shape->dims[axis], NULL, 0))
                look_up(&f, &f.lengths, true, shape->dims[axis], shape, axis);
    }
    dx_cache_list caches = {0};
    for (uint32_t i = 0; i < top->outputs.count; i++) {
        const dx_value *output = top->outputs.items[i];
        const dx_shape *shape = dx_analysis_get(analysis, output);
        dx_cache cache = {output};
        int grown = 0;
        for (int axis = 0; axis < dx_shape_rank(shape) && shape->rank >= 3; axis++) {
            if (adds_to_length(&f, shape, axis, shape->dims[axis], false) ||
                extends_operand(analysis, output, axis)) {
                cache.axis = axis;
                grown++;
            }
        }
        if (grown == 1)
            (void)dx_vec_push(f.ctx, caches, cache);
    }
    free_finder(&f);
    return caches;
}
