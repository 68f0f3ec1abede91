"""Runs whole models on OpenCL, and compares them with onnxruntime."""

import gc
import os
import subprocess
import sys
from pathlib import Path

import dimex
import numpy as np
import onnx
import onnx.parser
import onnxruntime
import pytest

ROOT = Path(__file__).parents[2]
os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")
os.environ.setdefault("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable")  # It compiles twice as fast.
random = np.random.default_rng(0)


def model_of(text, opset=18):
    return onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}, "my": 1]> {text}')


def compiled(model, **options):
    try:
        return dimex.compile(model, backend="opencl", **options)
    except dimex.Error as error:
        if "cannot load OpenCL" in str(error) or "has no device" in str(error):
            pytest.skip(str(error))
        raise


def floats(*shape):
    return random.normal(size=shape).astype(np.float32)


def assert_matches(run, model, **feed):
    expected = onnxruntime.InferenceSession(model.SerializeToString()).run(None, feed)
    for found, array in zip(run(feed).values(), expected, strict=True):
        np.testing.assert_allclose(found, array, rtol=1e-5, atol=1e-5, strict=True)


NEGATE = "g (float[n, 4] x) => (float[n, 4] y) { y = Neg(x) }"
PROJECT = """g (float[n, 4] x) => (float[2, n, 2] y)
    <float[4, 4] w = {1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3, 4, 5, 6, 7}, float[4] b = {1, 2, 3, 4},
     int64[3] heads = {0, 2, 2}> {
    p = MatMul(x, w) q = Add(p, b) r = Reshape(q, heads) h = Transpose<perm = [1, 0, 2]>(r)
    t = Transpose<perm = [1, 2, 0]>(r) s = MatMul(h, t) y = MatMul(s, h) }"""
MODELS = {
    "a size from contents": """g (float[n, 4] x) => (float[m, 4] y, int64[2] s)
        <int64[1] last = {1}, float zero = {0}> {
        sums = ReduceSum<keepdims = 0>(x, last) kept = Greater(sums, zero)
        rows = Compress<axis = 0>(x, kept) y = Neg(rows) s = Shape(y) }""",
    "omitted results": """g (float[n, 4] x) => (int64[a] c, int64[b] i) {
        r = Round(x) y, "", i, c = Unique(r) }""",
    "a function of another version": """g (float[n, 4] x) => (float[n, 4] y) { y = my.F(x) }
        <domain: "my", opset_import: ["": 18, "my": 18]> F (a) => (b) { b = Neg(a) }""",
    "subgraphs": """g (float[n, 4] x) => (float[n, 4] y) <int64 most = {8}> {
        size = Size(x) small = Less(size, most) z = Neg(x)
        y = If(small) <then_branch = a () => (float[n, 4] r) { r = Abs(z) },
                       else_branch = b () => (float[n, 4] s) { s = Mul(x, z) }> }""",
    "sequences and strings": """g (float[n, 4] x) => (float[n, 4] y, float[2] v)
        <int64 one = {1}, string[2] text = {"1.5", "2"}> {
        z = Neg(x) both = SequenceConstruct(x, z) y = SequenceAt(both, one)
        v = Cast<to = 1>(text) }""",
    "functions": """g (float[n, 4] x) => (float[n, 4] y) { z = my.F<k = 1>(x) y = my.F(z) }
        <domain: "my", opset_import: ["my": 1]> F <k> (a) => (b) { b = my.G<m: int = @k>(a) }
        <domain: "my", opset_import: ["": 18]>
        G <m: int = 0> (a) => (b) { b = Hardmax<axis: int = @m>(a) }""",
    "work on weights": """g (float[n, 4] x) => (float[n] y) <float[4] w = {1, 2, 3, 4}> {
        v = Neg(w) y = MatMul(x, v) }""",
}


@pytest.mark.parametrize("name", MODELS)
def test_matches_onnxruntime_at_several_sizes(name):
    model = model_of(MODELS[name])
    run = compiled(model)
    for n in (1, 300, 5):
        assert_matches(run, model, x=floats(n, 4))
    assert_matches(run, model, x=np.full((2, 4), -1, np.float32))


def test_a_host_with_bias_and_strides_needs_no_kernel_around_its_matmuls():
    model = model_of(PROJECT)
    run = compiled(model, host=dimex.OnnxRuntimeHost(["bias", "strides"]))
    for n in (1, 7):
        assert_matches(run, model, x=random.integers(0, 3, (n, 4)).astype(np.float32))
    assert (run.steps["launch"], run.steps["host"]) == (0, 3)


def test_plans_groups_for_a_hosts_features():
    model = dimex.infer(model_of(PROJECT))
    assert [len(model.fusion(host=host).groups) for host in ([], "bias,strides")] == [3, 0]
    with pytest.raises(dimex.Error, match="not 'gelu'"):
        model.fusion(host=["gelu"])


def test_reports_a_gathered_index_that_is_out_of_range():
    model = model_of("""g (int64[n] i) => (float[n] y) <float[3] table = {1, 2, 3}> {
        found = Gather(table, i) y = Neg(found) }""")
    run = compiled(model)
    with pytest.raises(dimex.CannotRun, match=r"Gather.* out of range"):
        run(i=np.array([0, 3]))
    assert_matches(run, model, i=np.array([2, -3]))


@pytest.mark.parametrize(("name", "dtype"), [("float16", "f2"), ("float", "f4"), ("double", "f8")])
def test_clip_without_bounds_makes_infinities_finite(name, dtype):
    x = np.array([-np.inf, np.inf, 1], dtype)
    run = compiled(model_of(f"g ({name}[n] x) => (y) {{ y = Clip(x) }}"))
    np.testing.assert_array_equal(run(x=x)["y"], np.nan_to_num(x))


def test_keeps_the_two_zeros_apart():
    run = compiled(
        model_of("g (bool[n] c) => (y) <float a = {-0.0}, float b = {0.0}> { y = Where(c, a, b) }")
    )
    assert np.signbit(run(c=np.array([True, False]))["y"]).tolist() == [True, False]


class Foreign:
    """An array of another library."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__


def test_takes_any_layout_through_dlpack():
    run, x = compiled(model_of(NEGATE)), floats(4, 6)
    for view in (x.T, x[:, 1:5], x[::-1, :4]):
        np.testing.assert_array_equal(run(x=Foreign(view))["y"], -view)


@pytest.mark.parametrize(
    ("feed", "message"),
    [
        ({}, "the input x is missing"),
        ({"x": floats(1, 4), "z": 1}, "no input named 'z'"),
        ({"x": np.zeros((1, 4))}, "x is float64, but must be float32"),
        ({"x": floats(4)}, "x has rank 1, but must have 2"),
        ({"x": floats(1, 5)}, "axis 1 of x is 5, but must be 4"),
        ({"x": floats(9, 4)}, "n <= 8 does not hold"),
    ],
)
def test_refuses_inputs_before_anything_runs(feed, message):
    run = compiled(model_of(NEGATE), assume="n <= 8")
    with pytest.raises(dimex.Error, match=message):
        run(feed)
    assert run.kernel_count == 0


class OwnHost:
    features = ()

    def __init__(self, compute):
        self.compute = compute

    def load(self, model):
        return model

    def prepare(self, op):
        assert (op.type, op.inputs, op.dtypes) == ("my.Flip", ("x",), ("float32",))
        return self.compute


def flipping(compute):
    model = model_of(NEGATE.replace("Neg", "my.Flip"))
    return compiled(model, host=OwnHost(compute), rules=["my.Flip: [n, c] -> [n, c]"])


def test_a_host_of_ones_own_may_write_in_place():
    def flip(inputs, places):
        places[0].write(np.asarray(inputs[0])[::-1])
        return places

    x = floats(3, 4)
    np.testing.assert_array_equal(flipping(flip)(x=x)["y"], x[::-1])
    with pytest.raises(dimex.Error, match=r"my.Flip gave the shape \(4, 3\), not \(3, 4\)"):
        flipping(lambda *_: [x.T])(x=x)


@pytest.mark.parametrize(
    ("compute", "message"),
    [
        (None, "no function for my.Flip"),
        (lambda *_: None, "no list of results"),
        (lambda *_: [], "has 1 results, not 0"),
        (lambda _, places: places[0].write(floats(9, 4)), r"float32\[9, 4\] does not fit"),
        (lambda _, places: places[0].write(np.zeros((3, 4))), r"float64\[3, 4\] does not fit"),
    ],
)
def test_refuses_what_a_faulty_host_gives(compute, message):
    with pytest.raises(dimex.Error, match=message):
        flipping(compute)(x=floats(3, 4))


def test_a_host_cannot_start_a_run_within_a_run():
    run = flipping(lambda *_: run.reserve(x=floats(9, 4)))
    with pytest.raises(dimex.Error, match="in the middle of a run"):
        run(x=floats(3, 4))


def test_a_tensor_that_a_host_keeps_outlives_the_model():
    kept, x = [], floats(3, 4)
    run = flipping(lambda inputs, _: kept.extend(inputs) or inputs)
    run(x=x)
    run(x=floats(3000, 4))
    del run
    gc.collect()
    np.testing.assert_array_equal(kept[0], x)


@pytest.mark.parametrize("dtype", ["BFLOAT16", "FLOAT8E4M3FN", "INT4"])
def test_the_reference_host_takes_dtypes_that_numpy_lacks(dtype):
    to, op = getattr(onnx.TensorProto, dtype), "Sign" if dtype == "BFLOAT16" else "Transpose"
    text = f"g (float[n] x) => (y) {{ a = Cast<to={to}>(x) b = {op}(a) y = Cast<to=1>(b) }}"
    x = np.array([1, -1, 0], np.float32)
    np.testing.assert_array_equal(compiled(model_of(text, opset=21))(x=x)["y"], x)


def test_says_why_a_model_cannot_be_compiled(tmp_path):
    with pytest.raises(dimex.Error, match="not a valid ONNX model"):
        compiled(b"junk")
    model = model_of("g (float[n, 4] x) => (float[n, 4] y) { y = Add(x, w) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(floats(4), "w"))
    onnx.save(
        model, tmp_path / "m.onnx", save_as_external_data=True, location="w", size_threshold=0
    )
    (tmp_path / "w").unlink()
    with pytest.raises(dimex.Error, match="w cannot be read from their external file"):
        compiled(tmp_path / "m.onnx")


def test_random_graphs_match_onnxruntime(tmp_path):
    compiled(model_of(NEGATE))
    options = ["--backend", "opencl", "--count", "1", "--failures", tmp_path]
    subprocess.run([sys.executable, "-m", "tools.random_plans", *options], cwd=ROOT, check=True)


def test_the_check_of_whole_models_passes():
    compiled(model_of(NEGATE))
    command = [sys.executable, "-m", "tools.whole_models", "examples", "--backend", "opencl"]
    assert "1 match, 0 FAILED" in subprocess.check_output(command, cwd=ROOT, text=True)
