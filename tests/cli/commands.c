#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#define MODEL " \"$DIMEX_EXAMPLE\" "
/* A part of what it prints, on either stream. */
static const struct {
    const char *arguments;
    int status;
    const char *part;
} rows[] = {
    {"", 2, "usage: dimex COMMAND"},
    {"--help", 0, "explain show where"},
    {"--version", 0, "dimex 0."},
    {"bogus", 2, "'bogus' is not a command"},
    {"ops", 0, "Reshape layout\n"},

    {"infer --help", 0, "--value NAME"},
    {"infer", 2, "an argument is missing"},
    {"infer a b", 2, "unexpected argument 'b'"},
    {"infer --bogus" MODEL, 2, "--bogus"},
    {"infer no-such.onnx", 2, "no-such.onnx: No such file"},
    {"infer .", 2, "is a folder"},
    {"infer" MODEL, 0, "(height // 4)*(width // 4) <= 256"},
    {"infer" MODEL "--all", 0, "count int64[1] = [(height // 4)*(width // 4)]"},
    {"infer" MODEL "--json", 0, "\"batch\": {\"value\": \"image\", \"axis\": 0"},
    {"infer" MODEL "--value positions", 0, "float32[min((height // 4)*(width // 4), 256), 8]"},
    {"infer" MODEL "--value nope", 2, "no value named 'nope'"},
    {"infer" MODEL "--assume 'height == 32' --assume 'width == 32'", 0,
     "features float32[batch, 64, 8]"},
    {"infer" MODEL "--assume 'height == 2'", 1, "/patches/Conv (Conv) can never run"},
    {"infer" MODEL "--assume 'seq <= 2'", 2, "no input has a dim named 'seq'"},
    {"infer" MODEL "--assume 'height + 1'", 2, "takes a condition"},
    {"infer" MODEL "--assume 'height <'", 2, "at column 9"},
    {"infer" MODEL "--assume 'height < 3' --assume 'height > 5'", 2, "cannot hold"},
    {"infer" MODEL "--input 'image=[n, 3, s, 4*s]'", 0, "features float32[n, s*(s // 4), 8]"},
    {"infer" MODEL "--input 'image = [1,3,?,-1]'", 0,
     "image float32[1, 3, image_dim2, image_dim3]"},
    {"infer" MODEL "--input 'image=[1,4,8,8]'", 1, "needs 4 to equal 3"},
    {"infer" MODEL "--input 'image=[1,3,8*k,4*k + 4]'", 0, "features float32[1, 2*k**2 + 2*k, 8]"},
    {"infer" MODEL "--input 'image=[1,3,k*k,8]'", 2, "'k' must stand alone"},
    {"infer" MODEL "--input image=2x3x8x8", 0, "features float32[2, 4, 8]"},
    {"infer" MODEL "--input image:Nx3x8x8", 0, "features float32[N, 4, 8]"},
    {"infer" MODEL "--input 'image=(None, 3, 8, 8,)'", 0, "features float32[image_dim0, 4, 8]"},
    {"infer" MODEL "--input 'image=max_batch,3,max(4, 8),8'", 0, "float32[max_batch, 4, 8]"},
    {"infer" MODEL "--input 'im*=2,3,8,8'", 0, "features float32[2, 4, 8]"},
    {"infer" MODEL "--input image=5,3,8,8 --input '*=2,3,8,8'", 0, "features float32[5, 4, 8]"},
    {"infer" MODEL "--input image=", 2, "is not a shape"},
    {"infer --input image=2x3x8x8 --input" MODEL, 0, "features float32[2, 4, 8]"},
    {"infer" MODEL "--input 'picture=[1]'", 2, "no input named 'picture'"},
    {"infer" MODEL "--input 'image=[1,3'", 2, "is not a shape"},
    {"infer" MODEL "--rule 'Softmax: [..., n] -> [..., 2*n]'", 1, "/heads/MatMul"},
    {"infer" MODEL "--rule Softmax", 2, "--rule: expected an op type"},
    {"infer" MODEL ">/dev/full", 2, "No space left"},

    {"check" MODEL "--input 'image=[2,3,32,16]'", 0, "features float32[2, 32, 8]"},
    {"check" MODEL "--input 'image=[2,4,32,16]'", 1, "axis 1 of input 'image' must be 3, not 4"},
    {"check" MODEL "--input 'image=[1,3,s,2*s]' --bind s=8", 0, "image float32[1, 3, 8, 16]"},
    {"check" MODEL "--input 'image=[1,3,32*h,32*w]' --bind h=1,w=2", 0, "float32[1, 3, 32, 64]"},
    {"check" MODEL "--input 'image=[1,3,32*h,32]' --bind height=33", 1, "cannot be 33"},
    {"check" MODEL "--input 'image=[2,4,32,16]' --json", 1, "\"verdict\": \"fails\""},
    {"check" MODEL "--input 'image=[2,3]'", 1, "has rank 4, not 2"},
    {"check" MODEL "--bind height=100,width=100", 1, "nearest height = 43"},
    {"check" MODEL "--bind batch=0,height=8,width=8", 1, "batch = 1"},
    {"check" MODEL "--bind height", 2, "expected NAME=SIZE"},
    {"check" MODEL "--bind depth=1", 2, "no input has a dim named 'depth'"},
    {"check" MODEL "--range height=4:32:64,width=4:32:64", 0, "--maxShapes=image:1x3x64x64"},
    {"check" MODEL "--strict --range height=4:32:64,width=4:32:64", 0, "verdict runs"},
    {"check" MODEL "--range height=4:32:68,width=4:32:64", 1, "verdict fails"},
    {"check" MODEL "--bind height=8", 0, "verdict unknown"},
    {"check" MODEL "--strict --bind height=8", 3, "verdict unknown"},
    {"check" MODEL "--range height=9:8:7", 2, "min <= opt <= max"},

    {"explain" MODEL "scores:-1", 0, "by /patches/Conv"},
    {"explain" MODEL "scores:9", 2, "axis 9 is out of range"},
    {"explain" MODEL, 2, "name a value"},
    {"explain" MODEL "--assume 'height == 2'", 1, "image:2"},

    {"fuse" MODEL "--why", 0, "it is opaque"},
    {"fuse" MODEL "--host bias,strides", 0, "right "},
    {"fuse" MODEL "--host strides --json", 0, "\"bias\": null"},
    {"fuse" MODEL "--host bias,", 2, "--host takes bias and strides, not ''"},
    {"cost" MODEL "--bind batch=2,height=32,width=16", 0, "flops 114688 (114.6 k)\n"},
    {"cost" MODEL "--bind batch=2,height=32,width=16 --json", 0, "{\"flops\": 114688,"},
    {"cost" MODEL "--bind height=32,width=16 --all", 0, "by name /patches 24576*batch\n"},
    {"cost" MODEL "--json", 0, "\"batch\": {\"value\": \"image\", \"axis\": 0"},
    {"cost" MODEL "--bind height=2", 1, "/patches/Conv (Conv) can never run"},
    {"cost" MODEL "--depth deep", 2, "--depth"},

    {"diff" MODEL MODEL "--strict", 0, "verdict same\n"},
    {"diff" MODEL MODEL "--rule 'Softmax: [..., n] -> [..., n]'", 3, "verdict unknown\n"},
    {"diff" MODEL "no-such.onnx", 2, "no-such.onnx: No such file"},
    {"diff" MODEL, 2, "an argument is missing"},

    {"memory" MODEL "--bind height=32,width=32", 0, "*batch bytes"},
    {"memory" MODEL "--bind height=32,width=32 --budget 1MiB", 0, "batch = "},
    {"memory" MODEL "--bind height=32,width=32 --budget 1kB", 1, "no batch"},
    {"memory" MODEL "--bind height=64,width=64 --budget 64MiB --json", 0, "\"size\": 60}"},
    {"memory" MODEL "--bind height=64,width=64 --budget 64Mi", 0, "batch = 60\n"},
    {"memory" MODEL "--bind height=64,width=64 --budget 64m", 0, "batch = 57\n"},
    {"memory" MODEL "--bind height=64,width=64 --budget 0.064G", 0, "batch = 57\n"},
    {"memory" MODEL "--budget 8Gx", 2, "--budget takes a size"},
    {"memory" MODEL "--budget 1GiB", 2, "--bind all dims but one"},
    {"memory" MODEL "--budget lots", 2, "--budget takes a size"},

    {"launch" MODEL, 0, "grid (batch*(height // 4)*(width // 4) + 255) // 256"},
    {"launch" MODEL "--bind batch=8,height=32,width=32", 0, "0 flat/vector grid 2, block 256"},
    {"launch" MODEL "--bind batch=8,height=32,width=32 --json", 0, "\"grid\": 2, \"block\": 256"},
    {"launch" MODEL "--bind batch=0,height=32,width=32", 1, "batch >= 1 does not hold"},
    {"launch" MODEL "--bind batch=1,height=99,width=99", 1, "<= 256 does not hold"},
    {"launch" MODEL "--bind batch=1", 2, "needs a size for 'height'"},
    {"launch" MODEL "--assume 'width == 2*height' --bind batch=8,height=16", 0,
     "0 flat/vector grid 1,"},
    {"launch" MODEL "--bind batch=1,batch=2", 2, "two sizes for 'batch'"},
    {"launch" MODEL "--assume 'height == 2'", 1, "can never run"},
    {"launch" MODEL "--emit-c", 0, "const char *launch_shapes(const int64_t *arguments"},
    {"launch" MODEL "--emit-c --json", 2, "neither --json nor --bind"},
    {"run" MODEL "--backend metal", 2, "cuda or opencl, not 'metal'"},

    {"opt" MODEL "--pass fold --bind batch=2,height=32,width=16 --shapes", 0,
     "folded 15 ops to 13\n"},
    {"opt" MODEL "--pass fold --bind height=32,width=16", 0,
     "batch stays dynamic, from 1 with no upper bound"},
    {"opt" MODEL "--pass make-static --bind batch=2,height=32,width=16 --max-constant 1MiB", 0,
     "the static model has"},
    {"opt" MODEL "--pass make-static --bind height=32,width=16", 2, "[batch, 3, 32, 16]"},
    {"opt" MODEL "--pass make-static --max-constant lots", 2, "takes a size"},
    {"opt" MODEL "--pass fold --bind height=100,width=100", 1, "nearest height = 43"},
    {"opt" MODEL "--pass check-inference --bind batch=2,height=32,width=16", 0,
     "dims and elements agree"},
    {"opt" MODEL "--pass group --shapes", 0, "cinn_op.group"},
    {"opt" MODEL "--bind batch=1", 2, "--bind needs"},

    {"report" MODEL, 0, "<!doctype html>"},
    {"report" MODEL "-o /no/such/folder/report.html", 2, "No such file"},
    {"report" MODEL "--dot --value count", 0, "label=\"Shape\\n/count/Shape\""},
    {"report" MODEL "--dot --group 0", 0, "digraph"},
    {"report" MODEL "--dot --group 99", 2, "is not one of the"},

    {"simplify '((h + 1)//2 + 1) // 2'", 0, "(h + 3) // 4\n"},
    {"simplify 'past + seq >= seq'", 0, "True\n"},
    {"simplify 'broadcast(a + b, a)' --assume 'a >= 1'", 0, "a + b\n"},
    {"simplify 'max(a, 0)' --assume 'a >= -5'", 0, "max(a, 0)\n"},
    {"simplify -- '-a + a'", 0, "0\n"},
    {"simplify '-(-a // 6)'", 0, "(a + 5) // 6\n"},
    {"simplify --assume '-a <= -7' '-min(a, 3)' --assume=a!=9", 0, "-3\n"},
    {"simplify '-h + 2*h'", 0, "h\n"},
    {"simplify -h", 0, "usage: dimex simplify"},
    {"simplify -a -b", 2, "unexpected argument '-b'"},
    {"simplify --bogus a", 2, "--bogus"},
    {"simplify 'a / 2'", 2, "division is written '//'"},
};

START_TEST(runs)
{
    enum {
        ROOM = 1 << 20
    };
    char command[512], *output = calloc(ROOM, 1);
    keep_text(output);
    (void)snprintf(command, sizeof command, "\"$DIMEX\" 2>&1 %s", rows[_i].arguments);
    FILE *pipe = popen(command, "r"); /* NOLINT(cert-env33-c) */
    ck_assert_uint_lt(fread(output, 1, ROOM - 1, pipe), ROOM - 1);
    int status = pclose(pipe);
    ck_assert_msg(WIFEXITED(status) && WEXITSTATUS(status) == rows[_i].status, "%s gave %d: %.900s",
                  command, WEXITSTATUS(status), output);
    ck_assert_msg(strstr(squeeze_spaces(output), rows[_i].part), "%s printed: %.900s", command,
                  output);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, runs, 0, COUNT(rows));
}
