/* Telling a program's lines from a log's, and from the prefixes that a log gives them. */
#include "dialects/pir/format/text.h"

static bool starts_with(const char *at, const char *end, const char *text)
{
    return (size_t)(end - at) >= strlen(text) && memcmp(at, text, strlen(text)) == 0;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static bool has_assignment(const char *at, const char *end)
{
    while (at < end && !starts_with(at, end, ") ="))
        at++;
    return at < end;
}

static dx_line_kind kind_at(const dx_line *line, const char *at, bool after_brace)
{
    static const char *const headers[] = {
        "^kw:", "^%", "^const:", "^opset:", "^region:", "^version:"};
    const char *end = line->end;
    bool starts_word = at == line->start || is_blank(at[-1]) || at[-1] == ']' || at[-1] == ':';
    if (starts_with(at, end, "(%") || starts_with(at, end, "() = ") ||
        starts_with(at, end, "(<<NULL"))
        return DX_LINE_OP;
    for (size_t i = 0; *at == '^' && i < DX_COUNT(headers); i++)
        if (starts_with(at, end, headers[i]))
            return DX_LINE_HEADER;
    if (starts_word && starts_with(at, end, "%kwarg_"))
        return DX_LINE_HEADER;
    if (*at == '{' && at + 1 == end)
        return DX_LINE_OPEN;
    if (*at != '}' || after_brace || !starts_word)
        return DX_LINE_OTHER;
    if (starts_with(at, end, "} else {"))
        return DX_LINE_ELSE;
    bool is_last = at + 1 == end || starts_with(at, end, "} {") || starts_with(at, end, "} //");
    return is_last ? DX_LINE_CLOSE : DX_LINE_OTHER;
}

static void classify(dx_line *line)
{
    bool after_brace = false;
    line->kind = DX_LINE_OTHER;
    for (const char *at = line->start; at < line->end && line->kind == DX_LINE_OTHER; at++) {
        line->at = at;
        line->kind = (int)kind_at(line, at, after_brace);
        after_brace |= *at == '{';
    }
    /* "(%s)" is chatter. "(%3" is an op, if only a damaged one. */
    if (line->kind == DX_LINE_OP && !has_assignment(line->at, line->end) &&
        !(line->at + 2 < line->end && line->at[2] >= '0' && line->at[2] <= '9'))
        line->kind = DX_LINE_OTHER;
}

dx_line dx_next_line(dx_line line)
{
    do {
        if (!line.rest.size) {
            line.kind = DX_LINE_END;
            line.at = line.end;
            return line;
        }
        const char *newline = memchr(line.rest.data, '\n', line.rest.size);
        size_t length = newline ? (size_t)(newline + 1 - line.rest.data) : line.rest.size;
        line.start = line.rest.data;
        line.end = newline ? newline : line.start + length;
        while (line.end > line.start && is_blank(line.end[-1]))
            line.end--;
        line.rest = (dx_span){line.start + length, line.rest.size - length};
        line.number++;
        classify(&line);
    } while (line.kind == DX_LINE_OTHER);
    return line;
}

/* A log has braces of its own, so a program is one that an op or a header follows. */
static bool opens_program(dx_line line, bool is_alone)
{
    dx_line next = dx_next_line(line);
    return line.kind == DX_LINE_OPEN &&
           (next.kind == DX_LINE_OP || next.kind == DX_LINE_HEADER ||
            (is_alone && next.kind == DX_LINE_CLOSE && next.number == 2 && !next.rest.size));
}

static dx_line scan_programs(dx_span text, int wanted, int *count)
{
    dx_line line = {.rest = text}, found = {.kind = DX_LINE_END};
    size_t depth = 0;
    *count = 0;
    while ((line = dx_next_line(line)).kind != DX_LINE_END) {
        if (depth) {
            depth += line.kind == DX_LINE_OPEN || (line.kind == DX_LINE_OP && line.end[-1] == '{');
            depth -= line.kind == DX_LINE_CLOSE;
        } else if (opens_program(line, line.at == text.data)) {
            found = (*count)++ == wanted ? line : found;
            depth = 1;
        }
    }
    return found;
}

dx_line dx_find_program(dx_span text, int program, int *count)
{
    dx_line found = scan_programs(text, program, count);
    return program < 0 ? scan_programs(text, *count + program, count) : found;
}
