"""Shapes of the values of a live MLIR module, such as jaxlib's bindings give.

As a program, it prints a module in any form, bytecode too, in the generic form that the `dimex`
command reads. That needs `jax`.
"""

from __future__ import annotations

import argparse
import ctypes
import math
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_int64, c_size_t, c_void_p
from functools import cached_property
from pathlib import Path
from typing import Any

from ._native import Context, declare, library
from .expr import Expr

declare(
    graph_new="pp",
    graph_analysis="pp",
    mirror_new="ppp",
    mirror_free="vp",
    mirror_value="ppp",
    mirror_op="ppp",
    mirror_forget="ipp",
    mirror_pull_count="lp",
    mlir_set_type="ips",
    mlir_set_attribute="ipss",
    block_add_input="ppsiip",
    op_result="ppz",
    analysis_get="ppp",
    analysis_infer_all="ip",
    analysis_allow_empty_inputs="ipb",
    analysis_parse="eps",
    analysis_prove="ipe",
    analysis_shapes_equal="ippp",
    shape_rank="ip",
    shape_dim="epi",
    shape_element_count="zp",
    shape_element="epz",
    expr_as_int64="bpep",
    expr_print="ppe",
)

_MAX_ELEMENTS = 256  # A larger constant is a weight, which is not worth printing.
_TRUTHS = {0: False, 1: True, 2: None}
_CALLEES = {"func.call": "callee", "stablehlo.composite": "decomposition"}

_List = CFUNCTYPE(c_size_t, c_void_p, c_int, POINTER(c_void_p), c_size_t, c_void_p)
_OpType = CFUNCTYPE(c_void_p, c_void_p, c_void_p)
_Describe = CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)
_AddLeaf = CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_void_p)

_capsule_name = ctypes.PYFUNCTYPE(c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _HostIR(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("user", c_void_p),
        ("list", _List),
        ("op_type", _OpType),
        ("describe", _Describe),
        ("add_leaf", _AddLeaf),
        ("region_name", c_void_p),
    )


def _address(thing: Any) -> int:
    """Of the MLIR object, for which the bindings make any number of Python ones."""
    capsule = thing._CAPIPtr
    return int(_capsule_pointer(capsule, _capsule_name(capsule)))


def _is_argument(value: Any) -> bool:
    return hasattr(value.owner, "arguments") and hasattr(value.owner, "operations")


def _ops_in(op: Any) -> Iterable[Any]:
    for region in op.regions:
        for block in region.blocks:
            for inner in block.operations:
                yield inner.operation
                yield from _ops_in(inner.operation)


def _body(function: Any) -> Any:
    return next(iter(function.regions[0].blocks), None)


def _yielded(block: Any) -> list[Any]:
    return list(block.operations[len(block.operations) - 1].operands)


class _Calls:
    """A private function with one call, which always runs, is seen as part of its caller. JAX puts
    a whole program into such a function, and a query should not have to pull it all in."""

    def __init__(self, module: Any) -> None:
        self.module = module
        functions = (op.operation for op in _body(module).operations)
        self.functions = {
            op.attributes["sym_name"].value: op for op in functions if op.name == "func.func"
        }

    @cached_property
    def _callers(self) -> dict[str, list[Any]]:
        callers = defaultdict(list)
        for op in _ops_in(self.module):
            if op.name in _CALLEES:
                callers[op.attributes[_CALLEES[op.name]].value].append(op)
            elif "called_computations" in op.attributes:
                for name in op.attributes["called_computations"]:
                    callers[name.value] += [op, op]  # It may run any number of times.
        return callers

    def callee(self, op: Any) -> Any:
        name = op.attributes[_CALLEES[op.name]].value if op.name in _CALLEES else None
        return self.functions.get(name)

    def only_call(self, function: Any, depth: int = 32) -> Any:
        if function is None or not depth or _is_public(function) or _body(function) is None:
            return None
        calls = self._callers[function.attributes["sym_name"].value]
        caller = calls[0].parent if len(calls) == 1 else None
        if caller is None or caller.name != "func.func":
            return None
        return calls[0] if _is_public(caller) or self.only_call(caller, depth - 1) else None

    def behind(self, value: Any) -> Any:
        """The value that an argument or a result of such a function stands for."""
        while True:
            if _is_argument(value):
                owner = value.owner.owner.operation
                call = self.only_call(owner) if owner.name == "func.func" else None
                if call is None:
                    return value
                value = call.operands[list(value.owner.arguments).index(value)]
            else:
                op = value.owner.operation
                callee = self.callee(op)
                if self.only_call(callee) is None:
                    return value
                value = _yielded(_body(callee))[list(op.results).index(value)]


def _is_public(function: Any) -> bool:
    attributes = function.attributes
    return "sym_visibility" not in attributes or attributes["sym_visibility"].value == "public"


def _text_of(attribute: Any) -> str:
    sizes = getattr(getattr(attribute, "type", None), "shape", ())
    is_large = math.prod(sizes) > _MAX_ELEMENTS
    return f"dense_resource<elided> : {attribute.type}" if is_large else str(attribute)


class _Host:
    """The callbacks of <dimex/mirror.h>."""

    def __init__(self, module: Any) -> None:
        self.calls = _Calls(module)
        self.error: BaseException | None = None
        self._things: dict[int, Any] = {}
        self._types: dict[str, ctypes.Array[ctypes.c_char]] = {}
        self._lists: list[Callable[[Any], Iterable[Any]]] = [
            lambda value: [] if _is_argument(value) else [value.owner.operation],
            lambda value: self._holder(value.owner.owner.operation) if _is_argument(value) else [],
            lambda op: map(self.calls.behind, op.operands),
            lambda op: op.results,
            lambda op: [block for region in op.regions for block in list(region.blocks)[:1]],
            self._callee,
            lambda block: block.arguments,
            lambda block: [op.operation for op in block.operations][:-1],
            lambda block: map(self.calls.behind, _yielded(block)),
            lambda op: self._holder(op.parent),
        ]
        self.ir = _HostIR(
            ctypes.sizeof(_HostIR),
            None,
            _List(self._guarded(self._list, 0)),
            _OpType(self._guarded(self._op_type, None)),
            _Describe(self._guarded(self._describe, 1)),
            _AddLeaf(self._guarded(self._add_leaf, None)),
        )

    def handle(self, thing: Any) -> int:
        address = _address(thing)
        self._things[address] = thing
        return address

    def _guarded(self, callback: Callable[..., Any], failure: int | None) -> Callable[..., Any]:
        """An exception cannot cross C, so it waits here, and every later callback fails."""

        def call(handle: int, *arguments: Any) -> Any:
            try:
                return failure if self.error else callback(self._things[handle], *arguments[:-1])
            except BaseException as error:
                self.error = error
                return failure

        return call

    @staticmethod
    def _holder(op: Any) -> list[Any]:
        return [] if op.name == "func.func" else [op]

    def _callee(self, op: Any) -> list[Any]:
        callee = self.calls.callee(op)
        return [] if callee is None or _body(callee) is None else [_body(callee)]

    def _list(self, owner: Any, kind: int, items: Any, capacity: int) -> int:
        found = list(self._lists[kind](owner)) if kind < len(self._lists) else []
        for index, thing in enumerate(found[:capacity]):
            items[index] = self.handle(thing)
        return len(found)

    def _op_type(self, op: Any) -> int:
        text = self._types.setdefault(op.name, ctypes.create_string_buffer(op.name.encode()))
        return ctypes.addressof(text)

    def _describe(self, op: Any, mirrored: int) -> int:
        names = (op.attributes[i].name for i in range(len(op.attributes)))
        statuses = [
            library.dx_mlir_set_attribute(
                mirrored, name.encode(), _text_of(op.attributes[name]).encode()
            )
            for name in names
        ]
        statuses += [
            library.dx_mlir_set_type(library.dx_op_result(mirrored, i), str(result.type).encode())
            for i, result in enumerate(op.results)
        ]
        return int(max(statuses, default=0))

    def _add_leaf(self, value: Any, block: int) -> int | None:
        owner = value.owner.owner.operation
        function = owner.attributes["sym_name"].value if owner.name == "func.func" else "main"
        name = f"arg{list(value.owner.arguments).index(value)}"
        name = name if function == "main" else f"{function}_{name}"
        added = library.dx_block_add_input(block, name.encode(), 0, -1, None)
        return None if library.dx_mlir_set_type(added, str(value.type).encode()) else int(added)


class Analysis:
    """Answers questions about a module's values, from only the ops that each answer depends on.

    An answer holds on every run that succeeds, for empty inputs too. In a function that has several
    callers it holds whoever calls. Keep the module alive, and its functions and calls as they are.
    """

    def __init__(self, module: Any) -> None:
        self._context = context = Context()
        self._host = _Host(module.operation)
        graph = context.got(library.dx_graph_new(context.pointer))
        context.graphs.append(graph)
        self._analysis = context.got(library.dx_graph_analysis(graph))
        context.did(library.dx_analysis_allow_empty_inputs(self._analysis, True))
        self._mirror = context.got(library.dx_mirror_new(graph, ctypes.byref(self._host.ir)))
        weakref.finalize(self, library.dx_mirror_free, self._mirror)

    def _pulled(self, pointer: int | None) -> int:
        if self._host.error:
            raise self._host.error
        return int(self._context.got(pointer))

    def _value(self, value: Any) -> int:
        handle = self._host.handle(self._host.calls.behind(value))
        return self._pulled(library.dx_mirror_value(self._mirror, handle))

    def _shape(self, value: Any) -> int:
        return int(self._context.got(library.dx_analysis_get(self._analysis, self._value(value))))

    def _size(self, handle: int) -> int | Expr:
        context, number = self._context, c_int64()
        if library.dx_expr_as_int64(context.pointer, handle, ctypes.byref(number)):
            return number.value
        return Expr(context.text(library.dx_expr_print(context.pointer, handle)))

    def _truth(self, truth: int) -> bool | None:
        if truth not in _TRUTHS:
            raise self._context.failure()
        return _TRUTHS[truth]

    def shape(self, value: Any) -> tuple[int | Expr, ...] | None:
        """None for what is no tensor of a known rank. A size of `main`'s first argument is called
        like `arg0_dim1`."""
        shape = self._shape(value)
        rank = library.dx_shape_rank(shape)
        return (
            None
            if rank < 0
            else tuple(self._size(library.dx_shape_dim(shape, i)) for i in range(rank))
        )

    def elements(self, value: Any) -> tuple[int | Expr | None, ...]:
        """Of a small integer tensor, in row-major order; empty if they are not followed."""
        shape = self._shape(value)
        handles = (
            library.dx_shape_element(shape, i) for i in range(library.dx_shape_element_count(shape))
        )
        return tuple(self._size(handle) if handle else None for handle in handles)

    def same_shape(self, a: Any, b: Any) -> bool | None:
        """True or False if that is proved, and otherwise None."""
        return self._truth(
            library.dx_analysis_shapes_equal(self._analysis, self._value(a), self._value(b))
        )

    def prove(self, condition: Expr | str) -> bool | None:
        """From what the ops that have been asked about require."""
        parsed = self._context.parse(condition)
        return self._truth(library.dx_analysis_prove(self._analysis, parsed))

    def learn_assertions(self) -> None:
        """Takes in the `shape_assertion`s of the public functions, on which no value depends."""
        for function in filter(_is_public, self._host.calls.functions.values()):
            for op in _ops_in(function):
                is_call = op.name == "stablehlo.custom_call" and op.parent.name == "func.func"
                if is_call and op.attributes["call_target_name"].value == "shape_assertion":
                    self._pulled(library.dx_mirror_op(self._mirror, self._host.handle(op)))
        self._context.did(library.dx_analysis_infer_all(self._analysis))

    def forget(self, op: Any) -> None:
        """Call it before an op is erased, changed, or has the uses of its results replaced."""
        self._context.did(library.dx_mirror_forget(self._mirror, _address(op.operation)))

    @property
    def ops_seen(self) -> int:
        return int(library.dx_mirror_pull_count(self._mirror))


def _print_generic() -> None:
    parser = argparse.ArgumentParser(prog="python -m dimex.mlir", description=__doc__)
    parser.add_argument("file", type=Path)
    source = parser.parse_args().file

    from jax.interpreters.mlir import ir, make_ir_context
    from jaxlib.mlir.dialects import stablehlo

    with make_ir_context() as context:
        try:
            data = source.read_bytes().removeprefix(b"\xef\xbb\xbf")
            is_portable = b"StableHLO_v" in data[:64]
            module = (
                stablehlo.deserialize_portable_artifact(context, data)
                if is_portable
                else ir.Module.parse(data)
            )
        except (OSError, ValueError, ir.MLIRError) as error:
            parser.exit(2, f"{source}: {error}\n")
        print(module.operation.get_asm(print_generic_op_form=True))


if __name__ == "__main__":
    _print_generic()
