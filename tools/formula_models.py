"""A small model for each ONNX operator that has a kernel, and for its attributes."""

import re
from collections.abc import Iterator

import onnx
import onnx.parser

SIZES = {"a": 3, "b": 4, "c": 37}
INPUTS = {
    "x": "float[a, b, c]",
    "y": "float[b, c]",
    "v": "float[c]",
    "h": "float16[a, b, c]",
    "i": "int64[a, b, c]",
    "j": "int64[b, 1]",
    "k": "int32[a, b, c]",
    "p": "bool[a, b, c]",
    "q": "bool[c]",
    **{name: "float[b]" for name in ("s", "t", "m", "w")},
}
CONSTANTS = {
    "zero": "int64[1] {0}",
    "one": "int64[1] {1}",
    "last": "int64[1] {-1}",
    "back": "int64[1] {-3}",
    "far": "int64[1] {-99}",
    "flat": "int64[2] {0, -1}",
    "wide": "int64[4] {2, 1, 1, 1}",
    "low": "float {-0.5}",
    "two": "float {2}",
    "three": "float {3}",
    "top": "float {0.75}",
    "parts": "int64[2] {30, 7}",
    "pads": "int64[6] {0, 2, 1, 1, 0, 3}",
    "crops": "int64[6] {0, -1, 2, 1, 0, -3}",
    "ends": "int64[2] {3, 1}",
    "times": "int64[3] {2, 1, 3}",
    "nine": "int64 {9}",
    "down": "int64 {-2}",
}

UNARY = (
    "Neg Abs Sqrt Reciprocal Exp Log Erf Sin Cos Tanh Floor Ceil Round Relu LeakyRelu Elu Sigmoid "
    "Swish HardSigmoid HardSwish Softplus Gelu Softmax LogSoftmax Transpose Clip "
    "GlobalAveragePool GlobalMaxPool com.microsoft.Gelu com.microsoft.FastGelu "
    "com.microsoft.QuickGelu"
)
BINARY = "Add Sub Mul Min Max Equal Less LessOrEqual Greater GreaterOrEqual"
REDUCTIONS = "Sum Mean Prod Min Max SumSquare L1 L2"

# Each gives `o`. A view has a kernel only together with another op.
CALLS = [
    *(f"o = {op}(x)" for op in UNARY.split()),
    *(f"o = {op}({operands})" for op in BINARY.split() for operands in ("x, y", "i, j")),
    *(f"o = {op}(x, y)" for op in ("Div", "Pow", "Sum", "PRelu")),
    *(f"o = {op}(p, q)" for op in ("And", "Or", "Xor")),
    *(f"o = Reduce{op}(x, one)" for op in REDUCTIONS.split()),
    *(f"o = Reduce{op}<keepdims=0>(k, last)" for op in ("Sum", "Min", "Max", "L1")),
    *(f"o = Cast<to={to}>({name})" for to in (1, 3, 6, 7, 9, 10) for name in "xhip"),
    *(f"o = {op}(h)" for op in ("Softmax", "Gelu", "Sigmoid")),
    *(f"o = {op}<alpha=0.3>(x)" for op in ("LeakyRelu", "Elu", "Swish", "com.microsoft.QuickGelu")),
    *(f"o = Clip({operands})" for operands in ("x, low", "x, low, top", "x, , top", "x, top, low")),
    *(f"n = {op}(x) o = Neg(n)" for op in ("Identity", "Dropout", "Flatten<axis=2>")),
    "o = Not(p)",
    "o = Neg(i)",
    "o = Abs(k)",
    "o = Relu(k)",
    "n = Sqrt(x) o = IsNaN(n)",
    "o = Where(q, x, y)",
    "o = Where(p, i, j)",
    "o = Pow(x, two)",
    "o = Pow(x, three)",
    "o = Pow(x, j)",
    "o = CastLike(x, k)",
    "o = Expand(y, wide)",
    "o = ReduceSum(x)",
    "o = ReduceSumSquare<noop_with_empty_axes=1>(x)",
    "o = HardSigmoid<alpha=0.4, beta=0.1>(x)",
    'o = Gelu<approximate="tanh">(x)',
    "o = com.microsoft.BiasGelu(x, v)",
    "o = com.microsoft.FastGelu(x, v)",
    "n = Reshape(x, flat) o = Neg(n)",
    "n = Unsqueeze(x, one) e = Neg(n) f = Squeeze(e, one) o = Abs(f)",
    "o = Transpose<perm=[1, 2, 0]>(x)",
    "o = Slice(x, one, last, last)",
    "o = Slice(x, last, far, last, back)",
    "o = Softmax<axis=0>(x)",
    "o = LogSoftmax<axis=1>(x)",
    "o = LayerNormalization(x, v)",
    "o = LayerNormalization<axis=1, epsilon=0.5>(x, y, y)",
    "o = RMSNormalization<epsilon=0.5>(x, v)",
    "o = SimplifiedLayerNormalization<axis=-1, epsilon=0.5>(x, v)",
    "o = InstanceNormalization<epsilon=0.5>(x, s, t)",
    "o = BatchNormalization<epsilon=0.5>(x, s, t, m, w)",
    *(f"o = Concat<axis={axis}>(x, x, x)" for axis in (0, -2, 2)),
    *(f"o = Concat<axis=1>({name}, {name})" for name in "hikp"),
    "l, r = Split<axis=-1, num_outputs=2>(x) n = Neg(r) o = Concat<axis=2>(n, l)",
    "l, o = Split<axis=2>(x, parts)",
    *(f"o = Gather<axis={axis}>(x, j)" for axis in (0, 1, -1)),
    "o = Gather(v, k)",
    "o = Gather<axis=1>(h, last)",
    "n = Abs(j) e = Exp(x) o = Gather<axis=2>(e, n)",
    *(f"o = Pad({operands})" for operands in ("x, pads", "x, crops, low", "i, pads", "p, pads")),
    "o = Pad(x, ends, top, last)",
    *(f'o = Pad<mode="{mode}">(x, pads)' for mode in ("reflect", "edge")),
    "o = Tile(x, times)",
    "n = Size(x) o = Range(n, nine, down)",
    "n = Shape(x) o = ConstantOfShape<value = float[1] {1.5}>(n)",
    "n = Shape(x) o = ConstantOfShape<value = int32[1] {-7}>(n)",
    "n = Shape(x) o = ConstantOfShape(n)",
]


def uncovered_operators(listed: set[str]) -> set[str]:
    return listed - set(re.findall(r"= ([\w.]+)[<(]", " ".join(CALLS)))


def formula_models() -> Iterator[tuple[str, onnx.ModelProto]]:
    for call in CALLS:
        names = set(re.findall(r"\w+", call))
        inputs = ", ".join(f"{kind} {name}" for name, kind in INPUTS.items() if name in names)
        constants = " ".join(
            f"{name} = Constant<value = {value}>()"
            for name, value in CONSTANTS.items()
            if name in names
        )
        opset = 17 if "Simplified" in call else 24
        model = onnx.parser.parse_model(
            f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1]> '
            f"formula ({inputs}) => (float o) {{ {constants} {call} }}"
        )
        model.graph.output[0].ClearField("type")
        yield call, model
