/* Operators that make a tensor from attributes, sizes or a shape. */
#include "dialects/onnx/ops/rules.h"

static void set_from_attribute(dx_rule *r, const dx_attribute *value, bool is_list)
{
    static const dx_dtype dtypes[] = {[DX_ATTRIBUTE_INTS] = DX_INT64,
                                      [DX_ATTRIBUTE_FLOATS] = DX_FLOAT32,
                                      [DX_ATTRIBUTE_STRINGS] = DX_STRING};
    dx_set_dtype(r, 0, dtypes[value->kind]);
    dx_set_result(r, 0, is_list ? DX_DIMS(dx_int(r->env, value->count)) : DX_SCALAR);
    dx_expr *elements = dx_new_elements(r, 0);
    for (uint32_t i = 0; elements && i < value->count && i < dx_result(r, 0)->element_count; i++)
        elements[i] = value->kind == DX_ATTRIBUTE_INTS
                          ? dx_int(r->env, value->ints[i])
                          : dx_real_constant(r, value->floats[i], DX_FLOAT32);
}

static void infer_constant(dx_rule *r)
{
    const dx_attribute *value = r->op->attributes;
    while (value && !strstr(value->name, "value"))
        value = value->next;
    if (!value || value->kind > DX_ATTRIBUTE_TENSOR)
        dx_reject(r, "it has no value");
    else if (value->kind == DX_ATTRIBUTE_TENSOR)
        *dx_result(r, 0) = dx_shape_of_tensor(r->analysis, value->tensor);
    else
        set_from_attribute(r, value, value->name[strlen(value->name) - 1] == 's');
}

static void infer_constant_of_shape(dx_rule *r)
{
    const dx_attribute *attribute = dx_attr(r, "value", DX_ATTRIBUTE_TENSOR);
    dx_shape value =
        attribute ? dx_shape_of_tensor(r->analysis, attribute->tensor) : dx_absent_shape;
    dx_set_dtype(r, 0, attribute ? value.dtype : DX_FLOAT32);
    dx_expr fill = value.element_count ? value.elements[0] : DX_NO_EXPR;
    dx_cover_vectors(r, 0);
    dx_cover_only(r, !attribute || (value.rank == 1 && value.dims[0] == DX_ONE));
    dx_infer_fill(r, dx_operand_list(r, 0), attribute ? fill : dx_real_constant(r, 0, DX_FLOAT32));
}

/* onnxruntime takes a vector of one for a scalar, unless it can read all three as it loads. */
static void require_scalars(dx_rule *r)
{
    bool has_vector = false, is_literal = true;
    for (int i = 0; i < dx_operand_count(r) && dx_has_operand(r, i); i++) {
        const dx_value *value = r->op->operands[i];
        dx_require_one_element(r, i);
        has_vector |= dx_operand(r, i)->rank == 1;
        is_literal &= value->constant || (value->op && !value->op->operand_count);
    }
    dx_cover_only(r, !has_vector || !is_literal);
}

static void infer_range(dx_rule *r)
{
    dx_dtype dtype = dx_tensor_operand(r, 0)->dtype;
    require_scalars(r);
    if (dx_operand(r, 1)->dtype != dtype || dx_operand(r, 2)->dtype != dtype)
        dx_set_result(r, 0, DX_DIMS(DX_NO_EXPR));
    else
        dx_infer_range(r, dtype, dx_operand_scalar(r, 0), dx_operand_scalar(r, 1),
                       dx_operand_scalar(r, 2));
}

static int clamp_axis(int64_t axis, int rank)
{
    axis += axis < 0 ? rank : 0;
    return axis < 0 ? 0 : axis > rank ? rank : (int)axis;
}

static void infer_shape(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_set_dtype(r, 0, DX_INT64);
    if (x->rank < 0) {
        dx_set_result(r, 0, DX_DIMS(DX_NO_EXPR));
        return;
    }
    int start = clamp_axis(dx_attr_int(r, "start", 0), x->rank),
        end = clamp_axis(dx_attr_int(r, "end", x->rank), x->rank);
    dx_set_result(r, 0, DX_DIMS(DX_SMALL(end > start ? end - start : 0)));
    dx_expr *elements = dx_new_elements(r, 0);
    for (int i = start; elements && i < end; i++)
        elements[i - start] = x->dims[i];
}

static void infer_size(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_set_dtype(r, 0, DX_INT64);
    dx_set_result(r, 0, DX_SCALAR);
    dx_expr *elements = x->rank < 0 ? NULL : dx_new_elements(r, 0);
    if (elements)
        elements[0] = dx_product(r, dx_dims_of(x), 0, x->rank);
}

static void infer_random(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_attr_dtype(r, "dtype", DX_FLOAT32));
    dx_set_result(r, 0, dx_attr_list(r, "shape"));
}

static void infer_like(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_set_dtype(r, 0, dx_attr_dtype(r, "dtype", x->dtype));
    dx_copy_dims(r, 0, x);
}

static void infer_eye_like(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_attr_dtype(r, "dtype", dx_operand(r, 0)->dtype));
    dx_set_result(r, 0, dx_operand_of_rank(r, 0, 2));
}

static void infer_multinomial(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_attr_dtype(r, "dtype", DX_INT32));
    dx_set_result(r, 0,
                  DX_DIMS(dx_operand_of_rank(r, 0, 2).at[0],
                          dx_int(r->env, dx_attr_int(r, "sample_size", 1))));
}

const dx_op_record dx_onnx_generators[] = {
    {"Constant", infer_constant, DX_PURE | DX_ON_HOST | DX_COMPLETE, .bound = dx_bound_constant,
     .pattern = DX_WEIGHT},
    {"ConstantOfShape", infer_constant_of_shape, DX_PURE | DX_COMPLETE, .pattern = DX_FILL,
     .attributes = "value"},
    {"Range", infer_range, DX_PURE | DX_COMPLETE, .pattern = DX_RANGE},
    {"Shape", infer_shape, DX_PURE | DX_SHAPE_OF(0) | DX_ON_HOST | DX_COMPLETE},
    {"Size", infer_size, DX_PURE | DX_SHAPE_OF(0) | DX_ON_HOST | DX_COMPLETE},
    {"Bernoulli", infer_like, DX_EFFECTS | DX_COMPLETE},
    {"EyeLike", infer_eye_like, DX_PURE | DX_SHAPE_OF(0) | DX_COMPLETE},
    {"Multinomial", infer_multinomial, DX_EFFECTS | DX_COMPLETE_UNLESS_EMPTY},
    {"RandomNormal", infer_random, DX_EFFECTS | DX_COMPLETE},
    {"RandomNormalLike", infer_like, DX_EFFECTS | DX_SHAPE_OF(0) | DX_COMPLETE},
    {"RandomUniform", infer_random, DX_EFFECTS | DX_COMPLETE},
    {"RandomUniformLike", infer_like, DX_EFFECTS | DX_SHAPE_OF(0) | DX_COMPLETE},
    {0},
};
