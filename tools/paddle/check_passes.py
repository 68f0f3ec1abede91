"""Check that Paddle loads what `dimex opt` writes, and computes the same outputs from it.

python -m tools.paddle.check_passes --tool build/dimex '' inplace squeeze-to-reshape,inplace
"""

# mypy: disable-error-code="misc"

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, nn

from tools.paddle.networks import NETWORKS, Network

RUNS = 3
Arrays = list[np.ndarray[Any, Any]]


class Views(nn.Layer):
    """Overwriting any of these views, or x, would change an output."""

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        wide = x.unsqueeze([0, 2])
        y = (x + 1).unsqueeze(-1)
        first = paddle.exp(y.squeeze(-1))
        z = x * 2
        flat = paddle.tanh(z.reshape([-1]))
        rows = x.sum(1).unsqueeze(1)
        return paddle.sin(wide), first, y * 3, flat, paddle.full_like(z, 7), z.shape[1] + rows


OWN = {
    "views": Network(
        Views,
        {"x": ("float32", ["a", "b", 4])},
        {"a": range(1, 5), "b": range(1, 5)},
        [{"a": 0}, {"b": 0}],
    )
}


def save(network: Network, prefix: Path) -> None:
    layer = network.build()
    layer.eval()
    specs = [
        paddle.static.InputSpec([d if isinstance(d, int) else None for d in dims], dtype, name)
        for name, (dtype, dims) in network.inputs.items()
    ]
    paddle.jit.save(paddle.jit.to_static(layer, specs, full_graph=True), str(prefix))


def draw_inputs(network: Network, fixed: dict[str, int]) -> Arrays:
    sizes = {name: random.choice(choices) for name, choices in network.sizes.items()} | fixed
    return [
        np.asarray(np.random.uniform(0, 1 if dtype == "float32" else 50, shape), dtype)
        for dtype, dims in network.inputs.values()
        for shape in [[sizes[d] if isinstance(d, str) else d for d in dims]]
    ]


def run(prefix: Path, feeds: list[Arrays]) -> list[Arrays]:
    """Each run's outputs, and then its inputs as the run has left them."""
    layer = paddle.jit.load(str(prefix))
    layer.eval()
    runs = []
    for feed in feeds:
        inputs = [paddle.to_tensor(array) for array in feed]
        outputs = paddle.utils.flatten(layer(*inputs))
        runs.append([tensor.numpy() for tensor in outputs + inputs])
    return runs


def op_counts(tool: str, program: Path) -> Counter[str]:
    text = subprocess.run([tool, "opt", program], check=True, capture_output=True, text=True).stdout
    return Counter(line.split('"')[1] for line in text.splitlines() if ') = "' in line)


def rewrite(tool: str, prefix: Path, passes: str) -> Path:
    target = prefix.with_name(f"{prefix.name}_{passes or 'unchanged'}")
    for beside in prefix.parent.glob(f"{prefix.name}.pdiparams*"):
        shutil.copy(beside, str(target) + beside.name.removeprefix(prefix.name))
    options = [word for name in passes.split(",") if name for word in ("--pass", name)]
    subprocess.run([tool, "opt", f"{prefix}.json", *options, "-o", f"{target}.json"], check=True)
    return target


def are_equal(expected: list[Arrays], actual: list[Arrays]) -> bool:
    return all(
        np.array_equal(a, b, equal_nan=True) and a.dtype == b.dtype
        for before, after in zip(expected, actual, strict=True)
        for a, b in zip(before, after, strict=True)
    )


def check(tool: str, name: str, prefix: Path, pipelines: list[str]) -> int:
    """Returns how many pipelines change an output."""
    network = (NETWORKS | OWN)[name]
    if not prefix.with_suffix(".json").exists():
        save(network, prefix)
    feeds = [draw_inputs(network, {}) for _ in range(RUNS)]
    feeds += [draw_inputs(network, empty) for empty in network.odd if name in OWN]
    expected, before = run(prefix, feeds), op_counts(tool, prefix.with_suffix(".json"))
    wrong = 0
    for passes in pipelines:
        target = rewrite(tool, prefix, passes)
        same = are_equal(expected, run(target, feeds))
        gone = (before - op_counts(tool, Path(f"{target}.json"))).total()
        verdict = "same" if same else "DIFFERENT"
        print(f"{name:20}{passes or 'unchanged':30}{verdict:11}{gone} of {before.total()} ops gone")
        wrong += not same
    return wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipelines", nargs="+", help="passes joined by commas; '' for none")
    parser.add_argument("--tool", default="build/dimex")
    parser.add_argument("--only", action="append", choices=list(NETWORKS | OWN))
    parser.add_argument("--keep", type=Path, help="a folder in which saved programs are reused")
    options = parser.parse_args()
    random.seed(0)
    np.random.seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        wrong = sum(
            check(options.tool, name, folder / name, options.pipelines)
            for name in options.only or OWN | NETWORKS
        )
    print(f"{wrong} different")
    return wrong != 0


if __name__ == "__main__":
    sys.exit(main())
