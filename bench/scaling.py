"""Show how dimex's time and memory grow with a model's ops, facts and weights."""

import os
import resource
import subprocess
import tempfile
from math import inf
from pathlib import Path

import onnx
from onnx import helper

from bench import families
from bench.measure import Measurement, parser_for, time_dimex

MOST_GROWTH = 15  # For ten times the size, once a run takes longer than this:
NOTICEABLE_SECONDS = 0.05
MOST_SECONDS = 10
COMMANDS = [
    "infer --json",
    "infer -o out.onnx",
    "check {sizes}",
    "cost",
    "cost {sizes}",
    "diff model.onnx",
    "fuse",
    "memory",
    "launch",
    "report -o out.html",
    "opt --pass fold -o out.onnx",
    "opt --pass make-static -o out.onnx {sizes}",
    "opt --pass make-dynamic --batch -o out.onnx",
]


def measure(build: Path, graph: onnx.GraphProto, repeats: int) -> Measurement:
    """A process for each repeat, so that every one starts without memory of its own."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.onnx"
        onnx.save(helper.make_model(graph), path)
        return min(time_dimex(build, path, 1) for _ in range(repeats))


def describe(label: str, small: Measurement, large: Measurement) -> None:
    time = f"{small.seconds * 1e3:9.2f} ->{large.seconds * 1e3:9.2f} ms"
    memory = f"{small.peak_kib / 1024:8.1f} ->{large.peak_kib / 1024:7.1f} MiB"
    slower, larger = large.seconds / small.seconds, large.peak_kib / small.peak_kib
    print(f"{label:34}{time} ({slower:4.1f}x){memory} ({larger:4.1f}x)", flush=True)


def time_commands(build: Path, graph: onnx.GraphProto) -> list[float]:
    """CPU seconds. Endless for a command that crashes or runs into the limit."""
    dims = {dim.dim_param for value in graph.input for dim in value.type.tensor_type.shape.dim}
    sizes = " ".join(f"--bind={dim}=105" for dim in sorted(dims - {""}))
    times = []
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(helper.make_model(graph), Path(folder) / "model.onnx")
        for command in COMMANDS:
            name, *flags = command.format(sizes=sizes).split()
            process = subprocess.Popen(
                [build.resolve() / "dimex", name, "model.onnx", *flags],
                cwd=folder,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
            _, status, usage = os.wait4(process.pid, 0)
            times.append(usage.ru_utime + usage.ru_stime if os.WIFEXITED(status) else inf)
    return times


def compare_commands(build: Path, size: int) -> None:
    steep = timed = 0
    for family in (families.odd_strides, families.sum_of_symbols, families.chain_of_broadcasts):
        times = (time_commands(build, family(n)) for n in (size, 10 * size))
        for command, small, large in zip(COMMANDS, *times, strict=True):
            is_steep = large == inf or large > max(MOST_GROWTH * small, NOTICEABLE_SECONDS)
            steep, timed = steep + is_steep, timed + 1
            row = f"{family.__name__:21}{command:45}{small * 1e3:8.0f} ->{large * 1e3:7.0f} ms"
            print(row + "  too steep" * is_steep, flush=True)
    print(f"{steep} of {timed} commands grow too fast")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--ops", type=int, default=30_000, help="of the smaller chains")
    parser.add_argument("--size", type=int, default=100, help="of the smaller models for commands")
    parser.add_argument("--commands", action="store_true", help="time the commands alone")
    options = parser.parse_args()
    compare_commands(options.build, options.size)
    if options.commands:
        return
    for chain in (families.plain_chain, families.chain_of_equalities, families.chain_of_bounds):
        small, large = (
            measure(options.build, chain(n), 7) for n in (options.ops, 10 * options.ops)
        )
        describe(f"10x the ops, {chain.__name__}", small, large)
    for count, width in ((64, 2048), (1024, 512)):
        small, large = (measure(options.build, families.layers(count, n), 20) for n in (5, width))
        describe(f"1 GiB more, in {count} weights", small, large)


if __name__ == "__main__":
    main()
