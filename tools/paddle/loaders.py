"""The two ways in which users load and run a saved program."""

import itertools
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from numpy.typing import NDArray
from paddle.static.pir_io import get_pir_parameters

from tools.paddle.runs import Arrays, Refusal

Output = NDArray[Any] | None
Loader = Callable[[Path, list[Arrays]], Iterator[list[Output]]]


def run_as_layer(model: Path, feeds: list[Arrays]) -> Iterator[list[Output]]:
    """Each run's outputs, and then its inputs as the run has left them."""
    paddle.disable_static()
    layer = paddle.jit.load(str(model.with_suffix("")))
    paddle.seed(1)
    for feed in feeds:
        inputs = [paddle.to_tensor(array) for array in feed.values()]
        tensors = paddle.utils.flatten(layer(*inputs)) + inputs
        yield [tensor.numpy() if tensor._is_initialized() else None for tensor in tensors]


def run_in_executor(model: Path, feeds: list[Arrays]) -> Iterator[list[Output]]:
    paddle.enable_static()
    executor = paddle.static.Executor()
    with paddle.static.scope_guard(paddle.static.Scope()):
        program, _, outputs = paddle.static.load_inference_model(
            str(model.with_suffix("")), executor
        )
        paddle.seed(1)
        for feed in feeds:
            yield executor.run(program, {name: a.copy() for name, a in feed.items()}, outputs)


LOADERS: dict[str, Loader] = {"jit.load": run_as_layer, "Executor": run_in_executor}


def read_program(model: Path) -> Any:
    program = paddle.static.Program()
    paddle.core.deserialize_pir_program(str(model), program)
    return program


def declared_inputs(model: Path) -> dict[str, tuple[str, list[int]]]:
    program = read_program(model)  # The ops live no longer than this.
    return {
        op.attrs()["name"]: (op.result(0).dtype.name.lower(), op.result(0).shape)
        for op in program.global_block().ops
        if op.name() == "pd_op.data" and not op.result(0).persistable
    }


def invent_weights(model: Path) -> None:
    """Writes the .pdiparams of a program that has parameters."""
    program, rng, place = read_program(model), np.random.default_rng(0), paddle.CPUPlace()
    weights = {}
    for value in itertools.chain(*get_pir_parameters(program)):
        weights[value.name] = paddle.core.DenseTensor()
        weights[value.name].set(
            np.asarray(rng.random(value.shape), value.dtype.name.lower()), place
        )
    if names := sorted(weights):
        tensors, path = [weights[name] for name in names], str(model.with_suffix(".pdiparams"))
        paddle.core.save_combine_func(tensors, names, path, True, False, False)


def copy_weights(model: Path, to: Path) -> None:
    if model.with_suffix(".pdiparams").exists():
        shutil.copyfile(model.with_suffix(".pdiparams"), to.with_suffix(".pdiparams"))


def _yields(block: Any) -> Iterator[Any]:
    for op in block.ops:
        if op.name() == "cf.yield":
            yield op
        for nested in op.blocks():
            yield from _yields(nested)


def yields_empty_tensor(model: Path, feed: Arrays) -> bool:
    """Paddle may then give the region's result 1 for each dynamic dim, and arbitrary contents."""
    paddle.enable_static()
    program, probe = read_program(model), model.with_stem("probe")
    with paddle.static.program_guard(program):
        for op in list(_yields(program.global_block())):
            paddle.pir.set_insertion_point(op)
            for value in op.operands_source():
                if value.is_dense_tensor_type():
                    paddle.static.nn.control_flow.Assert(paddle.numel(value) > 0)
    paddle.core.serialize_pir_program(program, str(probe))
    copy_weights(model, probe)
    try:
        next(run_in_executor(probe, [feed]))
    except Refusal as error:
        return "AssertOp" in str(error)
    return False
