"""A model that make-dynamic wrote, against single runs of its source."""

import subprocess
from pathlib import Path

import numpy as np
import onnxruntime

from ..random_graphs.runtime import FATAL_ONLY, Array

Feed = dict[str, Array]


class Refused(Exception):
    """The pass said that it cannot do this."""


def make_dynamic(tool: Path, source: Path, result: Path, options: list[str]) -> list[str]:
    """Returns its notices."""
    command = [str(tool), "opt", str(source), "--pass=make-dynamic", *options, "-o", str(result)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 1:
        raise Refused(done.stderr.strip())
    if done.returncode:
        raise RuntimeError(f"dimex ends with {done.returncode}: {done.stderr}")
    return [line for line in done.stderr.splitlines() if line.startswith("dimex: ")]


def load(path: Path, optimised: bool = False) -> onnxruntime.InferenceSession:
    onnxruntime.set_default_logger_severity(FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    if not optimised:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])


def is_close(got: Array, wanted: Array) -> bool:
    if got.shape != wanted.shape or got.dtype != wanted.dtype:
        return False
    if wanted.dtype.kind != "f":
        return bool((got == wanted).all())
    scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=1)
    return np.allclose(got, wanted, rtol=1e-3, atol=1e-4 * scale, equal_nan=True)


def holds_rows(batched: Array, rows: list[Array]) -> bool:
    """On an axis of their own or along the first; or once, if they are all the same."""
    first = rows[0]
    if any(row.shape != first.shape for row in rows):
        return False
    if all(is_close(batched, row) for row in rows):
        return True
    if not first.ndim:
        return is_close(batched, np.stack(rows))
    axes = [axis for axis, size in enumerate(first.shape) if not axis or size == 1]
    return any(is_close(batched, np.concatenate(rows, axis)) for axis in axes)


def differing_output(
    result: onnxruntime.InferenceSession, feeds: list[Feed], wanted: list[list[Array]]
) -> str | None:
    """The feeds are rows, and go along the first axis."""
    batch = {name: np.concatenate([feed[name] for feed in feeds]) for name in feeds[0]}
    outputs = zip(result.get_outputs(), result.run(None, batch), *wanted, strict=True)
    return next((y.name for y, got, *rows in outputs if not holds_rows(got, rows)), None)
