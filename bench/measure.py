"""What the benchmarks share."""

import argparse
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Measurement(NamedTuple):
    ops: int
    seconds: float
    peak_kib: int


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=Path, default=Path("build"), help="a release build")
    return parser


def time_dimex(build: Path, model: Path, repeats: int) -> Measurement:
    command = [str(build / "bench" / "time_infer"), str(model), str(repeats)]
    ops, seconds, peak = subprocess.check_output(command, text=True).split()
    return Measurement(int(ops), float(seconds), int(peak))


def best_time(work: Callable[[], object], repeats: int) -> float:
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - start)
    return best
