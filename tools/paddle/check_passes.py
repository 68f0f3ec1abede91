"""Check that Paddle loads what `dimex opt` writes, and computes the same outputs from it.

python -m tools.paddle.check_passes --tool build/dimex '' inplace squeeze-to-reshape,inplace

In place of a pass, `bind` folds with the sizes of one run, and counts what stays dynamic.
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
from tools.paddle.runs import named_values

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


class Idle(nn.Layer):
    """A branch that never runs, with an input and weights of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.taken, self.never, self.last = nn.Linear(4, 4), nn.Linear(4, 4), nn.Linear(4, 3)

    def forward(self, x: Tensor, spare: Tensor) -> Tensor:
        return self.last(self.taken(x) if paddle.shape(x)[1] == 4 else self.never(x) + spare.sum())


class Sizes(nn.Layer):
    """Ops that change nothing, and sizes that are computed the long way."""

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        a, b = paddle.shape(x)[0], paddle.shape(x)[1]
        same = x.reshape([a, b, 4]).expand([a, b, 4])[:, 0:b].tile([1, 1, 1]).transpose([0, 1, 2])
        rows = paddle.concat([same, x], 1).reshape([(a * b * 6 + a * b * 2) // 4, 4])
        half = paddle.maximum((2 * b + 6) // 4 + a - a, paddle.minimum(a + 1, a + 2) - 1)
        filled = paddle.ones(paddle.stack([half, (b + a) * 3 - 2 * b - 3 * a, a * 0 + 2]))
        return rows + 1, filled, paddle.arange(half * 2 - half)


def with_empty_inputs(build: type[nn.Layer]) -> Network:
    sizes = {"a": range(1, 9), "b": range(1, 9)}
    return Network(build, {"x": ("float32", ["a", "b", 4])}, sizes, [{"a": 0}, {"b": 0}])


OWN = {
    "idle": Network(
        Idle, {"x": ("float32", ["a", 4]), "spare": ("float32", ["a"])}, {"a": range(1, 9)}
    ),
    "sizes": with_empty_inputs(Sizes),
    "views": with_empty_inputs(Views),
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


def binding(network: Network, feed: Arrays) -> str:
    return ",".join(
        f"{name}_dim{axis}={array.shape[axis]}"
        for (name, (_, dims)), array in zip(network.inputs.items(), feed, strict=True)
        for axis, dim in enumerate(dims)
        if isinstance(dim, str)
    )


def rewrite(tool: str, prefix: Path, passes: str, sizes: str) -> Path:
    target = prefix.with_name(f"{prefix.name}_{passes or 'unchanged'}")
    for beside in prefix.parent.glob(f"{prefix.name}.pdiparams*"):
        shutil.copy(beside, str(target) + beside.name.removeprefix(prefix.name))
    command = [tool, "opt", f"{prefix}.json", "-o", f"{target}.json"]
    for name in filter(None, passes.split(",")):
        command += ["--pass", "fold", "--bind", sizes] if name == "bind" else ["--pass", name]
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return target


def dynamic_count(prefix: Path) -> int:
    """Of the top-level tensors, as Paddle reads their types."""
    layer = paddle.jit.load(str(prefix))  # The values live no longer than this.
    return sum(-1 in value.shape for value in named_values(layer.program()).values())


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
        target = rewrite(tool, prefix, passes, binding(network, feeds[0]))
        is_bound = "bind" in passes.split(",")
        count = 1 if is_bound else len(feeds)
        same = are_equal(expected[:count], run(target, feeds[:count]))
        after = op_counts(tool, Path(f"{target}.json"))
        print(
            f"{name:20}{passes or 'unchanged':28}{'same' if same else 'DIFFERENT':11}"
            f"{before.total()} ops to {after.total()}, {(after - before).total()} new"
            + (f", {dynamic_count(target)} values dynamic" if is_bound else ""),
            flush=True,
        )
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
