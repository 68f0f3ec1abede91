/* The tokens of one line. */
#include "dialects/pir/format/text.h"

#include <jansson.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

bool dx_scan_fail(dx_scanner *in, const char *format, ...)
{
    if (!dx_pir_reading(in->base))
        return false;
    char problem[DX_MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    dx_text escaped = {.ctx = in->base->ctx};
    dx_text_put_escaped(&escaped, problem);
    in->base->failed =
        dx_fail(escaped.ctx, DX_ERROR_FORMAT, "line %u, column %td: %s", in->line.number,
                in->line.at - in->line.start + 1, dx_text_view(&escaped));
    dx_text_free(&escaped);
    return false;
}

char dx_scan_peek(dx_scanner *in)
{
    dx_line *line = &in->line;
    while (line->at < line->end && (*line->at == ' ' || *line->at == '\t'))
        line->at++;
    return (char)(line->at < line->end && dx_pir_reading(in->base) ? *line->at : '\0');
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
    while (line->at < end && !strchr(stops, *line->at) && !strchr(" \t", *line->at))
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
        if (c == '"' && (!is_quoted || line->at[-1] != '\\'))
            is_quoted = !is_quoted;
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
    while (size && start[size - 1] == ' ')
        size--;
    return (dx_span){start, size};
}

static int hex_digit(char c)
{
    static const char digits[] = "0123456789abcdef";
    const char *found = c ? strchr(digits, c) : NULL;
    return found ? (int)(found - digits) : -1;
}

/* Paddle escapes only quotes, so any other backslash but that of \xNN stands for itself. */
static char next_character(dx_line *line)
{
    const char *at = line->at++;
    if (*at == '\\' && line->end - at > 1 && at[1] == '"')
        return *line->at++;
    if (*at != '\\' || line->end - at < 4 || at[1] != 'x' || hex_digit(at[2]) < 0 ||
        hex_digit(at[3]) < 0)
        return *at;
    line->at += 3;
    return (char)(16 * hex_digit(at[2]) + hex_digit(at[3]));
}

const char *dx_scan_name(dx_scanner *in, const char *stops)
{
    if (!dx_scan_accept(in, "\""))
        return dx_pir_keep(in->base, dx_scan_word(in, stops));
    while (in->line.at < in->line.end && *in->line.at != '"') {
        char c = next_character(&in->line);
        dx_text_append(&in->base->scratch, &c, 1);
    }
    dx_scan_expect(in, "\"");
    return dx_pir_keep_scratch(in->base);
}

bool dx_scan_more(dx_scanner *in, uint32_t *count, const char *closer)
{
    if (dx_scan_accept(in, closer))
        return false;
    if (*count && !dx_scan_accept(in, ","))
        return dx_scan_fail(in, "expected ',' or '%s'", closer);
    ++*count;
    return dx_pir_reading(in->base);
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
