/* The shape program of a graph: what it is given, and what it checks. */
#include "analysis/analysis.h"
#include "runtime/program/program.h"

typedef struct interface {
    dx_analysis *analysis;
    DX_VEC(dx_expr) parameters, guards, results;
    uint32_t dim_count; /* The parameters that are input dims. */
} interface;

static const dx_shape *declared_shape(const dx_analysis *analysis, const dx_value *input)
{
    return dx_first_shape(analysis, input);
}

/* A stated fact may have put something else in the place of an input's own symbol. */
static void need_symbol(void *user, dx_expr symbol)
{
    interface *in = user;
    for (uint32_t i = 0; i < in->parameters.count; i++)
        if (in->parameters.items[i] == symbol)
            return;
    const dx_origin *origin = dx_origin_of(in->analysis, symbol);
    const dx_block *top = dx_graph_of(in->analysis)->top;
    for (uint32_t i = 0, first = 0;
         origin && !origin->is_element && origin->position >= 0 && i < top->inputs.count; i++) {
        if (top->inputs.items[i] == origin->value) {
            in->parameters.items[first + (uint32_t)origin->position] = symbol;
            return;
        }
        first += (uint32_t)dx_dims_of(declared_shape(in->analysis, top->inputs.items[i])).rank;
    }
    (void)dx_vec_push(dx_analysis_context(in->analysis), in->parameters, symbol);
}

static void add_input_dims(interface *in)
{
    dx_analysis *analysis = in->analysis;
    const dx_block *top = dx_graph_of(analysis)->top;
    for (uint32_t i = 0; i < top->inputs.count; i++) {
        dx_dims dims = dx_dims_of(declared_shape(analysis, top->inputs.items[i]));
        for (int axis = 0; axis < dims.rank; axis++)
            (void)dx_vec_push(dx_analysis_context(analysis), in->parameters,
                              dx_present(dx_env_of(analysis), dims.at[axis]));
    }
    in->dim_count = in->parameters.count;
}

static void add_guard(interface *in, dx_expr condition)
{
    for (uint32_t i = 0; i < in->guards.count && i < in->dim_count; i++)
        if (in->guards.items[i] == condition)
            return;
    if (condition != DX_TRUE &&
        dx_vec_push(dx_analysis_context(in->analysis), in->guards, condition))
        dx_visit_symbols(dx_env_of(in->analysis), condition, need_symbol, in);
}

dx_program *dx_program_for_graph(dx_analysis *analysis, const dx_expr *results, size_t result_count)
{
    if (dx_analysis_infer_all(analysis) != DX_OK)
        return NULL;
    dx_context *ctx = dx_analysis_context(analysis);
    interface in = {.analysis = analysis};
    add_input_dims(&in);
    for (uint32_t i = 0; i < in.dim_count && !ctx->out_of_memory; i++)
        add_guard(&in, dx_is_nonnegative(dx_root_env(ctx), in.parameters.items[i]));
    for (uint32_t i = 0; i < dx_guards_of(analysis).count && !ctx->out_of_memory; i++)
        if (dx_is_closed(analysis, dx_guards_of(analysis).items[i].condition))
            add_guard(&in, dx_guards_of(analysis).items[i].condition);
    for (size_t i = 0; i < result_count && !ctx->out_of_memory; i++) {
        dx_expr result = results && dx_check_expr(ctx, results[i])
                             ? dx_present(dx_env_of(analysis), results[i])
                             : DX_NO_EXPR;
        if (dx_vec_push(ctx, in.results, result))
            dx_visit_symbols(dx_env_of(analysis), result, need_symbol, &in);
    }
    dx_program *program =
        ctx->out_of_memory
            ? NULL
            : dx_program_compile(ctx, in.parameters.items, in.parameters.count, in.guards.items,
                                 in.guards.count, in.results.items, in.results.count);
    free(in.parameters.items);
    free(in.guards.items);
    free(in.results.items);
    return program;
}
