/* How PIR spells things. */
#include "dialects/pir/format/pir.h"

const dx_pir_kind dx_pir_kinds[DX_PIR_FORM_COUNT] = {
    [DX_PIR_PLAIN] = {"0.a_str", "String", DX_ATTRIBUTE_STRINGS, 0},
    [DX_PIR_BOOL] = {"0.a_bool", "Bool", DX_ATTRIBUTE_INTS, DX_BOOL},
    [DX_PIR_INT32] = {"0.a_i32", "Int32", DX_ATTRIBUTE_INTS, DX_INT32},
    [DX_PIR_INT64] = {"0.a_i64", "Int64", DX_ATTRIBUTE_INTS, DX_INT64},
    [DX_PIR_INDEX] = {"0.a_index", "Index", DX_ATTRIBUTE_INTS, DX_INT64},
    [DX_PIR_FLOAT] = {"0.a_f32", "Float", DX_ATTRIBUTE_FLOATS, DX_FLOAT32},
    [DX_PIR_DOUBLE] = {"0.a_f64", "Double", DX_ATTRIBUTE_FLOATS, DX_FLOAT64},
    [DX_PIR_TENSOR_NAME] = {"0.a_tensorname", "TensorName", DX_ATTRIBUTE_STRINGS, 0},
    [DX_PIR_INT_ARRAY] = {"1.a_intarray", "pd_op.IntArray", DX_ATTRIBUTE_INTS, DX_INT64},
    [DX_PIR_DTYPE] = {"1.a_dtype", "pd_op.DataType", DX_ATTRIBUTE_INTS, 0},
    [DX_PIR_LAYOUT] = {"1.a_layout", "pd_op.DataLayout", DX_ATTRIBUTE_STRINGS, 0},
    [DX_PIR_PLACE] = {"1.a_place", "pd_op.Place", DX_ATTRIBUTE_STRINGS, 0},
    [DX_PIR_SCALAR_BOOL] = {"1.a_scalar", "pd_op.Scalar.Bool", DX_ATTRIBUTE_INTS, DX_BOOL},
    [DX_PIR_SCALAR_INT32] = {"1.a_scalar", "pd_op.Scalar.Int32", DX_ATTRIBUTE_INTS, DX_INT32},
    [DX_PIR_SCALAR_INT64] = {"1.a_scalar", "pd_op.Scalar.Int64", DX_ATTRIBUTE_INTS, DX_INT64},
    [DX_PIR_SCALAR_FLOAT] = {"1.a_scalar", "pd_op.Scalar.Float", DX_ATTRIBUTE_FLOATS, DX_FLOAT32},
    [DX_PIR_SCALAR_DOUBLE] = {"1.a_scalar", "pd_op.Scalar.Double", DX_ATTRIBUTE_FLOATS, DX_FLOAT64},
    [DX_PIR_OTHER_JSON] = {"", "json", DX_ATTRIBUTE_STRINGS, 0},
    [DX_PIR_OTHER_TEXT] = {"", "", DX_ATTRIBUTE_STRINGS, 0},
};

const char *const dx_pir_parameter_flags[] = {"is_distributed", "is_parameter", "need_clip"};
const char *const dx_pir_parameter_result_flags[] = {"persistable", "stop_gradient", "trainable"};

static const struct {
    const char *text, *json;
} elements[] = {
    [DX_BOOL] = {"b", "0.t_bool"},
    [DX_INT8] = {"i8", "0.t_i8"},
    [DX_UINT8] = {"u8", "0.t_ui8"},
    [DX_INT16] = {"i16", "0.t_i16"},
    [DX_INT32] = {"i32", "0.t_i32"},
    [DX_INT64] = {"i64", "0.t_i64"},
    [DX_FLOAT16] = {"f16", "0.t_f16"},
    [DX_BFLOAT16] = {"bf16", "0.t_bf16"},
    [DX_FLOAT32] = {"f32", "0.t_f32"},
    [DX_FLOAT64] = {"f64", "0.t_f64"},
    [DX_COMPLEX64] = {"c64", "0.t_c64"},
    [DX_COMPLEX128] = {"c128", "0.t_c128"},
    [DX_FLOAT8_E4M3FN] = {"f8e4m3fn", "0.t_f8e4m3fn"},
    [DX_FLOAT8_E5M2] = {"f8e5m2", "0.t_f8e5m2"},
};

const char *dx_pir_element_text(dx_dtype dtype)
{
    if (dx_pir_element_json(dtype))
        return elements[dtype].text;
    return dtype ? dx_dtype_name(dtype) : "?";
}

const char *dx_pir_element_json(dx_dtype dtype)
{
    return dtype < DX_COUNT(elements) ? elements[dtype].json : NULL;
}

dx_dtype dx_pir_element_named(dx_span name, bool in_json)
{
    for (size_t i = 0; i < DX_COUNT(elements); i++)
        if (elements[i].json && dx_span_is(name, in_json ? elements[i].json : elements[i].text))
            return (dx_dtype)i;
    return in_json ? DX_DTYPE_UNKNOWN : dx_dtype_named(name.data, name.size);
}

bool dx_pir_dtype_named(dx_span name, dx_dtype *dtype)
{
    *dtype = dx_dtype_named(name.data, name.size);
    return *dtype || dx_span_is(name, "Undefined") || dx_span_is(name, "Undefined(ALL_DTYPE)");
}

const char *dx_pir_dialect_name(int64_t number)
{
    static const char *const names[] = {"builtin", "pd_op", "cf", "custom_op", "pd_dist"};
    return (uint64_t)number < DX_COUNT(names) ? names[number] : NULL;
}

const char *dx_pir_device(int64_t number)
{
    static const char *const names[] = {"undefined", "cpu", "gpu", "gpu_pinned", "xpu"};
    return (uint64_t)number < DX_COUNT(names) ? names[number] : NULL;
}

const char *dx_pir_output_name(const dx_op *op)
{
    if (dx_op_is(op, "pd_op.fetch"))
        return dx_op_get_string(op, "name");
    return dx_op_is(op, "builtin.shadow_output") ? dx_op_get_string(op, "output_name") : NULL;
}

bool dx_pir_is_null(const dx_value *value)
{
    const dx_type_details *details = value ? dx_details_of(value->type) : NULL;
    return !value || (!value->op && !*value->name && details && details->form == DX_PIR_NULL_TYPE);
}

int dx_pir_dialect_of(const dx_op *op)
{
    dx_span prefix = {op->def->type, strcspn(op->def->type, ".")};
    for (int number = 0; prefix.data[prefix.size] && dx_pir_dialect_name(number); number++)
        if (dx_span_is(prefix, dx_pir_dialect_name(number)))
            return number;
    return -1;
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(const dx_attribute *const *)a)->name, (*(const dx_attribute *const *)b)->name);
}

void dx_pir_list_attributes(const dx_op *op, bool regions, dx_attribute_list *list)
{
    list->count = 0;
    for (const dx_attribute *a = op->attributes; a; a = a->next)
        if ((a->kind == DX_ATTRIBUTE_BLOCK) == regions && dx_find_attribute(op, a->name) == a)
            (void)dx_vec_push(op->block->graph->ctx, *list, a);
    if (list->count)
        qsort(list->items, list->count, sizeof(dx_attribute *), by_name);
}
