/* MLIR's types. */
#include "dialects/stablehlo/format/reader.h"
#include "dimexpr/algebra.h"

static const struct {
    const char *name;
    dx_dtype dtype;
} elements[] = {
    {"f32", DX_FLOAT32},
    {"i32", DX_INT32},
    {"i1", DX_BOOL},
    {"i64", DX_INT64},
    {"index", DX_INT64},
    {"f16", DX_FLOAT16},
    {"bf16", DX_BFLOAT16},
    {"f64", DX_FLOAT64},
    {"i2", DX_INT2},
    {"i4", DX_INT4},
    {"i8", DX_INT8},
    {"i16", DX_INT16},
    {"ui2", DX_UINT2},
    {"ui4", DX_UINT4},
    {"ui8", DX_UINT8},
    {"ui16", DX_UINT16},
    {"ui32", DX_UINT32},
    {"ui64", DX_UINT64},
    {"si8", DX_INT8},
    {"si16", DX_INT16},
    {"si32", DX_INT32},
    {"si64", DX_INT64},
    {"f8E4M3FN", DX_FLOAT8_E4M3FN},
    {"f8E4M3FNUZ", DX_FLOAT8_E4M3FNUZ},
    {"f8E5M2", DX_FLOAT8_E5M2},
    {"f8E5M2FNUZ", DX_FLOAT8_E5M2FNUZ},
    {"f8E8M0FNU", DX_FLOAT8_E8M0FNU},
    {"f4E2M1FN", DX_FLOAT4_E2M1FN},
    {"f6E2M3FN", DX_FLOAT6_E2M3FN},
    {"f6E3M2FN", DX_FLOAT6_E3M2FN},
    {"!shape.size", DX_INT64},
    {"!shape.witness", DX_BOOL},
};

/* A quantised type has no dtype: its integers are not its values. */
static dx_dtype scan_element(dx_scanner *in)
{
    dx_span name = dx_scan_word(in, DX_MLIR_WORD_END);
    if (!name.size)
        dx_scan_fail(in, "expected a type");
    if (dx_scan_accept(in, "<")) {
        dx_span part = dx_scan_balanced(in, ">");
        dx_scan_expect(in, ">");
        return !dx_span_is(name, "complex") ? DX_DTYPE_UNKNOWN
               : dx_span_is(part, "f32")    ? DX_COMPLEX64
               : dx_span_is(part, "f64")    ? DX_COMPLEX128
                                            : DX_DTYPE_UNKNOWN;
    }
    for (size_t i = 0; i < DX_COUNT(elements); i++)
        if (dx_span_is(name, elements[i].name))
            return elements[i].dtype;
    return DX_DTYPE_UNKNOWN;
}

static const dx_type *keep(dx_scanner *in, dx_type type, const dx_expr *dims)
{
    dx_arena *arena = &in->graph->arena;
    type.dims = dx_arena_copy(arena, dims, (size_t)(type.rank > 0 ? type.rank : 0) * sizeof *dims);
    return type.dims ? dx_arena_copy(arena, &type, sizeof type) : NULL;
}

static const dx_type *scan_tensor_type(dx_scanner *in)
{
    dx_expr dims[DX_MAX_RANK];
    bool is_ranked = !dx_scan_accept(in, "*x");
    int rank = 0;
    for (char c; is_ranked && (c = dx_scan_peek(in)) && (c == '?' || (c >= '0' && c <= '9'));) {
        int64_t size = 0;
        dx_span word = dx_scan_word(in, "x" DX_MLIR_WORD_END);
        if (c == '?' ? word.size != 1 : !dx_parse_integer(word, &size))
            dx_scan_fail(in, "expected a size");
        if (rank < DX_MAX_RANK)
            dims[rank] = c == '?' ? DX_NO_EXPR : dx_expr_integer(in->graph->ctx, size);
        rank += rank <= DX_MAX_RANK;
        dx_scan_expect(in, "x");
    }
    dx_type type = {.rank = is_ranked && rank <= DX_MAX_RANK ? rank : DX_UNKNOWN_RANK,
                    .dtype = scan_element(in)};
    if (dx_scan_accept(in, ","))
        dx_scan_balanced(in, ">");
    return dx_scan_expect(in, ">") ? keep(in, type, dims) : NULL;
}

static const dx_type *scan_tuple(dx_scanner *in)
{
    static const dx_type unknown = {.rank = DX_UNKNOWN_RANK};
    dx_arena *arena = &in->graph->arena;
    DX_VEC(const dx_type *) items = {0};
    for (uint32_t count = 0; dx_scan_more(in, &count, ">");) {
        const dx_type *item = dx_scan_mlir_type(in);
        (void)dx_vec_push(in->graph->ctx, items, item ? item : &unknown);
    }
    dx_type_details details = {
        .type = {.rank = DX_UNKNOWN_RANK, .is_sequence = true, .has_details = true},
        .items = dx_arena_copy(arena, items.items, items.count * sizeof(dx_type *)),
        .item_count = items.count};
    free(items.items);
    return details.items ? dx_arena_copy(arena, &details, sizeof details) : NULL;
}

const dx_type *dx_scan_mlir_type(dx_scanner *in)
{
    static const dx_expr unknown_length = DX_NO_EXPR;
    if (dx_scan_accept(in, "tensor<"))
        return scan_tensor_type(in);
    if (dx_scan_accept(in, "!shape.shape"))
        return keep(in, (dx_type){.rank = 1, .dtype = DX_INT64}, &unknown_length);
    if (dx_scan_accept(in, "tuple<")) {
        const dx_type *tuple = NULL;
        if (dx_enter_nested(in)) {
            tuple = scan_tuple(in);
            dx_leave_nested(in);
        }
        return tuple;
    }
    bool is_token = dx_scan_accept(in, "!stablehlo.token");
    dx_dtype dtype = is_token ? DX_DTYPE_UNKNOWN : scan_element(in);
    return dtype || is_token ? keep(in, (dx_type){.dtype = dtype}, &unknown_length) : NULL;
}

dx_status dx_mlir_set_type(dx_value *value, const char *text)
{
    if (!value || !text)
        return DX_ERROR_ARGUMENT;
    dx_mlir_text whole;
    dx_begin_mlir(&whole, value->block->graph, dx_span_of(text));
    const dx_type *type = dx_scan_mlir_type(&whole.in);
    dx_status status = dx_end_mlir(&whole);
    if (status == DX_OK &&
        (status = dx_value_set_type(value, DX_DTYPE_UNKNOWN, DX_UNKNOWN_RANK, NULL)) == DX_OK)
        value->type = type ? type : value->type;
    return status;
}
