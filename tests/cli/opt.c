#include "base/text.h"
#include "support/pir_texts.h"
#include "support/protos.h"

#include <sys/wait.h>

/* clang-format off */
static const struct {
    const char *commands;
    int code;
    const char *part;
} rows[] = {
    {"dimex opt log --pass inplace", 0, "\"pd_op.reshape\" [id:37]"},
    {"dimex opt log --pass inplace --no-need-buffer middle_1", 0, "\"pd_op.reshape_\" [id:37]"},
    {"dimex opt log --pass inplace --backward log", 0, "\"pd_op.reshape_\" [id:37]"},
    {"dimex opt log --shapes", 0, "// int64[2] = [2, 6]\n"},
    {"dimex infer log --program 2", 0, "input_grad_0"},
    {"dimex opt log -o a.json && dimex explain a.json output_0", 0, "output_0"},
    {"dimex infer log -o a.pir && cat a.pir", 0, "// float32[2, 6]\n"},
    {"dimex opt m.onnx -o a.pir && dimex check a.pir --bind n=3", 0, "float32[3]"},
    {"dimex opt m.onnx --pass squeeze-to-reshape -o a.onnx && dimex opt a.onnx", 0, "(%y) = \"Reshape\""},
    {"dimex opt log --pass sharding --mesh [3,2] --shard middle_1=[0,-1]", 0,
     "// dims_mapping [-1,-1] (resharded) -> [-1,-1]\n"},
    {"dimex opt m.onnx --pass sharding --mesh 2 --shard y=[0]", 0, "// dims_mapping [-1,0] -> [0]\n"},
    {"dimex opt log --program 2 --pass sharding --mesh 2 --shard middle_1=[0,-1]", 1, "would have to reshard x"},
    {"dimex opt log --pass group --pass explicit-broadcast -o a.pir && dimex fuse a.pir", 0, "pd_op.scale -> middle_1"},
    {"dimex opt m.onnx --pass make-dynamic --batch -o a.onnx && dimex check a.onnx --bind batch=3,n=2", 0, "float32[6]"},
    {"dimex opt m.onnx --pass make-dynamic --input x=[b,m] -o a.onnx", 0, "float32[b*m]"},
    {"dimex opt m.onnx --pass make-dynamic --input x=[b,b] -o a.onnx; ls", 0, "log\nm.onnx\n"},
    {"dimex opt m.onnx --pass make-dynamic --input x=[b*b,n]", 1, "a dim of 1 besides the batch"},

    {"dimex opt m.onnx --pass make-dynamic", 2, "needs --batch or --input"},
    {"dimex opt m.onnx --batch", 2, "needs --pass make-dynamic"},
    {"dimex opt log --pass make-dynamic --batch", 2, "ONNX models only"},
    {"dimex opt log --pass tidy", 2, "'tidy' is not a pass"},
    {"dimex opt log --no-need-buffer middle_1", 2, "needs --pass inplace"},
    {"dimex opt log --pass inplace --backward nowhere", 2, "nowhere: "},
    {"dimex opt log --program 3", 2, "only 2 programs"},
    {"dimex opt log --pass sharding --mesh 2 --shard middle_1=[0,", 2, "--shard takes"},
    {"dimex opt log -o a.onnx", 2, "read from another format"},
    {"dimex opt m.onnx -o a.json", 2, "cannot write PIR JSON"},
};
/* clang-format on */

START_TEST(runs)
{
    dx_text text = {.ctx = ctx};
    dx_text_format(&text, "Forward:;%sBackward:;%s", forward_program, backward_program);
    put_file("log", dx_span_of(unabridged(dx_text_view(&text))));
    put_file("m.onnx", encode_model("input{x = float32[1, n]} node{a = Constant() attribute{key:"
                                    "'value_ints' ints:[0]}} node{y = Squeeze(x, a)} "
                                    "output{y = float32[n]}",
                                    ""));
    dx_text_clear(&text);
    dx_text_format(&text, "set -f; dimex() { \"$DIMEX\" \"$@\"; }; (%s) >out 2>&1",
                   rows[_i].commands);
    int status = system(keep_text(dx_text_finish(&text))); /* NOLINT(cert-env33-c) */
    dx_span out = get_file("out");
    assert_contains(keep_text(strndup(out.data, out.size)), rows[_i].part);
    ck_assert_int_eq(WEXITSTATUS(status), rows[_i].code);
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, runs, 0, DX_COUNT(rows));
}
