/* Dense elements. Those of a large tensor are skipped, as weights are everywhere. */
#include "dialects/stablehlo/format/reader.h"
#include "dimexpr/algebra.h"

static bool parse_bits(dx_span word, uint64_t *bits)
{
    *bits = 0;
    if (word.size < 3 || word.size > 2 + 2 * sizeof *bits || memcmp(word.data, "0x", 2) != 0)
        return false;
    for (size_t i = 2; i < word.size; i++) {
        if (dx_hex_digit(word.data[i]) < 0)
            return false;
        *bits = *bits << 4 | (uint64_t)dx_hex_digit(word.data[i]);
    }
    return true;
}

/* False for what it does not convert, such as a 16-bit float in decimal. */
static bool parse_element(dx_span word, dx_dtype dtype, uint64_t *bits)
{
    int64_t integer = dx_span_is(word, "true");
    double real;
    if (parse_bits(word, bits))
        return true;
    if (!dx_dtype_is_float(dtype)) {
        bool is_read = integer || dx_span_is(word, "false") || dx_parse_integer(word, &integer);
        *bits = (uint64_t)integer;
        return is_read;
    }
    if ((dtype != DX_FLOAT32 && dtype != DX_FLOAT64) || !dx_parse_real(word, &real))
        return false;
    float single = (float)real;
    *bits = 0;
    memcpy(bits, dtype == DX_FLOAT32 ? (void *)&single : (void *)&real,
           dx_dtype_info_of(dtype)->bytes);
    return true;
}

/* These two return how many bytes they have read, or 0. */
static size_t read_listed(dx_scanner *in, dx_dtype dtype, unsigned char *bytes, size_t room)
{
    size_t width = dx_dtype_info_of(dtype)->bytes, size = 0;
    for (char c; (c = dx_scan_peek(in));) {
        uint64_t bits;
        if (strchr("[],", c)) {
            in->line.at++;
            continue;
        }
        if (size + width > room || !parse_element(dx_scan_word(in, "[],"), dtype, &bits))
            return 0;
        memcpy(bytes + size, &bits, width);
        size += width;
    }
    return size;
}

static size_t read_packed(dx_span digits, unsigned char *bytes, size_t room)
{
    size_t size = digits.size / 2;
    for (size_t i = 0; i < size && size <= room; i++) {
        int high = dx_hex_digit(digits.data[2 * i]), low = dx_hex_digit(digits.data[2 * i + 1]);
        if (high < 0 || low < 0)
            return 0;
        bytes[i] = (unsigned char)(16 * high + low);
    }
    return size <= room ? size : 0;
}

static const void *read_elements(dx_scanner in, dx_span text, const dx_tensor *tensor)
{
    int count = dx_tensor_small_count(tensor);
    size_t width = dx_dtype_info_of(tensor->dtype)->bytes, room = (size_t)count * width;
    unsigned char *bytes = count > 0 && width ? dx_arena_alloc(&in.graph->arena, room) : NULL;
    if (!bytes)
        return NULL;
    in.line.at = text.data;
    in.line.end = text.data + text.size;
    bool is_packed = dx_scan_accept(&in, "\"0x");
    size_t size = !is_packed                 ? read_listed(&in, tensor->dtype, bytes, room)
                  : tensor->dtype == DX_BOOL ? 0 /* Releases differ in how they pack those. */
                                             : read_packed(dx_scan_word(&in, "\""), bytes, room);
    for (size_t at = width; size == width && at < room; at += width) /* One stands for all. */
        memcpy(bytes + at, bytes, width);
    return size == width || size == room ? bytes : NULL;
}

dx_tensor *dx_scan_dense(dx_scanner *in)
{
    dx_span text = dx_scan_balanced(in, ">");
    const dx_type *type =
        dx_scan_expect(in, ">") && dx_scan_expect(in, ":") ? dx_scan_mlir_type(in) : NULL;
    int rank = type ? type->rank : DX_UNKNOWN_RANK;
    int64_t *dims =
        rank >= 0 ? dx_arena_alloc(&in->graph->arena, (size_t)rank * sizeof *dims) : NULL;
    for (int i = 0; dims && i < rank; i++)
        if (!type->dims[i] || !dx_expr_as_int64(in->graph->ctx, type->dims[i], &dims[i]))
            dx_scan_fail(in, "elements need a type with static sizes");
    if (!dims || !dx_is_scanning(in))
        return NULL;
    dx_tensor tensor = {.dims = dims, .rank = rank, .dtype = type->dtype};
    tensor.data = read_elements(*in, text, &tensor);
    return dx_arena_copy(&in->graph->arena, &tensor, sizeof tensor);
}
