#include "support/programs.h"

#define MS "com.microsoft."
#define MERGED "float32[b, s, 6], float32[6, 24], float32[24]"
#define QKV "float32[b, s, 8], float32[b, l, 8], float32[b, l, 8]"
#define CACHES "float32[b, 2, p, 4], float32[b, 2, p, 4]"
#define TOTAL "t = Cast(Size(float32[total]), to=6); "
#define GROUPS "num_heads=4, kv_num_heads=2"
#define GROUP_CACHES "float32[b, 2, p, 8], float32[b, 2, p, 8]"
#define INDEXER "float32[b, s, 16], _, _, _, _, _, _, float32[b, p, 8]"

static const program_row rows[] = {
    /* Merged weights */
    {"y, c = " MS "Attention(" MERGED ", _, float32[2, c, 2, p, 4], num_heads=2)",
     "float32[b, s, 8]; float32[2, b, 2, p + s, 4]", "b == c"},
    {"y, c = " MS "Attention(" MERGED ", num_heads=2)", "float32[b, s, 8]; float32[2, b, 2, s, 4]",
     ""},
    {"y, c = " MS "Attention(" MERGED ", _, float32[2, b, 2, 64, 4], _, int32([9]), num_heads=2,"
     "past_present_share_buffer=1)",
     "float32[b, s, 8]; float32[2, b, 2, 64, 4]", "s <= 55"},
    {MS "Attention(float32[b, s, w], float32[6, 20], num_heads=2, qkv_hidden_sizes=[8, 8, 4])",
     "float32[b, s, 4]", "w == 6"},
    {MS "Attention(" MERGED ", int32[b, m], num_heads=2)", "float32[b, s, 8]", "m == s or m == 1"},
    {MS "Attention(" MERGED ", int32[b, s, m], num_heads=2)", "float32[b, s, 8]", "m == s"},
    {MS "Attention(" MERGED ", int32[b, 1, 32, 32], num_heads=2)", "float32[b, s, 8]", "s <= 32"},
    {MS "Attention(" MERGED ", num_heads=3)", "fails: divides 8 into parts of 3", ""},
    {MS "Attention(" MERGED ", num_heads=0)", "fails: 'num_heads' is not positive", ""},
    {"y, c = " MS "QAttention(uint8[b, s, 6], int8[6, 24], float32[24], 1.0, 1.0, _, _, _,"
     "float32[2, b, 2, p, 4], num_heads=2)",
     "float32[b, s, 8]; float32[2, b, 2, p + s, 4]", ""},
    {"y, c = " MS "DecoderMaskedSelfAttention(" MERGED ", _, float32[2, b, 2, 64, 4], num_heads=2)",
     "float32[b, s, 8]; float32[2, b, 2, 64, 4]", ""},
    {MS "PackedAttention(float32[t, 6], float32[6, 24], num_heads=2)", "float32[t, 8]", ""},
    {MS "LongformerAttention(" MERGED ", int32[b, s], num_heads=2, window=4)", "float32[b, s, 6]",
     "s % 8 == 0"},

    /* Queries, keys and values apart */
    {"y, k, v = " MS "MultiHeadAttention(float32[b, s, 8], float32[b, l, 8], float32[b, m, 12],"
     "num_heads=2)",
     "float32[b, s, 12]; float32[b, 2, l, 4]; float32[b, 2, l, 6]", "l == m"},
    {"y, k, v, qk = " MS "MultiHeadAttention(" QKV ", _, int32[b, m], _, " CACHES ", num_heads=2)",
     "float32[b, s, 8]; float32[b, 2, l + p, 4]; float32[b, 2, l + p, 4]; ?[b, 2, s, l + p]",
     "m == l + p"},
    {"y, k = " MS "MultiHeadAttention(" QKV ", _, _, _, " CACHES ", int32([3]), num_heads=2)",
     "float32[b, s, 8]; float32[b, 2, p, 4]", ""},
    {MS "MultiHeadAttention(" QKV ", _, _, float32[1, h, s, l], num_heads=2)", "float32[b, s, 8]",
     "h == 1 or h == 2"},
    {MS "MultiHeadAttention(float32[b, s, 8], " CACHES ", num_heads=2)", "float32[b, s, 8]", ""},
    {MS "MultiHeadAttention(float32[b, s, 8], float32[b, l, 2, 2, 4], num_heads=2)",
     "float32[b, s, 8]", ""},
    {MS "MultiHeadAttention(float32[b, s, 2, 3, 4], num_heads=2)", "float32[b, s, 8]", ""},
    {"y, k = " MS "DecoderMaskedMultiHeadAttention(float32[b, s, 24], _, _, _, _, " CACHES
     ", int32([3]), num_heads=2, past_present_share_buffer=1)",
     "float32[b, 1, 8]; float32[b, 2, p, 4]", "s == 1"},
    {MS "PackedMultiHeadAttention(float32[t, 2, 3, 4], num_heads=2)", "float32[t, 8]", ""},
    {MS "PackedMultiHeadAttention(float32[t, 8], float32[t, 8], float32[t, 6], num_heads=2)",
     "float32[t, 6]", ""},
    {"y, k, v = " MS "DecoderAttention(float32[s, b, 8], num_heads=2)",
     "float32[s, b, 8]; float32[b, 2, $0, 4]; float32[b, 2, $0, 4]", ""},

    /* Grouped heads */
    {TOTAL "y, k = " MS "GroupQueryAttention(float32[b, 1, 64], _, _, " GROUP_CACHES
           ", int32[b], t, " GROUPS ")",
     "float32[b, 1, 32]; float32[b, 2, max(p, total), 8]", ""},
    {"y, k = " MS "GroupQueryAttention(float32[1, s, 64], _, _, int8[1, 2, 99, 8],"
     "int8[1, 2, 99, 8], int32[1], int32(7), " GROUPS ")",
     "float32[1, s, 32]; int8[1, 2, 99, 8]", "s <= 7"},
    {TOTAL "y, k = " MS "GroupQueryAttention(float32[b, s, 32], float32[b, l, 16],"
           "float32[b, l, 16], _, _, int32[b], t, " GROUPS ")",
     "float32[b, s, 32]; float32[b, 2, total, 8]",
     "l == s; total >= s; s == total or b == 1 or s == 1"},
    {TOTAL "y, k = " MS "GroupQueryAttention(float32[b, 1, 64], _, _, " GROUP_CACHES
           ", int32[b], t, " GROUPS ", sliding_window_cache=1)",
     "float32[b, 1, 32]; float32[b, 2, p, 8]", ""},
    {TOTAL MS "GroupQueryAttention(float32[b, 1, 128], _, _, _, _, int32[b], t, float32[512, 8],"
              "float32[512, 8], do_rotary=1, " GROUPS ")",
     "float32[b, 1, 64]", "total <= 512"},
    {MS "GroupQueryAttention(float32[b, 1, 32], _, _, _, _, int32[b], int32(1), " GROUPS ")",
     "fails: divides 4 into parts of 8", ""},
    {"y, k = " MS "SparseAttention(float32[b, s, 64], _, _, " GROUP_CACHES ", " GROUPS ")",
     "float32[b, s, 32]; float32[b, 2, p, 8]", ""},
    {"y, k = " MS "DynamicSparseAttention(float16[b, s, 64], _, _, _, _, _, _, _, _, _, int32(9),"
     "output_bf16=1, " GROUPS ")",
     "bfloat16[b, s, 32]; float16[b, 2, 9, 8]", ""},
    {"y, k = " MS "PagedAttention(float16[t, 64], _, _, int8[n, 16, 2, 8], " GROUPS ")",
     "float16[t, 32]; int8[n, 16, 2, 8]", ""},
    {MS "PagedAttention(float16[t, 64], float16[t, 16], num_heads=4, kv_num_heads=1,"
        "kv_cache_layout='LATENT', v_head_size=8)",
     "float16[t, 32]", ""},
    {"i, k = " MS "SparseAttentionIndexer(" INDEXER
     ", policy_mode='qsa', token_budget=8, compress_ratio=4)",
     "int32[b, s, 11]; float32[b, p + s, 8]", ""},
    {"i, k, c = " MS "SparseAttentionIndexer(float32[b, 6, 16], _, _, _, _, _, _, float32[b, p, 8],"
     "_, _, _, _, _, float32[2, b, 7, 16], policy_mode='csa', index_topk=5, compress_ratio=4)",
     "int32[b, 6, 5]; float32[b, p + 2, 8]; float32[2, b, 5, 16]", ""},
    {"i, n, k = " MS "PackedSparseAttentionIndexer(float32[t, 16], _, _, _, _, _, _, _, _, _, _, _,"
     "float16[b, 32, 8], policy_mode='csa', index_topk=5)",
     "int32[t, 5]; int32[t]; float16[b, 32, 8]", ""},

    /* States */
    {"y, c = " MS "LinearAttention(float32[b, s, 8], float32[b, s, 4], float32[b, s, 6],"
     "q_num_heads=4, kv_num_heads=2)",
     "float32[b, s, 12]; float32[b, 2, 2, 3]", ""},
    {"y, c = " MS "CausalConvWithState(float32[b, 4, s], float32[4, 1, 3], dilation=2)",
     "float32[b, 4, s]; float32[b, 4, 4]", ""},
    {"y, c = " MS "CausalConvWithState(float32[b, s, 4], float32[4, 1, 3], channels_last=1,"
     "state_window=5)",
     "float32[b, s, 4]; float32[5, b, 2, 4]", ""},

    /* Positions and padding */
    {MS "RotaryEmbedding(float32[b, s, 16], int64[c, l], float32[64, 4], float32[64, 4])",
     "float32[b, s, 16]", "s <= 64; b == c; l == s"},
    {MS "RotaryEmbedding(float32[b, 2, s, 8], [10], float32[64, 4], float32[64, 4])",
     "float32[b, 2, s, 8]", "s <= 64; s <= 54"},
    {MS "RelativePositionBias(float32[32, 4], Size(float32[q]), Size(float32[k]))",
     "float32[1, 4, q, k]", ""},
    {MS "GatedRelativePositionBias(float32[b, s, 8], num_heads=2)", "float32[b, 2, s, s]", ""},
    {"y, o, c, m = " MS "RemovePadding(float32[b, s, 8], int32[b])",
     "float32[$0, 8]; int32[b, s]; int32[b + 1]; int32[1]", ""},
    {MS "RestorePadding(float32[t, 8], int32[b, s])", "float32[b, s, 8]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
