#include "support/programs.h"

#define MS "com.microsoft."
#define SCALE "1.0, uint8(0)"

static const program_row rows[] = {
    /* Tokens */
    {"y, m = " MS
     "EmbedLayerNormalization(int32[b, s], int32[c, s], float16[99, 4], float16[64, 4])",
     "float16[b, s, 4]; int32[b]", "b == c; s <= 64"},
    {MS "EmbedLayerNormalization(int32[b, s], _, float32[99, 4], float32[64, 4], _, _, _, _,"
        "int32[1, l])",
     "float32[b, s, 4]", "l == s"},
    {MS "QEmbedLayerNormalization(int32[b, s], _, uint8[99, 4], uint8[64, 4], _, _, _, _, 1.0)",
     "float32[b, s, 4]", "s <= 64"},
    {MS "BeamSearch(int32[b, s], int32([20]), _, int32([4]), int32([2]))", "int32[b, 2, 20]", ""},
    {MS "GreedySearch(int32[b, s], int32([20]))", "int32[b, 20]", ""},
    {MS "NGramRepeatBlock(int64[b, s], float32[c, 9])", "float32[b, 9]", "b == c"},
    {MS "DynamicTimeWarping(float32[1, m, n])", "int32[2, $0]", ""},

    /* Norms, activations and mixtures */
    {"y, m, v, sum = " MS "SkipLayerNormalization(float16[b, s, w], float16[1, l, 4], float16[4])",
     "float16[b, s, 4]; float32[b, s, 1]; float32[b, s, 1]; float16[b, s, 4]", "w == 4; l == s"},
    {MS "SkipSimplifiedLayerNormalization(float32[t, 4], float32[t, 4], float32[5])",
     "fails: needs 4 to equal 5", ""},
    {"y, v = SimplifiedLayerNormalization(float16[b, s, 4], float32[s, 4], axis=1)",
     "float32[b, s, 4]; float32[b, 1, 1]", ""},
    {MS "GroupNorm(float16[b, h, w, c], float32[8], float32[8], groups=4)", "float16[b, h, w, 8]",
     "c == 8"},
    {"y, sum = " MS "SkipGroupNorm(float16[b, 8, h, w], float32[8], groups=4, channels_last=0)",
     "float16[b, 8, h, w]; float16[b, 8, h, w]", ""},
    {MS "BiasGelu(float32[b, w], float32[4])", "float32[b, 4]", "w == 4"},
    {MS "FastGelu(float32[])", "float32[]", ""},
    {MS "FastGelu(float16[m, n], float16[m, n])", "float16[m, n]", ""},
    {MS "BiasSplitGelu(float32[b, s, 8], float32[8])", "float32[b, s, 4]", ""},
    {MS "SwiGLU(float32[b, w])", "float32[b, w // 2]", "w % 2 == 0"},
    {"y, m = " MS "BiasDropout(float32[b, 4], float32[4])", "float32[b, 4]; bool[b, 4]", ""},
    {MS "QMoE(float32[b, s, 4], float32[t, 8])", "float32[b, s, 4]", "b*s == t"},
    {MS "HyperConnectionPreMix(float32[b, 2, 4])", "float32[b, 4]", ""},
    {"y, g, x = " MS "HyperConnectionLowRankMix(float32[b, 8], num_branches=2)",
     "float32[b, 4]; float32[b, 2]; float32[b, 8]", ""},

    /* Matrix products */
    {MS "FusedMatMul(float32[b, k, m], float32[n, k], transA=1, transB=1)", "float32[b, m, n]", ""},
    {MS "FusedMatMul(float32[m, a, b, k], float32[n, a, b, k], transBatchA=1, transBatchB=1,"
        "transB=1)",
     "float32[a, b, m, n]", ""},
    {MS "FusedGemm(float32[4, m], float32[4, 8], float32[8], transA=1)", "float32[m, 8]", ""},
    {MS "GemmFloat8(float16[m, 4], float16[8, 4], transB=1)", "float32[m, 8]", ""},
    {MS "QGemm(uint8[m, 4], " SCALE ", int8[4, 8])", "float32[m, 8]", ""},
    {MS "QGemm(uint8[m, 4], " SCALE ", int8[4, 8], _, _, _, " SCALE ")", "uint8[m, 8]", ""},
    {MS "MatMulNBits(float16[b, s, k], uint8[6, 2, 8], K=32, N=6)", "float16[b, s, 6]", "k == 32"},
    {"q, k, v = " MS "MatMulNBitsQkv(float16[s, 32], K=32, Nq=16, Nkv=8)",
     "float16[s, 16]; float16[s, 8]; float16[s, 8]", ""},
    {MS "MatMulBnb4(float32[b, 6], uint8[96], K=32, N=6, transB=0)", "float32[b, 32]", ""},
    {MS "MatMulFpQ4(float32[b, 32], uint8[96], [32, 6])", "float32[b, 6]", ""},
    {MS "MatMulBlockQuantizedFp4Weight(float16[b, k], uint8[6, 16])", "float16[b, 6]", "k == 32"},
    {MS "MatMulIntegerToFloat(uint8[b, s, 4], int8[4, 5], float16[])", "float16[b, s, 5]", ""},
    {MS "DynamicQuantizeMatMul(float32[b, k], int8[4, 5])", "float32[b, 5]", "k == 4"},
    {MS "MatMulInteger16(int16[b, 4], uint16[4, 5])", "int32[b, 5]", ""},
    {MS "CDist(float32[m, 4], float32[n, k])", "float32[m, n]", "k == 4"},
    {"y, h, c = " MS "DynamicQuantizeLSTM(float32[s, b, w], int8[2, 3, 20], hidden_size=5,"
     "direction='bidirectional')",
     "float32[s, 2, b, 5]; float32[2, b, 5]; float32[2, b, 5]", "w == 3"},

    /* Images */
    {MS "FusedConv(float32[b, 4, h], float32[6, 4, 3], _, float32[b, 6, 8])", "float32[b, 6, 8]",
     "h >= 3; h == 10"},
    {MS "NhwcConv(float16[b, h, w, 4], float16[6, 1, 3, 4], pads=[0, 1, 0, 1], strides=[2, 1])",
     "float16[b, (h + 1) // 2, w, 6]", ""},
    {MS "NhwcFusedConv(float16[b, h, 9, 4], float16[6, 4, 1, 3])", "float16[b, h, 7, 6]", ""},
    {MS "QLinearConv(uint8[b, h, 9, 4], " SCALE ", int8[6, 4, 1, 3], " SCALE ", 1.0, int8(0),"
        "channels_last=1)",
     "int8[b, h, 7, 6]", ""},
    {MS "NhwcMaxPool(uint8[b, h, 8, 3], kernel_shape=[2, 2], strides=[2, 2])",
     "uint8[b, max(h // 2, 1), 4, 3]", ""},
    {MS "QLinearAveragePool(uint8[b, 3, 8], " SCALE ", kernel_shape=[3])", "uint8[b, 3, 6]", ""},
    {MS "QLinearGlobalAveragePool(uint8[b, h, w, 3], channels_last=1)", "uint8[b, 1, 1, 3]", ""},
    {MS "CropAndResize(float32[b, 3, h, w], float32[n, 4], int32[n], int32([2, 5]))",
     "float32[n, 3, 2, 5]", ""},
    {MS "UnfoldTensor(float32[b, 9, w], dim=1, size=3, step=2)", "float32[b, 4, w, 3]", ""},

    /* Plain tensors */
    {MS "QLinearAdd(uint8[a, 1], " SCALE ", uint8[b])", "uint8[a, b]", ""},
    {MS "QLinearWhere(bool[a, 1, 1], int8[b, 1], " SCALE ", int8[c])", "int8[a, b, c]", ""},
    {MS "QLinearConcat(" SCALE ", uint8[a, m], " SCALE ", uint8[b, n], " SCALE ", axis=-1)",
     "uint8[a, m + n]", "a == b"},
    {MS "QLinearConcat(" SCALE ", uint8([1, 2]), 2.0, uint8(0), axis=0)", "uint8[2]", ""},
    {MS "QLinearConcat(" SCALE ", axis=0)", "fails: nothing to concatenate", ""},
    {MS "QLinearReduceMean(uint8[a, b, c], axes=[1], keepdims=0)", "uint8[a, c]", ""},
    {MS "QuantizeLinear(float32[n], 1.0, int16(0))", "int16[n]", ""},
    {MS "DequantizeLinear(uint8[n], float16[])", "float16[n]", ""},
    {MS "GatherBlockQuantized(uint8[9, 16], int64[b, s], float16[9, 2])", "float16[b, s, 32]", ""},
    {MS "GatherBlockQuantized(int4[9, 32], [20], float32[9, 2])", "float32[1, 32]", ""},
    {MS "GatherND(float32[a, b, 4], int64[n, 2])", "float32[n, 4]", ""},
    {MS "GridSample(float32[b, 3, h, w], float32[b, 4, 5, 2])", "float32[b, 3, 4, 5]", ""},
    {MS "Pad(float32[n], [1, 2])", "float32[n + 3]", ""},
    {MS "Trilu(float32[m, n])", "float32[m, n]", ""},
    {MS "Range(1, Size(float32[n]))", "int64[n - 1]", ""},
    {MS "Range(0, Size(float32[n]), 2)", "int64[(n + 1) // 2]", ""},
    {MS "ExpandDims(float32[a, b], int32(-1))", "float32[a, b, 1]", ""},
    {MS "MurmurHash3(int32[n])", "uint32[n]", ""},
    {"y, i, c = " MS "Unique(float32[n])", "float32[$0]; int64[n]; int64[$0]", ""},
    {MS "NegativeLogLikelihoodLossInternal(float32[n, c], int64[n], _, 0, reduction='none')",
     "float32[n]", ""},
    {"l, p = " MS "SoftmaxCrossEntropyLossInternal(float32[n, c], int64[n], _, 0)",
     "float32[]; float32[n, c]", ""},
    {"h, y = " MS "PythonOp(float32[n], output_tensor_types=[10], output_tensor_ranks=[2])",
     "int64[]; float16[$0, $1]", ""},
    {"MemcpyToHost(Shape(float32[n]))", "int64[1] = [n]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
