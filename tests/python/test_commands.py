"""Python gives what the command gives."""

import json
import subprocess
import sys
from pathlib import Path

import dimex
import numpy as np
import onnx
import onnxruntime
import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "encoder.onnx"
SIZES = {"batch": 2, "height": 16, "width": 24}
BIND = "--bind=batch=2,height=16,width=24"
STATIC = (
    """g (float[1, 6] x) => (float[1, 2, 3] y) <int64[3] to = {1, 2, 3}> { y = Reshape(x, to) }"""
)


def parse(text):
    return onnx.parser.parse_model('<ir_version: 8, opset_import: ["": 18]>' + text)


def command(*arguments):
    return subprocess.check_output([Path(sys.executable).with_name("dimex"), *arguments], text=True)


def report(name, *options):
    return json.loads(command(name, EXAMPLE, "--json", *options))


def run(model, **feeds):
    return onnxruntime.InferenceSession(model).run(None, feeds)[0]


@pytest.fixture(scope="module")
def model():
    return dimex.infer(EXAMPLE)


def test_cost(model):
    cost, expected = model.cost(SIZES), report("cost", BIND)
    for name in ("flops", "weight_bytes", "traffic_bytes", "cache_bytes_per_token"):
        assert getattr(cost, name) == expected[name]
    for name in ("by_type", "by_prefix"):
        assert {key: vars(part) for key, part in getattr(cost, name).items()} == expected[name]
    assert model.cost().flops.evaluate(SIZES) == cost.flops > 0
    assert not cost.not_counted


def test_cost_names_what_it_leaves_out():
    model = dimex.infer(parse("g (float[n] x) => (float[] y) { [odd] y = my.Op(x) }"))
    assert [item.op for item in model.cost().not_counted["flops"]] == ["odd"]


def test_memory_and_budgets(model):
    memory, expected = model.memory(SIZES), report("memory", BIND)
    del memory.slot_of["image"]  # The command lists no inputs there.
    assert vars(memory) == {key: expected[key] for key in vars(memory)}
    assert model.memory().peak.evaluate(SIZES) == memory.peak
    fit = model.fit(10**6, height=16, width=24)
    assert (fit.dim, fit.size) == (
        "batch",
        report("memory", "--bind=height=16,width=24", "--budget=1M")["size"],
    )


def test_fusion_and_launches(model):
    expected = report("launch", BIND)["groups"]
    assert [(group.ops, group.outputs) for group in model.fusion().groups] == [
        (group["ops"], group["outputs"]) for group in expected
    ]
    assert model.fusion().refusals == {
        item["op"]: item["why"] for item in report("fuse")["refusals"]
    }
    assert model.launches(SIZES).groups == [
        dimex.Launch(*(group["launch"][key] for key in ("grid", "block", "shared", "workspace")))
        for group in expected
    ]
    assert model.launches().c_source == command("launch", EXAMPLE, "--emit-c")


def test_page_drawing_and_ops(model):
    assert model.page("encoder.onnx") == command("report", EXAMPLE)
    assert model.dot() == command("report", EXAMPLE, "--dot")
    assert len(dimex.known_ops()) == len(command("ops").splitlines())
    assert "--minShapes" in model.check(batch=(1, 4), height=(4, 8), width=(4, 8)).report


@pytest.mark.parametrize(
    ("ask", "error", "part"),
    [
        (lambda m: m.memory(height=2), dimex.CannotRun, "does not run"),
        (lambda m: m.cost(height=2), dimex.CannotRun, "Conv"),
        (lambda m: m.fit(1, height=8, width=8), dimex.CannotRun, "no batch"),
        (lambda m: m.fit(10**6, SIZES), dimex.Error, "one dim"),
        (lambda m: m.launches(batch=1), dimex.Error, "needs a size"),
        (lambda m: m.launches(batch=1, height=2, width=8), dimex.CannotRun, "height"),
        (lambda m: m.check(batch=2**64 + 1), dimex.Error, "not a size"),
    ],
)
def test_a_refusal_leaves_the_model_as_it_was(model, ask, error, part):
    before = str(model)
    with pytest.raises(error, match=part):
        ask(model)
    assert str(model) == before


def test_diff():
    free = parse("g (float[n] x) => (float[] y) { y = Neg(x) }")
    even = parse("g (float[m] x) => (float[] y) { a, b = Split(x) y = Concat<axis = 0>(a, b) }")
    even.opset_import[0].version = 13
    found = dimex.diff(free, even)
    assert (found.verdict, bool(found), found.witness.runs) == ("different", False, (True, False))
    assert found.witness.inputs["x"].shape[0] % 2 == 1
    assert dimex.diff(free, even, assume="n % 2 == 0")


@pytest.mark.parametrize("name", ["fold", "make-static"])
def test_saves_what_the_command_saves(tmp_path, name):
    editor = dimex.Editor(EXAMPLE)
    before = editor.op_count
    getattr(editor, name.replace("-", "_"))(SIZES)
    editor.save(tmp_path / "a.onnx")
    command("opt", EXAMPLE, "--pass", name, BIND, "-o", tmp_path / "b.onnx")
    assert editor.op_count < before
    assert (
        (tmp_path / "a.onnx").read_bytes()
        == (tmp_path / "b.onnx").read_bytes()
        == editor.to_bytes()
    )


@pytest.mark.parametrize(
    "name", ["group", "explicit-broadcast", "remove-xshape", "squeeze-to-reshape", "inplace"]
)
def test_prints_what_the_command_prints(tmp_path, name):
    path = tmp_path / "model.pir"
    dimex.Editor(EXAMPLE).save(path)
    editor = dimex.Editor(path)
    getattr(editor, name.replace("-", "_"))()
    assert editor.text(shapes=True) == command("opt", path, "--pass", name, "--shapes")


def test_frees_a_batch():
    editor = dimex.Editor(parse(STATIC))
    assert editor.make_dynamic(batch="rows") == []
    x = np.arange(18, dtype=np.float32).reshape(3, 6)
    assert (run(editor.to_bytes(), x=x) == x.reshape(3, 2, 3)).all()


def test_tells_what_it_decided():
    text = """g (float[1, 7, 4] x) => (float[1, 7, 2, 2] y) <int64[4] to = {1, 7, 2, 2}> {
        y = Reshape(x, to) }"""
    editor = dimex.Editor(parse(text))
    assert any("seq" in notice for notice in editor.make_dynamic({"x": [1, "seq", 4]}))
    assert run(editor.to_bytes(), x=np.ones((1, 5, 4), np.float32)).shape == (1, 5, 2, 2)


def test_a_failed_pass_cannot_be_saved(tmp_path):
    editor = dimex.Editor(parse("g (float[1, 6] x) => (int64[] y) { y = NonZero(x) }"))
    with pytest.raises(dimex.Refused, match="NonZero"):
        editor.make_dynamic(batch="batch")
    with pytest.raises(dimex.Error, match="a pass has failed"):
        editor.save(tmp_path / "half.onnx")


def test_sharding_and_checked_inference():
    text = "g (float[8, 6] x) => (float[] y) <int64[3] to = {8, 2, 3}> { y = Reshape(x, to) }"
    assert dimex.Editor(parse(text)).sharding([2], {"x": [0, -1]})["y"] == (0, -1, -1)
    assert dimex.Editor(EXAMPLE).check_inference(SIZES) > 0


def test_does_not_overwrite_weights(tmp_path):
    dimex.Editor(EXAMPLE).save(tmp_path / "m.onnx", data_file="m.data", data_threshold=64)
    with pytest.raises(dimex.Error, match="weights"):
        dimex.Editor(tmp_path / "m.onnx").save(tmp_path / "m.data")
    with pytest.raises(dimex.Error, match="weights"):
        dimex.infer_shapes_path(tmp_path / "m.onnx", tmp_path / "m.data")
