/* A graph for one set of input shapes. */
#include "passes/fold.h"
#include "passes/static.h"

#include <dimex/fold.h>

enum {
    DEFAULT_MAX_BYTES = 16 << 20, /* A float32 mask for 2,048 tokens. */
    MAX_ROUNDS = 12               /* Real models are done after four. */
};

typedef enum sweep {
    MERGE,
    EVALUATE,
    SHORTEN,
    SWEEP_COUNT
} sweep;

static void put_open_dims(dx_analysis *analysis, dx_text *out, const dx_value *input)
{
    const dx_shape *shape = dx_current_shape(analysis, input);
    dx_array sizes;
    if (dx_read_static_shape(shape, &sizes))
        return;
    dx_text_put(out, out->bytes.count ? ", " : "");
    dx_put_value_label(out, input);
    dx_text_put(out, " is ");
    dx_print_shape(analysis, out, shape);
}

/* Changes nothing unless every input dim has a size. */
static dx_status prepare(dx_analysis *analysis)
{
    dx_editor e = dx_begin_edit(analysis);
    dx_text open = {.ctx = e.ctx};
    for (uint32_t i = 0; e.status == DX_OK && i < e.graph->top->inputs.count; i++)
        put_open_dims(analysis, &open, e.graph->top->inputs.items[i]);
    if (open.bytes.count)
        e.status = dx_fail(e.ctx, DX_ERROR_ARGUMENT,
                           "make-static needs a size for every input dim, but %.400s",
                           dx_text_view(&open));
    dx_text_free(&open);
    for (uint32_t i = 0; e.status == DX_OK && e.build->for_static && i < e.ops.count; i++) {
        e.op = e.ops.items[i];
        e.build->for_static->unpin(&e);
    }
    return dx_end_edit(&e);
}

static void shorten(dx_editor *e, const dx_walk *walk)
{
    for (uint32_t i = 0; i < walk->order.count; i++) {
        e->op = (dx_op *)walk->order.items[i];
        if (!e->op->result_count || dx_has_pinned_result(e, e->op) || e->op->def->host_rule ||
            !dx_is_of_known_version(e->op))
            continue;
        if (dx_is_used(e->op->results))
            dx_shorten_layout_chain(e);
        if (dx_is_used(e->op->results))
            e->build->for_static->shorten(e);
    }
}

static dx_status run_sweep(dx_analysis *analysis, sweep which, size_t max_bytes, dx_text *notes)
{
    dx_editor e = dx_begin_edit(analysis);
    dx_find_pinned(&e, NULL);
    if (e.status != DX_OK)
        return dx_end_edit(&e);
    dx_walk walk = dx_walk_of(&e);
    if (which == MERGE)
        dx_merge_equal_ops(&e, &walk);
    else if (which == EVALUATE)
        dx_make_constants(&e, &walk, max_bytes, notes);
    else
        shorten(&e, &walk);
    dx_erase_unused_ops(&e, &walk);
    free(walk.order.items);
    return dx_end_edit(&e);
}

static bool declares_sizes(const dx_value *input)
{
    for (int axis = 0; input->type && axis < input->type->rank; axis++)
        if (!dx_is_small(input->type->dims[axis]))
            return false;
    return true;
}

/* The first op on whose account the input is pinned. */
static const dx_op *find_pinner(dx_editor *e, const dx_value *input)
{
    uint32_t enough = e->ops.count, too_few = 0;
    while (enough - too_few > 1) {
        uint32_t count = too_few + (enough - too_few) / 2;
        memset(e->pinned, 0, e->pinned_count * sizeof *e->pinned);
        e->build->pin_values(e->analysis, e->ops.items, count, e->pinned);
        *(dx_is_pinned(e, input) ? &enough : &too_few) = count;
    }
    return e->ops.items[enough - 1];
}

static dx_status require_static_inputs(dx_analysis *analysis)
{
    dx_editor e = dx_begin_edit(analysis);
    dx_find_pinned(&e, NULL);
    for (uint32_t i = 0; e.status == DX_OK && i < e.graph->top->inputs.count; i++) {
        const dx_value *input = e.graph->top->inputs.items[i];
        if ((declares_sizes(input) && !input->is_retyped) || !dx_is_pinned(&e, input))
            continue;
        dx_text why = {.ctx = e.ctx};
        dx_put_value_label(&why, input);
        dx_text_put(&why, " cannot become static: if a runtime knew its sizes, it could refuse or "
                          "miscompute ");
        dx_put_op_label_and_type(&why, find_pinner(&e, input));
        e.status = dx_fail(e.ctx, DX_ERROR_LIMIT, "input %.600s", dx_text_view(&why));
        dx_text_free(&why);
    }
    return dx_end_edit(&e);
}

/* A new constant can decide a shape, and a merged op can end a chain, so this takes rounds. */
static dx_status simplify(dx_analysis *analysis, size_t max_bytes, dx_text *notes)
{
    const dx_graph *graph = dx_graph_of(analysis);
    dx_status status = dx_fold(analysis, true);
    if (!graph->dialect->builders->for_static) {
        dx_text_put(notes,
                    "only shapes are folded, as this dialect has no constants for tensors\n");
        return status;
    }
    for (int round = 0; round < MAX_ROUNDS && status == DX_OK; round++) {
        uint64_t edits = graph->edit_count;
        dx_text_clear(notes);
        for (sweep which = 0; which < SWEEP_COUNT && status == DX_OK; which++)
            status = run_sweep(analysis, which, max_bytes, notes);
        if (graph->edit_count == edits)
            break;
        status = status == DX_OK ? dx_fold(analysis, true) : status;
    }
    return status;
}

dx_status dx_pass_make_static(dx_analysis *analysis, size_t max_bytes, char **notes)
{
    if (notes)
        *notes = NULL;
    dx_status status = prepare(analysis);
    if (status != DX_OK)
        return status;
    dx_text lines = {.ctx = dx_analysis_context(analysis)};
    status = simplify(analysis, max_bytes ? max_bytes : DEFAULT_MAX_BYTES, &lines);
    status = status == DX_OK ? require_static_inputs(analysis) : status;
    if (status != DX_OK || !notes) {
        dx_text_free(&lines);
        return status;
    }
    *notes = dx_text_finish(&lines);
    return *notes ? DX_OK : DX_ERROR_MEMORY;
}
