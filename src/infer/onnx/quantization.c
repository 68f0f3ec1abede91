/* Quantizing, and the operators on quantized tensors. */
#include "infer/onnx/rules.h"

static void infer_quantize(dx_rule *r)
{
    dx_set_dtype(r, 0,
                 dx_has_operand(r, 2) ? dx_operand(r, 2)->dtype
                                      : dx_attr_dtype(r, "output_dtype", DX_UINT8));
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
}

static void infer_dequantize(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_attr_dtype(r, "output_dtype", dx_tensor_operand(r, 1)->dtype));
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
}

static void infer_dynamic_quantize(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_UINT8);
    dx_set_dtype(r, 1, DX_FLOAT32);
    dx_set_dtype(r, 2, DX_UINT8);
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
    dx_set_result(r, 1, DX_SCALAR);
    dx_set_result(r, 2, DX_SCALAR);
}

const dx_builtin dx_onnx_quantization[] = {
    {"DequantizeLinear", infer_dequantize, 0},
    {"DynamicQuantizeLinear", infer_dynamic_quantize, 0},
    {"QuantizeLinear", infer_quantize, 0},
    {0},
};
