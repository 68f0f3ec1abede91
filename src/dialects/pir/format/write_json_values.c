/* Types and attributes as JSON. */
#include "dialects/pir/format/json.h"

#include <math.h>

static json_t *of_kind(const char *kind, json_t *contents)
{
    return json_pack("{ss so}", "#", kind, "D", contents);
}

json_t *dx_pir_dims_json(dx_context *ctx, const dx_type *type)
{
    json_t *dims = json_array();
    for (int i = 0; i < type->rank; i++) {
        int64_t size;
        bool is_static = type->dims[i] && dx_expr_as_int64(ctx, type->dims[i], &size);
        dims = dx_json_append(dims, json_integer(is_static ? size : -1));
    }
    return dims;
}

json_t *dx_pir_type_json(dx_context *ctx, const dx_type *type)
{
    const dx_type_details *details = dx_details_of(type);
    dx_pir_type_form form = details ? details->form : DX_PIR_TENSOR;
    const char *element = dx_pir_element_json(type->dtype);
    if (details && details->json)
        return json_loads(details->json, 0, NULL);
    if (form == DX_PIR_NULL_TYPE)
        return json_pack("{ss}", "#", "NULL");
    if (form == DX_PIR_VEC) {
        json_t *items = json_array();
        for (uint32_t i = 0; i < details->item_count; i++)
            items = dx_json_append(items, dx_pir_type_json(ctx, details->items[i]));
        return of_kind("0.t_vec", items);
    }
    if (element && form == DX_PIR_TENSOR_ARRAY)
        return of_kind("1.t_dense_tensor_array", json_pack("[{ss} [] s]", "#", element, "NCHW"));
    if (!element || form != DX_PIR_TENSOR || type->rank < 0 || type->is_sequence)
        return NULL;
    return of_kind("0.t_dtensor", json_pack("[{ss} o s [] i]", "#", element,
                                            dx_pir_dims_json(ctx, type), "NCHW", 0));
}

/* "gpu:1" is [2, 1, ""]. */
static json_t *place_json(const char *place)
{
    dx_span device = {place, strcspn(place, ":")};
    const char *number = place + device.size + (place[device.size] == ':');
    for (int kind = 0; dx_pir_device(kind) && !number[strspn(number, "0123456789")]; kind++)
        if (dx_span_is(device, dx_pir_device(kind)))
            return json_pack("[i I s]", kind, (json_int_t)strtoll(number, NULL, 10), "");
    return NULL;
}

static json_t *contents_of(const dx_attribute *attribute, uint32_t index)
{
    if (attribute->kind == DX_ATTRIBUTE_FLOATS)
        return json_real(attribute->floats[index]);
    if (attribute->kind == DX_ATTRIBUTE_STRINGS)
        return (attribute->form == DX_PIR_PLACE ? place_json
                                                : json_string)(attribute->strings[index]);
    int64_t integer = attribute->ints[index];
    if (attribute->form == DX_PIR_DTYPE) {
        const char *name = dx_dtype_name(dx_dtype_from_number(integer));
        return json_string(name ? name : "Undefined(ALL_DTYPE)");
    }
    return dx_pir_kinds[attribute->form].dtype == DX_BOOL ? json_boolean(integer)
                                                          : json_integer(integer);
}

static json_t *item_json(const dx_attribute *attribute, uint32_t index)
{
    const dx_pir_kind *kind = &dx_pir_kinds[attribute->form];
    if (attribute->form == DX_PIR_OTHER_JSON)
        return json_loads(attribute->strings[index], 0, NULL);
    if (kind->kind != attribute->kind || attribute->form == DX_PIR_OTHER_TEXT)
        return NULL;
    if (dx_pir_is_scalar(attribute->form))
        return of_kind(kind->json, json_pack("[s o]", dx_dtype_name(kind->dtype),
                                             contents_of(attribute, index)));
    double real = kind->kind == DX_ATTRIBUTE_FLOATS ? attribute->floats[index] : 0;
    if (isfinite(real))
        return of_kind(kind->json, contents_of(attribute, index));
    return json_pack("{ss ss}", "#", kind->json, "VD",
                     isnan(real) ? "NaN" : (real < 0 ? "-INF" : "INF"));
}

json_t *dx_pir_attribute_json(const dx_attribute *attribute)
{
    if (attribute->kind == DX_ATTRIBUTE_TENSOR || attribute->kind == DX_ATTRIBUTE_TYPE)
        return NULL;
    if (attribute->is_single && attribute->count == 1)
        return item_json(attribute, 0);
    bool is_int_array = attribute->form == DX_PIR_INT_ARRAY;
    json_t *items = json_array();
    for (uint32_t i = 0; i < attribute->count; i++)
        items = dx_json_append(items, (is_int_array ? contents_of : item_json)(attribute, i));
    return of_kind(is_int_array ? dx_pir_kinds[DX_PIR_INT_ARRAY].json : "0.a_array", items);
}
