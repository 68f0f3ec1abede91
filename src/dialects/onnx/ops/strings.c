/* Operators on strings and tokens. */
#include "dialects/onnx/ops/rules.h"

static void infer_concat(dx_rule *r)
{
    dx_infer_elementwise(r, DX_OPAQUE);
}

static void infer_split(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_INT64);
    dx_dims dims = dx_operand_dims(r, 0);
    dx_set_result(r, 1, dims);
    int64_t splits = dx_attr_int(r, "maxsplit", -1);
    dx_expr most = splits < 0 ? DX_NO_EXPR : dx_add(r->env, dx_int(r->env, splits), DX_ONE);
    if (dims.rank < DX_MAX_RANK) {
        dx_push(&dims, dx_fresh_size(r, 0, dims.rank, most));
        dx_set_result(r, 0, dims);
    }
}

/* Dropping every word leaves one empty string. */
static void infer_normalizer(dx_rule *r)
{
    dx_dims dims = dx_operand_of_min_rank(r, 0, 1);
    int last = dims.rank - 1;
    const dx_attribute *stopwords = dx_attr(r, "stopwords", DX_ATTRIBUTE_STRINGS);
    dx_require_positive(r, dims.at[last], "is given $1 words");
    if (stopwords && stopwords->count && dims.at[last] != DX_ONE) {
        dims.at[last] = dx_fresh_size(r, 0, last, dims.at[last]);
        dx_define(r, dx_le(r->env, DX_ONE, dims.at[last]));
    }
    dx_set_result(r, 0, dims);
}

static void infer_tf_idf(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_FLOAT32);
    const dx_attribute *columns = dx_attr(r, "ngram_indexes", DX_ATTRIBUTE_INTS);
    int64_t last = -1;
    for (uint32_t i = 0; columns && i < columns->count; i++)
        last = columns->ints[i] > last ? columns->ints[i] : last;
    dx_expr width = dx_add(r->env, dx_int(r->env, last), DX_ONE);
    dx_dims x = dx_operand_dims(r, 0);
    if (x.rank > 2)
        dx_reject(r, "operand 0 needs rank 1 or 2");
    if (x.rank == 2)
        dx_require_positive(r, x.at[0], "is given $1 rows");
    const dx_attribute *starts = dx_attr(r, "ngram_counts", DX_ATTRIBUTE_INTS);
    int64_t least = dx_attr_int(r, "min_gram_length", 0),
            most = dx_attr_int(r, "max_gram_length", 0);
    dx_cover_only(r, x.rank && starts && 0 < least && least <= most && most <= starts->count &&
                         dx_attr_int(r, "max_skip_count", 0) >= 0);
    dx_set_result(r, 0, x.rank == 2 ? DX_DIMS(x.at[0], width) : DX_DIMS(width));
}

const dx_op_record dx_onnx_strings[] = {
    {"RegexFullMatch", dx_onnx_like_input, DX_PURE | DX_COMPLETE, DX_BOOL},
    {"StringConcat", infer_concat, DX_PURE | DX_COMPLETE},
    {"StringNormalizer", infer_normalizer, DX_PURE},
    {"StringSplit", infer_split, DX_PURE | DX_COMPLETE},
    {"TfIdfVectorizer", infer_tf_idf, DX_PURE | DX_COMPLETE},
    {0},
};
