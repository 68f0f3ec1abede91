/* Axes that the graph needs to be of one size. A size that is baked into an op stood for the free
 * dim of any axis that its own meets. */
#include "passes/dynamic/dynamic.h"

enum {
    MAX_SYMBOLS = 8,    /* In a dim that is compared with another by its symbols. */
    MAX_FREE_SIZES = 64 /* That are told apart among those that had one size. */
};

typedef struct size_list {
    dx_expr size;
    struct size_list *next;
} size_list;

dx_axis_class *dx_class_of(dx_dynamic *d, const dx_value *value, int axis)
{
    dx_tracked *tracked = dx_track(d, value);
    if (!tracked->classes)
        tracked->classes = dx_arena_zeroed(
            &d->edit.arena, (size_t)dx_dims_of(tracked->source).rank * sizeof *tracked->classes);
    dx_axis_class *class = tracked->classes ? &tracked->classes[axis] : &d->no_class;
    for (; class->parent; class = class->parent)
        class->parent = class->parent->parent ? class->parent->parent : class->parent;
    return class;
}

static void unite(dx_axis_class *a, dx_axis_class *b)
{
    if (a != b)
        b->parent = a;
}

/* A constant may serve several ops that have nothing else in common. */
static void unite_by_labels(dx_dynamic *d, const dx_op *op)
{
    const dx_axes *axes = &d->axes[op->id];
    struct {
        const dx_value *value;
        int axis;
    } first[DX_LABEL_COUNT] = {0};
    for (uint32_t i = 0; i < op->result_count + op->operand_count; i++) {
        bool is_result = i < op->result_count;
        const dx_value *value = is_result ? &op->results[i] : op->operands[i - op->result_count];
        const dx_labels *labels =
            is_result ? &axes->results[i] : &axes->operands[i - op->result_count];
        dx_dims dims = dx_source_dims(d, value);
        for (int axis = 0; axis < labels->rank - labels->added && !value->constant; axis++) {
            int label = labels->of[labels->added + axis];
            if (!label || dims.at[axis] == DX_ONE)
                continue;
            if (!first[label].value) {
                first[label].value = value;
                first[label].axis = axis;
            } else if (dx_source_dims(d, first[label].value).at[first[label].axis] ==
                       dims.at[axis]) {
                unite(dx_class_of(d, first[label].value, first[label].axis),
                      dx_class_of(d, value, axis));
            }
        }
    }
}

/* An axis passes through a reshape if it and all before it keep their sizes. */
static void unite_through_reshape(dx_dynamic *d, const dx_op *op)
{
    dx_dims from = dx_source_dims(d, op->operands[0]), to = dx_source_dims(d, op->results);
    for (int i = 0; i < from.rank && !op->operands[0]->constant; i++)
        for (int j = 0; j < to.rank; j++)
            if (from.at[i] == to.at[j] && to.at[j] != DX_ONE &&
                dx_size_product(d, from, 0, i) == dx_size_product(d, to, 0, j))
                unite(dx_class_of(d, op->operands[0], i), dx_class_of(d, op->results, j));
}

void dx_find_classes(dx_dynamic *d)
{
    for (uint32_t i = 0; i < d->order.count && dx_is_going(d); i++) {
        const dx_op *op = d->order.items[i];
        if (dx_reshape_traits(op))
            unite_through_reshape(d, op);
        else if (d->axes[op->id].results)
            unite_by_labels(d, op);
    }
}

void dx_note_free_size(dx_dynamic *d, const dx_value *value, int axis, dx_expr size)
{
    dx_axis_class *class = dx_class_of(d, value, axis);
    class->size = class->size ? class->size : size;
    void **list = dx_memo(d, DX_MEMO_FREE_SIZES, &dx_track(d, value)->source->dims[axis], 1);
    const size_list *known = *list;
    int count = 0;
    for (; known && known->size != size; known = known->next)
        count++;
    if (!known && count < MAX_FREE_SIZES)
        *list = dx_arena_copy(&d->edit.arena, &(size_list){size, *list}, sizeof(size_list));
}

static bool has_symbols_of(dx_context *ctx, dx_expr size, dx_expr like)
{
    dx_expr own[MAX_SYMBOLS], allowed[MAX_SYMBOLS];
    size_t count = dx_expr_symbols(ctx, size, own, MAX_SYMBOLS), shared = 0,
           allowed_count = dx_expr_symbols(ctx, like, allowed, MAX_SYMBOLS);
    for (size_t i = 0; i < count && i < MAX_SYMBOLS; i++)
        for (size_t j = 0; j < allowed_count && j < MAX_SYMBOLS; j++)
            shared += own[i] == allowed[j];
    return shared == count;
}

int dx_find_free_sizes(dx_dynamic *d, dx_expr source, dx_expr like, dx_expr *size)
{
    int count = 0;
    for (const size_list *known = *dx_memo(d, DX_MEMO_FREE_SIZES, &source, 1); known && count < 2;
         known = known->next) {
        if (!like || has_symbols_of(d->edit.ctx, known->size, like)) {
            *size = known->size;
            count++;
        }
    }
    return count;
}
