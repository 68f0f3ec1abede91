"""The stand-ins, beside and inside the tools that they are for."""

import tracemalloc
import warnings
from pathlib import Path

import dimex
import dimex.onnx_ir
import numpy as np
import onnx
import onnx_ir as ir
import onnxruntime
import onnxscript.optimizer
import pytest
from onnx import helper, numpy_helper
from onnxruntime.quantization import quant_pre_process
from onnxruntime.transformers import optimizer

EXAMPLE = Path(__file__).parents[2] / "examples" / "encoder.onnx"
NEVER_RUNS = "g (float[n, 3] x, float[4, 2] w) => (float[] y) { y = MatMul(x, w) }"


def parse(text):
    return onnx.parser.parse_model('<ir_version: 8, opset_import: ["": 18, "my": 1]>' + text)


def dims(info):
    return [dim.dim_param or dim.dim_value for dim in info.type.tensor_type.shape.dim]


def run(model, feeds):
    return onnxruntime.InferenceSession(model).run(None, feeds)[0]


def raises(infer, *arguments, **flags):
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            infer(*arguments, **flags)
    except onnx.shape_inference.InferenceError:
        return True
    return False


@pytest.mark.parametrize("strict_mode", [False, True])
@pytest.mark.parametrize("check_type", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        NEVER_RUNS,
        "g (float[n] x) => (float[n] y) { y = Relu(x) }",
        "g (float[n] x, int64[n] i) => (float[] y) { y = Add(x, i) }",
        "g (int64[n] x) => (int64[] y) { y = Sin(x) }",
        "g (float[3] x) => (float[4] y) { y = Relu(x) }",
        "g (float[3] x) => (int64[3] y) { y = Relu(x) }",
        "g (float[n] x) => (float[] y) { y = my.Op(x) }",
    ],
)
def test_raises_where_onnx_does(tmp_path, text, check_type, strict_mode):
    flags, path = {"check_type": check_type, "strict_mode": strict_mode}, tmp_path / "m.onnx"
    expected = raises(onnx.shape_inference.infer_shapes, parse(text), **flags)
    assert raises(dimex.infer_shapes, parse(text), must_run=False, **flags) == expected
    onnx.save(parse(text), path)
    assert raises(dimex.infer_shapes_path, path, **flags) == expected


def test_a_model_that_never_runs_raises_by_default():
    with pytest.raises(dimex.CannotRun):
        dimex.infer_shapes(parse(NEVER_RUNS))


def test_warns_of_what_is_missing(tmp_path):
    model = parse("g (float[n] x) => (float[] y) { t = my.Op(x) y = Relu(t) }")
    onnx.save(model, tmp_path / "m.onnx")
    with pytest.warns(dimex.IncompleteInference, match="'t' and 1 more.*my.Op"):
        dimex.infer_shapes(model)
    with pytest.warns(dimex.IncompleteInference, match="'t' and 1 more.*my.Op"):
        dimex.infer_shapes_path(tmp_path / "m.onnx")


@pytest.mark.filterwarnings("error")
def test_every_way_gives_the_same_model(tmp_path):
    model = onnx.load(EXAMPLE)
    dimex.infer_shapes_path(EXAMPLE, tmp_path / "m.onnx")
    expected = onnx.load(tmp_path / "m.onnx")
    assert (
        dimex.infer_shapes(model) == dimex.infer_shapes(EXAMPLE.read_bytes()) == expected != model
    )
    assert dimex.infer_shapes(model, in_place=True) is model
    assert model == expected


def weight(name):
    return numpy_helper.from_array(np.ones((1024, 1024), np.float32), name)


def test_leaves_weights_alone_wherever_they_are():
    model = parse("""g (float[n, 1024] x, bool on) => (float[] y) {
        c = Constant<value = float {0}>() a = MatMul(x, w) b = MatMul(a, c)
        y = If(on) <then_branch = t () => (float[] p) { m = MatMul(b, v) p = Neg(m) },
                    else_branch = e () => (float[] q) { q = Abs(b) }> }""")
    model.graph.initializer.append(weight("w"))
    model.graph.node[0].attribute[0].t.CopyFrom(weight(""))
    then = model.graph.node[3].attribute[0].g
    then.initializer.append(weight("v"))
    dimex.infer_shapes(onnx.load(EXAMPLE))  # So that imports do not count.
    tracemalloc.start()
    dimex.infer_shapes(model, in_place=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20
    assert dims(model.graph.output[0]) == dims(then.value_info[0]) == ["n", 1024]
    assert then.initializer[0] == weight("v")


def test_keeps_references_to_external_data(tmp_path):
    onnx.save(
        onnx.load(EXAMPLE), tmp_path / "m.onnx", save_as_external_data=True, size_threshold=256
    )
    model = onnx.load(tmp_path / "m.onnx", load_external_data=False)
    annotated = dimex.infer_shapes(model)
    assert annotated.graph.initializer == model.graph.initializer
    assert dims(annotated.graph.output[0])[0] == "batch"


def test_onnxruntimes_helper_becomes_a_subclass():
    from shape_infer_helper import SymbolicShapeInferenceHelper as Helper

    original = onnx.shape_inference.infer_shapes
    with dimex.stand_in():
        shapes = Helper(onnx.load(EXAMPLE))
        assert isinstance(shapes, dimex.SymbolicShapeInference)
        for height, tokens in [(8, 6), (16, 12)]:
            assert shapes.infer({"batch": 2, "height": height, "width": 12})
            assert shapes.get_edge_shape("features") == [2, tokens, 8]
        assert dims(shapes.out_mp_.graph.output[0])[0] == "batch"
    assert not issubclass(Helper, dimex.SymbolicShapeInference)
    assert onnx.shape_inference.infer_shapes is original


@pytest.fixture(scope="module")
def minilm():
    hub = pytest.importorskip("huggingface_hub")
    try:
        return hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    except Exception as error:  # Its HTTP client has errors of its own.
        pytest.skip(f"MiniLM cannot be downloaded: {error}")


TOKENS = np.arange(1000, 1018).reshape(2, 9)
FEEDS = {"input_ids": TOKENS, "attention_mask": TOKENS * 0 + 1, "token_type_ids": TOKENS * 0}


@pytest.fixture
def results(monkeypatch):
    """Whether each inference by onnxruntime's subclass succeeded. Its tools hide failures."""
    found, infer = [], dimex.SymbolicShapeInference._infer_impl

    def recording(self):
        found.append(False)
        found[-1] = infer(self)
        return found[-1]

    monkeypatch.setattr(dimex.SymbolicShapeInference, "_infer_impl", recording)
    return found


@pytest.mark.filterwarnings("error::dimex.IncompleteInference")
def test_prepares_minilm_for_quantisation(minilm, tmp_path):
    with dimex.stand_in():
        quant_pre_process(minilm, tmp_path / "m.onnx")
    model = onnx.load(tmp_path / "m.onnx")
    assert "dimex.assumes" in {entry.key for entry in model.metadata_props}
    assert len(model.graph.value_info) >= len(model.graph.node) - 1
    np.testing.assert_allclose(run(tmp_path / "m.onnx", FEEDS), run(minilm, FEEDS), atol=1e-4)


def test_optimises_minilm_and_halves_it(minilm, results, caplog):
    expected = run(minilm, FEEDS)
    with dimex.stand_in():
        model = optimizer.optimize_model(minilm, num_heads=12, hidden_size=384, opt_level=0)
        assert results and all(results)
        fused = model.get_fused_operator_statistics()
        assert (fused["Attention"], fused["SkipLayerNormalization"]) == (6, 12)
        feeds = {
            info.name: FEEDS[info.name].astype(
                helper.tensor_dtype_to_np_dtype(info.type.tensor_type.elem_type)
            )
            for info in model.model.graph.input
        }
        np.testing.assert_allclose(run(model.model.SerializeToString(), feeds), expected, atol=1e-4)
        model.convert_float_to_float16()
    assert "Failed to run symbolic shape inference" not in caplog.text
    assert onnx.TensorProto.FLOAT16 in {
        info.type.tensor_type.elem_type for info in model.model.graph.value_info
    }
    np.testing.assert_allclose(run(model.model.SerializeToString(), feeds), expected, atol=0.05)


# The Expand changes nothing, which takes n + n == 2*n to see.
NEEDLESS_EXPAND = """g (float[n, 2] x) => (float[] y) <int64[1] flat = {-1}> {
    all = Reshape(x, flat) column = Constant<value_int = 0>() c = Gather<axis = 1>(x, column)
    twice = Concat<axis = 0>(c, c) size = Shape(twice) e = Expand(all, size) y = Add(e, twice) }"""


@pytest.mark.parametrize(
    ("passes", "expands"), [([], 1), ([dimex.onnx_ir.ShapeInferencePass()], 0)]
)
def test_sharpens_onnxscripts_optimiser(passes, expands):
    source = parse(NEEDLESS_EXPAND)
    model = ir.from_proto(source)
    if passes:
        assert ir.passes.Sequential(*passes)(model).modified
    onnxscript.optimizer.optimize(model)
    assert sum(node.op_type == "Expand" for node in model.graph) == expands
    feeds = {"x": np.arange(6, dtype=np.float32).reshape(3, 2)}
    assert (
        run(ir.to_proto(model).SerializeToString(), feeds) == run(source.SerializeToString(), feeds)
    ).all()


def test_the_pass_loads_no_weights_and_settles():
    model = ir.from_proto(parse("g (float[n, 64] x) => (float[] y) { y = MatMul(x, w) }"))
    lazy = ir.LazyTensor(
        lambda: pytest.fail("a weight was loaded"), ir.DataType.FLOAT, ir.Shape([64, 8]), name="w"
    )
    value = ir.Value(name="w", const_value=lazy)
    model.graph.register_initializer(value)
    model.graph[0].replace_input_with(1, value)
    infer = dimex.onnx_ir.ShapeInferencePass()
    assert [infer(model).modified, infer(model).modified] == [True, False]
    assert model.graph.outputs[0].shape == ["n", 8]
    assert value.const_value is lazy
    assert dimex.onnx_ir.infer(model)["y"].shape == (dimex.expr("n"), 8)
