#define _XOPEN_SOURCE 700 /* NOLINT: for nftw. */

#include "base/text.h"

#include "support/protos.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

static const struct {
    const char *name;
    int number;
} fields[] = {
    /* clang-format off */
    {"ir_version", 1}, {"graph", 7}, {"opset", 8}, {"metadata", 14}, {"function", 25},
    {"key", 1}, {"value", 2}, {"version", 2},
    {"function_input", 4}, {"function_output", 5}, {"function_node", 7}, {"function_domain", 10},
    {"default", 11},
    {"node", 1}, {"initializer", 5}, {"input", 11}, {"output", 12}, {"value_info", 13},
    {"sparse_initializer", 15},
    {"node_name", 3}, {"attribute", 5}, {"domain", 7},
    {"f", 2}, {"i", 3}, {"s", 4}, {"t", 5}, {"g", 6}, {"floats", 7}, {"ints", 8},
    {"attribute_type", 20}, {"reference", 21},
    {"dims", 1}, {"dtype", 2}, {"float_data", 4}, {"int32_data", 5}, {"int64_data", 7}, {"name", 8},
    {"raw", 9}, {"double_data", 10}, {"uint64_data", 11}, {"external", 13}, {"data_location", 14},
    {"type", 2}, {"tensor", 1}, {"sequence", 4}, {"map", 5}, {"optional", 9}, {"element", 1},
    {"shape", 2}, {"dim", 1}, {"dim_value", 1}, {"dim_param", 2},
    /* clang-format on */
};

enum {
    VARINT = 0,
    BYTES = 2,
    FIXED32 = 5
};

static void put_fields(dx_text *out, const char **at);

static void put_varint(dx_text *out, uint64_t number)
{
    do {
        dx_text_append(out, &(char){(char)((number & 0x7f) | (number > 0x7f ? 0x80 : 0))}, 1);
        number >>= 7;
    } while (number);
}

static void put_bytes(dx_text *out, int field, const char *bytes, size_t size)
{
    put_varint(out, (uint64_t)field << 3 | BYTES);
    put_varint(out, size);
    dx_text_append(out, bytes, size);
}

static void put_and_free(dx_text *out, int field, dx_text *inner)
{
    put_bytes(out, field, dx_text_view(inner), inner->bytes.count);
    dx_text_free(inner);
}

static bool accept(const char **at, const char *token)
{
    *at += strspn(*at, " ");
    bool found = strncmp(*at, token, strlen(token)) == 0;
    *at += found ? strlen(token) : 0;
    return found;
}

/* Up to any of `ends`, without spaces around it. */
static const char *take(const char **at, const char *ends)
{
    *at += strspn(*at, " ");
    size_t length = strcspn(*at, ends), trimmed = length;
    while (trimmed && (*at)[trimmed - 1] == ' ')
        trimmed--;
    *at += length;
    return keep_text(strndup(*at - length, trimmed));
}

/* Returns its wire type. */
static int put_number(dx_text *out, const char **at)
{
    char *integer_end, *end;
    int64_t integer = strtoll(*at, &integer_end, 10);
    float real = strtof(*at, &end);
    ck_assert_msg(end > *at, "expected a number at: %s", *at);
    *at = end;
    if (end == integer_end)
        put_varint(out, (uint64_t)integer);
    else
        dx_text_append(out, (const char *)&real, sizeof real);
    return end == integer_end ? VARINT : FIXED32;
}

static void put_string(dx_text *out, const char **at)
{
    for (; **at != '\''; ++*at) {
        char byte = **at;
        if (byte == '\\') {
            byte = (char)strtol((char[]){(*at)[1], (*at)[2], '\0'}, NULL, 16);
            *at += 2;
        }
        dx_text_append(out, &byte, 1);
    }
    ++*at;
}

static void put_field(dx_text *out, int field, const char **at)
{
    dx_text inner = {.ctx = ctx};
    if (accept(at, "{")) {
        put_fields(&inner, at);
        ck_assert_msg(accept(at, "}"), "a brace is not closed");
    } else if (accept(at, ":'")) {
        put_string(&inner, at);
    } else if (accept(at, ":[")) {
        for (; !accept(at, "]"); accept(at, ","))
            put_number(&inner, at);
    } else {
        ck_assert_msg(accept(at, ":"), "expected a value at: %s", *at);
        put_varint(out, (uint64_t)(field << 3 | put_number(&inner, at)));
        dx_text_append(out, dx_text_view(&inner), inner.bytes.count);
        dx_text_free(&inner);
        return;
    }
    put_and_free(out, field, &inner);
}

static void expand_node(dx_text *text, const char *results, const char *type, const char **at)
{
    for (; !accept(at, ")"); accept(at, ","))
        dx_text_format(text, "1:'%s' ", take(at, ",)"));
    for (; *results; accept(&results, ","))
        dx_text_format(text, "2:'%s' ", take(&results, ","));
    dx_text_format(text, "4:'%s'", type);
}

static void expand_value_info(dx_text *text, const char *name, const char *dtype, const char **at)
{
    int number = 1;
    while (strcmp(dx_dtype_name((dx_dtype)number), dtype) != 0)
        number++;
    dx_text_format(text, "key:'%s' type{tensor{1:%d ", name, number);
    if (accept(at, "...]")) {
        dx_text_put(text, "}}");
        return;
    }
    dx_text_put(text, "shape{");
    for (; !accept(at, "]"); accept(at, ",")) {
        const char *dim = take(at, ",]");
        if (strcmp(dim, "_") == 0)
            dx_text_put(text, "dim{}");
        else if (dim[strspn(dim, "-0123456789")])
            dx_text_format(text, "dim{dim_param:'%s'}", dim);
        else
            dx_text_format(text, "dim{dim_value:%s}", dim);
    }
    dx_text_put(text, "}}}");
}

static void put_shorthand(dx_text *out, const char *names, const char **at)
{
    const char *type = take(at, "([");
    dx_text text = {.ctx = ctx};
    (*(*at)++ == '(' ? expand_node : expand_value_info)(&text, names, type, at);
    put_fields(out, &(const char *){keep_text(dx_text_finish(&text))});
}

static int number_of(const char *name)
{
    for (int i = 0; i < COUNT(fields); i++)
        if (strcmp(fields[i].name, name) == 0)
            return fields[i].number;
    int number = (int)strtol(name, NULL, 10);
    ck_assert_msg(number, "'%s' is not a field", name);
    return number;
}

static void put_fields(dx_text *out, const char **at)
{
    while (accept(at, "") && **at && **at != '}') {
        const char *name = take(at, ":{=");
        if (accept(at, "="))
            put_shorthand(out, name, at);
        else
            put_field(out, number_of(name), at);
    }
}

/* With no byte to spare, so that a sanitizer sees any read past the end. */
static dx_span keep_bytes(dx_text *text)
{
    size_t size = text->bytes.count;
    char *exact = malloc(size ? size : 1);
    if (exact)
        memcpy(exact, dx_text_view(text), size);
    dx_text_free(text);
    return (dx_span){keep_text(exact), size};
}

dx_span encode(const char *text)
{
    dx_text out = {.ctx = ctx};
    put_fields(&out, &text);
    ck_assert_msg(!*text, "unexpected text at: %s", text);
    return keep_bytes(&out);
}

dx_span encode_model(const char *graph, const char *rest)
{
    dx_text text = {.ctx = ctx};
    dx_text_format(&text, "ir_version:8 graph{%s} %s opset{version:18}", graph, rest);
    return encode(keep_text(dx_text_finish(&text)));
}

dx_graph *read_model(dx_span bytes)
{
    return keep_graph(dx_onnx_read_bytes(ctx, bytes.data, bytes.size));
}

bool has_fields(dx_span bytes, const char *text)
{
    dx_span part = encode(text);
    for (size_t at = 0; at + part.size <= bytes.size; at++)
        if (memcmp(bytes.data + at, part.data, part.size) == 0)
            return true;
    return false;
}

static const char *scratch_folder;

static void enter_scratch_folder(void)
{
    const char *parent = getenv("TMPDIR");
    dx_text path = {.ctx = ctx};
    dx_text_format(&path, "%s/dimex-test-XXXXXX", parent ? parent : "/tmp");
    scratch_folder = keep_text(dx_text_finish(&path));
    ck_assert(mkdtemp((char *)scratch_folder) && chdir(scratch_folder) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_scratch_folder(void)
{
    ck_assert(chdir("/") == 0 && nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

void use_scratch_folders(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_scratch_folder, remove_scratch_folder);
}

void put_file(const char *path, dx_span bytes)
{
    FILE *file = fopen(path, "wb");
    ck_assert_msg(file, "cannot create %s", path);
    size_t written = fwrite(bytes.data, 1, bytes.size, file);
    ck_assert(fclose(file) == 0 && written == bytes.size);
}

dx_span get_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "cannot open %s", path);
    dx_text text = {.ctx = ctx};
    char chunk[4096];
    for (size_t got; (got = fread(chunk, 1, sizeof chunk, file));)
        dx_text_append(&text, chunk, got);
    (void)fclose(file);
    return keep_bytes(&text);
}

bool is_same(dx_span a, dx_span b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

const char *list_folder(const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, alphasort);
    ck_assert_int_ge(count, 0);
    dx_text names = {.ctx = ctx};
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[strspn(entries[i]->d_name, ".")])
            dx_text_format(&names, "%s%s", names.bytes.count ? " " : "", entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return keep_text(dx_text_finish(&names));
}
