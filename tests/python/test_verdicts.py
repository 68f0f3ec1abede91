"""Tests the installed package's verdicts."""

import subprocess
import sys
from pathlib import Path

import dimex
import numpy as np
import onnx
import onnx.parser
import pytest
from onnx import TensorProto, helper, numpy_helper

EXAMPLE = Path(__file__).parents[2] / "examples" / "encoder.onnx"


def parse(text):
    return onnx.parser.parse_model('<ir_version: 9, opset_import: ["" : 18, "my" : 1]>' + text)


def test_decides_sizes_and_ranges():
    model = dimex.infer(EXAMPLE)
    assert model.exact
    assert model.check(height=8, width=8).verdict == "runs"
    assert model.check(height=(4, 64), width=(4, 32, 64)).verdict == "runs"
    failure = model.check(height=(4, 68), width=(4, 64))
    assert (failure.verdict, bool(failure)) == ("fails", False)
    assert model.check(failure.sizes).verdict == "fails"
    undecided = model.check(height=8)
    assert (undecided.verdict, bool(undecided)) == ("unknown", True)
    assert undecided.open


def test_suggests_sizes_that_work_together():
    model, given = dimex.infer(EXAMPLE), {"height": 100, "width": 2}
    suggestions = model.check(given).suggestions
    assert suggestions
    assert all(model.check(given | changes).verdict == "runs" for changes in suggestions)


def test_names_what_is_unchecked():
    model = dimex.infer(parse("g (float[n] x) => (float[] y) { [odd] y = my.Op(x) }"))
    assert not model.exact
    assert [item.op for item in model.unchecked] == ["odd"]
    assert model.check(n=3).verdict == "unknown"


@pytest.mark.parametrize(("pattern", "verdict"), [("a", "runs"), ("2*a", "unknown")])
def test_trusts_a_complete_rule_only_where_it_applies(pattern, verdict):
    proto = parse("g (float[n] x) => (float[] y) { y = my.Op(x) }")
    model = dimex.infer(proto, rules=[f"my.Op: [{pattern}] -> [1]; pure, complete"])
    assert model.check(n=3).verdict == verdict


def test_assumes_away_sizes_that_run_only_while_nothing_is_found():
    text = """g (bool[k] m, int64[b, 1] x) => (int64[] y) {
        found = NonZero(m) rows = Add(found, x) y = Concat<axis = 1>(found, rows) }"""
    model = dimex.infer(parse(text))
    assert model.prove("b == 1")
    assert not model.contract
    assert model.check(b=2, k=3).verdict == "unknown"


def test_promises_nothing_where_releases_of_the_runtime_differ():
    text = "g (float[n] x) => (float[] a) { a, b, c, d = Split<num_outputs = 4>(x) }"
    model = dimex.infer(parse(text))
    assert [model.check(n=n).verdict for n in (5, 6, 7)] == ["fails", "unknown", "runs"]


@pytest.mark.parametrize("is_raw", [True, False])
@pytest.mark.parametrize("dtype", [TensorProto.INT32, TensorProto.INT64])
def test_reads_a_long_table_of_indices(dtype, is_raw):
    indices = (np.arange(1000) % 7 - 2).astype(helper.tensor_dtype_to_np_dtype(dtype))
    indices[617] = 11
    proto = parse("g (float[n] x) => (float[] y) { y = Gather(x, table) }")
    proto.graph.initializer.append(
        numpy_helper.from_array(indices, "table")
        if is_raw
        else helper.make_tensor("table", dtype, [1000], indices.tolist())
    )
    model = dimex.infer(proto)
    assert model.check(n=12).verdict == "runs"
    assert model.check(n=11).verdict != "runs"


@pytest.mark.parametrize(
    ("options", "status", "verdict"),
    [
        ([], 0, "fails"),
        (["--strict"], 1, "fails"),
        (["--strict", "--assume=n % 2 == 0"], 0, "runs"),
    ],
)
def test_holes_in_a_profile_keep_their_exit_status(tmp_path, options, status, verdict):
    path = tmp_path / "halves.onnx"
    onnx.save(parse("g (float[n] x) => (float[] a) { a, b = Split(x) }"), path)
    command = [
        Path(sys.executable).with_name("dimex"),
        "check",
        path,
        "--range",
        "n=2:4:8",
        *options,
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status
    assert f"verdict   {verdict}" in done.stdout
