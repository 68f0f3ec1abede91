/* Files that are not valid models, and what is said about them. */
#include "support/protos.h"

#include <stdlib.h>

#define X "input{x = float32[n]} "
#define BRANCH(name, fields) "attribute{key:'" name "_branch' g{" fields "}} "
#define FUNCTION(fields)                                                                           \
    "function{key:'F' function_domain:'my' function_input:'a' function_output:'b' " fields "}"
#define RAW(bytes)                                                                                 \
    {                                                                                              \
        bytes, sizeof(bytes) - 1                                                                   \
    }

static const struct {
    const char *graph, *message, *rest;
} invalid[] = {
    {X "node{y = Add(x, z) node_name:'add'}", "value 'z', an operand of add, is not defined", ""},
    {X "output{key:'y'}", "output 'y' is not defined", ""},
    {X "node{y = Relu(x)} node{y = Neg(x)}", "value 'y' is defined twice", ""},
    {X "node{x = Relu(x)}", "value 'x' is defined twice", ""},
    {X X, "value 'x' is defined twice", ""},
    {"initializer{name:'w' dtype:1} initializer{name:'w' dtype:1}", "'w' is defined twice", ""},
    {X "node{node_name:'a\\1b'}", "node 'a\\x1b' has no op type", ""},
    {"node{y = Relu(y)}", "cycle", ""},
    {X "node{a = Add(x, b)} node{b = Relu(a)}", "cycle", ""},
    {"input{c = bool[]} node{y = If(c)" BRANCH("then", "node{r = Neg(y)} output{key:'r'}")
         BRANCH("else", "node{r = Not(c)} output{key:'r'}") "}",
     "cycle", ""},
    {X "node{y = If(x)" BRANCH("then", "node{r = Neg(x)} output{key:'r'}")
         BRANCH("else", "output{key:'r'}") "}",
     "output 'r' is not defined", ""},
    {X "node{y = F(x) domain:'my'}", "value 'x', an operand of",
     FUNCTION("function_node{b = Add(a, x)}")},
    {X "node{y = F(x) domain:'my'}", "nest more than",
     FUNCTION("function_node{b = F(a) domain:'my'}")},
    {"initializer{name:'w' dims:-2 dtype:1}", "tensor 'w' has a negative dimension", ""},
    {"initializer{name:'w' dims:3 dtype:7 int64_data:[1, 2]}", "'w' does not fit its shape", ""},
    {"initializer{name:'w' dims:1 dtype:7 raw:'abc'}", "'w' does not fit its shape", ""},
    {"initializer{name:'w' dims:'\\80' dtype:7}", "a packed number is cut short", ""},
    {X, "has two graphs", "graph{}"},
};

static const struct {
    dx_span bytes;
    const char *message;
} other_formats[] = {
    {RAW(""), "is empty"},
    {RAW("\x08\x08"), "has no graph"},
    {RAW("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\n"), "git lfs pull"},
    {RAW("PK\x03\x04\x14\0\0\0"), "zip archive"},
    {RAW("\x1f\x8b\x08\0\0\0\0\0"), "gzip"},
    {RAW("\xff\xfe{\0\n\0"), "UTF-16"},
    {RAW("\xfe\xff\0{\0\n"), "UTF-16"},
    {RAW("<!DOCTYPE html><html>"), "web page"},
    {RAW("\x80\x02\x8a\x0al\xfc\x9c\x46\xf9 j\xa8P\x19."), "pickle"},
    {RAW("\x80\x04\x95\x02\0\0\0\0\0\0\0}\x94."), "pickle"},
    {RAW("\x08\0\0\0\0\0\0\0{}      "), "safetensors"},
    {RAW("\x80\x02\0\0\0\0\0\0{\"weight\":"), "safetensors"},
    {RAW("GGUF\x03\0\0\0"), "GGUF"},
    {RAW("\x14\0\0\0ORTM\0\0"), "onnxruntime's own format"},
    {RAW("\x0a\x0d\x08\x00\x10\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\x22\x02\x08\x00"), "Paddle"},
    {RAW("\x0a\xf0\x93\x02\x08\x00\x10\xff"), "Paddle"},
};

/* Reads and infers, from a copy that has no byte to spare. */
static dx_status status_of(dx_span bytes)
{
    char *copy = malloc(bytes.size ? bytes.size : 1);
    dx_graph *graph =
        copy ? dx_onnx_read_bytes(ctx, memcpy(copy, bytes.data, bytes.size), bytes.size) : NULL;
    dx_status status =
        graph ? dx_analysis_infer_all(dx_graph_analysis(graph)) : dx_context_status(ctx);
    dx_graph_free(graph);
    free(copy);
    return status;
}

START_TEST(invalid_model)
{
    ck_assert_int_ne(status_of(encode_model(invalid[_i].graph, invalid[_i].rest)), DX_OK);
    assert_contains(dx_context_message(ctx), invalid[_i].message);
}
END_TEST

START_TEST(other_format)
{
    ck_assert_int_eq(status_of(other_formats[_i].bytes), DX_ERROR_FORMAT);
    assert_contains(dx_context_message(ctx), other_formats[_i].message);
}
END_TEST

static dx_span rich_model(void)
{
    return encode_model(
        X "input{c = bool[]} initializer{name:'s' dims:2 dtype:7 int64_data:[-1, 1]} "
          "node{r = Reshape(x, s)} node{f = F(r) domain:'my' attribute{key:'k' f:0.5}} "
          "node{y = If(c)" BRANCH("then", "node{t = Neg(f)} output{key:'t'}")
              BRANCH("else", "node{e = Abs(r)} output{key:'e'}") "} output{y = float32[n, 1]}",
        FUNCTION("function_node{b = Elu(a) attribute{key:'alpha' reference:'k'}}"));
}

START_TEST(every_truncation)
{
    dx_span model = rich_model();
    ck_assert_int_eq(status_of(model), DX_OK);
    while (model.size--)
        ck_assert_msg(status_of(model) == DX_ERROR_FORMAT, "%zu bytes pass", model.size);
}
END_TEST

/* Whatever is still read is also written, and can then be read again. */
START_TEST(damaged_bytes)
{
    seed_random(1);
    dx_span model = rich_model();
    char *bytes = (char *)model.data;
    int written = 0;
    for (int round = 0; round < rounds(1500); round++) {
        char *victim = bytes + random_between(0, (int64_t)model.size - 1), saved = *victim;
        *victim = (char)random_between(0, 255);
        dx_graph *graph = dx_onnx_read_bytes(ctx, bytes, model.size);
        if (dx_onnx_write_file(graph, "out.onnx", NULL, NULL) == DX_OK) {
            written++;
            keep_graph(dx_onnx_read_file(ctx, "out.onnx"));
        }
        dx_graph_free(graph);
        *victim = saved;
    }
    ck_assert_int_gt(written, 0);
}
END_TEST

START_TEST(what_is_not_a_file)
{
    ck_assert_ptr_null(dx_onnx_read_file(ctx, "absent.onnx"));
    ck_assert_str_eq(dx_context_message(ctx), "absent.onnx: No such file or directory");
    ck_assert_ptr_null(dx_onnx_read_file(ctx, "."));
    assert_contains(dx_context_message(ctx), "is a folder");
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, invalid_model, 0, COUNT(invalid));
    tcase_add_loop_test(tests, other_format, 0, COUNT(other_formats));
    tcase_add_test(tests, every_truncation);
    tcase_add_test(tests, damaged_bytes);
    tcase_add_test(tests, what_is_not_a_file);
}
