/* What the written shapes rest on. */
#include "dialects/onnx/format/writer.h"
#include "query/contract.h"

/* Whether `output` is `input` with more along this axis. */
static bool extends(dx_analysis *analysis, const dx_shape *output, const dx_shape *input, int axis)
{
    if (!dx_is_ranked(output) || output->rank != input->rank || output->dtype != input->dtype)
        return false;
    for (int i = 0; i < input->rank; i++)
        if ((output->dims[i] == input->dims[i]) == (i == axis))
            return false;
    return dx_proves_le(dx_env_of(analysis), input->dims[axis], output->dims[axis]);
}

static bool is_cache_length(dx_analysis *analysis, dx_expr symbol)
{
    const dx_origin *origin = dx_origin_of(analysis, symbol);
    const dx_block *top = dx_graph_of(analysis)->top;
    for (uint32_t i = 0; origin && i < top->outputs.count; i++) {
        const dx_value *output = top->outputs.items[i];
        dx_infer_leaf(analysis, output);
        if (dx_stored_shape(analysis, output) &&
            extends(analysis, dx_current_shape(analysis, output),
                    dx_current_shape(analysis, origin->value), origin->position))
            return true;
    }
    return false;
}

/* A decoder's first step feeds an empty cache, which the default that dims are at least 1 rules
 * out. A cache is an input that comes back longer. Mistaking another for one only weakens the
 * facts. */
dx_status dx_allow_empty_caches(dx_analysis *analysis)
{
    dx_context *ctx = dx_analysis_context(analysis);
    DX_VEC(dx_expr) lengths = {0};
    for (uint32_t i = 0; i < dx_guards_of(analysis).count; i++) {
        const dx_guard *guard = &dx_guards_of(analysis).items[i];
        dx_expr symbol;
        if (guard->kind == DX_GUARD_DEFAULT &&
            dx_expr_symbols(ctx, guard->condition, &symbol, 1) == 1 &&
            is_cache_length(analysis, symbol))
            (void)dx_vec_push(ctx, lengths, symbol);
    }
    dx_status status = DX_OK;
    for (uint32_t i = 0; i < lengths.count && status == DX_OK; i++)
        status = dx_analysis_assume(analysis, dx_expr_less_equal(ctx, DX_ZERO, lengths.items[i]));
    free(lengths.items);
    return status == DX_OK ? dx_analysis_infer_all(analysis) : status;
}

static dx_text *next_item(dx_writer *w)
{
    dx_text_put(&w->assumptions, w->assumptions.bytes.count ? "; " : "");
    return &w->assumptions;
}

void dx_list_assumptions(dx_writer *w)
{
    dx_analysis *analysis = w->analysis;
    for (uint32_t i = 0; i < dx_guards_of(analysis).count; i++) {
        const dx_guard *guard = &dx_guards_of(analysis).items[i];
        bool is_in_contract =
            guard->kind == DX_GUARD_ASSUMED && dx_is_closed(analysis, guard->condition);
        if (guard->kind != DX_GUARD_REQUIRED && !is_in_contract)
            dx_print_for_file(w, next_item(w), guard->condition);
    }
    dx_guard_list contract = dx_contract(analysis, DX_GUARD_ASSUMED);
    for (uint32_t i = 0; i < contract.count; i++)
        dx_print_for_file(w, next_item(w), contract.items[i].condition);
    free(contract.items);
    if (w->has_overridable_constants)
        dx_text_put(next_item(w), "inputs of fixed shape that have an initializer are not fed");
}
