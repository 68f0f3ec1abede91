"""Time each command on models that go past a limit, with 1 GiB of address space."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from onnx import GraphProto, TensorProto, helper

from bench.measure import parser_for

SECONDS, BYTES = 2, 1 << 30
COMMANDS = [
    "infer",
    "infer --json",
    "fuse",
    "memory",
    "launch",
    "report",
    "cost",
    "opt --pass fold",
]


def text(lines: Iterable[str], result: str, dims: str = "(n)x(m)x") -> bytes:
    head = f'{{\n^opset:"" 17\n^kw:%x : tensor<{dims}f32>\n^kw:%flag : tensor<b>\n'
    head += "^const:%one : tensor<1xi64> = [1]\n^const:%three : tensor<1xi64> = [3]\n"
    return "\n".join([head, *lines, f"() = cf.yield (%{result})\n}}\n"]).encode()


def repeated(start: str, step: str, count: int) -> list[str]:
    """In `step`, {a} is the last value and {b} the next."""
    steps = (step.format(a=f"%v{i}", b=f"%v{i + 1}") for i in range(count))
    return [f"(%v0) = {start}", *steps]


def sizes(step: str, count: int) -> bytes:
    lines = repeated("Shape (%x)", step, count)
    return text([*lines, f"(%y) = ConstantOfShape (%v{count})"], "y")


def functions(levels: int, calls: int, recursive: bool) -> bytes:
    def body(level: int) -> Iterator[tuple[str, str]]:
        callee = (f"F{level + 1}", "f") if level + 1 < levels else ("Relu", "")
        yield from [("F0", "f") if recursive else callee] * calls

    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("f", 1)]
    defined = [
        helper.make_function(
            "f",
            f"F{level}",
            ["v0"],
            [f"v{calls}"],
            [
                helper.make_node(op, [f"v{i}"], [f"v{i + 1}"], domain=domain)
                for i, (op, domain) in enumerate(body(level))
            ],
            opsets,
        )
        for level in range(levels)
    ]
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["n"])
    graph = helper.make_graph([helper.make_node("F0", ["x"], ["y"], domain="f")], "g", [x], [])
    model = helper.make_model(graph, functions=defined, opset_imports=opsets)
    return bytes(model.SerializeToString())


def many_ops(count: int) -> bytes:
    """Protobuf merges messages that follow each other."""
    part = helper.make_graph([helper.make_node("Relu", ["x"], [""])], "g", [], [])
    graph = GraphProto.FromString(part.SerializeToString() * count)
    return bytes(helper.make_model(graph).SerializeToString())


def nested_loops(depth: int) -> bytes:
    lines = ["(%v0) = Identity (%x)"]
    for i in range(depth):
        lines += [f"(%r{i}) = Loop (%three, %flag, %v{i}) {{}} {{", '^region:"body"']
        lines += [f"^%i{i}", f"^%c{i}", f"^%v{i + 1}"]
    lines.append(f"(%r{depth}) = Concat (%v{depth}, %v{depth}) {{axis:0}}")
    for i in reversed(range(depth)):
        lines += [f"() = cf.yield (%c{i}, %r{i + 1})", "}"]
    return text(lines, "r0")


def models() -> Iterator[tuple[str, bytes]]:
    yield "rank 10,000", text(["(%y) = Relu (%x)"], "y", "2x" * 10_000)
    yield "rank, growing", text(repeated("Relu (%x)", "({b}) = Unsqueeze ({a}, %one)", 999), "v999")
    yield "nesting, 1,000 loops", nested_loops(1000)
    yield "nesting, 30 loops", nested_loops(30)
    yield "nesting, JSON", b'{"program":' + b"[" * 1_000_000
    yield "functions, recursive", functions(1, 2, recursive=True)
    yield "functions, 2^30 calls", functions(30, 2, recursive=False)
    yield "expression, squared", sizes("({b}) = Mul ({a}, {a})", 1000)
    yield "expression, polynomial", sizes("({b}t) = Add ({a}, %one)\n({b}) = Mul ({a}, {b}t)", 1000)
    yield "expression, deep", sizes("({b}t) = Div ({a}, %three)\n({b}) = Sub ({a}, {b}t)", 1000)
    yield "expression, coefficient", sizes("({b}) = Mul ({a}, %three)", 2000)
    yield "elements, doubled", sizes("({b}) = Concat ({a}, {a}) {{axis:0}}", 1000)
    yield "ops, 3,000,000", many_ops(3_000_000)


def set_caps() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (10 * SECONDS, 10 * SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))


def run(dimex: Path, command: str, model: Path) -> tuple[float, str, int, str]:
    start = time.perf_counter()
    done = subprocess.run(
        [dimex, *command.split(), model], capture_output=True, preexec_fn=set_caps, check=False
    )
    said = (done.stderr or done.stdout).decode().replace(str(model), "").strip()
    return time.perf_counter() - start, command, done.returncode, said.split("\n")[-1][:100]


def main() -> None:
    dimex = parser_for(__doc__).parse_args().build / "dimex"
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        for name, contents in models():
            model.write_bytes(contents)
            runs = [run(dimex, command, model) for command in COMMANDS]
            seconds, slowest, _, _ = max(runs)
            crashed = [command for _, command, status, _ in runs if status not in (0, 1, 2)]
            print(f"{name:26}{seconds:6.2f} s  {slowest:16}{crashed or runs[0][3]}", flush=True)
            failed |= seconds > SECONDS or bool(crashed)
    sys.exit(failed)


if __name__ == "__main__":
    main()
