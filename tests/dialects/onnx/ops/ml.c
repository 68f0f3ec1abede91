#include "support/programs.h"

static const program_row rows[] = {
    {"ai.onnx.ml.ArrayFeatureExtractor(float32[b, n], [0, 4])", "float32[b, 2]", "n >= 5"},
    {"ai.onnx.ml.ArrayFeatureExtractor(float32[n], int64[k, 2])", "float32[1, 2*k]", ""},
    {"ai.onnx.ml.FeatureVectorizer(int64[b, 3], int64[b, 3], inputdimensions=[2, 5])",
     "float32[b, 7]", ""},
    {"ai.onnx.ml.OneHotEncoder(int64[b, n], cats_int64s=[1, 2, 3])", "float32[b, n, 3]", ""},
    {"ai.onnx.ml.Scaler(float64[b, n])", "float32[b, n]", ""},
    {"ai.onnx.ml.CategoryMapper(string[n])", "int64[n]", ""},
    {"ai.onnx.ml.CategoryMapper(int64[n])", "string[n]", ""},
    {"ai.onnx.ml.LabelEncoder(string[n], values_floats=[1.0])", "float32[n]", ""},
    {"ai.onnx.ml.LabelEncoder(int64[n], values_tensor=tensor(int16([1])))", "int16[n]", ""},
    {"y, z = ai.onnx.ml.LinearClassifier(float32[b, 3], intercepts=[0.0], classlabels_ints=[0, 1])",
     "int64[b]; float32[b, 2]", ""},
    {"y, z = ai.onnx.ml.TreeEnsembleClassifier(float32[3], classlabels_strings='a')",
     "string[1]; float32[1, 1]", ""},
    {"y, z = ai.onnx.ml.SVMClassifier(float32[b, 3], classlabels_ints=[0, 1, 2, 3], "
     "vectors_per_class=[1, 1, 1, 1])",
     "int64[b]; float32[b, 6]", ""},
    {"y, z = ai.onnx.ml.SVMClassifier(float32[b, 3], classlabels_ints=[0, 1, 2, 3], "
     "vectors_per_class=[1, 1, 1, 1], prob_a=[1.0])",
     "int64[b]; float32[b, 4]", ""},
    {"ai.onnx.ml.LinearRegressor(float64[b, 3], targets=2)", "float32[b, 2]", ""},
    {"ai.onnx.ml.SVMRegressor(float32[b, 3])", "float32[b, 1]", ""},
    {"ai.onnx.ml.TreeEnsembleRegressor(float64[b, 3], n_targets=2)", "float32[b, 2]", ""},
    {"ai.onnx.ml.TreeEnsemble(float64[b, 3], n_targets=2)", "float64[b, 2]", ""},
    {"ai.onnx.ml.CastMap(float32[...], cast_to='TO_INT64', map_form='SPARSE', max_map=6)",
     "int64[1, 6]", ""},
    {"ai.onnx.ml.DictVectorizer(float32[...], int64_vocabulary=[3, 4])", "?[1, 2]", ""},
    {"ai.onnx.ml.ZipMap(float32[b, 3])", "sequence[b] of ?[...]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
