"""An MLIR pass that asks dimex: it removes the dynamic broadcasts and reshapes that change nothing.

Usage: drop_noops.py MODULE. Needs jax.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dimex.mlir import Analysis
from jax.interpreters.mlir import ir, make_ir_context


def ops_in(op: Any) -> Iterator[Any]:
    for region in op.regions:
        for block in region.blocks:
            for inner in list(block.operations):
                yield from ops_in(inner.operation)
                yield inner.operation


def keeps_axes(op: Any) -> bool:
    if op.name != "stablehlo.dynamic_broadcast_in_dim":
        return bool(op.name == "stablehlo.dynamic_reshape")
    axes = list(op.attributes["broadcast_dimensions"])
    return axes == list(range(len(axes)))


def drop_noops(module: Any) -> int:
    """Returns how many ops it has removed."""
    analysis = Analysis(module)
    analysis.learn_assertions()
    removed = 0
    for op in filter(keeps_axes, ops_in(module.operation)):
        operand, result = op.operands[0], op.results[0]
        if operand.type == result.type and analysis.same_shape(operand, result):
            analysis.forget(op)
            result.replace_all_uses_with(operand)
            op.erase()
            removed += 1
    return removed


if __name__ == "__main__":
    with make_ir_context():
        parsed = ir.Module.parse(Path(sys.argv[1]).read_bytes())
        print(f"// removed {drop_noops(parsed)} ops\n{parsed}")
