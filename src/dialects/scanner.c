#include "dialects/scanner.h"

#include <jansson.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

const char *dx_scan_keep(dx_scanner *in, dx_span text)
{
    const char *copy = dx_arena_string(&in->graph->arena, text.data, text.size);
    return copy ? copy : "";
}

bool dx_scan_fail(dx_scanner *in, const char *format, ...)
{
    if (!dx_is_scanning(in))
        return false;
    char problem[DX_MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    dx_line line = in->line;
    for (const char *at = line.start; in->spans_lines && at < line.at; at++) {
        line.number += *at == '\n';
        line.start = *at == '\n' ? at + 1 : line.start;
    }
    dx_text escaped = {.ctx = in->graph->ctx};
    dx_text_put_escaped(&escaped, problem);
    *in->failed = dx_fail(escaped.ctx, DX_ERROR_FORMAT, "line %u, column %td: %s", line.number,
                          line.at - line.start + 1, dx_text_view(&escaped));
    dx_text_free(&escaped);
    return false;
}

static bool is_blank(const dx_scanner *in, char c)
{
    return c == ' ' || c == '\t' || (in->spans_lines && (c == '\n' || c == '\r'));
}

/* Leaves the cursor on the comment's last character. */
static bool skips_comment(dx_scanner *in)
{
    dx_line *line = &in->line;
    if (!in->spans_lines || *line->at != '/' || line->end - line->at < 2 || line->at[1] != '/')
        return false;
    const char *end = memchr(line->at, '\n', (size_t)(line->end - line->at));
    line->at = end ? end : line->end - 1;
    return true;
}

char dx_scan_peek(dx_scanner *in)
{
    dx_line *line = &in->line;
    while (line->at < line->end && (is_blank(in, *line->at) || skips_comment(in)))
        line->at++;
    return (char)(line->at < line->end && dx_is_scanning(in) ? *line->at : '\0');
}

bool dx_scan_accept(dx_scanner *in, const char *token)
{
    size_t length = strlen(token);
    bool found = dx_scan_peek(in) && (size_t)(in->line.end - in->line.at) >= length &&
                 memcmp(in->line.at, token, length) == 0;
    in->line.at += found ? length : 0;
    return found;
}

bool dx_scan_expect(dx_scanner *in, const char *token)
{
    return dx_scan_accept(in, token) || dx_scan_fail(in, "expected '%s'", token);
}

dx_span dx_scan_word(dx_scanner *in, const char *stops)
{
    dx_line *line = &in->line;
    const char *end = dx_scan_peek(in) ? line->end : line->at, *start = line->at;
    while (line->at < end && !strchr(stops, *line->at) && !is_blank(in, *line->at))
        line->at++;
    return (dx_span){start, (size_t)(line->at - start)};
}

dx_span dx_scan_balanced(dx_scanner *in, const char *stops)
{
    dx_line *line = &in->line;
    const char *end = dx_scan_peek(in) ? line->end : line->at, *start = line->at;
    size_t depth = 0;
    bool is_quoted = false;
    for (; line->at < end && *line->at; line->at++) {
        char c = *line->at;
        bool has_next = line->at + 1 < end;
        if (is_quoted ? c == '\\' && has_next && (in->spans_lines || line->at[1] == '"')
                      : c == '-' && has_next && line->at[1] == '>')
            line->at++;
        else if (c == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted && skips_comment(in))
            continue;
        else if (!is_quoted && !depth && strchr(stops, c))
            break;
        else if (!is_quoted && strchr("([{<", c))
            depth++;
        else if (!is_quoted && depth && strchr(")]}>", c))
            depth--;
    }
    if (depth || is_quoted)
        dx_scan_fail(in, "a bracket or a quote is not closed");
    size_t size = (size_t)(line->at - start);
    while (size && is_blank(in, start[size - 1]))
        size--;
    return (dx_span){start, size};
}

int dx_hex_digit(char c)
{
    static const char digits[] = "0123456789abcdef";
    const char *found = c ? strchr(digits, c >= 'A' && c <= 'F' ? c - 'A' + 'a' : c) : NULL;
    return found ? (int)(found - digits) : -1;
}

/* Paddle escapes only quotes, so any other backslash but that of \xNN stands for itself. */
static char next_character(dx_line *line)
{
    const char *at = line->at++;
    if (*at == '\\' && line->end - at > 1 && at[1] == '"')
        return *line->at++;
    if (*at != '\\' || line->end - at < 4 || at[1] != 'x' || dx_hex_digit(at[2]) < 0 ||
        dx_hex_digit(at[3]) < 0)
        return *at;
    line->at += 3;
    return (char)(16 * dx_hex_digit(at[2]) + dx_hex_digit(at[3]));
}

const char *dx_scan_name(dx_scanner *in, const char *stops)
{
    if (!dx_scan_accept(in, "\""))
        return dx_scan_keep(in, dx_scan_word(in, stops));
    while (in->line.at < in->line.end && *in->line.at != '"') {
        char c = next_character(&in->line);
        dx_text_append(in->scratch, &c, 1);
    }
    dx_scan_expect(in, "\"");
    const char *name = dx_scan_keep(in, dx_span_of(dx_text_view(in->scratch)));
    dx_text_clear(in->scratch);
    return name;
}

bool dx_scan_more(dx_scanner *in, uint32_t *count, const char *closer)
{
    if (dx_scan_accept(in, closer))
        return false;
    if (*count && !dx_scan_accept(in, ","))
        return dx_scan_fail(in, "expected ',' or '%s'", closer);
    ++*count;
    return dx_is_scanning(in);
}

bool dx_parse_integer(dx_span word, int64_t *integer)
{
    bool is_negative = word.size && word.data[0] == '-';
    *integer = 0;
    for (size_t i = is_negative; i < word.size; i++) {
        int digit = word.data[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(*integer, 10, integer) ||
            __builtin_add_overflow(*integer, is_negative ? -digit : digit, integer))
            return false;
    }
    return word.size > (size_t)is_negative;
}

/* Unlike strtod, Jansson does not depend on the locale. */
bool dx_parse_real(dx_span word, double *real)
{
    bool is_negative = word.size && word.data[0] == '-';
    dx_span magnitude = {word.data + is_negative, word.size - is_negative};
    if (dx_span_is(magnitude, "inf") || dx_span_is(magnitude, "nan")) {
        *real = magnitude.data[0] == 'n' ? NAN : is_negative ? -INFINITY : INFINITY;
        return true;
    }
    json_t *json =
        json_loadb(word.data, word.size, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    bool is_number = json_is_number(json);
    *real = json_number_value(json);
    json_decref(json);
    return is_number;
}
