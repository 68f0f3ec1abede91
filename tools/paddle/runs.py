"""What the values of a Paddle program are when Paddle runs it, under dimex's names for them."""

import contextlib
import itertools
import multiprocessing
import signal
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import paddle
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
T = TypeVar("T")

Refusal = Exception
"""What Paddle raises for a program that it cannot build or run has no narrower base."""

TIMEOUT_S = 120


class Crash(Exception):
    """Paddle has killed its process, or hangs."""


class Unsupported(Crash):
    """A kernel uses an instruction that this processor lacks, as some do AVX-512."""


def apart(produce: Callable[[], Iterable[T]]) -> Iterator[T]:
    """Yields what a child process produces, since some of Paddle's kernels crash."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def send_all() -> None:
        paddle.disable_signal_handler()  # It prints a long backtrace.
        signal.alarm(TIMEOUT_S)
        for item in produce():
            sender.send(item)
            signal.alarm(TIMEOUT_S)

    child = context.Process(target=send_all)
    child.start()
    sender.close()
    with receiver, contextlib.suppress(EOFError):
        while True:
            yield receiver.recv()
    child.join()
    if child.exitcode == 1:
        raise ChildProcessError("the check itself has failed")
    if child.exitcode == -signal.SIGILL:
        raise Unsupported("Paddle's kernel does not run on this processor")
    if child.exitcode:
        raise Crash(f"Paddle ends its process with status {child.exitcode}")


def last_words(error: Exception) -> str:
    return " ".join(str(error).split())[-200:]


def _number_results(block: Any, numbers: Iterator[int]) -> Iterator[tuple[int, Any]]:
    """The block's own results. Those of nested blocks use up numbers too."""
    for op in block.ops:
        if op.name() != "cf.stack_create":  # Only text has it, with names for its results.
            yield from [(next(numbers), result) for result in op.results()]
        for nested in op.blocks():
            list(_number_results(nested, numbers))


def named_values(program: Any) -> dict[str, Any]:
    """The results of the top-level ops that are dense tensors, but for the inputs."""
    block = program.global_block()
    fetches = [op for op in block.ops if op.name() == "pd_op.fetch"]
    values = {}
    for number, value in _number_results(block, itertools.count()):
        if value.get_defining_op().name() != "pd_op.data" and value.is_dense_tensor_type():
            names = (op.attrs()["name"] for op in fetches if op.operand_source(0).is_same(value))
            values[next(names, f"%{number}")] = value
    return values


def remove_fetches(program: Any, values: dict[str, Any]) -> dict[str, Any]:
    """Fetching a value twice crashes Paddle. Returns the values that are left."""
    left = {k: v for k, v in values.items() if v.get_defining_op().name() != "pd_op.fetch"}
    for op in program.global_block().ops:
        if op.name() == "pd_op.fetch":
            program.global_block().remove_op(op)
    return left


def run(executor: Any, program: Any, feed: Arrays, values: dict[str, Any]) -> Arrays:
    """Leaves out the results to which their kernel gave no memory."""
    copies = {name: array.copy() for name, array in feed.items()}
    arrays = executor.run(program, copies, list(values.values()))
    return {name: array for name, array in zip(values, arrays, strict=True) if array is not None}
