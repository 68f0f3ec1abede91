/* Types and attributes in JSON. */
#include "dialects/pir/format/json.h"

#include <math.h>

static int append(const char *bytes, size_t size, void *text)
{
    dx_text_append(text, bytes, size);
    return 0;
}

/* In its compact form, which is what dimex prints. */
static const char *keep_whole(dx_pir_reader *reader, const dx_json *object)
{
    json_error_t error;
    json_t *json = json_loadb(object->text, object->length, 0, &error);
    if (!json)
        reader->failed =
            dx_fail(reader->ctx, DX_ERROR_FORMAT, "not a valid PIR program: %s", error.text);
    else if (json_dump_callback(json, append, &reader->scratch, JSON_COMPACT) != 0)
        dx_fail_memory(reader->ctx);
    json_decref(json);
    return dx_pir_keep_scratch(reader);
}

static bool is_list_of_integers(const dx_json *json)
{
    DX_EACH_ITEM (item, json)
        if (item->type != DX_JSON_INTEGER)
            return false;
    return dx_json_is(json, DX_JSON_ARRAY);
}

static dx_dtype element_of(const dx_json *contents)
{
    return dx_pir_element_named(dx_json_kind(dx_json_item(contents, 0)), true);
}

/* [element, dims, layout, lod, offset] */
static const dx_type *read_tensor(dx_pir_reader *reader, const dx_json *json,
                                  const dx_json *contents)
{
    const dx_json *dims = dx_json_item(contents, 1);
    DX_EACH_ITEM (dim, dims)
        (void)dx_vec_push(reader->ctx, reader->dims,
                          dim->integer < 0 ? DX_NO_EXPR
                                           : dx_expr_integer(reader->ctx, dim->integer));
    dx_type_details tensor = {.type = dx_pir_take_dims(reader, element_of(contents))};
    if (!tensor.type.dtype || !dx_span_is(dx_json_string(dx_json_item(contents, 2)), "NCHW") ||
        dx_json_count(dx_json_item(contents, 3)) || dx_json_integer(dx_json_item(contents, 4)))
        tensor.json = keep_whole(reader, json);
    return dx_pir_keep_type(reader, tensor);
}

static const dx_type *read_type(dx_pir_reader *reader, const dx_json *json, int depth);

static const dx_type *read_vec(dx_pir_reader *reader, const dx_json *contents, int depth)
{
    uint32_t count = dx_json_count(contents);
    const dx_type **items = dx_alloc_zeroed(reader->ctx, count + 1, sizeof(dx_type *));
    bool valid = items != NULL;
    const dx_json *item = NULL;
    for (uint32_t i = 0; valid && i < count; i++) {
        item = dx_json_next(contents, item);
        items[i] = read_type(reader, item, depth + 1);
        valid = items[i] != NULL;
    }
    const dx_type *vec = valid ? dx_pir_vec_type(reader, items, count) : NULL;
    free(items);
    return vec;
}

static const dx_type *read_type(dx_pir_reader *reader, const dx_json *json, int depth)
{
    dx_span kind = dx_json_kind(json);
    const dx_json *contents = dx_json_member(json, "D");
    if (!kind.size)
        return NULL;
    if (dx_span_is(kind, "0.t_dtensor") && is_list_of_integers(dx_json_item(contents, 1)))
        return read_tensor(reader, json, contents);
    if (dx_span_is(kind, "0.t_vec") && dx_json_is(contents, DX_JSON_ARRAY) &&
        depth < DX_PIR_MAX_DEPTH)
        return read_vec(reader, contents, depth);

    dx_type_details other = {
        .type.rank = DX_UNKNOWN_RANK, .form = DX_PIR_OTHER_TYPE, .json = keep_whole(reader, json)};
    if (dx_span_is(kind, "NULL"))
        other.form = DX_PIR_NULL_TYPE;
    if (dx_span_is(kind, "1.t_dense_tensor_array")) {
        /* Its dims are only those of the latest item that Paddle saw written. */
        other.form = DX_PIR_TENSOR_ARRAY;
        other.type.dtype = element_of(contents);
        other.type.is_sequence = true;
    }
    return dx_pir_keep_type(reader, other);
}

const dx_type *dx_pir_json_type(dx_pir_reader *reader, const dx_json *json)
{
    return read_type(reader, json, 0);
}

static dx_pir_form form_of(const dx_json *json)
{
    dx_span kind = dx_json_kind(json);
    dx_span dtype = dx_json_string(dx_json_item(dx_json_member(json, "D"), 0));
    for (dx_pir_form form = DX_PIR_PLAIN; form < DX_PIR_OTHER_JSON; form++)
        if (dx_span_is(kind, dx_pir_kinds[form].json) &&
            (!dx_pir_is_scalar(form) || dx_span_is(dtype, dx_dtype_name(dx_pir_kinds[form].dtype))))
            return form;
    return DX_PIR_OTHER_JSON;
}

static bool read_real(const dx_json *json, const dx_json *data, double *real)
{
    dx_span special = dx_json_string(dx_json_member(json, "VD"));
    *real = dx_json_is(data, DX_JSON_REAL) ? data->real : (double)dx_json_integer(data);
    if (dx_span_is(special, "NAN") || dx_span_is(special, "NaN"))
        *real = NAN;
    else if (dx_span_is(special, "INF") || dx_span_is(special, "-INF"))
        *real = *special.data == '-' ? -INFINITY : INFINITY;
    else
        return dx_json_is(data, DX_JSON_REAL) || dx_json_is(data, DX_JSON_INTEGER);
    return true;
}

/* [kind, device, name] */
static bool read_place(dx_pir_reader *reader, const dx_json *data, const char **place)
{
    const char *device = dx_pir_device(dx_json_integer(dx_json_item(data, 0)));
    int64_t number = dx_json_integer(dx_json_item(data, 1));
    if (dx_json_count(data) != 3 || !device || dx_json_string(dx_json_item(data, 2)).size)
        return false;
    dx_text_put(&reader->scratch, device);
    if (number || strcmp(device, "cpu") != 0)
        dx_text_format(&reader->scratch, ":%lld", (long long)number);
    *place = dx_pir_keep_scratch(reader);
    return true;
}

static bool read_item(dx_pir_reader *reader, const dx_json *json, dx_pir_form form)
{
    const dx_pir_kind *kind = &dx_pir_kinds[form];
    const dx_json *data = dx_json_member(json, "D");
    data = dx_pir_is_scalar(form) ? dx_json_item(data, 1) : data;
    dx_pir_item item = {0};
    dx_dtype dtype;
    bool valid;
    if (form == DX_PIR_DTYPE) {
        valid = dx_pir_dtype_named(dx_json_string(data), &dtype);
        item.integer = dtype;
    } else if (form == DX_PIR_PLACE) {
        valid = read_place(reader, data, &item.string);
    } else if (kind->kind == DX_ATTRIBUTE_STRINGS) {
        valid = dx_json_is(data, DX_JSON_STRING) && form != DX_PIR_OTHER_JSON;
        item.string = dx_pir_keep(reader, dx_json_string(data));
    } else if (kind->kind == DX_ATTRIBUTE_FLOATS) {
        valid = read_real(json, data, &item.real);
        item.real = kind->dtype == DX_FLOAT32 ? (float)item.real : item.real;
    } else {
        valid = dx_json_is(data, kind->dtype == DX_BOOL ? DX_JSON_BOOLEAN : DX_JSON_INTEGER);
        item.integer = valid ? data->integer : 0;
    }
    return valid && dx_vec_push(reader->ctx, reader->items, item);
}

static bool read_int_array(dx_pir_reader *reader, const dx_json *data)
{
    DX_EACH_ITEM (item, data)
        (void)dx_vec_push(reader->ctx, reader->items,
                          (dx_pir_item){.integer = dx_json_integer(item)});
    return is_list_of_integers(data);
}

static bool read_array(dx_pir_reader *reader, const dx_json *data, dx_pir_form *form)
{
    DX_EACH_ITEM (item, data) {
        dx_pir_form own = form_of(item);
        *form = item == data + 1 ? own : *form;
        if (own != *form || !read_item(reader, item, *form))
            return false;
    }
    return dx_json_is(data, DX_JSON_ARRAY);
}

bool dx_pir_json_attribute(dx_pir_reader *reader, dx_op *op, const dx_json *json)
{
    dx_span name = dx_json_string(dx_json_member(json, "N"));
    const dx_json *value = dx_json_member(json, "AT"), *data = dx_json_member(value, "D");
    if (!name.size || !dx_json_kind(value).size)
        return false;
    bool is_array = dx_span_is(dx_json_kind(value), "0.a_array");
    dx_pir_form form = is_array ? DX_PIR_PLAIN : form_of(value);
    bool is_known = is_array                   ? read_array(reader, data, &form)
                    : form == DX_PIR_INT_ARRAY ? read_int_array(reader, data)
                                               : read_item(reader, value, form);
    if (!is_known) {
        form = DX_PIR_OTHER_JSON;
        reader->items.count = 0;
        (void)dx_vec_push(reader->ctx, reader->items,
                          (dx_pir_item){.string = keep_whole(reader, value)});
    }
    dx_pir_add_attribute(reader, op, dx_pir_keep(reader, name), form,
                         reader->items.count ? dx_pir_kinds[form].kind : DX_ATTRIBUTE_INTS,
                         !is_known || (!is_array && form != DX_PIR_INT_ARRAY));
    return true;
}
