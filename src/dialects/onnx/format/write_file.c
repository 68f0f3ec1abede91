/* Saving a model: all of its files, or none. */
#include "dialects/onnx/format/data_files.h"
#include "ir/rewrite.h"

#include <inttypes.h>

enum {
    MAX_MESSAGE_SIZE = INT32_MAX /* Protobuf's own libraries read no more. */
};

static void save(dx_writer *w, const char *path)
{
    if (dx_encoded_size(&w->model) > MAX_MESSAGE_SIZE) {
        dx_fail(w->ctx, DX_ERROR_LIMIT,
                "cannot write %s: its %" PRIu64 " bytes exceed protobuf's limit of 2 GiB; save its "
                "weights as external data",
                path, dx_encoded_size(&w->model));
        w->wire.failed = true;
        return;
    }
    dx_output output = dx_output_open(w->ctx, path);
    w->wire.failed |= output.status != DX_OK;
    /* The data files come first, so that nothing reaches a pipe if they are refused. */
    dx_data_files files = dx_stage_data_files(w, &output);
    if (dx_writing(w))
        dx_encoder_write(&w->model, &output);
    w->wire.failed |= dx_output_close(&output) != DX_OK;
    dx_finish_data_files(&files);
    if (dx_writing(w))
        w->wire.failed |= dx_output_commit(&output) != DX_OK;
    else
        dx_output_discard(&output);
}

static dx_writer new_writer(dx_analysis *analysis, dx_onnx_write_options options)
{
    dx_context *ctx = dx_analysis_context(analysis);
    dx_model_file *file = dx_model_file_of(dx_graph_of(analysis));
    return (dx_writer){.ctx = ctx,
                       .graph = dx_graph_of(analysis),
                       .analysis = analysis,
                       .options = options,
                       .wire = {.ctx = ctx, .start = file ? file->bytes.data : NULL},
                       .arena = {.ctx = ctx},
                       .scratch = {.ctx = ctx},
                       .model = {.own = {.ctx = ctx}, .lender = file},
                       .weights = {.own = {.ctx = ctx}, .lender = file},
                       .assumptions = {.ctx = ctx}};
}

static void free_writer(dx_writer *w)
{
    dx_text_free(&w->scratch);
    dx_text_free(&w->assumptions);
    dx_encoder_free(&w->model);
    dx_encoder_free(&w->weights);
    free(w->stack.items);
    dx_names_free(&w->value_names);
    dx_names_free(&w->op_names);
    dx_names_free(&w->dim_names);
    dx_names_free(&w->named_dims);
    dx_names_free(&w->renamed_symbols);
    dx_arena_free(&w->arena);
}

static dx_status write_inferred(dx_analysis *analysis, const char *path,
                                dx_onnx_write_options options, char **assumptions)
{
    dx_writer w = new_writer(analysis, options);
    dx_write_model(&w);
    if (dx_writing(&w))
        save(&w, path);
    if (dx_writing(&w) && assumptions) {
        *assumptions = dx_text_finish(&w.assumptions);
        w.assumptions = (dx_text){0};
    }
    dx_status status = dx_writing(&w) ? DX_OK : w.ctx->status;
    free_writer(&w);
    return status;
}

dx_status dx_onnx_write_file(dx_graph *graph, const char *path,
                             const dx_onnx_write_options *options, char **assumptions)
{
    if (assumptions)
        *assumptions = NULL;
    if (!graph)
        return DX_ERROR_ARGUMENT;
    if (!path || !*path)
        return dx_fail(graph->ctx, DX_ERROR_ARGUMENT, "the file to write needs a name");
    if (options && options->size != sizeof *options)
        return dx_fail(graph->ctx, DX_ERROR_ARGUMENT, "the options' size is not their sizeof");
    if ((graph->source.state || graph->source_format) && !dx_model_file_of(graph))
        return dx_fail(graph->ctx, DX_ERROR_ARGUMENT, "the graph was read from another format");
    dx_analysis *analysis = dx_graph_analysis(graph);
    if (!analysis || dx_graph_verify(graph) != DX_OK)
        return graph->ctx->status;

    /* Runtimes rewrite a model by its annotations, so these rest on no more than a pass may.
     * A declared dtype is safe, since runtimes refuse a wrong one. */
    dx_premises writing = DX_REWRITING;
    writing.keeps_declared_dtypes = true;
    dx_premises premises = dx_set_premises(analysis, writing);
    dx_status status = dx_analysis_infer_all(analysis);
    if (status == DX_OK)
        status = write_inferred(analysis, path, options ? *options : (dx_onnx_write_options){0},
                                assumptions);
    dx_set_premises(analysis, premises);
    return status;
}
