#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void dx_text_append(dx_text *text, const char *bytes, size_t length)
{
    if (!dx_vec_reserve(text->ctx, text->bytes, text->bytes.count + length + 1))
        return;
    memcpy(text->bytes.items + text->bytes.count, bytes, length);
    text->bytes.count += (uint32_t)length;
    text->bytes.items[text->bytes.count] = '\0';
}

void dx_text_put(dx_text *text, const char *string)
{
    dx_text_append(text, string, strlen(string));
}

void dx_text_format(dx_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0 ||
        !dx_vec_reserve(text->ctx, text->bytes, text->bytes.count + (size_t)length + 1))
        return;
    va_start(arguments, format);
    (void)vsnprintf(text->bytes.items + text->bytes.count, (size_t)length + 1, format, arguments);
    va_end(arguments);
    text->bytes.count += (uint32_t)length;
}

static size_t decode(const char *at, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)at[0];
    *character = lead;
    if (lead < 0x80)
        return 1;
    if (lead < 0xc0 || lead >= 0xf8)
        return 0;
    size_t length = 2U + (lead >= 0xe0) + (lead >= 0xf0);
    uint32_t code = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (((unsigned char)at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | ((unsigned char)at[i] & 0x3f);
    }
    *character = code;
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= smallest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

size_t dx_utf8_length(const char *at)
{
    uint32_t code;
    return decode(at, &code);
}

/* The characters that command a terminal, break a line or reorder the text around them. */
static bool is_control(uint32_t code)
{
    static const uint32_t ranges[][2] = {
        {0x00, 0x1f},     /* C0 */
        {0x7f, 0x9f},     /* Delete, and C1 */
        {0x061c, 0x061c}, /* Arabic letter mark */
        {0x200e, 0x200f}, /* Directional marks */
        {0x2028, 0x202e}, /* Line and paragraph separators, embeddings and overrides */
        {0x2066, 0x2069}, /* Isolates */
    };
    for (size_t i = 0; i < DX_COUNT(ranges) && code >= ranges[i][0]; i++)
        if (code <= ranges[i][1])
            return true;
    return false;
}

size_t dx_printable_length(const char *at)
{
    uint32_t code;
    size_t length = decode(at, &code);
    return length && !is_control(code) ? length : 0;
}

void dx_text_put_escaped(dx_text *text, const char *string)
{
    while (*string) {
        size_t length = dx_printable_length(string);
        if (length) {
            dx_text_append(text, string, length);
            string += length;
        } else {
            dx_text_format(text, "\\x%02x", (unsigned char)*string++);
        }
    }
}

const char *dx_text_view(const dx_text *text)
{
    return text->bytes.count ? text->bytes.items : "";
}

void dx_text_clear(dx_text *text)
{
    text->bytes.count = 0;
}

void dx_text_free(dx_text *text)
{
    free(text->bytes.items);
    text->bytes.items = NULL;
    text->bytes.count = text->bytes.capacity = 0;
}

char *dx_text_finish(dx_text *text)
{
    dx_text_append(text, "", 0);
    if (text->ctx->out_of_memory)
        dx_text_free(text);
    return text->bytes.items;
}
