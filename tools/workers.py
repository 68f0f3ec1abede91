"""Tasks in child processes, since some odd operands crash onnxruntime or make it hang."""

import multiprocessing
import signal
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Generic, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_FORK = multiprocessing.get_context("fork")  # A new child then need not import anything.


class Desk:
    """What a task works with. Both parts outlive a crash."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._step = _FORK.RawArray("c", 200)

    @property
    def step(self) -> str:
        return bytes(self._step).partition(b"\0")[0].decode()

    def begin(self, step: str, patience_s: int) -> None:
        """Ends the process unless the next step begins in time."""
        self._step[:] = step.encode().ljust(len(self._step), b"\0")[: len(self._step)]
        signal.alarm(patience_s)


@dataclass
class Finished(Generic[Task, Result]):
    task: Task
    result: Result | None  # None if the process died.
    desk: Desk

    def crashed_in(self, step: str) -> bool:
        return self.result is None and self.desk.step == step


def _serve(work: Callable[[Any, Desk], Any], desk: Desk, pipe: Connection) -> None:
    while True:
        task = pipe.recv()
        try:
            result = work(task, desk)
        except Exception as error:
            pipe.send(error)
            raise
        signal.alarm(0)
        pipe.send(result)


class _Worker:
    def __init__(self, work: Callable[[Any, Desk], Any], folder: Path) -> None:
        self._work = work
        self.desk = Desk(folder)
        self._start()

    def _start(self) -> None:
        self.pipe, theirs = _FORK.Pipe()
        self._process = _FORK.Process(target=_serve, args=(self._work, self.desk, theirs))
        self._process.start()
        theirs.close()

    def stop(self) -> None:
        self._process.kill()
        self._process.join()

    def result(self) -> Any:
        try:
            result = self.pipe.recv()
        except EOFError:
            self.stop()
            self._start()
            return None
        if isinstance(result, Exception):  # A bug in the task, which must not pass for a crash.
            raise result
        return result


def work_through(
    work: Callable[[Task, Desk], Result], tasks: Iterable[Task], jobs: int
) -> Iterator[Finished[Task, Result]]:
    """In the order in which they finish. A desk is left alone until the next one is asked for."""
    with tempfile.TemporaryDirectory() as root:
        workers = [_Worker(work, Path(tempfile.mkdtemp(dir=root))) for _ in range(jobs)]
        idle, pending = list(workers), iter(tasks)
        busy: dict[Any, tuple[_Worker, Task]] = {}
        try:
            while True:
                while idle and (task := next(pending, None)) is not None:
                    worker = idle.pop()
                    worker.pipe.send(task)
                    busy[worker.pipe] = worker, task
                if not busy:
                    return
                worker, task = busy.pop(wait(list(busy))[0])
                yield Finished(task, worker.result(), worker.desk)
                idle.append(worker)
        finally:
            for worker in workers:
                worker.stop()
