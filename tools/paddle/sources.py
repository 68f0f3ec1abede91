"""The programs that check_passes.py rewrites, and inputs for them."""

import contextlib
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from paddle import _C_ops

from tools.paddle import programs, random_programs
from tools.paddle.check_ops import CASES, DYNAMIC_AXES, build
from tools.paddle.loaders import (
    copy_weights,
    declared_inputs,
    invent_weights,
)
from tools.paddle.networks import NETWORKS, TRAPS
from tools.paddle.operands import Case
from tools.paddle.runs import Arrays, Refusal


@dataclass(frozen=True)
class Operator:
    """One of the cases of check_ops.py."""

    index: int

    def __str__(self) -> str:
        return f"{CASES[self.index].label}-{self.index}"


Source = int | str | Path | Operator
"""A seed, a network's name, a saved program or a single op."""


def random_feeds(model: Path, shapes: list[dict[str, list[int]]]) -> list[Arrays]:
    """Without shapes, all dynamic dims are alike or they rise from axis to axis."""
    inputs, rng = declared_inputs(model), np.random.default_rng(0)
    shapes = shapes or [
        {
            name: [size + step * axis if dim < 0 else dim for axis, dim in enumerate(dims)]
            for name, (_, dims) in inputs.items()
        }
        for size, step in [(3, 0), (1, 0), (0, 0), (2, 1), (0, 2), (7, -2), (16, 0)]
    ]
    return [
        {
            name: np.asarray(rng.uniform(-0.9, 2, np.abs(shape[name])), dtype)
            for name, (dtype, _) in inputs.items()
        }
        for shape in shapes
    ]


def save_operator(case: Case, model: Path) -> list[Arrays]:
    """The op may overwrite its operands, and fold may take its result's sizes from theirs.

    Besides the case's own inputs, it returns a set for each axis in which that axis is empty.
    """

    def sizes_of(tensor: Any) -> list[Any]:
        return [paddle.shape(tensor)[axis] + 1 for axis in range(tensor.ndim)]

    def build_with_sizes(*operands: object) -> None:
        tensors = [x for x in paddle.utils.flatten(operands) if isinstance(x, paddle.pir.Value)]
        sizes = [size for tensor in tensors for size in sizes_of(tensor)]
        copies = [paddle.assign(x) if isinstance(x, paddle.pir.Value) else x for x in operands]
        result = paddle.utils.flatten(case.build(*copies))[0]
        sizes += [paddle.numel(result) + 1, *sizes_of(result)]
        for column, value in enumerate([paddle.assign(result), paddle.stack(sizes)]):
            _C_ops.fetch(value, f"out{column}", column).persistable = True

    for axes in [*DYNAMIC_AXES, ()]:
        with contextlib.suppress(Refusal):
            program, feed = build(Case(build_with_sizes, case.arguments, case.label), axes)
            break
    else:
        return []
    paddle.core.serialize_pir_program(program, str(model))
    dims = {name: dims for name, (_, dims) in declared_inputs(model).items()}
    return [feed] + [
        {n: a.take([], axis) if dims[n][axis : axis + 1] == [-1] else a for n, a in feed.items()}
        for axis in axes
        if any(declared[axis : axis + 1] == [-1] for declared in dims.values())
    ]


def prepare(source: Source, model: Path) -> list[Arrays]:
    """Saves the source, and returns inputs for it."""
    paddle.enable_static()
    if isinstance(source, Operator):
        return save_operator(CASES[source.index], model)
    if isinstance(source, str):
        network = (NETWORKS | TRAPS)[source]
        programs.save(network, model.with_suffix(""))
        feeds = programs.feeds(network)
        return feeds[1:4] + feeds[programs.RUNS :]
    shapes = []
    if isinstance(source, int):
        shapes = random_programs.save(source, model)
    else:
        shutil.copyfile(source, model)
        copy_weights(source, model)
    if not model.with_suffix(".pdiparams").exists():
        invent_weights(model)
    return random_feeds(model, shapes)
