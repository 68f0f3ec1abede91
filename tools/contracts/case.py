"""What a recipe is written with. It is called many times for one model: its choices come out the
same each time, and its sizes differ. It should mostly give valid operands, which are spoilt
later."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any

import numpy as np
import onnx
from onnx import helper
from onnxruntime.capi import _pybind_state

from ..random_graphs.graph import OPSETS
from ..random_graphs.runtime import Array

ML = "ai.onnx.ml"
MICROSOFT = "com.microsoft"


class Kind(Enum):
    TENSOR = auto()  # Its dims vary.
    NUMBERS = auto()  # Its elements vary, as those of a shape do.
    FIXED = auto()


@dataclass
class Operand:
    name: str
    kind: Kind
    array: Array
    fill: Any = 0  # Of a tensor: the valid contents that it has at any size.


@dataclass(frozen=True)
class Signature:
    operands: list[str]
    attributes: set[str]


@cache
def _runtime_schemas() -> dict[tuple[str, str], Any]:
    return {(s.domain, s.name): s for s in _pybind_state.get_all_operator_schema()}


@cache
def _signature(op_type: str, opset: int) -> Signature | None:
    domain, _, name = op_type.rpartition(".")
    if domain == MICROSOFT or not onnx.defs.has(name, domain):
        schema = _runtime_schemas()[domain, name]
    elif onnx.defs.has(name, 3 if domain else opset, domain):
        schema = onnx.defs.get_schema(name, 3 if domain else opset, domain)
        if schema.deprecated:
            return None
    else:
        return None
    return Signature([operand.name for operand in schema.inputs], set(schema.attributes))


class Case:
    def __init__(self, op_type: str, seed: str, sizes: random.Random) -> None:
        self.op_type = op_type
        self.random = random.Random(seed)
        self._sizes = sizes
        self.opset = self.pick(*(each for each in OPSETS if _signature(op_type, each)))
        self.allows_empty = self.chance(0.35)
        self.operands: list[Operand] = []
        self.nodes: list[tuple[str, list[str], list[str], dict[str, Any]]] = []

    # Choices, which all draws share.

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: Any) -> Any:
        return self.random.choice(choices)

    def maybe(self, choice: Any) -> Any:
        return self.pick(choice, None)

    def ints(self, count: int, least: int, greatest: int) -> list[int]:
        return [self.random.randint(least, greatest) for _ in range(count)]

    def rank(self, least: int = 0, greatest: int = 4) -> int:
        return self.random.randint(least, greatest)

    def axes(self, rank: int, count: int | None = None) -> list[int]:
        chosen = self.random.sample(range(rank), count or self.random.randint(1, rank))
        return [axis - rank if self.opset >= 11 and self.chance(0.4) else axis for axis in chosen]

    def axis(self, rank: int) -> int:
        return self.axes(rank, 1)[0]

    def dtype(self) -> str:
        return str(self.pick(*["float32"] * 4, "float64", "float16", "int64", "int32", "uint8"))

    # Sizes, which differ between draws.

    def number(self, least: int, greatest: int) -> int:
        return self._sizes.randint(least, max(least, greatest))

    def size(self, greatest: int = 5) -> int:
        may_be_zero = self.allows_empty and self.chance(0.6)
        return 0 if may_be_zero and self._sizes.random() < 0.25 else self.number(1, greatest)

    def depth(self, greatest: int = 3) -> int:
        """A size that weights have too, and that is therefore often the same in all draws."""
        fixed, size = self.rank(1, greatest), self.size(greatest)
        return fixed if self.chance(0.5) else size

    def shape(self, rank: int, greatest: int = 5) -> list[int]:
        return [self.size(greatest) for _ in range(rank)]

    def narrowed(self, shape: Sequence[int]) -> list[int]:
        """A shape that broadcasts to this one."""
        kept = shape[self.rank(0, len(shape)) if self.chance(0.5) else 0 :]
        return [size if self.number(0, 2) else 1 for size in kept]

    # Operands and ops

    def _operand(self, kind: Kind, array: Array, fill: Any = 0) -> Operand:
        self.operands.append(Operand(f"x{len(self.operands)}", kind, array, fill))
        return self.operands[-1]

    def tensor(self, shape: Sequence[int], dtype: str = "float32", fill: Any = 1) -> Operand:
        return self._operand(Kind.TENSOR, np.full(shape, fill, dtype), fill)

    def indices(self, shape: Sequence[int], dtype: str = "int64") -> Operand:
        return self.tensor(shape, dtype, 0)

    def numbers(self, values: Any, dtype: str = "int64") -> Operand:
        return self._operand(Kind.NUMBERS, np.array(values, dtype))

    def fixed(self, values: Any, dtype: str = "int64") -> Operand:
        return self._operand(Kind.FIXED, np.array(values, dtype))

    def op(self, *operands: Operand | str | None, results: int = 1, **named: Any) -> list[str]:
        """Adds the op under test."""
        return self.other(self.op_type, *operands, results=results, **named)

    def other(
        self, op_type: str, *operands: Operand | str | None, results: int = 1, **named: Any
    ) -> list[str]:
        """A named argument becomes an attribute or an operand, as the opset has it. It is left out
        if it is None, or the opset has neither."""
        signature = _signature(op_type, self.opset)
        assert signature
        given, attributes = list(operands), {}
        for name, argument in named.items():
            if argument is not None and name in signature.operands:
                given += [None] * (signature.operands.index(name) + 1 - len(given))
                given[signature.operands.index(name)] = argument
            elif argument is not None and name in signature.attributes:
                value = argument.array.tolist() if isinstance(argument, Operand) else argument
                if value != []:
                    attributes[name] = value
        inputs = [x.name if isinstance(x, Operand) else x or "" for x in given]
        outputs = [f"y{len(self.nodes)}_{i}" for i in range(results)]
        self.nodes.append((op_type, inputs, outputs, attributes))
        return outputs


def subgraph(nodes: list[onnx.NodeProto], inputs: dict[str, str], outputs: list[str]) -> Any:
    """`inputs` has each one's dtype."""
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), rank)
        for name, dtype in inputs.items()
        for rank in [None if dtype == "float32" else list[int]()]
    ]
    return helper.make_graph(
        nodes, "inner", declared, [onnx.ValueInfoProto(name=y) for y in outputs]
    )


Recipe = Callable[[Case], object]

RECIPES: dict[str, Recipe] = {}
NEVER_FAIL: set[str] = set()


def recipe(op_types: str, domain: str = "", can_fail: bool = True) -> Callable[[Recipe], Recipe]:
    def register(function: Recipe) -> Recipe:
        for name in op_types.split():
            op_type = f"{domain}.{name}" if domain else name
            RECIPES[op_type] = function
            if not can_fail:
                NEVER_FAIL.add(op_type)
        return function

    return register
