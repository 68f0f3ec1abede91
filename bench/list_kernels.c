/* usage: list_kernels
 *
 * Prints the CUDA text of every variant of the benchmark's graphs, in three dtypes, as JSON for
 * tools/machine_code.py. `items` is the elements that a thread takes at a time. */
#include "kernel_graphs.h"
#include "runtime/plan/launcher.h"

#include <jansson.h>

#include <stdio.h>

static json_t *describe(const kernel_graph *g, dx_dtype dtype, const dx_kernel *kernel, int variant)
{
    dx_text name = {.ctx = dx_analysis_context(kernel->group->analysis)};
    dx_put_variant(&name, variant);
    char *source = dx_kernel_source(kernel, variant, DX_BACKEND_CUDA);
    json_t *entry = json_pack(
        "{ss, ss, ss#, ss, ss, si, ss}", "graph", g->name, "inputs", g->inputs, "output",
        &g->output, 1, "dtype", dx_dtype_info_of(dtype)->name, "variant", dx_text_view(&name),
        "items", dx_packs_at_once(kernel, variant) * kernel->width, "source", source);
    dx_text_free(&name);
    free(source);
    return entry;
}

static bool add_variants(json_t *list, dx_context *ctx, const kernel_graph *g, dx_dtype dtype)
{
    dx_graph *graph = build_kernel_graph(ctx, g, dtype);
    dx_fusion *fusion = dx_fusion_plan(dx_graph_analysis(graph));
    dx_launcher *launcher = dx_launcher_new(fusion, NULL);
    bool is_done = launcher && launcher->count == 1;
    for (int variant = 0; is_done && variant < DX_VARIANT_COUNT; variant++)
        if (dx_has_variant(&launcher->launches->kernel, variant))
            is_done = !json_array_append_new(
                list, describe(g, dtype, &launcher->launches->kernel, variant));
    if (!is_done)
        (void)fprintf(stderr, "list_kernels: %s is not one kernel. %s\n", g->name,
                      dx_context_message(ctx));
    dx_launcher_free(launcher);
    dx_fusion_free(fusion);
    dx_graph_free(graph);
    return is_done;
}

int main(void)
{
    static const dx_dtype dtypes[] = {DX_FLOAT32, DX_FLOAT16, DX_BFLOAT16};
    dx_context *ctx = dx_context_new();
    json_t *list = json_array();
    bool is_done = ctx && list;
    for (int i = 0; i <= GRAPH_COUNT; i++)
        for (size_t j = 0; j < DX_COUNT(dtypes) && is_done; j++)
            is_done = add_variants(list, ctx, i < GRAPH_COUNT ? &kernel_graphs[i] : &transposition,
                                   dtypes[j]);
    is_done = is_done && !json_dumpf(list, stdout, 0);
    json_decref(list);
    dx_context_free(ctx);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
