/* The plugins that ship with TensorRT. */
#include "dialects/onnx/ops/microsoft.h"

/* The number of detections, and their boxes, scores and classes, padded to a fixed count. */
static void set_detections(dx_rule *r, const char *count_name, dx_dtype class_dtype)
{
    dx_set_dtype(r, 0, DX_INT32);
    dx_set_dtype(r, 3, class_dtype);
    dx_expr batch = dx_operand_of_min_rank(r, 0, 3).at[0], count = dx_count_attr(r, count_name);
    dx_set_result(r, 0, DX_DIMS(batch, DX_ONE));
    dx_set_result(r, 1, DX_DIMS(batch, count, DX_SMALL(4)));
    dx_set_result(r, 2, DX_DIMS(batch, count));
    dx_set_result(r, 3, DX_DIMS(batch, count));
}

static void infer_efficient_nms(dx_rule *r)
{
    set_detections(r, "max_output_boxes", DX_INT32);
}

static void infer_batched_nms(dx_rule *r)
{
    set_detections(r, "keepTopK", dx_operand(r, 0)->dtype);
}

/* Without the attribute, the plugin has a size of its own. */
static void infer_pyramid_crop(dx_rule *r)
{
    dx_dims boxes = dx_operand_of_min_rank(r, 0, 2);
    dx_expr side = dx_has_attr(r, "pooled_size") ? dx_count_attr(r, "pooled_size") : DX_NO_EXPR;
    dx_set_result(r, 0,
                  DX_DIMS(boxes.at[0], boxes.at[1], dx_operand_of_rank(r, 1, 4).at[1], side, side));
}

const dx_op_record dx_onnx_tensorrt[] = {
    {"BatchedNMSDynamic_TRT", infer_batched_nms, DX_PURE},
    {"DisentangledAttention_TRT", dx_onnx_like_input, DX_PURE, .multiply_adds = dx_count_unknown},
    {"EfficientNMS_TRT", infer_efficient_nms, DX_PURE},
    {"InstanceNormalization_TRT", dx_onnx_like_input, DX_PURE},
    {"MultilevelCropAndResize_TRT", infer_pyramid_crop, DX_PURE},
    {"PyramidROIAlign_TRT", infer_pyramid_crop, DX_PURE},
    {0},
};

const dx_op_record *dx_find_tensorrt_plugin(const char *type)
{
    const char *dot = strrchr(type, '.');
    for (const dx_op_record *record = dx_onnx_tensorrt; dot && record->type; record++)
        if (strcmp(record->type, dot + 1) == 0)
            return record;
    return NULL;
}
