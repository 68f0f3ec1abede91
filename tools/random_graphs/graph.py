"""A graph under construction. Each op is run as it is added, once for every set of input sizes, so
recipes can look at real shapes, and one that makes no sense is simply taken back."""

import itertools
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from .runtime import Array, Refusal, make_model, single_op_session

OPSETS = (7, 9, 10, 11, 12, 13, 15, 17, 18, 19, 20, 21, 22, 23)
SYMBOLS = "abcd"
SIZES = (1, 1, 2, 2, 3, 4, 4, 5, 6, 7, 8, 9, 12)
RUNS = 6
MAX_ELEMENTS = 4096  # Even the outer product of two such tensors is quick.
MAX_RANK = 6
MAX_FLOAT = 2**16  # Within the bound that dimex assumes of sizes in float32.


class Discard(Exception):
    """The recipe does not fit this graph."""


@dataclass(frozen=True, eq=False)
class Value:
    name: str
    arrays: dict[int, Array]  # By run.

    @property
    def sample(self) -> Array:
        return next(iter(self.arrays.values()))

    @property
    def rank(self) -> int:
        return self.sample.ndim


@cache
def _signature(op_type: str, opset: int) -> tuple[list[str], set[str]]:
    try:
        schema = onnx.defs.get_schema(op_type, opset)
    except onnx.defs.SchemaError:
        raise Discard from None
    return [operand.name for operand in schema.inputs], set(schema.attributes)


def declare(x: Value, dims: Sequence[int | str | None] | None) -> onnx.ValueInfoProto:
    dtype = helper.np_dtype_to_tensor_dtype(x.sample.dtype)
    return helper.make_tensor_value_info(x.name, dtype, dims)


def _names_in_subgraphs(node: onnx.NodeProto) -> set[str]:
    inner = (each for attribute in node.attribute for each in attribute.g.node)
    return {name for each in inner for name in (*each.input, *_names_in_subgraphs(each))}


class Graph:
    def __init__(self, seed: str, floats: Sequence[float] = (0, 0, 0, -1, 0.5, 2)) -> None:
        self._floats = floats
        self.random = random.Random(seed)
        self._noise = np.random.default_rng(self.random.getrandbits(64))
        self.opset = self.random.choice(OPSETS)
        self.allows_empty = self.chance(0.3)
        sizes = (0, 0, *SIZES) if self.allows_empty else SIZES
        self._sizes = [{s: self.random.choice(sizes) for s in SYMBOLS} for _ in range(RUNS)]
        self.inputs: list[tuple[Value, Sequence[int | str]]] = []
        self.nodes: list[onnx.NodeProto] = []
        self.results: list[Value] = []
        self.tensors: list[Value] = []  # What recipes build on.
        self.exposed: list[Value] = []  # Outputs that they do not build on.
        self.constants: list[Value] = []
        self.live = list(range(RUNS))
        self.rejected: list[tuple[int, str]] = []  # Each run, and onnxruntime's message.
        self._names = (f"v{number}" for number in itertools.count())

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: Any) -> Any:
        return self.random.choice(choices)

    def ints(self, count: int, least: int, greatest: int) -> list[int]:
        return [self.random.randint(least, greatest) for _ in range(count)]

    def axes(self, rank: int, count: int | None = None) -> list[int]:
        """Distinct ones, in any order, and often counted from the end."""
        if rank < (count or 1):
            raise Discard
        chosen = self.random.sample(range(rank), count or self.random.randint(1, rank))
        return [axis - rank if self.opset >= 11 and self.chance(0.4) else axis for axis in chosen]

    def axis(self, rank: int) -> int:
        return self.axes(rank, 1)[0]

    def shape(self, x: Value) -> tuple[int, ...]:
        """In the first run that is still going."""
        return x.arrays[self.live[0]].shape

    def may_be_empty(self, x: Value) -> bool:
        return any(x.arrays[run].size == 0 for run in self.live)

    def within(self, limit: int, x: Value) -> Value:
        """Discards the recipe unless all elements are this small."""
        if not all((abs(x.arrays[run].astype(float)) <= limit).all() for run in self.live):
            raise Discard
        return x

    def dim(self) -> int | str:
        return self.random.choice(SYMBOLS) if self.chance(0.65) else self.random.randint(1, 4)

    def input(self, dims: Sequence[int | str], integers: Sequence[int] = ()) -> Value:
        """Of float32, drawn from the graph's `floats`; or of int64, drawn from `integers`."""
        arrays = {}
        for run, sizes in enumerate(self._sizes):
            shape = [sizes[dim] if isinstance(dim, str) else dim for dim in dims]
            drawn = self._noise.choice(integers or self._floats, shape)
            arrays[run] = np.asarray(drawn, np.int64 if integers else np.float32)
        value = Value(f"x{len(self.inputs)}", arrays)
        self.inputs.append((value, dims))
        return value

    def tensor(self, least: int = 0, greatest: int = MAX_RANK) -> Value:
        """A float32 tensor with a rank in this range: a recent one if there is any."""
        fitting = [x for x in self.tensors if least <= x.rank <= greatest]
        if fitting and self.chance(0.9):
            return self.random.choice(fitting[-3:])
        rank = self.random.randint(least, max(least, min(greatest, 4)))
        self.tensors.append(self.input([self.dim() for _ in range(rank)]))
        return self.tensors[-1]

    def constant(self, data: Any) -> Value:
        """Python's numbers become int64 or float32."""
        array = np.asarray(data)
        if array.dtype == np.float64 and not isinstance(data, np.ndarray | np.generic):
            array = array.astype(np.float32 if array.size else np.int64)
        self.constants.append(Value(f"k{len(self.constants)}", dict.fromkeys(range(RUNS), array)))
        return self.constants[-1]

    def value(self, arrays: dict[int, Array]) -> Value:
        return Value(next(self._names), arrays)

    def op(self, op_type: str, *operands: Any, **named: Any) -> Value:
        return self.ops(op_type, 1, *operands, **named)[0]

    def ops(self, op_type: str, count: int, *operands: Any, **named: Any) -> list[Value]:
        """Adds an op with `count` results. A named argument becomes an attribute or an operand,
        whichever the graph's opset has it as. None leaves it out."""
        operand_names, attribute_names = _signature(op_type, self.opset)
        given, attributes = list(operands), {}
        for name, argument in named.items():
            if argument is None:
                continue
            if name in operand_names:
                given += [None] * (operand_names.index(name) + 1 - len(given))
                given[operand_names.index(name)] = argument
            elif name in attribute_names and not isinstance(argument, Value) and np.size(argument):
                attributes[name] = argument
            else:
                raise Discard
        values = [x if x is None or isinstance(x, Value) else self.constant(x) for x in given]
        results = [self.value({}) for _ in range(count)]
        node = helper.make_node(op_type, [], [], **attributes)
        self._run(node, values, results)
        node.name = f"{op_type}_{results[0].name}"
        node.input[:] = [x.name if x else "" for x in values]
        node.output[:] = [result.name for result in results]
        self.nodes.append(node)
        self.results += results
        return results

    def _run(
        self, node: onnx.NodeProto, operands: list[Value | None], results: list[Value]
    ) -> None:
        # Positional names let all ops of one kind share a session.
        named = {f"in{i}": x for i, x in enumerate(operands) if x}
        node.input[:] = [f"in{i}" if x else "" for i, x in enumerate(operands)]
        node.output[:] = [f"out{i}" for i in range(len(results))]
        mentioned = _names_in_subgraphs(node)
        outer = [*(x for x, _ in self.inputs), *self.constants, *self.results]
        named |= {x.name: x for x in outer if x.name in mentioned}
        dtypes = tuple((name, x.sample.dtype) for name, x in named.items())
        try:
            session = single_op_session(self.opset, node.SerializeToString(), dtypes)
        except Refusal:
            raise Discard from None
        for run in list(self.live):
            inputs = {name: x.arrays[run] for name, x in named.items()}
            try:
                outputs = list(session.run(inputs).values())
            except Refusal as refusal:
                self.live.remove(run)
                self.rejected.append((run, str(refusal)))
                continue
            if any(y.size > MAX_ELEMENTS or y.ndim > MAX_RANK for y in outputs):
                raise Discard
            for result, output in zip(results, outputs, strict=True):
                result.arrays[run] = output
        if not self.live:
            raise Discard

    def subgraph(
        self, inputs: list[Value], runs: list[int], build: Callable[[], list[Value]]
    ) -> onnx.GraphProto:
        """What `build` adds, tried on these runs. The op that gets it decides which runs fail."""
        outer = self.nodes, self.results, self.tensors, self.live, self.rejected
        self.nodes, self.results, self.tensors = [], self.results + inputs, list(self.tensors)
        self.live, self.rejected = list(runs), []
        try:
            if not runs:
                raise Discard
            outputs = [self.op("Identity", y) if y.arrays else y for y in build()]
            nodes = self.nodes
        finally:
            self.nodes, self.results, self.tensors, self.live, self.rejected = outer
        declared = [
            declare(x, None if x.rank and self.chance(0.3) else [None] * x.rank) for x in inputs
        ]
        results = [onnx.ValueInfoProto(name=y.name) for y in outputs]
        return helper.make_graph(nodes, "inner", declared, results)

    def attempt(self, recipe: Callable[["Graph"], Value]) -> None:
        """Keeps what the recipe adds unless it ends all runs or, usually, if it ends most."""
        before = {name: list(state) for name, state in vars(self).items() if type(state) is list}
        try:
            result = recipe(self)
            if 2 * len(self.live) <= len(before["live"]) and self.chance(0.85):
                raise Discard
            if result.sample.dtype != np.float32:
                result = self.op("Cast", self.within(MAX_FLOAT, result), to=onnx.TensorProto.FLOAT)
            if len({result.arrays[run].ndim for run in self.live}) == 1:
                self.tensors.append(result)
        except Discard:
            vars(self).update(before)

    def facts(self) -> list[str]:
        """What dimex must be told to assume."""
        used = {dim for _, dims in self.inputs for dim in dims if isinstance(dim, str)}
        return [f"{symbol} >= 0" for symbol in sorted(used) if self.allows_empty]

    def feed(self, run: int) -> dict[str, Array]:
        return {x.name: x.arrays[run] for x, _ in self.inputs}

    def model(self) -> onnx.ModelProto:
        inputs = [declare(x, dims) for x, dims in self.inputs]
        constants = [numpy_helper.from_array(k.sample, k.name) for k in self.constants]
        return make_model(self.opset, self.nodes, inputs, constants)
