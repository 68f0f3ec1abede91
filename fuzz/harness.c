#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

static const uint8_t *choices;
static size_t choices_left;

void choose_from(const uint8_t *data, size_t size)
{
    choices = data;
    choices_left = size;
}

bool has_choices(void)
{
    return choices_left > 0;
}

int64_t random_between(int64_t least, int64_t greatest)
{
    if (!choices_left)
        return least;
    choices_left--;
    return least + *choices++ % (greatest - least + 1);
}

void insist(bool holds, const char *claim, const dx_context *ctx)
{
    if (holds)
        return;
    (void)fprintf(stderr, "it is not so that %s\nthe last message: %s\n", claim,
                  dx_context_message(ctx));
    abort();
}

void exercise(dx_context *ctx, dx_graph *graph)
{
    insist(graph || *dx_context_message(ctx), "a refusal has a message", ctx);
    dx_analysis *analysis = dx_graph_analysis(graph);
    dx_string_free(dx_report_graph(analysis, 0));
    dx_string_free(dx_report_graph(analysis, DX_REPORT_JSON));
    dx_string_free(
        dx_report_explanation(analysis, dx_block_output(dx_graph_block(graph), 0), DX_ALL_AXES));
    dx_cost *cost = dx_cost_count(analysis, NULL, 0, 2);
    dx_string_free(dx_report_cost(cost, DX_REPORT_ALL));
    dx_cost_free(cost);
    dx_fusion *fusion = dx_fusion_plan(analysis);
    dx_memory *memory = dx_memory_plan(fusion);
    dx_string_free(dx_report_fusion(fusion, DX_REPORT_WHY));
    dx_launcher *launcher = dx_launcher_new(fusion, NULL);
    dx_string_free(dx_report_launch_program(launcher, "launches"));
    dx_launcher_free(launcher);
    dx_memory_free(memory);
    dx_fusion_free(fusion);
    if (dx_pass_fold(analysis) == DX_OK)
        (void)dx_pass_make_dynamic(analysis, NULL, "batch", NULL, NULL);
    dx_graph_free(graph);
}
