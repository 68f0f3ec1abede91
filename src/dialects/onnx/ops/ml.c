/* The classical models and feature transforms of ai.onnx.ml. */
#include "dialects/onnx/ops/rules.h"

/* Of a list attribute of any type; 0 if it is absent. */
static int64_t length_of(const dx_rule *r, const char *name)
{
    const dx_attribute *list = dx_find_attribute(r->op, name);
    return list && list->kind <= DX_ATTRIBUTE_STRINGS ? list->count : 0;
}

/* How many samples operand 0 holds. A vector is one. */
static dx_expr samples(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    return x->rank < 0 ? DX_NO_EXPR : x->rank <= 1 ? DX_ONE : x->dims[0];
}

/* How many values each sample has. */
static dx_expr features(dx_rule *r)
{
    dx_dims x = dx_dims_of(dx_tensor_operand(r, 0));
    dx_cover_only(r, x.rank == 1 || x.rank == 2);
    return x.rank == 1 || x.rank == 2 ? dx_dim(x, -1) : DX_NO_EXPR;
}

/* onnxruntime takes fewer features than there are coefficients for. */
static void require_coefficients(dx_rule *r, int64_t planes)
{
    dx_expr given = features(r);
    int64_t count = length_of(r, "coefficients");
    dx_expr most = count && planes > 0 ? dx_int(r->env, count / planes) : DX_NO_EXPR;
    dx_reason reason = DX_BECAUSE("has $1 features and coefficients for $2", given, most);
    dx_require(r, dx_le(r->env, given, most), reason);
    dx_advise(r, dx_eq(r->env, given, most), reason);
}

/* The greatest of a list, of which `modes`, if given, says which entries are leaves' and unused. */
static int64_t greatest_of(dx_rule *r, const char *name, const dx_attribute *modes)
{
    const dx_attribute *list = dx_attr(r, name, DX_ATTRIBUTE_INTS);
    int64_t greatest = -1;
    for (uint32_t i = 0; list && i < list->count; i++)
        if (list->ints[i] > greatest &&
            (!modes || i >= modes->count || strcmp(modes->strings[i], "LEAF") != 0))
            greatest = list->ints[i];
    return greatest;
}

static void require_tree_features(dx_rule *r, const char *ids, int64_t columns)
{
    const dx_attribute *modes = dx_attr(r, "nodes_modes", DX_ATTRIBUTE_STRINGS);
    dx_expr last = dx_int(r->env, greatest_of(r, "nodes_featureids", modes)), given = features(r);
    dx_require(r, dx_lt(r->env, last, given), DX_BECAUSE("reads feature $1 of $2", last, given));
    dx_cover_only(r, dx_operand(r, 0)->rank == 2 && last != DX_MINUS_ONE &&
                         greatest_of(r, ids, NULL) < columns);
}

static void set_table(dx_rule *r, int index, dx_dtype dtype, int64_t columns)
{
    dx_set_dtype(r, index, dtype);
    dx_set_result(r, index, DX_DIMS(samples(r), dx_int(r->env, columns)));
}

static int64_t class_count(const dx_rule *r)
{
    return length_of(r, "classlabels_strings") + length_of(r, "classlabels_ints") +
           length_of(r, "classlabels_int64s");
}

static void set_labels_and_scores(dx_rule *r, int64_t scores)
{
    dx_set_dtype(r, 0, length_of(r, "classlabels_strings") ? DX_STRING : DX_INT64);
    dx_set_result(r, 0, DX_DIMS(samples(r)));
    set_table(r, 1, DX_FLOAT32, scores);
}

/* One hyperplane between two classes gives a score for each. */
static void infer_linear_classifier(dx_rule *r)
{
    int64_t planes = length_of(r, "intercepts"), classes = class_count(r);
    require_coefficients(r, planes);
    set_labels_and_scores(r, !planes || (planes == 1 && classes == 2) ? classes : planes);
}

/* Support vectors vote on each pair of classes, unless the votes become probabilities. */
static void infer_svm_classifier(dx_rule *r)
{
    int64_t classes = class_count(r);
    bool by_pairs = length_of(r, "vectors_per_class") && !length_of(r, "prob_a") && classes > 2;
    set_labels_and_scores(r, by_pairs ? classes * (classes - 1) / 2 : classes);
}

static void infer_tree_classifier(dx_rule *r)
{
    require_tree_features(r, "class_ids", class_count(r));
    set_labels_and_scores(r, class_count(r));
}

static void infer_linear_regressor(dx_rule *r)
{
    int64_t targets = dx_attr_int(r, "targets", 1), intercepts = length_of(r, "intercepts");
    require_coefficients(r, targets);
    dx_cover_only(r, !intercepts || intercepts == targets);
    set_table(r, 0, DX_FLOAT32, targets);
}

static void infer_svm_regressor(dx_rule *r)
{
    set_table(r, 0, DX_FLOAT32, 1);
}

static void infer_tree_ensemble(dx_rule *r)
{
    set_table(r, 0, dx_operand(r, 0)->dtype, dx_attr_required(r, "n_targets"));
}

static void infer_tree_regressor(dx_rule *r)
{
    require_tree_features(r, "target_ids", dx_attr_required(r, "n_targets"));
    set_table(r, 0, DX_FLOAT32, dx_attr_required(r, "n_targets"));
}

/* A variant is the result's dtype. */
static void infer_per_feature(dx_rule *r)
{
    dx_onnx_like_input(r);
    features(r);
}

static void infer_scaler(dx_rule *r)
{
    dx_onnx_like_input(r);
    int64_t count = length_of(r, "scale");
    dx_expr given = features(r);
    dx_cover_only(r, count && count == length_of(r, "offset"));
    if (count > 1)
        dx_require_equal(r, given, dx_int(r->env, count));
}

static void infer_array_feature_extractor(dx_rule *r)
{
    dx_dims dims = dx_operand_of_min_rank(r, 0, 1);
    const dx_shape *indices = dx_tensor_operand(r, 1);
    dx_require_indices(r, dx_extrema_of(r, indices), dx_dim(dims, -1), DX_FALSE);
    dx_expect(r, dx_is_nonnegative(r->env, dx_extrema_of(r, indices).least));
    dims.at[dims.rank - 1] =
        indices->rank < 0 ? DX_NO_EXPR : dx_product(r, dx_dims_of(indices), 0, indices->rank);
    dx_set_result(r, 0, dims.rank == 1 ? DX_DIMS(DX_ONE, dims.at[0]) : dims);
}

static void infer_feature_vectorizer(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_FLOAT32);
    const dx_attribute *widths = dx_attr(r, "inputdimensions", DX_ATTRIBUTE_INTS);
    dx_expr total = widths ? DX_ZERO : DX_NO_EXPR;
    for (uint32_t i = 0; widths && i < widths->count; i++)
        total = dx_add(r->env, total, dx_int(r->env, widths->ints[i]));
    dx_cover_only(r, widths && (int)widths->count == dx_operand_count(r));
    for (int i = 0; widths && i < dx_operand_count(r) && i < (int)widths->count; i++)
        dx_expect_dims(r, i, DX_DIMS(samples(r), dx_int(r->env, widths->ints[i])));
    dx_set_result(r, 0, DX_DIMS(samples(r), total));
}

static void infer_one_hot_encoder(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_FLOAT32);
    dx_dims dims = dx_operand_dims(r, 0);
    dx_push(&dims, dx_int(r->env, length_of(r, "cats_int64s") + length_of(r, "cats_strings")));
    dx_set_result(r, 0, dims);
}

/* From strings to integers, or back. */
static void infer_category_mapper(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_set_dtype(r, 0, !x->dtype ? DX_DTYPE_UNKNOWN : x->dtype == DX_STRING ? DX_INT64 : DX_STRING);
    dx_copy_dims(r, 0, x);
}

static void infer_label_encoder(dx_rule *r)
{
    infer_category_mapper(r);
    const dx_attribute *values = dx_attr(r, "values_tensor", DX_ATTRIBUTE_TENSOR);
    if (values)
        dx_set_dtype(r, 0, values->tensor->dtype);
    else if (length_of(r, "values_strings"))
        dx_set_dtype(r, 0, DX_STRING);
    else if (length_of(r, "values_int64s"))
        dx_set_dtype(r, 0, DX_INT64);
    else if (length_of(r, "values_floats"))
        dx_set_dtype(r, 0, DX_FLOAT32);
}

/* A map, in these last three, is a value of unknown dtype and rank. */

static void infer_cast_map(dx_rule *r)
{
    dx_set_dtype(r, 0,
                 dx_attr_is(r, "cast_to", "TO_STRING")  ? DX_STRING
                 : dx_attr_is(r, "cast_to", "TO_INT64") ? DX_INT64
                                                        : DX_FLOAT32);
    bool is_sparse = dx_attr_is(r, "map_form", "SPARSE");
    dx_set_result(
        r, 0,
        DX_DIMS(DX_ONE, is_sparse ? dx_int(r->env, dx_attr_int(r, "max_map", 1)) : DX_NO_EXPR));
}

static void infer_dict_vectorizer(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_DTYPE_UNKNOWN);
    int64_t keys = length_of(r, "string_vocabulary") + length_of(r, "int64_vocabulary");
    dx_set_result(r, 0, DX_DIMS(DX_ONE, dx_int(r->env, keys)));
}

static void infer_zip_map(dx_rule *r)
{
    dx_expr length = samples(r);
    dx_require_equal(r, features(r), class_count(r) ? dx_int(r->env, class_count(r)) : DX_NO_EXPR);
    *dx_result(r, 0) =
        dx_shape_of_type(r->analysis, &(dx_type){.rank = DX_UNKNOWN_RANK, .is_sequence = true});
    dx_set_result(r, 0, DX_DIMS(length));
}

const dx_op_record dx_onnx_ml[] = {
    {"ai.onnx.ml.ArrayFeatureExtractor", infer_array_feature_extractor, DX_PURE | DX_COMPLETE},
    {"ai.onnx.ml.Binarizer", dx_onnx_like_input, DX_PURE | DX_COMPLETE},
    {"ai.onnx.ml.CastMap", infer_cast_map, DX_PURE},
    {"ai.onnx.ml.CategoryMapper", infer_category_mapper, DX_PURE | DX_COMPLETE},
    {"ai.onnx.ml.DictVectorizer", infer_dict_vectorizer, DX_PURE},
    {"ai.onnx.ml.FeatureVectorizer", infer_feature_vectorizer, DX_PURE | DX_COMPLETE_UNLESS_EMPTY},
    {"ai.onnx.ml.Imputer", infer_per_feature, DX_PURE | DX_COMPLETE},
    {"ai.onnx.ml.LabelEncoder", infer_label_encoder, DX_PURE | DX_COMPLETE},
    {"ai.onnx.ml.LinearClassifier", infer_linear_classifier, DX_PURE | DX_COMPLETE,
     .multiply_adds = dx_count_unknown},
    {"ai.onnx.ml.LinearRegressor", infer_linear_regressor, DX_PURE | DX_COMPLETE,
     .multiply_adds = dx_count_unknown},
    {"ai.onnx.ml.Normalizer", infer_per_feature, DX_PURE | DX_COMPLETE, DX_FLOAT32},
    {"ai.onnx.ml.OneHotEncoder", infer_one_hot_encoder, DX_PURE | DX_COMPLETE},
    {"ai.onnx.ml.Scaler", infer_scaler, DX_PURE | DX_COMPLETE, DX_FLOAT32},
    {"ai.onnx.ml.SVMClassifier", infer_svm_classifier, DX_PURE, .multiply_adds = dx_count_unknown},
    {"ai.onnx.ml.SVMRegressor", infer_svm_regressor, DX_PURE, .multiply_adds = dx_count_unknown},
    {"ai.onnx.ml.TreeEnsemble", infer_tree_ensemble, DX_PURE},
    {"ai.onnx.ml.TreeEnsembleClassifier", infer_tree_classifier, DX_PURE | DX_COMPLETE},
    {"ai.onnx.ml.TreeEnsembleRegressor", infer_tree_regressor, DX_PURE | DX_COMPLETE},
    {"ai.onnx.ml.ZipMap", infer_zip_map, DX_PURE | DX_COMPLETE},
    {0},
};
