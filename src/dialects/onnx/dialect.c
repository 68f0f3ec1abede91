/* ONNX's record. */
#include "dialects/onnx/format/file.h"
#include "dialects/onnx/onnx.h"
#include "dialects/onnx/ops/rules.h"

#include <dimex/onnx.h>

static const dx_op_family families[] = {
    {"layout", dx_onnx_layout},
    {"slicing", dx_onnx_slicing},
    {"generators", dx_onnx_generators},
    {"indexing", dx_onnx_indexing},
    {"linear algebra", dx_onnx_linear},
    {"elementwise", dx_onnx_elementwise},
    {"convolution", dx_onnx_convolution},
    {"normalization", dx_onnx_normalization},
    {"reduction", dx_onnx_reduction},
    {"sampling", dx_onnx_sampling},
    {"selection", dx_onnx_selection},
    {"quantization", dx_onnx_quantization},
    {"attention", dx_onnx_attention},
    {"signal", dx_onnx_signal},
    {"strings", dx_onnx_strings},
    {"training", dx_onnx_training},
    {"classical models", dx_onnx_ml},
    {"recurrent", dx_onnx_recurrent},
    {"control flow", dx_onnx_control},
    {"sequences and optionals", dx_onnx_sequence},
    {"onnxruntime attention", dx_microsoft_attention},
    {"onnxruntime decoding", dx_microsoft_decoding},
    {"onnxruntime tokens", dx_microsoft_tokens},
    {"onnxruntime fusions", dx_microsoft_fused},
    {"onnxruntime linear algebra", dx_microsoft_linear},
    {"onnxruntime images", dx_microsoft_images},
    {"onnxruntime tensors", dx_microsoft_tensors},
    {"onnxruntime layouts", dx_microsoft_layouts},
    {"onnxruntime rarities", dx_microsoft_rare},
    {"early experiments", dx_onnx_early},
    {"TensorRT plugins", dx_onnx_tensorrt},
    {0},
};

/* Other domains count their versions from 1. */
static bool knows_version(const dx_op *op)
{
    return strchr(op->def->type, '.') || op->version == DX_NEWEST_OPSET ||
           (op->version >= DX_FIRST_KNOWN_OPSET && op->version <= DX_LAST_KNOWN_OPSET);
}

static dx_status write_file(dx_graph *graph, const char *path)
{
    return dx_onnx_write_file(graph, path, NULL, NULL);
}

const dx_dialect dx_onnx_dialect = {
    .families = families,
    .find_unlisted = dx_find_tensorrt_plugin,
    .unstated_traits = DX_EFFECTS | DX_VIEW_OF_ALL, /* The format lets no op change a value. */
    .knows_version = knows_version,
    .newest_version = DX_LAST_KNOWN_OPSET,
    .branch_names = {"then_branch", "else_branch"},
    .is_unordered = true,
    .bound_elements = dx_bound_elements,
    .builders = &dx_onnx_builders,
    .read = dx_read_onnx_mapping,
    .write_file = write_file,
};
