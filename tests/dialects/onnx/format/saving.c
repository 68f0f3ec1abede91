/* Getting a model onto the disk, also through the command. */
#include "base/text.h"
#include "support/protos.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static dx_span small_model(void)
{
    return encode_model("input{x = float32[n, 4]} node{y = Add(x, w)} output{key:'y'} "
                        "initializer{name:'w' dims:4 dtype:1 raw:'0123456789abcdef'}",
                        "");
}

static dx_status write_to(const char *path)
{
    return dx_onnx_write_file(read_model(small_model()), path, NULL, NULL);
}

static const char *const bad_places[][2] = {
    {"gone/m.onnx", "cannot write gone/m.onnx: No such file or directory"},
    {".", "cannot write .: it is a folder"},
    {"", "the file to write needs a name"},
};

START_TEST(bad_place)
{
    ck_assert_int_ne(write_to(bad_places[_i][0]), DX_OK);
    ck_assert_str_eq(dx_context_message(ctx), bad_places[_i][1]);
    ck_assert_str_eq(list_folder("."), "");
}
END_TEST

/* A limit on file sizes stands in for a full disk. Check's own files are under it too. */
START_TEST(disk_fills_up)
{
    put_file("m.onnx", dx_span_of("old"));
    dx_graph *graph = read_model(small_model());
    struct rlimit usual;
    ck_assert(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){40, usual.rlim_max});
    dx_status status = dx_onnx_write_file(graph, "m.onnx", NULL, NULL);
    setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert_int_eq(status, DX_ERROR_IO);
    ck_assert_str_eq(dx_context_message(ctx), "cannot write m.onnx: File too large");
    ck_assert_str_eq(list_folder("."), "m.onnx");
    ck_assert(is_same(get_file("m.onnx"), dx_span_of("old")));
}
END_TEST

START_TEST(replaced_file_keeps_its_mode)
{
    put_file("m.onnx", dx_span_of("old"));
    struct stat status;
    ck_assert(chmod("m.onnx", 0604) == 0 && write_to("m.onnx") == DX_OK);
    ck_assert(stat("m.onnx", &status) == 0 && (status.st_mode & 0777) == 0604);
}
END_TEST

static long peak_kilobytes(void)
{
    struct rusage usage;
    ck_assert_int_eq(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_maxrss;
}

START_TEST(weights_stream_through)
{
    enum {
        WEIGHT = 1 << 26
    };
    /* The opset; then a graph, an initializer and its raw data, each with a length of four bytes.
     */
    static const char head[] = "\x42\x02\x10\x12"
                               "\x3a\x92\x80\x80\x20\x2a\x8d\x80\x80\x20"
                               "\x08\x80\x80\x80\x20\x42\x01w\x4a\x80\x80\x80\x20";
    put_file("m.onnx", (dx_span){head, sizeof head - 1});
    ck_assert_int_eq(truncate("m.onnx", sizeof head - 1 + WEIGHT), 0);
    long before = peak_kilobytes();
    dx_graph *graph = keep_graph(dx_onnx_read_file(ctx, "m.onnx"));
    ck_assert_int_eq(dx_onnx_write_file(graph, "out.onnx", NULL, NULL), DX_OK);
    ck_assert_int_lt(peak_kilobytes() - before, WEIGHT / 1024 * 3 / 4);
    struct stat status;
    ck_assert(stat("out.onnx", &status) == 0 && status.st_size > WEIGHT);
}
END_TEST

static const struct {
    const char *arguments;
    int exit_code;
    const char *printed, *files, *fields;
} commands[] = {
    {"m.onnx -o out.onnx", 0, "wrote out.onnx, whose shapes assume nothing\n",
     "log m.onnx out.onnx", "output{y = float32[n, 4]}"},
    {"m.onnx -o out.onnx --assume 'n >= 1'", 0, "assume n >= 1\n", "log m.onnx out.onnx", NULL},
    {"m.onnx -o out.onnx --input x=[2,4]", 0, "assume nothing", "log m.onnx out.onnx",
     "input{x = float32[2, 4]} output{y = float32[2, 4]}"},
    {"--input x=[k,4] --input m.onnx --output out.onnx --auto_merge --int_max 9 "
     "--guess_output_rank --verbose 3",
     0, "--auto_merge has no effect", "log m.onnx out.onnx", "output{y = float32[k, 4]}"},
    {"m.onnx -o out.onnx --save_as_external_data --external_data_size_threshold 16", 0, "wrote",
     "log m.onnx out.onnx out.onnx.data", "external{key:'location' value:'out.onnx.data'}"},
    {"m.onnx -o out.onnx --save_as_external_data --all_tensors_to_one_file "
     "--external_data_location w.bin --external_data_size_threshold 0",
     0, "wrote", "log m.onnx out.onnx w.bin", "external{key:'location' value:'w.bin'}"},
    {"m.onnx -o out.onnx --external_data_size_threshold -1", 2, "takes a whole number",
     "log m.onnx", NULL},
    {"m.onnx -o out.onnx --input x=[2,3]", 1, "can never run", "log m.onnx", NULL},
    {"m.onnx -o gone/out.onnx", 2, "cannot write gone/out.onnx", "log m.onnx", NULL},
    {"--input x=[2,4]", 2, "an argument is missing", "log m.onnx", NULL},
};

START_TEST(command)
{
    put_file("m.onnx", small_model());
    dx_text line = {.ctx = ctx};
    dx_text_format(&line, "set -f; \"$DIMEX\" infer %s >log 2>&1", commands[_i].arguments);
    int status = system(keep_text(dx_text_finish(&line))); /* NOLINT(cert-env33-c) */
    dx_span log = get_file("log");
    assert_contains(keep_text(strndup(log.data, log.size)), commands[_i].printed);
    ck_assert_int_eq(WEXITSTATUS(status), commands[_i].exit_code);
    ck_assert_str_eq(list_folder("."), commands[_i].files);
    if (commands[_i].fields)
        assert_has(get_file("out.onnx"), commands[_i].fields);
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, bad_place, 0, COUNT(bad_places));
    tcase_add_test(tests, disk_fills_up);
    tcase_add_test(tests, replaced_file_keeps_its_mode);
    tcase_add_test(tests, weights_stream_through);
    tcase_add_loop_test(tests, command, 0, COUNT(commands));
}
