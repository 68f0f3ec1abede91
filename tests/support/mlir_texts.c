#include "base/text.h"

#include "support/mlir_texts.h"

#include <string.h>

const char *spelled_out(const char *text)
{
    dx_text out = {.ctx = ctx};
    for (; *text; text++) {
        if (strncmp(text, "'.", 2) == 0 || strncmp(text, "=>", 2) == 0)
            dx_text_put(&out, *text++ == '=' ? ": () ->" : "\"stablehlo.");
        else if (*text == '$' || *text == '\'')
            dx_text_put(&out, *text == '$' ? "tensor<" : "\"");
        else
            dx_text_append(&out, text, 1);
    }
    return keep_text(dx_text_finish(&out));
}

dx_graph *try_reading_mlir(const char *text)
{
    text = spelled_out(text);
    dx_graph *graph = dx_mlir_read_bytes(ctx, text, strlen(text));
    return graph ? keep_graph(graph) : NULL;
}

dx_graph *build_mlir(const char *arguments, const char *ops)
{
    dx_text text = {.ctx = ctx};
    dx_text_format(&text, "'func.func'() <{sym_name = 'main'}> ({^b(%s): %s}) => ()", arguments,
                   ops);
    dx_graph *graph = try_reading_mlir(keep_text(dx_text_finish(&text)));
    ck_assert_msg(graph, "%s", dx_context_message(ctx));
    dx_block *top = dx_graph_block(graph);
    const dx_op *last = dx_block_op(top, dx_block_op_count(top) - 1);
    for (size_t i = 0; i < dx_op_result_count(last); i++)
        dx_block_add_output(top, dx_op_result(last, i));
    return graph;
}
