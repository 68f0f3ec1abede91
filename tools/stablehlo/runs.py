"""Exported modules, and real runs of them in XLA."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
from jax.extend.backend import get_backend
from jax.extend.mlir import refine_polymorphic_shapes
from jax.interpreters.mlir import ir, module_to_bytecode
from jaxlib.mlir.dialects import func, stablehlo
from jaxlib.mlir.passmanager import PassManager
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Program:
    function: Callable[..., Any]
    inputs: Sequence[str]  # Such as "b, 2*s" for float32, and "int32 b, s".
    constraints: Sequence[str] = ()

    def _parts(self) -> list[tuple[Any, str]]:
        return [
            (np.int32, text[len("int32 ") :]) if text.startswith("int32 ") else (np.float32, text)
            for text in self.inputs
        ]

    def export(self) -> Any:
        scope = jax.export.SymbolicScope(self.constraints)
        specs = [
            jax.ShapeDtypeStruct(jax.export.symbolic_shape(dims, scope=scope), dtype)
            for dtype, dims in self._parts()
        ]
        exported = jax.export.export(jax.jit(self.function, keep_unused=True))(*specs)
        return ir.Module.parse(exported.mlir_module())

    def arguments(self, sizes: dict[str, int]) -> list[Array]:
        random = np.random.default_rng(0)
        shapes = [(dtype, eval(f"[{dims}]", {}, sizes)) for dtype, dims in self._parts()]
        return [(random.random(shape) * 4).astype(dtype) for dtype, shape in shapes]


def copy_of(module: Any) -> Any:
    return ir.Module.parse(module_to_bytecode(module))


def run_passes(module: Any, *passes: str) -> Any:
    stablehlo.register_stablehlo_passes()
    PassManager.parse(f"builtin.module({','.join(passes)})").run(module.operation)
    return module


def main_of(module: Any) -> Any:
    return ir.SymbolTable(module.operation)["main"]


def _inline(module: Any, call: Any) -> None:
    callee = ir.SymbolTable(module.operation)[call.callee.value].operation.clone(False)
    body = callee.regions[0].blocks[0]
    for argument, operand in zip(body.arguments, call.operands, strict=True):
        argument.replace_all_uses_with(operand)
    *ops, last = body.operations
    for op in ops:
        op.move_before(call)
    for result, value in zip(call.results, last.operands, strict=True):
        result.replace_all_uses_with(value)
    call.erase()
    callee.erase()


def exposed(module: Any) -> Any:
    """A copy with the calls inlined, whose `main` returns all its top-level values first."""
    module = run_passes(copy_of(module), "func.func(stablehlo-legalize-composite-to-call)")
    main = main_of(module)
    while calls := [op for op in main.entry_block.operations if isinstance(op, func.CallOp)]:
        for call in calls:
            _inline(module, call)
    *ops, last = main.regions[0].blocks[0].operations
    values = [y for op in ops for y in op.results if isinstance(y.type, ir.RankedTensorType)]
    values += last.operands
    with ir.InsertionPoint(last):
        func.ReturnOp(values)
    last.erase()
    types = ir.FunctionType.get(main.type.inputs, [y.type for y in values])
    main.attributes["function_type"] = ir.TypeAttr.get(types)
    if "res_attrs" in main.attributes:
        del main.attributes["res_attrs"]
    return module


def run(module: Any, arguments: list[Array]) -> list[Array]:
    """As JAX does it: under a `main` with static inputs, from which all shapes are refined."""
    module = copy_of(module)
    inner = main_of(module)
    inner.attributes["sym_name"] = ir.StringAttr.get("dynamic_main")
    inner.attributes["sym_visibility"] = ir.StringAttr.get("private")
    static = [
        ir.RankedTensorType.get(x.shape, dynamic.element_type)
        for x, dynamic in zip(arguments, inner.type.inputs, strict=True)
    ]
    with ir.InsertionPoint(module.body):
        main = func.FuncOp("main", (static, inner.type.results))
    with ir.InsertionPoint(main.add_entry_block()):
        operands = map(stablehlo.convert, inner.type.inputs, main.arguments)
        func.ReturnOp(func.CallOp(inner.type.results, "dynamic_main", list(operands)).results)
    refined = refine_polymorphic_shapes(module_to_bytecode(module), True, True)
    backend = get_backend()
    executable = backend.compile_and_load(refined, backend.devices())
    return [np.asarray(y) for y in executable.execute([jax.device_put(x) for x in arguments])]
