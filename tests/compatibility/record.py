"""Records a release, for check.py. Usage: record.py SOURCE BUILD

SOURCE is a checkout of the release, and BUILD its build folder. Needs onnx, sympy and OpenCL.
"""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import observe
import onnx
from observe import HERE, output_of

# Between them, the models make every JSON key appear.
MODELS = {
    "custom.onnx": """
        <ir_version: 9, opset_import: ["" : 18, "my" : 1]>
        custom (float[n] x) => (float[?] y) { y = my.Op(x) }""",
    "mixed.onnx": """
        <ir_version: 9, opset_import: ["" : 18]>
        mixed (float[n, "a + b"] x, int64[1] k, bool flag, seq(float[2]) list,
               optional(float[2]) maybe) => (float[?, ?] chosen, float[?, ?] grown) {
            found = NonZero(x)
            top, places = TopK(x, k)
            length = SequenceLength(list)
            chosen = If(flag) <
                then_branch = yes () => (float[?, ?] same) { same = Relu(x) },
                else_branch = no () => (float[?, ?] too) { too = LeakyRelu<alpha = 0.25>(x) }>
            trips = Constant<value_int = 3>()
            grown = Loop(trips, "", x) <
                body = step (int64 i, bool go, float[?, ?] old) => (bool on, float[?, ?] new) {
                    on = Identity(go)
                    new = Concat<axis = 0>(old, x)
                }>
        }""",
}
PADDLE = """{
    (%0) = "pd_op.data" () {dtype:(pd_op.DataType)float32,name:"x",shape:(pd_op.IntArray)[-1,4]} : () -> tensor<-1x4xf32>
    (%1) = "pd_op.relu" (%0) {} : (tensor<-1x4xf32>) -> tensor<-1x4xf32>
    (%2) = "pd_op.softmax" (%1) {axis:(Int32)-1} : (tensor<-1x4xf32>) -> tensor<-1x4xf32>
    () = "builtin.shadow_output" (%2) {output_name:"y"} : (tensor<-1x4xf32>) ->
}
"""  # noqa: E501

# What the release writes, and the sizes at which its shapes are compared.
IMAGE = "batch=2,height=32,width=16"
STORED = {
    "annotated.onnx": ("infer encoder.onnx --input image=[batch,3,height,width]", IMAGE),
    "external.onnx": (
        "infer encoder.onnx --save_as_external_data --external_data_size_threshold 16",
        IMAGE,
    ),
    "folded.onnx": ("opt encoder.onnx --pass fold --bind height=32,width=16", "batch=2"),
    "encoder.pir": ("infer encoder.onnx", IMAGE),
    "grouped.pir": ("opt encoder.onnx --pass group --shapes", IMAGE),
    "mixed_annotated.onnx": ("infer mixed.onnx", "n=3,a_b=5"),
    "mixed.pir": ("infer mixed.onnx", "n=3,a_b=5"),
    "paddle.json": ("opt paddle.pir", "x_dim0=3"),
    "paddle_grouped.pir": ("opt paddle.pir --pass group --shapes", "x_dim0=3"),
}


def copy_headers(source, release):
    """Without comments, since only the declarations are compared."""
    (release / "include" / "dimex").mkdir(parents=True)
    for header in source.glob("include/dimex/*.h"):
        text = re.sub(r" */\*.*?\*/", "", header.read_text(), flags=re.S)
        (release / "include" / "dimex" / header.name).write_text(
            re.sub(r"\n\s*\n", "\n", text).lstrip()
        )


def write_files(source, build, files):
    files.mkdir()
    shutil.copy(source / "examples" / "encoder.onnx", files)
    (files / "paddle.pir").write_text(PADDLE)
    for name, text in MODELS.items():
        onnx.save(onnx.parser.parse_model(text), files / name)
    for name, (line, _) in STORED.items():
        output_of(build / "dimex", *shlex.split(line), "-o", name, cwd=files)


def flags(source):
    """From the option tables, as --help leaves some out. A flag that takes a value ends in "="."""
    found = {}
    for file in sorted(source.glob("src/cli/*.c")):
        text = output_of("cc", "-E", "-P", f"-I{source}/include", f"-I{source}/src", file)
        if command := re.search(r'const command \w+ = \{\s*\.name = "(\w+)"', text):
            options = re.findall(r'\{"([\w-]+)", ([01]),', text)
            letters = re.findall(r"(\w)(:?)", re.findall(r'\.short_options = "(.*?)"', text)[0])
            found[command[1]] = [f"--{name}{'=' * int(takes)}" for name, takes in options]
            found[command[1]] += [f"-{name}{'=' * len(takes)}" for name, takes in letters]
    return found


def require_documented_keys(source, commands):
    """Each key in the first column of the manual's tables has to show in some command."""
    seen = {word for run in commands.values() for word in re.findall(r"\w+", " ".join(run["keys"]))}
    cells = re.findall(r"^\| (.*?) \|", (source / "docs" / "json.md").read_text(), re.M)
    if missing := set(re.findall(r"`(\w+)`", " ".join(cells))) - seen - {"infer"}:
        sys.exit(f"no line of commands.txt prints the keys {sorted(missing)}")


def main():
    source, build = (Path(argument).resolve() for argument in sys.argv[1:])
    release = HERE / "releases" / output_of(build / "dimex", "--version").split()[1]
    shutil.rmtree(release, ignore_errors=True)
    files = release / "files"
    copy_headers(source, release)
    write_files(source, build, files)
    shutil.copy(source / "examples" / "host_compiler.c", release)
    shutil.copy(HERE / "host.c", release)
    commands = {
        line: observe.command(build, files, line) for line in observe.lines_of("commands.txt")
    }
    require_documented_keys(source, commands)
    records = {
        "flags": flags(source),
        "commands": commands,
        "hosts": {
            host.name: observe.host_program(build, source / "include", host, files)
            for host in sorted(release.glob("*.c"))
        },
        "stored": {
            name: {"sizes": sizes, **observe.stored_file(build, files / name, sizes)}
            for name, (_, sizes) in STORED.items()
        },
        **observe.python_api(source, build, files, observe.lines_of("python_uses.txt")),
    }
    for name, record in records.items():
        rows = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in record.items())
        (release / f"{name}.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    main()
