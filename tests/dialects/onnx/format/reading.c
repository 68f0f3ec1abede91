/* Valid models, and the shape of the output `y` that each gives. */
#include "support/programs.h"
#include "support/protos.h"

#define X "input{x = float32[n, 3]} "
#define CONSTANT(fields) "initializer{name:'y' " fields "}"
#define AS_INT64(fields)                                                                           \
    "initializer{name:'c' " fields "} node{y = Cast(c) attribute{key:'to' i:7}}"
#define IF(then, otherwise)                                                                        \
    "input{c = bool[]} node{y = If(c) attribute{key:'then_branch' g{" then "}} "                   \
    "attribute{key:'else_branch' g{" otherwise "}}} "
#define FUNCTION(name, fields)                                                                     \
    "function{key:'" name "' function_domain:'my' function_input:'a' function_output:'b' " fields  \
    "}"
#define JOIN_ALONG_AXIS                                                                            \
    FUNCTION("Join", "default{key:'along' i:1} "                                                   \
                     "function_node{b = Concat(a, a) attribute{key:'axis' reference:'along'}}")

static const struct {
    const char *graph, *shape, *functions;
} rows[] = {
    /* Order and scope */
    {"node{y = Transpose(t)} node{t = Relu(x)} " X, "float32[3, n]", ""},
    {X IF("node{r = Neg(t)} output{key:'r'}",
          "node{r = Abs(t)} output{key:'r'}") "node{t = Transpose(x)}",
     "float32[3, n]", ""},
    {X "node{t = Shape(x)}" IF("node{t = Transpose(x)} node{r = Neg(t)} output{key:'r'}",
                               "node{r = Transpose(x)} output{key:'r'}"),
     "float32[3, n]", ""},
    {X "node{t = Transpose(x)}" IF("node{t = Relu(x)} node{r = Transpose(t)} output{key:'r'}",
                                   "node{r = Neg(t)} output{key:'r'}"),
     "float32[3, n]", ""},
    {X "input{top = float32[]} node{y = Clip(x, , top)}", "float32[n, 3]", ""},

    /* Functions */
    {X "node{y = Join(x) domain:'my'}", "float32[n, 6]", JOIN_ALONG_AXIS},
    {X "node{y = Join(x) domain:'my' attribute{key:'along' i:0}}", "float32[2*n, 3]",
     JOIN_ALONG_AXIS},
    {X "node{y = Join(x) domain:'my' attribute{key:'along' attribute_type:2}}", "float32[2*n, 3]",
     JOIN_ALONG_AXIS},
    {X "node{a = Join(x) domain:'my'} node{y = Join(a) domain:'my' attribute{key:'along' i:0}}",
     "float32[2*n, 6]", JOIN_ALONG_AXIS},
    {X "node{y = Outer(x) domain:'my' attribute{key:'where' i:0}}", "float32[2*n, 3]",
     JOIN_ALONG_AXIS FUNCTION("Outer", "function_node{b = Join(a) domain:'my' "
                                       "attribute{key:'along' reference:'where'}}")},
    {X "node{y = Outer(x) domain:'my'}", "float32[n, 6]",
     JOIN_ALONG_AXIS FUNCTION("Outer", "function_node{b = Join(a) domain:'my' "
                                       "attribute{key:'along' reference:'where'}}")},
    {X "node{y = Sum(x) domain:'my'}", "float32[1, 1]",
     FUNCTION("Sum", "function_input:'axes' function_node{b = ReduceSum(a, axes)}")},

    /* Tensors */
    {CONSTANT("dims:2 dtype:7 int64_data:[4, -1]"), "int64[2] = [4, -1]", ""},
    {CONSTANT("dims:[2] dtype:7 int64_data:4 int64_data:-1"), "int64[2] = [4, -1]", ""},
    {CONSTANT("dtype:7 raw:'\\00\\01\\00\\00\\01\\00\\00\\00'"), "int64[] = 4294967552", ""},
    {CONSTANT("dims:2 dtype:6 int32_data:[7, -2]"), "int32[2] = [7, -2]", ""},
    {CONSTANT("dims:2 dtype:5 raw:'\\fe\\ff\\00\\01'"), "int16[2] = [-2, 256]", ""},
    {CONSTANT("dims:2 dtype:3 int32_data:[-128, 5]"), "int8[2] = [-128, 5]", ""},
    {CONSTANT("dims:1 dtype:2 int32_data:255"), "uint8[1] = [255]", ""},
    {CONSTANT("dims:1 dtype:4 int32_data:65535"), "uint16[1] = [65535]", ""},
    {CONSTANT("dims:1 dtype:12 uint64_data:4294967295"), "uint32[1] = [4294967295]", ""},
    {CONSTANT("dims:1 dtype:13 uint64_data:[9]"), "uint64[1] = [9]", ""},
    {CONSTANT("dims:2 dtype:9 int32_data:[1, 0]"), "bool[2] = [True, False]", ""},
    {AS_INT64("dims:2 dtype:1 float_data:[2.5, -3.0]"), "int64[2] = [2, -3]", ""},
    {AS_INT64("dims:2 dtype:1 float_data:2.5 float_data:4.0"), "int64[2] = [2, 4]", ""},
    {AS_INT64("dtype:1 raw:'\\00\\00\\a0\\40'"), "int64[] = 5", ""},
    {AS_INT64("dtype:11 double_data:'\\00\\00\\00\\00\\00\\00\\14\\40'"), "int64[] = 5", ""},
    {AS_INT64("dtype:10 int32_data:17664"), "int64[] = 5", ""},
    {AS_INT64("dtype:16 int32_data:16544"), "int64[] = 5", ""},
    {CONSTANT("dims:2 dtype:8 6:'a' 6:'b'"), "string[2]", ""},
    {CONSTANT("dims:3 dtype:22 raw:'\\21\\03'"), "int4[3]", ""},
    {CONSTANT("dims:1 dtype:14 float_data:[1.0, 2.0]"), "complex64[1]", ""},
    {CONSTANT("dims:[0, 4] dtype:1"), "float32[0, 4]", ""},
    {CONSTANT("dims:2 dtype:7"), "int64[2]", ""},
    {CONSTANT("dims:[4000000000, 8] dtype:1"), "float32[4000000000, 8]", ""},
    {"sparse_initializer{1{name:'y' dims:1 dtype:7 int64_data:5} 2{dims:1 dtype:7 int64_data:3} "
     "3:[2, 4]}",
     "int64[2, 4]", ""},
    {"node{y = Constant() attribute{key:'value' t{dims:1 dtype:7 int64_data:6}}}", "int64[1] = [6]",
     ""},
    {"node{y = Constant() attribute{key:'value_ints' ints:[1, 2]}}", "int64[2] = [1, 2]", ""},

    /* Dim names */
    {"input{y = float32[batch size, batch size, batch_size]}",
     "float32[batch_size_2, batch_size_2, batch_size]", ""},
    {"input{y = float32[a + b, a, b]}", "float32[a_b, a, b]", ""},
    {"input{y = float32[min, 2x]}", "float32[min_, _2x]", ""},
    {"input{y = float32[?, ?, -1, _]}", "float32[y_dim0, y_dim1, y_dim2, y_dim3]", ""},
    {"input{key:'y' type{tensor{1:1 shape{dim{dim_param:'-1'} dim{dim_param:'-1'} "
     "dim{dim_param:''}}}}}",
     "float32[y_dim0, y_dim1, y_dim2]", ""},
    {"input{y = float32[0, 3]}", "float32[0, 3]", ""},
    {"input{y = float32[...]}", "float32[...]", ""},

    /* Initializers that are inputs */
    {CONSTANT("dims:2 dtype:7 int64_data:[4, 5]") "input{y = int64[2]}", "int64[2] = [4, 5]", ""},
    {CONSTANT("dims:2 dtype:7 int64_data:[4, 5]") "input{y = int64[k]}", "int64[k]", ""},

    /* Annotations */
    {X "node{y = Relu(x)} value_info{y = float32[7]}", "float32[n, 3]", ""},
    {X "node{y = Magic(x) domain:'my'} value_info{y = int32[n, 7]}", "int32[n, 7]", ""},
};

START_TEST(model)
{
    dx_graph *graph = read_model(encode_model(rows[_i].graph, rows[_i].functions));
    ck_assert_str_eq(show_value(graph, dx_graph_find_value(graph, "y")), rows[_i].shape);
}
END_TEST

START_TEST(model_from_before_opsets)
{
    dx_graph *graph = read_model(
        encode("ir_version:2 graph{" X "node{y = Unsqueeze(x) attribute{key:'axes' ints:0}}}"));
    ck_assert_str_eq(show_value(graph, dx_graph_find_value(graph, "y")), "float32[1, n, 3]");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, model, 0, COUNT(rows));
    tcase_add_test(tests, model_from_before_opsets);
}
