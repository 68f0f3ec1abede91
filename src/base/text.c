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

size_t dx_utf8_length(const char *at)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)at[0];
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
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= smallest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

static bool is_control(const unsigned char *at)
{
    return at[0] < 0x20 || at[0] == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0);
}

void dx_text_put_escaped(dx_text *text, const char *string)
{
    while (*string) {
        size_t length = dx_utf8_length(string);
        if (length && !is_control((const unsigned char *)string)) {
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
