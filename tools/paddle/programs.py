"""Save networks with paddle.jit.save, and record the shapes that Paddle gives their values."""

import argparse
import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np
import paddle

from tools.paddle.networks import NETWORKS, Network
from tools.paddle.runs import Arrays, named_values, remove_fetches, run

RUNS = 10
MAX_RECORDED_ELEMENTS = 16


def save(network: Network, prefix: Path) -> None:
    paddle.disable_static()
    layer = network.build()
    layer.eval()
    specs = [
        paddle.static.InputSpec([d if isinstance(d, int) else None for d in dims], dtype, name)
        for name, (dtype, dims) in network.inputs.items()
    ]
    paddle.jit.save(layer, str(prefix), specs)


def feeds(network: Network) -> list[Arrays]:
    """The least sizes, random ones, and then the odd ones."""
    random = np.random.default_rng(0)
    least = {name: choices[0] for name, choices in network.sizes.items()}
    drawn = [
        {name: int(random.choice(choices)) for name, choices in network.sizes.items()}
        for _ in range(RUNS - 1)
    ]
    return [
        {
            name: (
                random.random([d if isinstance(d, int) else sizes[d] for d in dims])
                * (1 if dtype == "float32" else 50)
            ).astype(dtype)
            for name, (dtype, dims) in network.inputs.items()
        }
        for sizes in [least, *drawn, *(least | odd for odd in network.odd)]
    ]


def shapes_of(arrays: Arrays) -> dict[str, list[int]]:
    return {name: list(array.shape) for name, array in arrays.items()}


def small_integers(arrays: Arrays) -> dict[str, list[int]]:
    return {
        name: array.ravel().tolist()
        for name, array in arrays.items()
        if array.dtype in (np.int32, np.int64) and array.size <= MAX_RECORDED_ELEMENTS
    }


def record(network: Network, prefix: Path) -> dict[str, Any]:
    paddle.enable_static()
    truth: dict[str, Any] = dict(assume=[], data_symbols=0, dtypes={}, runs=[], rejected=[])
    executor = paddle.static.Executor()
    with paddle.static.scope_guard(paddle.static.Scope()):
        program = paddle.static.load_inference_model(str(prefix), executor)[0]
        values = remove_fetches(program, named_values(program))
        for feed in feeds(network):
            inputs = {"inputs": shapes_of(feed)}
            try:
                results = run(executor, program, feed, values)
            except ValueError as error:
                if "InvalidArgument" not in str(error):
                    raise
                why = " ".join(str(error).split())[-300:]
                truth["rejected"].append(inputs | {"data": small_integers(feed), "why": why})
                continue
            truth["dtypes"] |= {name: array.dtype.name for name, array in results.items()}
            data = small_integers(feed | results)
            truth["runs"].append(inputs | {"shapes": shapes_of(results), "data": data})
    return truth


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets NAME.json and NAME.truth.json.gz")
    parser.add_argument("names", nargs="*", help="all networks if there are none")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.names or NETWORKS:
        paddle.seed(0)
        save(NETWORKS[name], options.folder / name)
        truth = record(NETWORKS[name], options.folder / name)
        text = json.dumps(truth, separators=(",", ":")).encode()
        (options.folder / f"{name}.truth.json.gz").write_bytes(gzip.compress(text, mtime=0))
        print(f"{name:20}{len(truth['dtypes']):6} values in {len(truth['runs'])} runs", flush=True)


if __name__ == "__main__":
    main()
