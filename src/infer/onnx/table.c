/* All the families of rules, and the analysis that uses them. */
#include "analysis/analysis.h"
#include "infer/onnx/rules.h"

#include <dimex/onnx.h>

static const struct {
    const char *name;
    const dx_builtin *rules;
} families[] = {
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
};

/* An analysis asks once per op type. */
const dx_builtin *dx_onnx_find_rule(const char *op_type)
{
    for (size_t i = 0; i < DX_COUNT(families); i++)
        for (const dx_builtin *rule = families[i].rules; rule->op_type; rule++)
            if (rule->op_type[0] == op_type[0] && strcmp(rule->op_type, op_type) == 0)
                return rule;
    return NULL;
}

const char *dx_onnx_op_type(size_t index, const char **family)
{
    for (size_t i = 0; i < DX_COUNT(families); i++) {
        if (family)
            *family = families[i].name;
        for (const dx_builtin *rule = families[i].rules; rule->op_type; rule++)
            if (index-- == 0)
                return rule->op_type;
    }
    return NULL;
}

dx_analysis *dx_graph_analysis(dx_graph *graph)
{
    if (!graph)
        return NULL;
    return graph->analysis.state ? graph->analysis.state
                                 : dx_analysis_new(graph, dx_onnx_find_rule);
}
