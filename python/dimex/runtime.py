"""Running a whole model: dimex's kernels, and a host for the other ops."""

from __future__ import annotations

import ctypes
import itertools
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._graph import Graph, Shape, Source
from ._native import Error, counted, declare, decoded, library, listed
from .expr import Expr
from .groups import host_flags
from .hosts import Compute, Host, OnnxRuntimeHost, Op
from .tensors import Block, Device, Tensor, dense_strides, dtype_named, imported, in_memory, strided

declare(
    plan_new="ppp",
    plan_free="vp",
    plan_compile="ip",
    plan_step="ppz",
    plan_output="ppz",
    plan_arena_bytes="lp",
    plan_storage="ipp",
    plan_rank="ipp",
    plan_dim="lppi",
    plan_bytes="lpp",
    plan_offset="lpp",
    plan_contents="ppp",
    plan_weight="ppz",
    plan_weight_bytes="lp",
    plan_check_indices="ip",
    step_get_kind="ip",
    step_op="pp",
    step_runs_once="bp",
    step_input_count="zp",
    step_input="ppz",
    step_output_count="zp",
    step_output="ppz",
    step_matmul="pp",
    step_layout="ppi",
    step_question="ppzpp",
    step_report="ipp",
    step_launch="ipppp",
    matmul_base="ppi",
    matmul_rank="ipi",
    onnx_node_bytes="ppp",
    op_type="sp",
    op_name="sp",
    analysis_get="ppp",
    shape_dtype="ip",
    dtype_name="si",
)

_KINDS = ("inputs", "launch", "host", "view", "write")
_ARENA, _WEIGHT, _DERIVED, _SIZES, _HOST = range(1, 6)
_LEFT, _RIGHT, _BIAS, _RESULT = range(4)


@dataclass(frozen=True, eq=False)
class _Value:
    pointer: int
    name: str
    storage: int
    rank: int
    dtype: str | None


@dataclass
class _Step:
    pointer: int
    kind: str
    runs_once: bool
    inputs: list[_Value | None] = field(default_factory=list)
    outputs: list[_Value] = field(default_factory=list)
    questions: list[tuple[_Value, int, int]] = field(default_factory=list)
    parts: dict[int, int] = field(default_factory=dict)
    """Of a matmul: the part that each of these inputs is the base of."""
    label: str = ""
    compute: Compute | None = None


def _free(plan: int | None, fusion: int, *_: object) -> None:
    """The other arguments are what has to outlive these two."""
    library.dx_plan_free(plan)
    library.dx_fusion_free(fusion)


class Compiled:
    """What `compile` gives. Call it with arrays by name, and it returns the outputs by name."""

    def __init__(self, graph: Graph, host: Host, backend: str | None, precompile: bool) -> None:
        flags = host_flags(host.features)
        self._context = context = graph.context
        self._device = Device(context, backend)
        self._analysis = graph.analysis
        fusion = context.got(library.dx_fusion_plan_for(graph.analysis, flags))
        plan = library.dx_plan_new(fusion, self._device.pointer)
        weakref.finalize(self, _free, plan, fusion, graph, self._device)
        self._plan = context.got(plan)
        if precompile:
            context.did(library.dx_plan_compile(self._plan))
        self._values: dict[int, _Value] = {}
        self._constants: dict[_Value, NDArray[Any]] = {}
        self._has_run = self._is_running = False
        self._steps = [self._step(step, host) for step in listed(library.dx_plan_step, self._plan)]
        self._outputs = {
            decoded(library.dx_value_name(output)): self._value(
                library.dx_plan_output(self._plan, i)
            )
            for i, output in enumerate(graph.outputs())
        }
        self._weights = Block(self._device, library.dx_plan_weight_bytes(self._plan))
        for weight in listed(library.dx_plan_weight, self._plan):
            self._write_contents(self._weights, weight)
        self._arena = Block(self._device, 0)
        self.inputs = [value.name for value in self._steps[0].outputs]
        self.outputs = list(self._outputs)
        self.device = self._device.name
        self.steps = Counter("once" if s.runs_once else s.kind for s in self._steps[1:])
        """How many there are of each kind: launch, once, host, view and write."""
        self.is_closed = not any(step.questions for step in self._steps[1:])
        """Whether every size in the arena follows from the inputs."""
        self.arena_bytes = 0
        """It grows to what the largest run has needed."""

    @property
    def kernel_count(self) -> int:
        """How many kernels have been compiled."""
        return int(library.dx_device_kernel_count(self._device.pointer))

    def reserve(self, inputs: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        """Checks the guards for these inputs, and makes the arena large enough. Nothing runs."""
        with self._alone():
            self._report(self._steps[0], self._given(inputs, more))

    def __call__(self, inputs: Mapping[str, Any] | None = None, /, **more: Any) -> dict[str, Any]:
        with self._alone():
            kept: dict[_Value, Any] = {}
            self._take(self._steps[0], self._given(inputs, more), kept)
            try:
                for step in self._steps[1:]:
                    self._run(step, kept)
            finally:  # A bad index may be why a later op failed, and must not outlast this run.
                self._context.did(library.dx_plan_check_indices(self._plan))
            self._has_run = True
            return {name: self._fetch(value, kept) for name, value in self._outputs.items()}

    # Reading the plan

    def _value(self, pointer: int) -> _Value:
        if pointer not in self._values:
            shape = self._context.got(library.dx_analysis_get(self._analysis, pointer))
            dtype = library.dx_dtype_name(library.dx_shape_dtype(shape))
            self._values[pointer] = _Value(
                pointer,
                decoded(library.dx_value_name(pointer)),
                library.dx_plan_storage(self._plan, pointer),
                library.dx_plan_rank(self._plan, pointer),
                dtype and dtype.decode(),
            )
        return self._values[pointer]

    def _step(self, pointer: int, host: Host) -> _Step:
        kind = _KINDS[library.dx_step_get_kind(pointer)]
        step = _Step(pointer, kind, library.dx_step_runs_once(pointer))
        if kind in {"launch", "view"}:
            return step
        inputs = counted(library.dx_step_input_count, library.dx_step_input, pointer)
        outputs = counted(library.dx_step_output_count, library.dx_step_output, pointer)
        step.inputs = [value and self._value(value) for value in inputs]
        step.outputs = [self._value(value) for value in outputs]
        axis, element = ctypes.c_int(), ctypes.c_int()
        for i in itertools.count():
            value = library.dx_step_question(pointer, i, ctypes.byref(axis), ctypes.byref(element))
            if not value:
                break
            step.questions.append((self._value(value), axis.value, element.value))
        if kind == "host":
            self._prepare(step, host)
        return step

    def _prepare(self, step: _Step, host: Host) -> None:
        op, matmul = library.dx_step_op(step.pointer), library.dx_step_matmul(step.pointer)
        has_bias = bool(library.dx_matmul_base(matmul, _BIAS))
        if matmul:
            step.parts = {0: _LEFT, 1: _RIGHT} | ({len(step.inputs) - 1: _BIAS} if has_bias else {})
        size = ctypes.c_size_t()
        node = library.dx_onnx_node_bytes(op, ctypes.byref(size))
        described = Op(
            decoded(library.dx_op_type(op)),
            decoded(library.dx_op_name(op)),
            node and ctypes.string_at(node, size.value),
            tuple(value.name if value else "" for value in step.inputs),
            tuple(value.dtype if value else None for value in step.inputs),
            has_bias,
            bool(step.questions),
        )
        step.label = f"{described.name} ({described.type})" if described.name else described.type
        step.compute = host.prepare(described)
        if not callable(step.compute):
            raise Error(f"the host gave no function for {step.label}")

    # Values

    def _write_contents(self, block: Block, value: int) -> None:
        self._device.copy(
            block.pointer + library.dx_plan_offset(self._plan, value),
            self._context.got(library.dx_plan_contents(self._plan, value)),
            library.dx_plan_bytes(self._plan, value),
        )

    def _shape(self, value: _Value) -> tuple[int, ...]:
        return tuple(library.dx_plan_dim(self._plan, value.pointer, i) for i in range(value.rank))

    def _tensor(self, value: _Value) -> Tensor:
        block = self._arena if value.storage == _ARENA else self._weights
        pointer = block.pointer + library.dx_plan_offset(self._plan, value.pointer)
        shape, dtype = self._shape(value), dtype_named(value.dtype)
        return Tensor(self._device, pointer, dtype, shape, dense_strides(shape), block)

    def _contents(self, value: _Value) -> NDArray[Any]:
        flat = self._constants.get(value)
        if flat is None:
            address = self._context.got(library.dx_plan_contents(self._plan, value.pointer))
            dtype = dtype_named(value.dtype)
            count = library.dx_plan_bytes(self._plan, value.pointer) // dtype.itemsize
            flat = in_memory(address, count, dtype).copy()  # It may not be aligned.
            flat.flags.writeable = False
            if value.storage == _WEIGHT:
                self._constants[value] = flat
        return flat.reshape(self._shape(value))

    def _read(self, value: _Value | None, kept: dict[_Value, Any]) -> Any:
        if value is None or value.storage == _HOST:
            return value and kept.get(value)
        return self._contents(value) if value.storage in {_WEIGHT, _SIZES} else self._tensor(value)

    def _fetch(self, value: _Value, kept: dict[_Value, Any]) -> Any:
        if value.storage == _HOST and value not in kept:
            raise Error(f"the output {value.name} is a constant that dimex cannot read")
        found = self._read(value, kept)
        return found if value.storage == _HOST else np.array(found)

    def _part(self, step: _Step, part: int, base: Any) -> Any:
        rank = library.dx_matmul_rank(library.dx_step_matmul(step.pointer), part)
        address = library.dx_step_layout(step.pointer, part)
        offset, *numbers = (ctypes.c_int64 * (1 + 2 * rank)).from_address(address)
        return strided(base, offset, tuple(numbers[:rank]), tuple(numbers[rank:]))

    # Running

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Another thread waits. A host that calls back would change the sizes under its own run."""
        with self._context.lock:
            if self._is_running:
                raise Error("the model is in the middle of a run")
            self._is_running = True
            try:
                yield
            finally:
                self._is_running = False

    def _given(self, named: object, more: dict[str, Any]) -> list[Any]:
        if not isinstance(named, Mapping | None):
            raise TypeError(f"the inputs go by name, and their names are {self.inputs}")
        inputs = {**(named or {}), **more}
        if missing := [name for name in self.inputs if name not in inputs]:
            raise Error(f"the input {missing[0]} is missing")
        if extra := [name for name in inputs if name not in self.inputs]:
            raise Error(f"the model has no input named {extra[0]!r}")
        return self._checked(self._steps[0], [inputs[name] for name in self.inputs])

    def _checked(self, step: _Step, results: object) -> list[Any]:
        """The tensors among them have the dtypes and ranks that the plan knows."""
        if not isinstance(results, Sequence):
            raise Error(f"the host gave no list of results for {step.label}")
        results = list(results)
        if len(results) != len(step.outputs):
            raise Error(f"{step.label} has {len(step.outputs)} results, not {len(results)}")
        for i, value in enumerate(step.outputs):
            is_tensor = value.rank >= 0 or isinstance(results[i], np.ndarray)
            if not is_tensor or (results[i] is None and not (value.name or step.questions)):
                continue
            results[i] = array = imported(results[i], self._device, value.name)
            if value.dtype not in {None, "string"} and array.dtype != dtype_named(value.dtype):
                raise Error(f"{value.name} is {array.dtype}, but must be {value.dtype}")
            if value.rank not in {-1, len(array.shape)} and not step.parts:
                raise Error(f"{value.name} has rank {len(array.shape)}, but must have {value.rank}")
        return results

    def _report(self, step: _Step, results: list[Any]) -> None:
        arrays = dict(zip(step.outputs, results, strict=True))
        answers = (ctypes.c_int64 * len(step.questions))()
        for i, (value, axis, element) in enumerate(step.questions):
            answers[i] = _answer(arrays[value], axis, element)
        self._context.did(library.dx_step_report(step.pointer, answers))
        needed = library.dx_plan_arena_bytes(self._plan)
        if needed > self.arena_bytes:
            larger = Block(self._device, needed)
            if step.kind == "host":
                self._device.copy(larger.pointer, self._arena.pointer, self.arena_bytes)
            self._arena, self.arena_bytes = larger, needed

    def _place(self, step: _Step, value: _Value) -> Tensor:
        place = self._tensor(value)
        return self._part(step, _RESULT, place) if step.parts else place

    def _take(self, step: _Step, results: list[Any], kept: dict[_Value, Any]) -> None:
        if step.questions or step.kind == "inputs":
            self._report(step, results)
        for value, result in zip(step.outputs, results, strict=True):
            if value.storage == _HOST:
                kept[value] = _detached(result)
            elif value.storage == _ARENA and (result is not None or value.name):
                place = self._place(step, value)
                if result.shape != place.shape:
                    raise Error(f"{step.label} gave the shape {result.shape}, not {place.shape}")
                place.write(result)

    def _run(self, step: _Step, kept: dict[_Value, Any]) -> None:
        if step.kind == "launch" and not (step.runs_once and self._has_run):
            blocks = self._arena.pointer, self._weights.pointer
            self._context.did(library.dx_step_launch(step.pointer, *blocks, None))
        elif step.kind == "write":
            self._write_contents(self._arena, step.outputs[0].pointer)
        elif step.compute:
            inputs = [self._read(value, kept) for value in step.inputs]
            for index, part in step.parts.items():
                inputs[index] = self._part(step, part, inputs[index])
            places = [
                self._place(step, value) if value.storage == _ARENA and not step.questions else None
                for value in step.outputs
            ]
            try:
                results = step.compute(inputs, places)
            except Exception as error:
                raise Error(f"the host cannot compute {step.label}: {error}") from error
            self._take(step, self._checked(step, results), kept)


def _detached(result: Any) -> Any:
    """Later steps will overwrite what lies in the arena."""
    is_ours = isinstance(result, Tensor) and isinstance(result.owner, Block)
    return np.asarray(result) if is_ours else result


def _answer(array: Any, axis: int, element: int) -> int:
    if axis >= 0:
        return int(array.shape[axis])
    flat = np.asarray(array).reshape(-1)
    return int(flat[element]) if element < flat.size else 0  # Then its dims are refused.


def compile(
    model: Source,
    *,
    host: Host | None = None,
    backend: str | None = None,
    precompile: bool = False,
    assume: Iterable[Expr | str] = (),
    inputs: Mapping[str, Shape] | None = None,
    rules: Iterable[str] = (),
) -> Compiled:
    """Plans a model for all sizes, and puts the weights that its kernels read on the device.

    `host` computes the other ops, and is an OnnxRuntimeHost by default. `backend` is "cuda" or
    "opencl", or by default the first that opens. A kernel's variant is compiled at its first use,
    or with `precompile`, now. The last three are as for `infer`.
    """
    host = host or OnnxRuntimeHost()
    graph = Graph(host.load(model)).state(assume, inputs, rules)
    graph.context.did(library.dx_analysis_allow_empty_caches(graph.analysis))
    return Compiled(graph, host, backend, precompile)
