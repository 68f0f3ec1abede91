/* Paddle's record. */
#include "base/mapping.h"
#include "dialects/pir/build.h"
#include "dialects/pir/ops/rules.h"

enum {
    SNIFFED = 512 /* Bytes. An ONNX model has a control character among its first few. */
};

static const dx_op_family families[] = {
    {"paddle programs", dx_pir_builtin},
    {"paddle generators", dx_pir_generators},
    {"paddle reshaping", dx_pir_reshaping},
    {"paddle layout", dx_pir_layout},
    {"paddle slicing", dx_pir_slicing},
    {"paddle indexing", dx_pir_indexing},
    {"paddle elementwise", dx_pir_elementwise},
    {"paddle reduction", dx_pir_reduction},
    {"paddle linear algebra", dx_pir_linear},
    {"paddle convolution", dx_pir_convolution},
    {"paddle vision", dx_pir_vision},
    {"paddle layers", dx_pir_layers},
    {"paddle losses", dx_pir_losses},
    {"paddle signal", dx_pir_signal},
    {"paddle attention", dx_pir_attention},
    {"paddle recurrent layers", dx_pir_recurrent},
    {"paddle quantization", dx_pir_quantization},
    {"paddle detection", dx_pir_detection},
    {"paddle sequences", dx_pir_sequences},
    {"paddle recommendation", dx_pir_recommendation},
    {"paddle graph networks", dx_pir_graphs},
    {"paddle experts", dx_pir_experts},
    {"paddle collectives", dx_pir_collectives},
    {"paddle views", dx_pir_views},
    {"paddle sparse tensors", dx_pir_sparse},
    {"paddle variants", dx_pir_variants},
    {"paddle fused ops", dx_pir_fused},
    {"paddle fused ops for XPUs", dx_pir_xpu},
    {"paddle oneDNN", dx_pir_onednn},
    {"paddle control flow", dx_pir_control},
    {"paddle tensor arrays", dx_pir_arrays},
    {"paddle stacks", dx_pir_stacks},
    {"paddle gradients", dx_pir_gradients},
    {"paddle optimizers", dx_pir_optimizers},
    {0},
};

/* Paddle gives each gradient that writes to an operand a last "_". */
static const dx_op_record *find_gradient(const char *type)
{
    static const dx_op_record gradient = {.traits = PD_GRADIENT};
    const char *last_word = strrchr(type, '_');
    bool is_gradient =
        strncmp(type, "pd_op.", strlen("pd_op.")) == 0 && strcmp(last_word, "_grad") == 0;
    return is_gradient ? &gradient : NULL;
}

static bool is_persistent(const dx_value *result)
{
    size_t count, index = result->op ? (size_t)(result - result->op->results) : 0;
    const int64_t *persistable = dx_op_get_ints(result->op, "persistable", &count);
    return index < count && persistable[index];
}

static bool contains(dx_span bytes, const char *text)
{
    for (size_t i = 0, length = strlen(text); i + length <= bytes.size; i++)
        if (bytes.data[i] == *text && memcmp(bytes.data + i, text, length) == 0)
            return true;
    return false;
}

/* Other text is left to the ONNX reader, which knows what people mistake for a model. */
static bool is_pir(dx_span bytes)
{
    for (size_t i = 0; i < bytes.size && i < SNIFFED; i++)
        if ((unsigned char)bytes.data[i] < ' ' &&
            !(bytes.data[i] && strchr("\t\n\r\x1b", bytes.data[i])))
            return false;
    return (bytes.size && bytes.data[0] == '{') || contains(bytes, ") = ") ||
           contains(bytes, "\"base_code\"");
}

static dx_graph *read_mapping(dx_context *ctx, const char *path, dx_span mapping)
{
    (void)path;
    dx_graph *graph = dx_pir_read_bytes(ctx, mapping.data, mapping.size, 0);
    dx_unmap_file(mapping);
    return graph;
}

const dx_dialect dx_pir_dialect = {
    .families = families,
    .find_unlisted = find_gradient,
    .unstated_traits = DX_ANYTHING,
    .annotations = "stop_gradient persistable struct_name op_role op_dist_attr chunk_id "
                   "op_callstack op_namescope origin_id sym_shape_str",
    .branch_names = {DX_FIRST_REGION, DX_SECOND_REGION},
    .output_name = dx_pir_output_name,
    .is_persistent = is_persistent,
    .builders = &dx_pir_builders,
    .recognises = is_pir,
    .read = read_mapping,
    .write_file = dx_pir_write_json,
};
