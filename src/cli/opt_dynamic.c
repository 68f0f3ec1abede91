/* dimex opt --pass make-dynamic */
#include "cli/opt.h"

#include <stdio.h>
#include <stdlib.h>

static void put_notice(const char *text, void *stream)
{
    (void)fprintf(stream, "dimex: %s\n", text);
}

/* The notices are held back, since they would bury a refusal. */
static exit_code run_pass(const session *s, const dx_shape *const *shapes)
{
    char *notices = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&notices, &size);
    if (!stream)
        return refuse("out of memory");
    dx_status status =
        dx_pass_make_dynamic(dx_graph_analysis(s->graph), shapes,
                             last_flag(s->call, OPTION_BATCH) ? "batch" : NULL, put_notice, stream);
    exit_code code = fclose(stream) != 0 ? refuse("out of memory")
                     : status != DX_OK   ? print_report(s->call, s->graph, NULL)
                                         : EXIT_OK;
    if (code == EXIT_OK)
        (void)fputs(notices, stderr);
    free(notices);
    return code;
}

static exit_code rewrite(const session *s, const shape_text *texts, const dx_shape **shapes)
{
    dx_analysis *analysis = dx_graph_analysis(s->graph);
    for (size_t i = 0; i < dx_block_input_count(dx_graph_block(s->graph)); i++) {
        if (texts[i].option)
            shapes[i] =
                dx_shape_new_tensor(analysis, DX_DTYPE_UNKNOWN, texts[i].rank, texts[i].dims, NULL);
        if (texts[i].option && !shapes[i])
            return fail(s->call->ctx);
    }
    exit_code code = run_pass(s, shapes);
    if (code != EXIT_OK)
        return code;
    char *report = dx_report_graph(analysis, 0);
    if (!report)
        return fail(s->call->ctx);
    put_report(stderr, report);
    dx_string_free(report);
    return EXIT_OK;
}

exit_code run_make_dynamic(session *s)
{
    if (!last_flag(s->call, OPTION_BATCH) && !last_flag(s->call, OPTION_INPUT))
        return refuse("--pass make-dynamic needs --batch or --input");
    shape_text *texts = read_shapes(s->call, s->graph, OPTION_INPUT);
    const dx_shape **shapes =
        calloc(dx_block_input_count(dx_graph_block(s->graph)) + 1, sizeof(dx_shape *));
    exit_code code = !texts    ? EXIT_BAD_INPUT
                     : !shapes ? refuse("out of memory")
                               : rewrite(s, texts, shapes);
    free(texts);
    free(shapes);
    return code;
}
