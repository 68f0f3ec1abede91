/* A host that passes each public struct, and a callback, to the library. */
#include <dimex/dimex.h>

#include <stdio.h>

static void count_op(dx_printer *printer, const dx_op *op, void *count)
{
    dx_print_shapes(printer, op, NULL);
    ++*(int *)count;
}

static void check_sizes(dx_context *ctx, dx_analysis *analysis, int64_t size)
{
    const dx_sizes sizes[] = {{dx_expr_parse(ctx, "height"), 4, 8, size},
                              {dx_expr_parse(ctx, "width"), 4, 8, size}};
    bool runs = false;
    dx_string_free(dx_report_profile(analysis, sizes, 2, DX_REPORT_JSON, &runs));
    printf("runs up to %d: %d\n", (int)size, runs);
}

int main(void)
{
    dx_context *ctx = dx_context_new();
    dx_graph *graph = dx_read_file(ctx, "encoder.onnx");
    dx_analysis *analysis = dx_graph_analysis(graph);
    printf("inferred: %d\n", dx_analysis_infer_all(analysis));
    check_sizes(ctx, analysis, 64);
    check_sizes(ctx, analysis, 640);

    dx_range range = {0};
    printf("range: %d",
           dx_analysis_range(analysis, dx_expr_parse(ctx, "2*min(height, 9)"), &range));
    printf(" from %d to %d\n", (int)range.min, (int)range.max);

    int ops = 0;
    dx_string_free(dx_pir_print(graph, count_op, &ops));
    printf("ops: %d\n", ops);

    const dx_onnx_write_options options = {
        .size = sizeof options, .data_file = "weights.bin", .data_threshold = 200};
    printf("written: %d\n", dx_onnx_write_file(graph, "out.onnx", &options, NULL));
    printf("has a data file: %d\n", remove("weights.bin") == 0);
    dx_graph_free(graph);

    graph = dx_read_file(ctx, "no-such.onnx");
    printf("is missing: %d\n", !graph && dx_context_status(ctx) == DX_ERROR_IO);
    dx_context_free(ctx);
    return 0;
}
