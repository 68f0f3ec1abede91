#include "support/programs.h"

#define MS "com.microsoft."
#define BLOCKED MS "nchwc."
#define LAST "com.ms.internal.nhwc."

static const program_row rows[] = {
    /* Early operators */
    {"ImageScaler(float32[n, c, h, w], bias=[1.0, 2.0, 3.0])", "float32[n, 3, h, w]", "c == 3"},
    {"Crop(float32[n, c, h, w], border=[1, 2, 3, 4])", "float32[n, c, h - 6, w - 4]",
     "h >= 6; w >= 4"},
    {"Crop(float32[n, c, h, 9], border=[1, 2, 0, 0], scale=[5, 6])", "float32[n, c, 5, 6]",
     "h >= 2; h >= 7"},
    {"Affine(Scale(ScaledTanh(ParametricSoftplus(float32[n]))))", "float32[n]", ""},
    {"DynamicSlice(float32[n, m], [1], [4], [1])", "float32[n, min(m, 4) - 1]", ""},
    {"GivenTensorFill(float32[n], extra_shape=[2])", "float32[n, 2]", ""},

    /* TensorRT, whose plugins go by their names in any domain */
    {"n, b, s, c = TRT.EfficientNMS_TRT(float16[b, k, 4], float16[b, k, 80], max_output_boxes=9)",
     "int32[b, 1]; float16[b, 9, 4]; float16[b, 9]; int32[b, 9]", ""},
    {"n, b, s, c = BatchedNMSDynamic_TRT(float32[b, k, 1, 4], float32[b, k, 80], keepTopK=9)",
     "int32[b, 1]; float32[b, 9, 4]; float32[b, 9]; float32[b, 9]", ""},
    {"PyramidROIAlign_TRT(float32[b, k, 4], float32[b, 8, h, w], pooled_size=7)",
     "float32[b, k, 8, 7, 7]", ""},

    /* Layouts */
    {BLOCKED "ReorderInput(float32[n, h, w, 32], channels_last=1)", "float32[n, 32, h, w]", ""},
    {BLOCKED "ReorderInput(float32[n, 20, h, w])", "float32[n, $0, h, w]", ""},
    {BLOCKED "ReorderOutput(float32[n, 32, h, w], channels=20, channels_last=1)",
     "float32[n, h, w, 20]", ""},
    {BLOCKED "Conv(float32[n, 3, h, w], float32[16, 3, 1, 1], strides=[2, 1])",
     "float32[n, 16, (h + 1) // 2, w]", ""},
    {BLOCKED "GlobalMaxPool(float32[n, 16, h, w])", "float32[n, 16, 1, 1]", ""},
    {BLOCKED "Upsample(float32[n, 16, h, w], scales=[1, 1, 2, 3])", "float32[n, 16, 2*h, 3*w]", ""},
    {LAST "Conv(float32[n, h, w, c], float32[8, 3, 1, 1], strides=[2, 1])",
     "float32[n, (h + 1) // 2, w, 8]", "c == 3"},
    {LAST "DepthToSpace(float32[n, h, w, 8], blocksize=2)", "float32[n, 2*h, 2*w, 2]", ""},
    {LAST "GlobalAveragePool(float32[n, h, w, 8])", "float32[n, 1, 1, 8]", ""},
    {LAST "Resize(float32[n, 4, 4, 8], _, [1.0, 2.0, 2.0, 1.0])", "float32[n, 8, 8, 8]", ""},
    {"x = float32[2, 1, 1, 2];" LAST "Conv(x, x)", "float32[...]", ""},

    /* The rarer ones of onnxruntime */
    {MS "Tokenizer(string[n])", "string[n, $0]", ""},
    {"assume n >= 0;" MS "Tokenizer(string[n])", "string[...]", ""},
    {MS "EPContext(float32[n])", "?[...]", ""},
    {MS "Rfft(float32[b, n])", "float32[b, n // 2 + 1, 2]", ""},
    {MS "Irfft(float32[b, n, 2])", "float32[b, 2*n - 2]", ""},
    {MS "ComplexMul(float32[b, 1, 2], float32[n, 2])", "float32[b, n, 2]", ""},
    {"y, m = " MS "BitmaskDropout(float32[n, 8])", "float32[n, 8]; uint32[(n + 3) // 4]", ""},
    {MS "WordConvEmbedding(int32[s, l], float32[6, 1, 2, 3])", "float32[s, 6]", ""},
    {"h, p = " MS "NGramHashMapping(int64[b, s], max_ngram_size=3, n_head_per_ngram=4)",
     "int64[b, s, 8]; int64[b, 2]", ""},
    {"h, p = " MS "VarlenNGramHashMapping(int64[t], _, _, int32[3], max_ngram_size=3,"
     "n_head_per_ngram=4)",
     "int64[t, 8]; int64[2, 2]", ""},
    {"y, h = " MS "AttnLSTM(float32[s, b, 3], hidden_size=5)",
     "float32[s, 1, b, 5]; float32[1, b, 5]", ""},
    {MS "MatMulPacked(float16[b, 32], N=5)", "float16[b, 5]", ""},
    {MS "GatherPacked(uint8[9, 18], int64[b, s], K=32, output_dtype=1)", "float32[b, s, 32]", ""},
    {MS "MoEGroupRouter(float16[b, s, 8], float32[8])", "float16[b*s, 8]", ""},
    {"r, a = " MS "RouterGateUpProj(float16[t, 4], float16[4, 14], router_size=8)",
     "float16[t, 8]; float16[t, 3]", ""},
    {MS "QOrderedMatMul(int8[b, 4], 1.0, int8[4, 6])", "int8[b, 6]", ""},
    {MS "ConvTransposeWithDynamicPads(float32[n, 2, 5], float32[2, 3, 4], [1, 2], strides=[2])",
     "float32[n, 3, 9]", ""},
    {"y, s = " MS "VarlenCausalConvWithState(float32[t, 8], float32[8, 1, 4], int32[3])",
     "float32[t, 8]; float32[2, 8, 3]", ""},
    {"y, s = " MS "GatedDeltaNet(float16[t, 40], _, _, _, _, _, float32[b, 4, 6, 2])",
     "float16[t, 4, 6]; float32[b, 4, 6, 2]", ""},
    {MS "GatedDeltaNet(float32[t, 2, 4], float32[t, 2, 4], float32[t, 4, 6])", "float32[t, 4, 6]",
     ""},
    {MS "ConvStateReplay(float32[a], float32[b], float32[c])", "float32[c]", ""},
    {MS "ReduceSumInteger(uint8[a, b], axes=[1], keepdims=0)", "uint32[a]", ""},
    {MS "QOrderedAttention(int8[b, s, 8], _, _, _, _, _, _, int8[8, 4])", "int8[b, s, 4]", ""},
    {MS "IsAllFinite(float32[n])", "bool[]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
