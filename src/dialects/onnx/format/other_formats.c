/* Files that people mistake for an ONNX model. */
#include "dialects/onnx/format/reader.h"

typedef struct other_format {
    size_t offset;
    dx_span magic;
    const char *description;
} other_format;

#define MAGIC(bytes)                                                                               \
    {                                                                                              \
        bytes, sizeof(bytes) - 1                                                                   \
    }

static const char pickle[] = "a Python pickle, such as a checkpoint; export the model to ONNX";
static const char utf16[] = "text in UTF-16; if it is a Paddle program, save it as UTF-8";

static const other_format other_formats[] = {
    /* A 64-bit length, then JSON. First, since the length can look like anything. */
    {4, MAGIC("\0\0\0\0{"),
     "a safetensors checkpoint, which has no graph; export the model to ONNX"},
    {0, MAGIC("version https://git-lfs"), "a Git LFS pointer; fetch the model with 'git lfs pull'"},
    {0, MAGIC("PK\x03\x04"),
     "a zip archive, such as a PyTorch checkpoint; export the model to ONNX"},
    {0, MAGIC("\x1f\x8b"), "compressed with gzip; unpack it"},
    {0, MAGIC("<!"), "a web page; download the raw file"},
    {0, MAGIC("\xff\xfe"), utf16},
    {0, MAGIC("\xfe\xff"), utf16},
    {0, MAGIC("\x80\x02"), pickle},
    {0, MAGIC("\x80\x03"), pickle},
    {0, MAGIC("\x80\x04"), pickle},
    {0, MAGIC("\x80\x05"), pickle},
    {0, MAGIC("GGUF"), "a GGUF file, which has no graph; export the model to ONNX"},
    {4, MAGIC("ORTM"), "in onnxruntime's own format; use the .onnx file that it was made from"},
};

static bool holds(dx_span bytes, size_t offset, dx_span magic)
{
    return bytes.size >= offset + magic.size &&
           memcmp(bytes.data + offset, magic.data, magic.size) == 0;
}

/* A ProgramDesc opens with a block, and that with its index, 0, and its parent's. */
static bool is_paddle_program(dx_span bytes)
{
    size_t last_of_length = 1;
    while (last_of_length < bytes.size && bytes.data[last_of_length] & 0x80)
        last_of_length++;
    return holds(bytes, 0, (dx_span)MAGIC("\x0a")) &&
           holds(bytes, last_of_length + 1, (dx_span)MAGIC("\x08\x00\x10"));
}

static const char *describe(dx_span bytes)
{
    for (size_t i = 0; i < DX_COUNT(other_formats); i++)
        if (holds(bytes, other_formats[i].offset, other_formats[i].magic))
            return other_formats[i].description;
    return is_paddle_program(bytes) ? "a legacy Paddle .pdmodel; convert it with paddle2onnx"
                                    : NULL;
}

void dx_name_other_format(dx_context *ctx, dx_span bytes)
{
    const char *description = describe(bytes);
    if (description)
        dx_fail(ctx, DX_ERROR_FORMAT, "not an ONNX model: it is %s", description);
}
