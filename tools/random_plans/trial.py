"""One random graph, from its seed to the verdict."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import dimex
import numpy as np
import onnx
from dimex.runtime import Compiled

from ..random_graphs import compute, control, layout, sizes, trial
from ..random_graphs.graph import RUNS, SYMBOLS, Graph
from ..random_graphs.runtime import Array, Refusal, Session
from ..workers import Desk
from . import recipes

Run = dict[str, Array]

TOLERANCE = 1e-4  # Of an element, plus as much of the largest.
PATIENCE_S = 300  # Compiling kernels takes most of it.
LARGE_SIZES = (2, 4, 16, 17, 32, 33, 64, 100, 300, 4500, 17000)  # The last two change the tiling.
LARGE_RUNS, LARGE_TRIES = 2, 12
MAX_ELEMENTS = 2**16
ALL_KINDS = (*sizes.RECIPES, *layout.RECIPES, *compute.RECIPES, *control.RECIPES) * 2


@dataclass
class Outcome:
    counts: Counter[str]
    fault: str | None = None


def grow(seed: str) -> Graph:
    """Two graphs in three have mostly ops that fuse. The others have all kinds."""
    graph = Graph(seed, floats=[quarters / 4 for quarters in range(-8, 9)])
    choices = recipes.RECIPES + graph.pick((), (), ALL_KINDS)
    for _ in range(graph.pick(6, 12, 20)):
        graph.attempt(graph.pick(*choices))
    return graph


def _with_few_outputs(graph: Graph) -> onnx.ModelProto:
    """An output has to be stored, which would keep most ops apart."""
    model = graph.model()
    used = {name for node in model.graph.node for name in node.input}
    kept = [y for y in model.graph.output if y.name not in used or graph.chance(0.05)]
    model.graph.ClearField("output")
    model.graph.output.extend(kept)
    return model


def _is_modest(check: dimex.Check) -> bool:
    shapes = [value.shape for value in check.values.values()]
    return bool(check) and all(
        shape is not None
        and all(isinstance(dim, int) for dim in shape)
        and math.prod(max(int(dim), 1) for dim in shape) <= MAX_ELEMENTS
        for shape in shapes
    )


def _large_feeds(graph: Graph) -> Iterator[Run]:
    """Each input repeats the elements of a small run, in another order."""
    inferred = dimex.infer(graph.model(), assume=graph.facts())
    noise, small = np.random.default_rng(0), graph.feed(graph.live[0])
    used = [s for s in SYMBOLS if any(s in dims for _, dims in graph.inputs)]
    for _ in range(LARGE_TRIES if used and all(x.size for x in small.values()) else 0):
        bound = {symbol: graph.pick(*LARGE_SIZES) for symbol in used}
        if not _is_modest(inferred.check(bound)):
            continue
        feed = {}
        for x, dims in graph.inputs:
            shape = [bound[dim] if isinstance(dim, str) else dim for dim in dims]
            feed[x.name] = np.asarray(noise.choice(small[x.name].ravel(), shape))
        yield feed


def _is_defined(graph: Graph, values: Run) -> bool:
    """ONNX does not say what most ops make of NaN and infinity, what the mean of nothing is, or
    which shape a loop that never runs gives."""
    for node in graph.nodes:
        names = {"ReduceMean": node.input[:1], "Loop": node.output}.get(node.op_type, ())
        if any(name in values and not values[name].size for name in names):
            return False
    arrays = [*values.values(), *(k.sample for k in graph.constants)]
    return all(np.isfinite(x).all() for x in arrays if x.dtype.kind == "f")


def differs(found: Array, expected: Array) -> bool:
    if (found.dtype, found.shape) != (expected.dtype, expected.shape):
        return True
    if expected.dtype.kind != "f":
        return not np.array_equal(found, expected)
    scale = np.abs(expected).max(initial=1)
    return not np.allclose(found, expected, TOLERANCE, TOLERANCE * scale)


def _compare(graph: Graph, run: Compiled, feed: Run, expected: Run | None) -> Counter[str]:
    """A run that onnxruntime refuses may end in any way but a crash, and must not harm the next."""
    if expected is None:
        try:
            run(feed)
        except dimex.Error:
            return Counter(["failures", "refused too"])
        return Counter(["failures"])
    if not _is_defined(graph, feed | expected):
        return Counter(["undefined"])
    for name, found in run(feed).items():
        if differs(found, expected[name]):
            raise ValueError(f"{name} differs at {[list(x.shape) for x in feed.values()]}")
    return Counter(["runs"])


def _results(session: Session, feed: Run) -> Run | None:
    try:
        return session.run(feed)
    except Refusal:
        return None


def try_graph(backend: str, seed: str, desk: Desk) -> Outcome:
    """Leaves the graph in the desk's model.onnx."""
    desk.begin("onnxruntime", trial.PATIENCE_S)
    graph = grow(seed)
    model, features = _with_few_outputs(graph), graph.pick([], ["bias", "strides"])
    try:
        session = Session(graph.model().SerializeToString())
    except Refusal:
        return Outcome(Counter(refused=1))
    feeds = [*map(graph.feed, range(RUNS)), *itertools.islice(_large_feeds(graph), LARGE_RUNS)]
    graph.random.shuffle(feeds)
    runs = [(feed, _results(session, feed)) for feed in feeds]

    desk.begin("dimex", PATIENCE_S)
    onnx.save(model, desk.folder / "model.onnx")
    counts = Counter(graphs=1, ops=len(graph.nodes))
    try:
        host = dimex.OnnxRuntimeHost(features)
        run = dimex.compile(model, host=host, backend=backend, assume=graph.facts())
        for feed, expected in runs:
            counts += _compare(graph, run, feed, expected)
    except ValueError as error:
        return Outcome(counts, f"{error}, with the features {features}")
    return Outcome(counts + run.steps)
