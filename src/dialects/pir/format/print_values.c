/* Names, types and attributes as text. */
#include "analysis/shape.h"
#include "dialects/pir/format/print.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

void dx_pir_put_string(dx_text *out, const char *text)
{
    dx_text_put(out, "\"");
    while (*text) {
        size_t length = dx_utf8_length(text);
        char character[5] = {0};
        memcpy(character, text, length ? length : 1);
        text += strlen(character);
        if (*character == '"')
            dx_text_put(out, "\\\"");
        else if (*character == '\\')
            dx_text_put(out, "\\x5c");
        else
            dx_text_put_escaped(out, character);
    }
    dx_text_put(out, "\"");
}

void dx_pir_put_name(dx_text *out, const char *name)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./@-";
    bool is_number = (*name >= '0' && *name <= '9') || strncmp(name, "arg_", strlen("arg_")) == 0;
    if (!*name || name[strspn(name, plain)] || is_number)
        dx_pir_put_string(out, name);
    else
        dx_text_put(out, name);
}

static void put_dims_and_element(dx_text *out, const dx_type *type)
{
    dx_text_put(out, type->rank < 0 ? "<*x" : "<");
    for (int i = 0; i < type->rank; i++) {
        int64_t size = -1;
        if (!type->dims[i] || dx_expr_as_int64(out->ctx, type->dims[i], &size)) {
            dx_text_format(out, "%" PRId64 "x", size);
        } else {
            dx_text_put(out, "(");
            dx_print(dx_root_env(out->ctx), out, type->dims[i]);
            dx_text_put(out, ")x");
        }
    }
    dx_text_format(out, "%s>", dx_pir_element_text(type->dtype));
}

static void put_vec(dx_text *out, const dx_type_details *vec)
{
    dx_text_put(out, "vec[");
    for (uint32_t i = 0; i < vec->item_count; i++) {
        dx_text_put(out, i ? "," : "");
        dx_pir_put_type(out, vec->items[i]);
    }
    dx_text_put(out, "]");
}

void dx_pir_put_type(dx_text *out, const dx_type *type)
{
    const dx_type_details *details = dx_details_of(type);
    dx_pir_type_form form = details ? details->form : DX_PIR_TENSOR;
    if (!type) {
        dx_text_put(out, "?");
    } else if (form == DX_PIR_NULL_TYPE) {
        dx_text_put(out, "<<NULL TYPE>>");
    } else if (form == DX_PIR_VEC) {
        put_vec(out, details);
    } else if (details && details->text) {
        dx_text_put_escaped(out, details->text);
    } else if (details && details->json && !type->dtype) {
        dx_text_put(out, "json<");
        dx_pir_put_string(out, details->json);
        dx_text_put(out, ">");
    } else if (form == DX_PIR_TENSOR_ARRAY) {
        dx_text_format(out, "pd_op.tensor_array<%s>", dx_pir_element_text(type->dtype));
    } else {
        dx_text_put(out, type->is_optional ? "optional " : "");
        dx_text_put(out, type->is_sequence ? "sequence" : "builtin.tensor");
        put_dims_and_element(out, type);
    }
}

/* With the fewest digits that give it back. */
static void put_real(dx_text *out, double real, dx_dtype dtype, bool needs_point)
{
    char digits[DBL_DECIMAL_DIG + sizeof "-0.0000e-308"] = "nan";
    for (int precision = FLT_DIG; !isnan(real) && precision <= DBL_DECIMAL_DIG; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, real);
        double back = strtod(digits, NULL);
        if ((dtype == DX_FLOAT32 ? (float)back : back) == real)
            break;
    }
    char *comma = strchr(digits, ','); /* Of the host's locale. */
    if (comma)
        *comma = '.';
    dx_text_put(out, digits);
    dx_text_put(out, needs_point && !strpbrk(digits, ".en") ? ".0" : "");
}

void dx_pir_put_tensor_type(dx_text *out, const dx_tensor *tensor)
{
    dx_text_put(out, "builtin.tensor<");
    for (int i = 0; i < tensor->rank; i++)
        dx_text_format(out, "%" PRId64 "x", tensor->dims[i]);
    dx_text_format(out, "%s>", dx_pir_element_text(tensor->dtype));
}

void dx_pir_put_tensor(dx_text *out, dx_graph *graph, dx_tensor *tensor)
{
    dx_pir_put_tensor_type(out, tensor);
    int count = dx_tensor_small_count(tensor);
    if (count < 0 || !dx_dtype_info_of(tensor->dtype)->bytes || !dx_load_tensor(graph, tensor))
        return;
    dx_text_put(out, " = [");
    for (int i = 0; i < count; i++) {
        dx_text_put(out, i ? "," : "");
        if (tensor->dtype == DX_FLOAT32 || tensor->dtype == DX_FLOAT64)
            put_real(out, dx_tensor_float(tensor, i), tensor->dtype, false);
        else
            dx_text_format(out, "%" PRId64, dx_tensor_integer(tensor, i));
    }
    dx_text_put(out, "]");
}

static void put_string_item(dx_text *out, dx_pir_form form, const char *string)
{
    if (form == DX_PIR_PLACE) {
        dx_text_put(out, "Place(");
        dx_text_put_escaped(out, string);
        dx_text_put(out, ")");
    } else if (form == DX_PIR_OTHER_TEXT) {
        dx_text_put_escaped(out, string);
    } else {
        (form == DX_PIR_LAYOUT ? dx_pir_put_name : dx_pir_put_string)(out, string);
    }
}

static void put_item(dx_text *out, const dx_attribute *attribute, uint32_t index)
{
    dx_pir_form form = attribute->form;
    const dx_pir_kind *kind = &dx_pir_kinds[form];
    if (form != DX_PIR_PLAIN && form != DX_PIR_BOOL && form != DX_PIR_INT_ARRAY && *kind->tag)
        dx_text_format(out, "(%s)", kind->tag);
    if (attribute->kind == DX_ATTRIBUTE_STRINGS) {
        put_string_item(out, form, attribute->strings[index]);
    } else if (attribute->kind == DX_ATTRIBUTE_FLOATS) {
        put_real(out, attribute->floats[index], kind->dtype, form == DX_PIR_PLAIN);
    } else if (form == DX_PIR_DTYPE) {
        const char *name = dx_dtype_name(dx_dtype_from_number(attribute->ints[index]));
        dx_text_put(out, name ? name : "Undefined");
    } else if (kind->dtype == DX_BOOL) {
        dx_text_put(out, attribute->ints[index] ? "true" : "false");
    } else {
        dx_text_format(out, "%" PRId64, attribute->ints[index]);
    }
}

void dx_pir_put_attribute(dx_text *out, dx_graph *graph, const dx_attribute *attribute)
{
    dx_pir_put_name(out, attribute->name);
    dx_text_put(out, ":");
    if (attribute->kind == DX_ATTRIBUTE_TENSOR) {
        dx_text_put(out, "(Tensor)");
        dx_pir_put_tensor(out, graph, attribute->tensor);
    } else if (attribute->kind == DX_ATTRIBUTE_TYPE) {
        dx_text_put(out, "(Type)");
        dx_pir_put_type(out, attribute->type);
    } else if (attribute->is_single && attribute->count == 1) {
        put_item(out, attribute, 0);
    } else {
        dx_text_put(out, attribute->form == DX_PIR_INT_ARRAY ? "(pd_op.IntArray)[" : "[");
        for (uint32_t i = 0; i < attribute->count; i++) {
            dx_text_put(out, i ? "," : "");
            put_item(out, attribute, i);
        }
        dx_text_put(out, "]");
    }
}
