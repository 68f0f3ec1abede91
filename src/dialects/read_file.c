/* Telling a file's format. */
#include "base/mapping.h"

#include <dimex/formats.h>
#include <dimex/onnx.h>
#include <dimex/pir.h>

enum {
    SNIFFED = 512 /* Bytes. An ONNX model has a control character among its first few. */
};

static bool contains(dx_span bytes, const char *text)
{
    for (size_t i = 0, length = strlen(text); i + length <= bytes.size; i++)
        if (bytes.data[i] == *text && memcmp(bytes.data + i, text, length) == 0)
            return true;
    return false;
}

/* Other text is left to the ONNX reader, which knows what people mistake for a model. */
static bool is_pir(dx_span bytes)
{
    for (size_t i = 0; i < bytes.size && i < SNIFFED; i++)
        if ((unsigned char)bytes.data[i] < ' ' &&
            !(bytes.data[i] && strchr("\t\n\r\x1b", bytes.data[i])))
            return false;
    return (bytes.size && bytes.data[0] == '{') || contains(bytes, ") = ") ||
           contains(bytes, "\"base_code\"");
}

dx_graph *dx_read_file(dx_context *ctx, const char *path)
{
    dx_span bytes = {0};
    bool has_pir = ctx && path && dx_map_file(ctx, path, &bytes) == DX_OK && is_pir(bytes);
    dx_unmap_file(bytes);
    return has_pir ? dx_pir_read_file(ctx, path, 0) : dx_onnx_read_file(ctx, path);
}
