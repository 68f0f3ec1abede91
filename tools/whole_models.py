"""Run whole models on dimex's plan, and compare their outputs with onnxruntime's.

    python -m tools.whole_models FOLDER_OR_MODEL... --backend opencl

Each model is compiled once, and runs at three sizes in one arena. The sizes come from
NAME.truth.json.gz beside it, or else from its guards. A decoder also takes a prompt and then 20
steps with its own cache. Weights that are all zeros are replaced with random ones. A + after the
arena's size says that it depends on contents.
Needs: dimex (pip install .), numpy, onnx and onnxruntime.
"""

from __future__ import annotations

import argparse
import fnmatch
import gzip
import json
import math
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dimex
import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Feed = dict[str, NDArray[Any]]
SIZES, DECODER_STEPS, PROMPT = 3, 20, 7
LEAST_WEIGHT = 8  # A smaller tensor of zeros is more likely a constant of the graph.
BIASES = {  # The operands that an op adds.
    **dict.fromkeys(["Add", "BiasGelu", "FastGelu"], (0, 1)),
    **dict.fromkeys(["Attention", "Conv", "ConvTranspose", "Gemm", "LayerNormalization"], (2,)),
    "BatchNormalization": (2, 3),
    "LSTM": (3,),
    "SkipLayerNormalization": (3, 4),
}
TOLERANCES = {"float16": 2e-2, "bfloat16": 1e-1}
TOLERANCE = 1e-4
QUANTISED_TOLERANCE = 5e-2  # One rounding that falls the other way moves a value by a whole step.


class Mismatch(Exception):
    pass


class Skipped(Exception):
    pass


def randomise(model: onnx.ModelProto, random: np.random.Generator) -> int:
    """Fills the weights that are all zeros, and returns how many there were."""
    copies = {n.output[0]: n.input[0] for n in model.graph.node if n.op_type == "Identity"}
    nodes = [n for g in [model.graph, *model.functions] for n in g.node if n.op_type != "Identity"]
    inner = [n for f in model.functions for n in f.node if n.op_type == "Constant"]
    weights = [(tensor.name, tensor) for tensor in model.graph.initializer]
    weights += [(n.output[0], a.t) for n in inner for a in n.attribute if a.HasField("t")]
    uses = [(n.op_type, i, copies.get(x, x)) for n in nodes for i, x in enumerate(n.input)]
    scales = {name for op_type, i, name in uses if i not in BIASES.get(op_type, ())}
    tables = {name for op_type, i, name in uses if op_type.startswith(("Gather", "Embed"))}
    # A filterbank that comes just before a logarithm must not be negative.
    near_logs = [m for i, n in enumerate(nodes) if n.op_type == "Log" for m in nodes[:i][-4:]]
    filterbanks = {node.input[1] for node in near_logs if node.op_type == "MatMul"}
    count = 0
    for name, tensor in weights:
        weight = numpy_helper.to_array(tensor)
        is_quantised = weight.dtype in (np.int8, np.uint8) and weight.ndim > 1
        if weight.size < LEAST_WEIGHT or not (weight.dtype.kind == "f" or is_quantised):
            continue
        if weight.any():
            continue
        filled: NDArray[Any]
        if is_quantised:
            filled = random.integers(max(np.iinfo(weight.dtype).min, -63), 64, weight.shape)
        elif name not in scales:  # Large biases would drown the inputs.
            filled = random.normal(0, 0.05, weight.shape)
        elif weight.ndim == 1:
            filled = random.uniform(0.75, 1.25, weight.shape)
        else:
            # An activation follows most convolutions, and halves their variance.
            inputs = weight[0].size / 2 if weight.ndim > 2 else max(weight.shape)
            filled = random.normal(0, 1 if name in tables else inputs**-0.5, weight.shape)
            filled = abs(filled) if name in filterbanks else filled
        tensor.CopyFrom(numpy_helper.from_array(filled.astype(weight.dtype), tensor.name))
        count += 1
    return count


def difference(name: str, found: Any, expected: Any) -> float:
    """The largest, relative to the largest expected element."""
    if isinstance(expected, list):
        pairs = zip(found, expected, strict=True)
        return max((difference(name, *pair) for pair in pairs), default=0)
    if not isinstance(expected, np.ndarray):
        return 0 if found == expected else math.inf
    if (found.dtype, found.shape) != (expected.dtype, expected.shape):
        raise Mismatch(
            f"{name} is {found.dtype}{found.shape}, not {expected.dtype}{expected.shape}"
        )
    if expected.dtype.kind != "f":
        return 0 if np.array_equal(found, expected) else math.inf
    finite = np.isfinite(expected)
    if expected.size and not finite.any():
        raise Skipped(f"onnxruntime gives {name} no finite element")
    if not np.array_equal(found[~finite], expected[~finite], equal_nan=True):
        return math.inf
    found, expected = (array[finite].astype(np.float64) for array in (found, expected))
    error = np.abs(found - expected).max(initial=0) / np.abs(expected).max(initial=1e-30)
    return math.inf if np.isnan(error) else float(error)


@dataclass
class Subject:
    path: Path
    options: argparse.Namespace

    def __post_init__(self) -> None:
        truth = self.path.with_suffix(".truth.json.gz")
        self.truth = json.loads(gzip.decompress(truth.read_bytes())) if truth.exists() else {}
        self.random = np.random.default_rng(self.options.seed)
        model = onnx.load(self.path)
        self.filled = randomise(model, self.random)
        self.is_quantised = any("QuantizeLinear" in node.op_type for node in model.graph.node)
        source = model.SerializeToString() if self.filled else str(self.path)
        facts = self.truth.get("assume", ())
        self.inferred = dimex.infer(source, assume=facts)
        self.dtypes = {
            value.name: helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type or 1)
            for value in model.graph.input
        }
        del model
        settings = onnxruntime.SessionOptions()
        settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        settings.log_severity_level = 4
        settings.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(source, settings, ["CPUExecutionProvider"])
        self.compiled = dimex.compile(
            source,
            host=dimex.OnnxRuntimeHost(self.options.host),
            backend=self.options.backend,
            precompile=self.options.precompile,
            assume=facts,
        )
        self.worst, self.runs = 0.0, 0

    def array(self, name: str, shape: list[int], data: list[int] | None = None) -> NDArray[Any]:
        dtype = self.dtypes[name]
        if data is not None and "ids" not in name:
            return np.array(data).astype(dtype).reshape(shape)
        if dtype.kind == "f":
            return np.asarray(self.random.normal(0, 1, shape)).astype(dtype)
        if "mask" in name:  # The first sequence of a batch is padded.
            mask = np.ones(shape, dtype)
            if mask.ndim > 1 and min(mask.shape) > 1:
                mask[0, ..., -1] = 0
            return mask
        is_token = "ids" in name and "type" not in name and "position" not in name
        return np.asarray(self.random.integers(0, 32 if is_token else 2, shape)).astype(dtype)

    def recorded_feeds(self) -> Iterator[Feed]:
        runs = sorted(self.truth["runs"], key=lambda r: sum(map(math.prod, r["inputs"].values())))
        # The very largest take minutes on a CPU device.
        for i in sorted({i * len(runs) * 2 // (2 * SIZES - 1) for i in range(SIZES)}):
            shapes, data = runs[i]["inputs"], runs[i]["data"]
            yield {n: self.array(n, shapes[n], data.get(n)) for n in self.compiled.inputs}

    def guarded_feeds(self) -> Iterator[Feed]:
        shapes = {name: self.inferred[name].shape or () for name in self.compiled.inputs}
        dims = dict.fromkeys(str(d) for s in shapes.values() for d in s if str(d).isidentifier())
        for first, rest in ((1, 5), (2, 32), (3, 47))[: SIZES if dims else 1]:
            sizes = {dim: rest if i else first for i, dim in enumerate(dims)}
            if not (check := self.inferred.check(sizes)) and check.suggestions:
                check = self.inferred.check(sizes | check.suggestions[0])
            if not check:
                raise Skipped(f"no size near {sizes} meets its guards")
            yield {n: self.array(n, [*map(int, check.values[n].shape or ())]) for n in shapes}

    def compare(self, feed: Feed, own_feed: Feed | None = None) -> tuple[Feed, Feed]:
        """Returns dimex's outputs and onnxruntime's."""
        try:
            expected = dict(zip(self.compiled.outputs, self.session.run(None, feed), strict=True))
        except Exception as refusal:
            raise Skipped(f"onnxruntime refuses the inputs: {refusal}") from refusal
        found = self.compiled(own_feed or feed)
        for name, array in expected.items():
            error = difference(name, found[name], array)
            tolerance = TOLERANCES.get(str(getattr(array, "dtype", "")), TOLERANCE)
            if error > (QUANTISED_TOLERANCE if self.is_quantised else tolerance):
                shapes = [list(array.shape) for array in feed.values()][:3]
                raise Mismatch(f"{name} differs by {error:.1e} at {shapes}")
            self.worst = max(self.worst, error)
        self.runs += 1
        return found, expected

    def response(self, feed: Feed, other: Feed) -> float:
        """How far other inputs of the same sizes move the outputs."""
        pairs = zip(self.session.run(None, feed), self.session.run(None, other), strict=True)
        try:
            return max(difference("an output", *pair) for pair in pairs)
        except Mismatch:
            return math.inf

    def caches(self) -> dict[str, str]:
        """For each input of a plain decoder's cache, the output that is its next value."""
        pasts = [name for name in self.compiled.inputs if "past" in name]
        presents = self.compiled.outputs[1:]
        others = set(self.compiled.inputs) - {*pasts, "attention_mask", "position_ids"}
        is_decoder = others == {"input_ids"} and len(pasts) == len(presents)
        return dict(zip(pasts, presents, strict=True)) if is_decoder else {}

    def decoder_feed(self, tokens: NDArray[Any], past: int, cache: Feed | None = None) -> Feed:
        """Without a cache, it has one of zeros."""
        total = past + tokens.shape[1]
        feed = {
            "input_ids": tokens,
            "attention_mask": np.ones((1, total), np.int64),
            "position_ids": np.arange(past, total)[None],
        }
        for name, output in self.caches().items():
            dims = (self.inferred[name].shape or ())[1:]
            shape = [1, *(dim if isinstance(dim, int) else past for dim in dims)]
            feed[name] = cache[output] if cache else np.zeros(shape, self.dtypes[name])
        return {name: feed[name] for name in self.compiled.inputs}

    def decode(self, prompt: NDArray[Any]) -> None:
        """Each side keeps its own cache, and both must choose the same tokens."""
        found, expected = self.compare(self.decoder_feed(prompt, 0))
        for past in range(PROMPT, PROMPT + DECODER_STEPS):
            own, token = (o[self.compiled.outputs[0]][:, -1:].argmax(-1) for o in (found, expected))
            if own != token:
                raise Mismatch(f"token {past} is {own}, not {token}")
            found, expected = self.compare(
                self.decoder_feed(token, past, expected), self.decoder_feed(own, past, found)
            )

    def check(self) -> str:
        compiled, prompt = self.compiled, self.random.integers(0, 32, (1, PROMPT))
        make_feeds = self.recorded_feeds if self.truth else self.guarded_feeds
        feeds = list(make_feeds())
        last = PROMPT + DECODER_STEPS - 1
        ends = [(prompt, 0), (prompt[:, :1], last)] if self.caches() else []
        for feed in feeds + [self.decoder_feed(*end) for end in ends]:
            compiled.reserve(feed)
        arena, kernels = compiled.arena_bytes, compiled.kernel_count
        for feed in feeds:
            self.compare(feed)
        least = 10 * max(TOLERANCE, self.worst)
        if self.filled and self.response(feeds[-1], [*make_feeds()][-1]) < least:
            raise Skipped("with these weights, its outputs hardly depend on its inputs")
        if ends:
            self.decode(prompt)
        if self.options.precompile and compiled.kernel_count != kernels:
            raise Mismatch("a size needed a kernel that was not compiled beforehand")
        if compiled.is_closed and compiled.arena_bytes != arena:
            raise Mismatch("the arena grew beyond what the inputs' sizes had reserved")
        steps = compiled.steps
        return (
            f"{self.runs:2} runs, {steps['launch']:4} launches, {steps['once']:3} once, "
            f"{steps['host']:4} host ops, {compiled.kernel_count:3} kernels, "
            f"arena {compiled.arena_bytes / 2**20:6.1f} MiB{' ' if compiled.is_closed else '+'}, "
            f"{'random' if self.filled else 'own':6} weights, error {self.worst:.0e}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", type=Path, nargs="+", metavar="FOLDER_OR_MODEL")
    parser.add_argument("--backend", choices=["cuda", "opencl"], required=True)
    parser.add_argument(
        "--host", type=lambda text: text.split(","), default=[], help="any of bias,strides"
    )
    parser.add_argument("--only", default="*", help="the models whose name matches this glob")
    parser.add_argument("--precompile", action="store_true", help="compile every variant first")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if missing := [path for path in options.paths if not path.exists()]:
        parser.error(f"there is no {missing[0]}")
    paths = [m for p in options.paths for m in (sorted(p.glob("*.onnx")) if p.is_dir() else [p])]
    paths = [path for path in paths if fnmatch.fnmatch(path.stem, options.only)]
    # Otherwise PoCL compiles a kernel again for each block size.
    os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")
    counts = dict.fromkeys(["match", "FAILED", "skipped"], 0)
    for path in paths:
        start = time.monotonic()
        try:
            verdict, detail = "match", Subject(path, options).check()
        except Skipped as reason:
            verdict, detail = "skipped", str(reason)
        except Exception as error:
            verdict, detail = "FAILED", f"{type(error).__name__}: {error}"
        counts[verdict] += 1
        print(f"{path.stem:18} {verdict:7} {detail} ({time.monotonic() - start:.0f} s)", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    sys.exit(1 if counts["FAILED"] or not counts["match"] else 0)


if __name__ == "__main__":
    main()
