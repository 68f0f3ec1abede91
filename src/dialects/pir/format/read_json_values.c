/* Types and attributes in JSON. */
#include "dialects/pir/format/json.h"

#include <math.h>

static int append(const char *bytes, size_t size, void *text)
{
    dx_text_append(text, bytes, size);
    return 0;
}

static const char *keep_whole(dx_pir_reader *reader, const json_t *json)
{
    if (json_dump_callback(json, append, &reader->scratch, JSON_COMPACT) != 0)
        dx_fail_memory(reader->ctx);
    return dx_pir_keep_scratch(reader);
}

static bool is_list_of_integers(const json_t *json)
{
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!json_is_integer(json_array_get(json, i)))
            return false;
    return json_is_array(json);
}

static dx_dtype element_of(const json_t *contents)
{
    return dx_pir_element_named(dx_span_of(dx_json_kind(json_array_get(contents, 0))), true);
}

/* [element, dims, layout, lod, offset] */
static const dx_type *read_tensor(dx_pir_reader *reader, const json_t *json, const json_t *contents)
{
    const json_t *dims = json_array_get(contents, 1);
    for (size_t i = 0; i < json_array_size(dims); i++) {
        int64_t size = json_integer_value(json_array_get(dims, i));
        (void)dx_vec_push(reader->ctx, reader->dims,
                          size < 0 ? DX_NO_EXPR : dx_expr_integer(reader->ctx, size));
    }
    dx_type_details tensor = {.type = dx_pir_take_dims(reader, element_of(contents))};
    if (!tensor.type.dtype || strcmp(dx_json_text(json_array_get(contents, 2)), "NCHW") != 0 ||
        json_array_size(json_array_get(contents, 3)) ||
        json_integer_value(json_array_get(contents, 4)))
        tensor.json = keep_whole(reader, json);
    return dx_pir_keep_type(reader, tensor);
}

static const dx_type *read_type(dx_pir_reader *reader, const json_t *json, int depth);

static const dx_type *read_vec(dx_pir_reader *reader, const json_t *contents, int depth)
{
    uint32_t count = (uint32_t)json_array_size(contents);
    const dx_type **items = dx_alloc_zeroed(reader->ctx, count + 1, sizeof(dx_type *));
    bool valid = items != NULL;
    for (uint32_t i = 0; valid && i < count; i++) {
        items[i] = read_type(reader, json_array_get(contents, i), depth + 1);
        valid = items[i] != NULL;
    }
    const dx_type *vec = valid ? dx_pir_vec_type(reader, items, count) : NULL;
    free(items);
    return vec;
}

static const dx_type *read_type(dx_pir_reader *reader, const json_t *json, int depth)
{
    const char *kind = dx_json_kind(json);
    const json_t *contents = json_object_get(json, "D");
    if (!*kind)
        return NULL;
    if (strcmp(kind, "0.t_dtensor") == 0 && is_list_of_integers(json_array_get(contents, 1)))
        return read_tensor(reader, json, contents);
    if (strcmp(kind, "0.t_vec") == 0 && json_is_array(contents) && depth < DX_PIR_MAX_DEPTH)
        return read_vec(reader, contents, depth);

    dx_type_details other = {
        .type.rank = DX_UNKNOWN_RANK, .form = DX_PIR_OTHER_TYPE, .json = keep_whole(reader, json)};
    if (strcmp(kind, "NULL") == 0)
        other.form = DX_PIR_NULL_TYPE;
    if (strcmp(kind, "1.t_dense_tensor_array") == 0) {
        /* Its dims are only those of the latest item that Paddle saw written. */
        other.form = DX_PIR_TENSOR_ARRAY;
        other.type.dtype = element_of(contents);
        other.type.is_sequence = true;
    }
    return dx_pir_keep_type(reader, other);
}

const dx_type *dx_pir_json_type(dx_pir_reader *reader, const json_t *json)
{
    return read_type(reader, json, 0);
}

static dx_pir_form form_of(const json_t *json)
{
    const char *kind = dx_json_kind(json);
    const char *dtype = dx_json_text(json_array_get(json_object_get(json, "D"), 0));
    for (dx_pir_form form = DX_PIR_PLAIN; form < DX_PIR_OTHER_JSON; form++)
        if (strcmp(kind, dx_pir_kinds[form].json) == 0 &&
            (!dx_pir_is_scalar(form) ||
             strcmp(dtype, dx_dtype_name(dx_pir_kinds[form].dtype)) == 0))
            return form;
    return DX_PIR_OTHER_JSON;
}

static bool read_real(const json_t *json, const json_t *data, double *real)
{
    const char *special = dx_json_text(json_object_get(json, "VD"));
    *real = json_number_value(data);
    if (strcmp(special, "NAN") == 0 || strcmp(special, "NaN") == 0)
        *real = NAN;
    else if (strcmp(special + (*special == '-'), "INF") == 0)
        *real = *special == '-' ? -INFINITY : INFINITY;
    else
        return json_is_number(data);
    return true;
}

/* [kind, device, name] */
static bool read_place(dx_pir_reader *reader, const json_t *data, const char **place)
{
    const char *device = dx_pir_device(json_integer_value(json_array_get(data, 0)));
    int64_t number = json_integer_value(json_array_get(data, 1));
    if (json_array_size(data) != 3 || !device || *dx_json_text(json_array_get(data, 2)))
        return false;
    dx_text_put(&reader->scratch, device);
    if (number || strcmp(device, "cpu") != 0)
        dx_text_format(&reader->scratch, ":%lld", (long long)number);
    *place = dx_pir_keep_scratch(reader);
    return true;
}

static bool read_item(dx_pir_reader *reader, const json_t *json, dx_pir_form form)
{
    const dx_pir_kind *kind = &dx_pir_kinds[form];
    const json_t *data = json_object_get(json, "D");
    data = dx_pir_is_scalar(form) ? json_array_get(data, 1) : data;
    dx_pir_item item = {0};
    dx_dtype dtype;
    bool valid;
    if (form == DX_PIR_DTYPE) {
        valid = dx_pir_dtype_named(dx_span_of(dx_json_text(data)), &dtype);
        item.integer = dtype;
    } else if (form == DX_PIR_PLACE) {
        valid = read_place(reader, data, &item.string);
    } else if (kind->kind == DX_ATTRIBUTE_STRINGS) {
        valid = json_is_string(data) && form != DX_PIR_OTHER_JSON;
        item.string = dx_pir_keep(reader, dx_span_of(dx_json_text(data)));
    } else if (kind->kind == DX_ATTRIBUTE_FLOATS) {
        valid = read_real(json, data, &item.real);
        item.real = kind->dtype == DX_FLOAT32 ? (float)item.real : item.real;
    } else {
        valid = kind->dtype == DX_BOOL ? json_is_boolean(data) : json_is_integer(data);
        item.integer = kind->dtype == DX_BOOL ? json_is_true(data) : json_integer_value(data);
    }
    return valid && dx_vec_push(reader->ctx, reader->items, item);
}

static bool read_int_array(dx_pir_reader *reader, const json_t *data)
{
    for (size_t i = 0; i < json_array_size(data); i++)
        (void)dx_vec_push(reader->ctx, reader->items,
                          (dx_pir_item){.integer = json_integer_value(json_array_get(data, i))});
    return is_list_of_integers(data);
}

static bool read_array(dx_pir_reader *reader, const json_t *data, dx_pir_form *form)
{
    for (size_t i = 0; i < json_array_size(data); i++) {
        const json_t *item = json_array_get(data, i);
        *form = i ? *form : form_of(item);
        if (form_of(item) != *form || !read_item(reader, item, *form))
            return false;
    }
    return json_is_array(data);
}

bool dx_pir_json_attribute(dx_pir_reader *reader, dx_op *op, const json_t *json)
{
    const char *name = dx_json_text(json_object_get(json, "N"));
    const json_t *value = json_object_get(json, "AT"), *data = json_object_get(value, "D");
    if (!*name || !*dx_json_kind(value))
        return false;
    bool is_array = strcmp(dx_json_kind(value), "0.a_array") == 0;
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
    dx_pir_add_attribute(reader, op, dx_pir_keep(reader, dx_span_of(name)), form,
                         reader->items.count ? dx_pir_kinds[form].kind : DX_ATTRIBUTE_INTS,
                         !is_known || (!is_array && form != DX_PIR_INT_ARRAY));
    return true;
}
