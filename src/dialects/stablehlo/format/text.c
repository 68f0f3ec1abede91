/* The tokens that MLIR has beyond the shared scanner's. */
#include "dialects/stablehlo/format/reader.h"

void dx_begin_mlir(dx_mlir_text *text, dx_graph *graph, dx_span bytes)
{
    *text = (dx_mlir_text){.scratch.ctx = graph->ctx};
    text->in = (dx_scanner){.graph = graph,
                            .scratch = &text->scratch,
                            .failed = &text->failed,
                            .reader = text,
                            .line = {.start = bytes.data,
                                     .at = bytes.data,
                                     .end = bytes.data + bytes.size,
                                     .number = 1},
                            .spans_lines = true};
    if (dx_scan_accept(&text->in, "\xef\xbb\xbf"))
        text->in.line.start = text->in.line.at;
}

dx_status dx_end_mlir(dx_mlir_text *text)
{
    dx_context *ctx = text->in.graph->ctx;
    if (dx_is_scanning(&text->in) &&
        (dx_scan_peek(&text->in) || text->in.line.at < text->in.line.end))
        dx_scan_fail(&text->in, "expected the end of the text");
    dx_text_free(&text->scratch);
    return dx_is_scanning(&text->in) ? DX_OK : ctx->out_of_memory ? DX_ERROR_MEMORY : ctx->status;
}

bool dx_enter_nested(dx_scanner *in)
{
    dx_mlir_text *text = in->reader;
    if (text->depth == DX_MAX_NESTING)
        return dx_scan_fail(in, "types or attributes are nested more than %d deep", DX_MAX_NESTING);
    text->depth++;
    return true;
}

void dx_leave_nested(dx_scanner *in)
{
    dx_mlir_text *text = in->reader;
    text->depth--;
}

static char next_character(dx_line *line)
{
    const char *at = line->at++;
    if (*at != '\\' || line->at == line->end)
        return *at;
    if (line->end - at > 2 && dx_hex_digit(at[1]) >= 0 && dx_hex_digit(at[2]) >= 0) {
        line->at += 2;
        return (char)(16 * dx_hex_digit(at[1]) + dx_hex_digit(at[2]));
    }
    line->at++;
    return (char)(at[1] == 'n' ? '\n' : at[1] == 't' ? '\t' : at[1]);
}

const char *dx_scan_mlir_name(dx_scanner *in)
{
    if (!dx_scan_accept(in, "\""))
        return dx_scan_keep(in, dx_scan_word(in, DX_MLIR_WORD_END));
    while (in->line.at < in->line.end && *in->line.at != '"' && *in->line.at != '\n') {
        char c = next_character(&in->line);
        dx_text_append(in->scratch, &c, 1);
    }
    if (in->line.at == in->line.end || *in->line.at != '"')
        dx_scan_fail(in, "a string is not closed");
    (void)dx_scan_accept(in, "\"");
    const char *name = dx_scan_keep(in, dx_span_of(dx_text_view(in->scratch)));
    dx_text_clear(in->scratch);
    return name;
}

bool dx_skip_group(dx_scanner *in, const char *opener, const char *closer)
{
    if (!dx_scan_accept(in, opener))
        return false;
    dx_scan_balanced(in, closer);
    return dx_scan_expect(in, closer);
}

void dx_skip_location(dx_scanner *in)
{
    (void)dx_skip_group(in, "loc(", ")");
}
