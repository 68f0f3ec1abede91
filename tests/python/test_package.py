"""Tests the installed package."""

import doctest
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dimex
import onnx
import pytest
import sympy
from onnx import TensorProto, helper

EXAMPLE = Path(__file__).parents[2] / "examples" / "encoder.onnx"
batch, height, width = map(dimex.expr, ["batch", "height", "width"])
TOKENS = (height // 4) * (width // 4)


def one_op(op_type, dims, **attributes):
    node = helper.make_node(op_type, ["x"], ["y"], **attributes)
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, dims)
    return helper.make_model(helper.make_graph([node], "g", [x], [onnx.ValueInfoProto(name="y")]))


@pytest.mark.parametrize("load", [str, Path, Path.read_bytes, onnx.load])
def test_infers_from_any_source(load):
    model = dimex.infer(load(EXAMPLE))
    assert model["features"] == dimex.Value("float32", (batch, TOKENS, 8), None)
    assert model["count"].data == (TOKENS,)
    assert [guard.condition for guard in model.contract] == [height >= 4, width >= 4, TOKENS <= 256]
    assert "all in closed form" in str(model)


def test_takes_facts_shapes_and_rules():
    assert dimex.infer(EXAMPLE, assume=["height == 8", width.equals(8)])["features"].shape == (
        batch,
        4,
        8,
    )
    assert dimex.infer(EXAMPLE, inputs={"image": [2, 3, "s", 4]})["features"].shape == (
        2,
        dimex.expr("s // 4"),
        8,
    )
    custom = dimex.infer(one_op("Op", ["n"], domain="my"), rules=["my.Op: [a] -> [2*a]"])
    assert custom.outputs["y"].shape == (dimex.expr("2*n"),)


def test_long_expressions_are_written_out():
    dims = [f"s{i}" for i in range(6)]
    model = dimex.infer(
        one_op("Relu", dims), inputs={"x": [*dims, "max(s0*s1 + s2*s3 + s4, s5*s0 + s1*s2*s3)"]}
    )
    assert model["y"].shape[-1].evaluate(dict.fromkeys(dims, 2)) == 12


def test_explains_checks_and_proves():
    model = dimex.infer(EXAMPLE)
    assert "/patches/Conv" in model.explain("features", 1)
    assert model.check(batch=0, height=8, width=8).nearest == {"batch": [1]}
    assert model.check(batch=2, height=32, width=16).values["features"].shape == (2, 32, 8)
    failure = model.check(height=100, width=100)
    assert not failure
    assert (failure.broken.op, failure.nearest["height"]) == ("/embedded/Add", [43])
    assert [model.prove(c) for c in (height >= 2, height < 4, height > 9)] == [True, False, None]


@pytest.mark.parametrize(
    ("call", "error", "part"),
    [
        (lambda: dimex.infer("no-such.onnx"), dimex.Error, "No such file"),
        (lambda: dimex.infer(b"junk"), dimex.Error, "not a valid ONNX model"),
        (lambda: dimex.infer(EXAMPLE, assume="height == 2"), dimex.CannotRun, "/patches/Conv"),
        (lambda: dimex.infer(EXAMPLE, assume=["seq > 1"]), dimex.Error, "no input has a dim"),
        (lambda: dimex.infer(EXAMPLE).explain("nope"), dimex.Error, "no value named"),
        (lambda: dimex.expr("a / 2"), dimex.Error, "division is written"),
        (lambda: bool(height > 2), dimex.Error, "needs a size for height"),
        (lambda: height + 0.5, TypeError, "unsupported operand"),
    ],
)
def test_says_what_is_wrong(call, error, part):
    with pytest.raises(error, match=part):
        call()


def test_expressions_have_operators():
    assert ((height + 1) // 2 + 1) // 2 == dimex.expr("(height + 3) // 4")
    assert 7 - (7 - height) == height
    assert height - height == 0
    assert {height - height: "zero"}[0] == "zero"
    assert height + 1 > height
    assert ~((height < 3) | (height > 3)) == height.equals(3)
    assert height.min(512).simplify(height <= 100) == height


@pytest.mark.parametrize(
    "text",
    [
        "-(a // 4)*b**2 + a % 3",
        "broadcast(a, 1 + b) if a != 7 and b <= 4 else min(a, b)",
        "a == 2 or max(a, b) >= 9",
    ],
)
def test_sympy_agrees(text):
    e = dimex.expr(text)
    symbols = sympy.symbols("a b", integer=True)
    for sizes in [(1, 0), (5, 4), (7, 9), (2, 0)]:
        value = e.to_sympy().subs(dict(zip(symbols, sizes, strict=True)))
        assert value == e.evaluate(a=sizes[0], b=sizes[1])


@pytest.mark.parametrize(
    "infer",
    [dimex.infer_shapes, lambda m: dimex.SymbolicShapeInference.infer_shapes(m, auto_merge=True)],
)
def test_annotates_like_its_peers(infer):
    original = onnx.load(EXAMPLE)
    annotated = infer(original)
    onnx.checker.check_model(annotated, full_check=True)
    assert not original.graph.value_info
    assert len(annotated.graph.value_info) == len(original.graph.node) - 1
    assert annotated.graph.output[0].type.tensor_type.shape.dim[1].dim_param == str(TOKENS)


def test_threads_may_share_a_model():
    model = dimex.infer(EXAMPLE)
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(lambda n: model.check(height=n, width=n), range(4, 60)))


def test_has_the_command_and_replaceable_libraries():
    command = Path(sys.executable).with_name("dimex")
    assert (
        subprocess.check_output([command, "--version"], text=True) == f"dimex {dimex.__version__}\n"
    )
    folder = Path(dimex.__file__).parent
    assert str(folder / "lib" / "libgmp.so.10") in subprocess.check_output(
        ["ldd", folder / "lib" / "dimex-command"], text=True
    )
    assert (folder / "licenses" / "LGPL-3.0.txt").exists()


def test_the_manual(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    failed, attempted = doctest.testfile("docs/python.md", module_relative=False)
    assert attempted and not failed


@pytest.mark.parametrize("shape", ["2x3x8x8", "(2, 3, 8, 8)", "2,3,max(4, 8),8", [2, 3, 8, "8"]])
def test_takes_shapes_as_typed(shape):
    assert dimex.infer(EXAMPLE, inputs={"im*": shape})["features"].shape == (2, 4, 8)
    both = {"image": shape, "*": [1, 3, None, None]}
    assert dimex.infer(EXAMPLE, inputs=both)["features"].shape == (2, 4, 8)


def test_takes_multiples():
    model = dimex.infer(EXAMPLE, inputs={"image": [1, 3, "8*h", "8*w"]})
    assert model.check(h=1, w=2).values["image"].shape == (1, 3, 8, 16)


def test_a_dim_follows_its_name_for_one_check():
    model = dimex.infer(one_op("Relu", ["past", "new tokens", "past + 1"]))
    assert model.check({"past": 3, "new tokens": 2}).values["y"].shape == (3, 2, 4)
    assert model.check({"past": 3, "new tokens": 2, "past + 1": 9}).values["y"].shape == (3, 2, 9)
    assert model.check({"past": 0, "new tokens": 2}).values["y"].shape == (0, 2, 1)
    assert model.prove("past_1 == past + 1") is None


def test_lists_branches():
    def branch(op, *operands, **attributes):
        node = helper.make_node(op, operands, [op], **attributes)
        return helper.make_graph([node], op, [], [onnx.ValueInfoProto(name=op)])

    model = one_op(
        "If", ["n"], then_branch=branch("Concat", "x", "x", axis=0), else_branch=branch("Neg", "x")
    )
    model.graph.input.append(helper.make_tensor_value_info("flag", TensorProto.BOOL, []))
    model.graph.node[0].input[0] = "flag"
    inferred = dimex.infer(model)
    then = next(b for b in inferred.branches if b.name == "then_branch")
    assert str(then.condition) == "flag == 1"
    assert then.values["Concat"].shape == (2 * dimex.expr("n"),)
    assert inferred.check(n=3, flag=True).values["y"].shape == (6,)
    assert "if flag == 1" in inferred.explain("Concat")
