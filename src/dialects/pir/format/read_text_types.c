/* Types in text, and the constant tensors of other dialects. */
#include "dialects/pir/format/json.h"
#include "dialects/pir/format/text.h"
#include "dimexpr/algebra.h"

/* "(2*n)", which is not Paddle's. */
static dx_expr scan_expression(dx_scanner *in)
{
    dx_context *ctx = dx_reader_of(in)->ctx;
    dx_expr dim = dx_expr_parse(ctx, dx_pir_keep(dx_reader_of(in), dx_scan_balanced(in, ")")));
    dim = dim ? dx_as_integer(dx_root_env(ctx), dim) : DX_NO_EXPR;
    if (!dim)
        dx_scan_fail(in, "%s", ctx->message);
    else if (dx_interval_of(dx_root_env(ctx), dim).hi < 0)
        dx_scan_fail(in, "a dim cannot be negative");
    dx_scan_expect(in, ")");
    return dim;
}

static bool scan_dim(dx_scanner *in)
{
    char next = dx_scan_peek(in);
    dx_expr dim = DX_NO_EXPR;
    int64_t size;
    if (dx_scan_accept(in, "("))
        dim = scan_expression(in);
    else if (next != '-' && (next < '0' || next > '9'))
        return false;
    else if (!dx_parse_integer(dx_scan_word(in, "x>"), &size))
        return dx_scan_fail(in, "a dim must be an integer of at most 64 bits");
    else if (size >= 0)
        dim = dx_expr_integer(dx_reader_of(in)->ctx, size);
    return dx_scan_expect(in, "x") &&
           dx_vec_push(dx_reader_of(in)->ctx, dx_reader_of(in)->dims, dim);
}

/* The rest of "<3x-1xf32>". Sets `is_known` to whether the element type is. */
static dx_type scan_dims_and_element(dx_scanner *in, bool *is_known)
{
    bool is_ranked = !dx_scan_accept(in, "*x");
    while (is_ranked && scan_dim(in))
        continue;
    dx_span element = dx_scan_balanced(in, ">");
    dx_type type = dx_pir_take_dims(dx_reader_of(in), dx_pir_element_named(element, false));
    type.rank = is_ranked ? type.rank : DX_UNKNOWN_RANK;
    *is_known = type.dtype || dx_span_is(element, "?");
    dx_scan_expect(in, ">");
    return type;
}

static const dx_type *scan_type(dx_scanner *in, int depth);

static const dx_type *scan_vec(dx_scanner *in, int depth)
{
    DX_VEC(const dx_type *) items = {0};
    for (uint32_t count = 0; dx_scan_more(in, &count, "]");) {
        const dx_type *item = scan_type(in, depth + 1);
        if (!item || !dx_vec_push(dx_reader_of(in)->ctx, items, item))
            dx_scan_fail(in, "expected a type");
    }
    const dx_type *vec = dx_pir_vec_type(dx_reader_of(in), items.items, items.count);
    free(items.items);
    return vec;
}

/* How dimex prints a type that it knows only as JSON. */
static const dx_type *scan_json(dx_scanner *in)
{
    dx_json *json =
        dx_json_parse(&dx_reader_of(in)->graph->arena, dx_span_of(dx_scan_name(in, ">")));
    const dx_type *type = dx_pir_json_type(dx_reader_of(in), json);
    free(json);
    if (!type)
        dx_scan_fail(in, "expected the JSON of a type");
    return dx_scan_expect(in, ">") ? type : NULL;
}

static const dx_type *scan_type(dx_scanner *in, int depth)
{
    if (dx_scan_accept(in, "?"))
        return NULL;
    if (depth < DX_PIR_MAX_DEPTH && dx_scan_accept(in, "vec["))
        return scan_vec(in, depth);
    if (dx_scan_accept(in, "json<"))
        return scan_json(in);

    const char *start = in->line.at;
    bool is_optional = dx_scan_accept(in, "optional "), is_known = true;
    dx_type_details read = {.type.rank = DX_UNKNOWN_RANK};
    if (dx_scan_accept(in, "builtin.tensor<") || dx_scan_accept(in, "pd_op.tensor<") ||
        dx_scan_accept(in, "tensor<")) {
        read.type = scan_dims_and_element(in, &is_known);
    } else if (dx_scan_accept(in, "sequence<")) {
        read.type = scan_dims_and_element(in, &is_known);
        read.type.is_sequence = true;
    } else if (dx_scan_accept(in, "pd_op.tensor_array<")) {
        read.type.dtype = scan_dims_and_element(in, &is_known).dtype;
        read.type.is_sequence = true;
        read.form = DX_PIR_TENSOR_ARRAY;
    } else if (dx_scan_accept(in, "<<NULL TYPE>>")) {
        read.form = DX_PIR_NULL_TYPE;
    } else if (dx_scan_balanced(in, ",)]}= \t").size) {
        is_known = false;
    } else {
        dx_scan_fail(in, "expected a type");
    }
    read.type.is_optional = is_optional;
    if (!is_known) {
        read.form = DX_PIR_OTHER_TYPE;
        read.text = dx_pir_keep(dx_reader_of(in), (dx_span){start, (size_t)(in->line.at - start)});
    }
    return dx_pir_reading(dx_reader_of(in)) ? dx_pir_keep_type(dx_reader_of(in), read) : NULL;
}

const dx_type *dx_scan_type(dx_scanner *in)
{
    return scan_type(in, 0);
}

/* Floats narrower than float32 are written as their bits. */
static bool parse_element(dx_span word, dx_dtype dtype, uint64_t *bits)
{
    int64_t integer = 0;
    double wide = 0;
    if (dtype != DX_FLOAT32 && dtype != DX_FLOAT64) {
        bool valid = dx_parse_integer(word, &integer);
        *bits = (uint64_t)integer;
        return valid;
    }
    bool valid = dx_parse_real(word, &wide);
    float narrow = (float)wide;
    uint32_t narrow_bits;
    memcpy(&narrow_bits, &narrow, sizeof narrow);
    memcpy(bits, &wide, sizeof wide);
    *bits = dtype == DX_FLOAT32 ? narrow_bits : *bits;
    return valid;
}

static void scan_elements(dx_scanner *in, dx_tensor *tensor)
{
    int expected = dx_tensor_small_count(tensor);
    size_t width = dx_dtype_info_of(tensor->dtype)->bytes;
    if (expected < 0 || !width) {
        dx_scan_fail(in, "only a tensor of at most %d plain numbers lists them", DX_MAX_ELEMENTS);
        return;
    }
    unsigned char *data = dx_arena_alloc(&dx_reader_of(in)->graph->arena, (size_t)expected * width);
    tensor->data = data;
    uint32_t count = 0;
    for (uint64_t bits; data && dx_scan_more(in, &count, "]") && count <= (uint32_t)expected;) {
        if (!parse_element(dx_scan_word(in, ",]"), tensor->dtype, &bits))
            dx_scan_fail(in, "expected a number");
        for (size_t i = 0; i < width; i++)
            *data++ = (unsigned char)(bits >> 8 * i);
    }
    if (count != (uint32_t)expected)
        dx_scan_fail(in, "expected %d elements", expected);
}

dx_tensor *dx_scan_tensor(dx_scanner *in)
{
    dx_arena *arena = &dx_reader_of(in)->graph->arena;
    const dx_type *type = dx_scan_type(in);
    bool is_static = type && type->rank >= 0 && !type->is_sequence;
    int64_t *dims = is_static ? dx_arena_alloc(arena, (size_t)type->rank * sizeof *dims) : NULL;
    for (int i = 0; dims && is_static && i < type->rank; i++)
        is_static =
            type->dims[i] && dx_expr_as_int64(dx_reader_of(in)->ctx, type->dims[i], &dims[i]);
    if (!dims || !is_static) {
        dx_scan_fail(in, "a constant needs a static tensor type");
        return NULL;
    }
    dx_tensor tensor = {.dims = dims, .rank = type->rank, .dtype = type->dtype};
    if (dx_scan_accept(in, "=") && dx_scan_expect(in, "["))
        scan_elements(in, &tensor);
    return dx_arena_copy(arena, &tensor, sizeof tensor);
}
