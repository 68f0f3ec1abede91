/* External data: where it may be read from, and how it follows a written model. */
#include "base/text.h"
#include "support/programs.h"
#include "support/protos.h"

#include <sys/stat.h>
#include <unistd.h>

#define ENTRY(key, value) "external{key:'" key "' value:'" value "'} "
#define AT(location) ENTRY("location", location)

/* Eight bytes of something else, then the int64s 2 and 6. */
static const dx_span data = {"--------\2\0\0\0\0\0\0\0\6\0\0\0\0\0\0\0", 24};

static dx_span model_with(const char *entries)
{
    dx_text text = {.ctx = ctx};
    dx_text_format(
        &text,
        "input{x = float32[12]} node{y = Reshape(x, s)} output{key:'y'} "
        "initializer{name:'s' dims:2 dtype:7 data_location:1 " ENTRY("offset", "8") "%s}",
        entries);
    return encode_model(keep_text(dx_text_finish(&text)), "");
}

static void make_folder(const char *path)
{
    ck_assert_int_eq(mkdir(path, 0777), 0);
}

static void make_link(const char *path, const char *target)
{
    ck_assert_int_eq(symlink(target, path), 0);
}

/* The folder "model2" has a name that starts with that of the model's. */
static void lay_out(const char *entries)
{
    make_folder("model");
    make_folder("model/sub");
    make_folder("model2");
    make_folder("out");
    put_file("model/m.onnx", model_with(entries));
    put_file("model/w.bin", data);
    put_file("model/sub/w.bin", data);
    put_file("model/a..b", data);
    put_file("model/short.bin", (dx_span){data.data, data.size - 1});
    put_file("model2/w.bin", data);
    make_link("model/inside.bin", "sub/w.bin");
    make_link("model/outside.bin", "../model2/w.bin");
    make_link("model/door", "../model2");
}

/* The output's shape, or the warning that says why it is unknown. */
static const char *outcome(const char *path)
{
    dx_graph *graph = keep_graph(dx_onnx_read_file(ctx, path));
    const char *shape = show_value(graph, dx_graph_find_value(graph, "y"));
    const char *warning = dx_analysis_warning(dx_graph_analysis(graph), 0);
    return warning ? warning : shape;
}

static dx_status annotate(const char *from, const char *to)
{
    return dx_onnx_write_file(keep_graph(dx_onnx_read_file(ctx, from)), to, NULL, NULL);
}

static const char *const reads[][2] = {
    {AT("w.bin"), "float32[2, 6]"},
    {AT("w.bin") ENTRY("length", "16"), "float32[2, 6]"},
    {AT("./sub/w.bin"), "float32[2, 6]"},
    {AT("a..b"), "float32[2, 6]"},
    {AT("inside.bin"), "float32[2, 6]"},
    {AT("gone.bin"), "the shape of y needs external data from 'gone.bin': No such file"},
    {AT("short.bin"), "the file is too short"},
    {AT("w.bin") ENTRY("length", "8"), "length is too short"},
    {AT("w.bin") ENTRY("offset", "-8"), "is not a number"},
    {AT("sub"), "not a regular file"},
    {"", "names no file"},
    {AT("../model2/w.bin"), "leaves the model's folder"},
    {AT("sub/../../model2/w.bin"), "leaves the model's folder"},
    {AT("/w.bin"), "leaves the model's folder"},
    {AT("outside.bin"), "leaves the model's folder"},
    {AT("door/w.bin"), "leaves the model's folder"},
};

START_TEST(reading)
{
    lay_out(reads[_i][0]);
    assert_contains(outcome("model/m.onnx"), reads[_i][1]);
}
END_TEST

START_TEST(through_links_to_the_model)
{
    lay_out(AT("w.bin"));
    make_link("alias", "model");
    make_link("out/m.onnx", "../model/m.onnx");
    ck_assert_str_eq(outcome("alias/m.onnx"), "float32[2, 6]");
    ck_assert_str_eq(outcome("out/m.onnx"), "float32[2, 6]");
}
END_TEST

START_TEST(cache_of_blobs)
{
    make_folder("blobs");
    make_folder("snapshot");
    put_file("blobs/1", model_with(AT("w.bin")));
    put_file("blobs/2", data);
    make_link("snapshot/m.onnx", "../blobs/1");
    make_link("snapshot/w.bin", "../blobs/2");
    ck_assert_str_eq(outcome("snapshot/m.onnx"), "float32[2, 6]");

    ck_assert_int_eq(annotate("snapshot/m.onnx", "snapshot/m.onnx"), DX_OK);
    ck_assert_str_eq(outcome("snapshot/m.onnx"), "float32[2, 6]");
    ck_assert(is_same(get_file("blobs/1"), model_with(AT("w.bin"))));
    ck_assert(is_same(get_file("blobs/2"), data));
}
END_TEST

START_TEST(data_follows_the_model)
{
    lay_out(AT("sub/w.bin"));
    for (int time = 0; time < 2; time++)
        ck_assert_int_eq(annotate("model/m.onnx", "out/m.onnx"), DX_OK);
    ck_assert_str_eq(outcome("out/m.onnx"), "float32[2, 6]");
    ck_assert_str_eq(list_folder("out/sub"), "w.bin");
    struct stat copy;
    ck_assert(lstat("out/sub/w.bin", &copy) == 0 && S_ISREG(copy.st_mode) && copy.st_nlink == 1);
}
END_TEST

START_TEST(data_of_a_function_follows_too)
{
    lay_out("");
    put_file("model/m.onnx", encode_model("", "function{key:'F' function_node{c = Constant() "
                                              "attribute{t{data_location:1 " AT("w.bin") "}}}}"));
    ck_assert_int_eq(annotate("model/m.onnx", "out/m.onnx"), DX_OK);
    ck_assert(is_same(get_file("out/w.bin"), data));
}
END_TEST

START_TEST(absent_data_stays_absent)
{
    lay_out(AT("gone.bin"));
    ck_assert_int_eq(annotate("model/m.onnx", "out/m.onnx"), DX_OK);
    ck_assert_str_eq(list_folder("out"), "m.onnx");
}
END_TEST

static const char *const refusals[][3] = {
    {AT("w.bin"), "out/m.onnx", "a different file has that name"},
    {AT("outside.bin"), "out/m.onnx", "leaves the model's folder"},
    {AT("sub/w.bin"), "out/m.onnx", "a link on its path leaves the folder"},
    {AT("w.bin"), "model/w.bin", "the same name as the model"},
};

START_TEST(nothing_is_clobbered)
{
    dx_span other = dx_span_of("of the very same length.");
    lay_out(refusals[_i][0]);
    put_file("out/w.bin", other);
    make_link("out/sub", "../model2");
    ck_assert_int_eq(annotate("model/m.onnx", refusals[_i][1]), DX_ERROR_IO);
    assert_contains(dx_context_message(ctx), refusals[_i][2]);
    ck_assert_str_eq(list_folder("out"), "sub w.bin");
    ck_assert(is_same(get_file("out/w.bin"), other) && is_same(get_file("model/w.bin"), data));
}
END_TEST

START_TEST(weights_move_out)
{
    dx_graph *graph = read_model(encode_model(
        "input{x = float32[12]} node{y = Reshape(x, s)} initializer{name:'a' dims:3 dtype:2 "
        "raw:'abc'}"
        "initializer{name:'b' dims:2 dtype:2 raw:'de'} initializer{name:'s' dims:2 dtype:7 "
        "raw:'\\03\\00\\00\\00\\00\\00\\00\\00\\04\\00\\00\\00\\00\\00\\00\\00'}",
        ""));
    dx_onnx_write_options options = {sizeof options, "../w.bin", 3};
    make_folder("out");
    ck_assert_int_eq(dx_onnx_write_file(graph, "out/m.onnx", &options, NULL), DX_ERROR_IO);
    options.data_file = "data/w.bin";
    ck_assert_int_eq(dx_onnx_write_file(graph, "out/m.onnx", &options, NULL), DX_OK);
    ck_assert_str_eq(outcome("out/m.onnx"), "float32[3, 4]");
    dx_span model = get_file("out/m.onnx");
    assert_has(model, AT("data/w.bin") ENTRY("offset", "64") ENTRY("length", "16"));
    assert_has(model, "raw:'de'");
    assert_lacks(model, "raw:'abc'");
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, reading, 0, COUNT(reads));
    tcase_add_test(tests, through_links_to_the_model);
    tcase_add_test(tests, cache_of_blobs);
    tcase_add_test(tests, data_follows_the_model);
    tcase_add_test(tests, data_of_a_function_follows_too);
    tcase_add_test(tests, absent_data_stays_absent);
    tcase_add_loop_test(tests, nothing_is_clobbered, 0, COUNT(refusals));
    tcase_add_test(tests, weights_move_out);
}
