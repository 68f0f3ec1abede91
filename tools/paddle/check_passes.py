"""Check that Paddle loads each program that dimex writes, and computes the same outputs from it.

    python -m tools.paddle.check_passes --random 1000 --jobs 2
    python -m tools.paddle.check_passes --network all --verbose
    python -m tools.paddle.check_passes saved/ other/inference.json

A source counts at the sizes at which it runs, and only if it gives the same outputs each time.
"""

import argparse
import contextlib
import functools
import json
import logging
import multiprocessing
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from itertools import islice, takewhile, zip_longest
from pathlib import Path

import numpy as np
import paddle

from tools.paddle.check_ops import CASES
from tools.paddle.loaders import (
    LOADERS,
    Loader,
    Output,
    copy_weights,
    declared_inputs,
    yields_empty_tensor,
)
from tools.paddle.networks import NETWORKS, TRAPS
from tools.paddle.runs import Arrays, Crash, Refusal, apart, last_words
from tools.paddle.sources import Operator, Source, prepare

# "infer" is `dimex infer -o`, and "bind" is fold with the sizes of the first run.
PASSES = [
    *("infer", "fold", "inplace", "squeeze-to-reshape"),
    *("remove-xshape", "explicit-broadcast", "group"),
]
CHAINS = ["fold,inplace", "inplace,fold", "squeeze-to-reshape,inplace,fold", "bind,inplace"]
STABILITY_RUNS = 20
FLAGS = ["FLAGS_enable_pir_in_executor_trace_run", "FLAGS_pir_apply_inplace_pass"]
BATCH = 10  # Programs for each process. Paddle never ends the threads of a loaded layer.


@dataclass
class Verdict:
    """As it stands if Paddle crashes next."""

    source: Source
    is_final: bool = False
    running: str = ""
    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


def rewrite(tool: Path, model: Path, pipeline: str, feed: Arrays) -> Path | str:
    """Returns the written program, or what dimex says if it fails."""
    target = model.with_stem(pipeline.replace(",", "+"))
    command = [str(tool), "infer" if pipeline == "infer" else "opt", str(model), "-o", str(target)]
    for name in pipeline.split(",") if pipeline != "infer" else []:
        command += ["--pass", "fold" if name == "bind" else name]
        for input_name, (_, dims) in declared_inputs(model).items() if name == "bind" else []:
            for axis in np.flatnonzero(np.less(dims, 0)):
                command += ["--bind", f"{input_name}_dim{axis}={feed[input_name].shape[axis]}"]
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    if done.returncode:
        return f"dimex exits with {done.returncode}: {done.stderr.strip()}"
    copy_weights(model, target)
    return target


def bits(a: Output) -> object:
    """All NaNs are alike."""
    return None if a is None else (a.dtype, a.shape, a[a == a].tobytes(), (a != a).tobytes())


def brief(a: Output) -> str:
    return "missing" if a is None else f"{a.dtype}{list(a.shape)} {a.flat[:4]}"


def is_complete(outputs: list[Output]) -> bool:
    """A region that yields an empty tensor leaves its result without memory or shape."""
    return all(output is not None for output in outputs)


class Baseline:
    """What one loader computes from the source. The first input runs again, to show races."""

    def __init__(self, loader: Loader, model: Path, feeds: list[Arrays], repeats: int) -> None:
        self.loader, self.model, self.feeds = loader, model, feeds + feeds[:1] * repeats
        self.undefined: dict[int, bool] = {}
        self.runs: list[list[Output]] = []
        while len(self.runs) < len(self.feeds):
            self.runs = []
            with contextlib.suppress(Refusal):
                self.runs.extend(takewhile(is_complete, loader(model, self.feeds)))
            if len(self.runs) < len(self.feeds):
                refused = self.feeds[len(self.runs)]
                self.feeds, self.runs = [f for f in self.feeds if f is not refused], []

    def is_undefined(self, feed: Arrays) -> bool:
        if id(feed) not in self.undefined:
            self.undefined[id(feed)] = yields_empty_tensor(self.model, feed)
        return self.undefined[id(feed)]

    def difference(self, model: Path, count: int | None = None) -> str | None:
        runs = self.loader(model, self.feeds[:count])
        for feed, expected in zip(self.feeds[:count], self.runs, strict=False):
            sizes = " ".join(str(list(array.shape)) for array in feed.values())
            try:
                actual = next(runs)
            except Refusal as error:
                return None if self.is_undefined(feed) else f"fails at {sizes}: {last_words(error)}"
            for index, pair in enumerate(zip_longest(expected, actual)):
                if bits(pair[0]) != bits(pair[1]) and not self.is_undefined(feed):
                    return f"at {sizes}, output {index} is {brief(pair[1])}, not {brief(pair[0])}"
        return None

    def often_differs(self, model: Path, count: int | None) -> bool:
        """A rarer difference cannot be told from a race that the source has too."""
        again = filter(None, (self.difference(model, count) for _ in range(STABILITY_RUNS)))
        return len(list(islice(again, 3))) == 3

    @functools.cached_property
    def is_stable(self) -> bool:
        """Also if the ops run in another order, or Paddle's own passes do not run."""
        for flag in FLAGS:
            before = paddle.get_flags(flag)
            paddle.set_flags({flag: not before[flag]})
            difference = self.difference(self.model)
            paddle.set_flags(before)
            if difference:
                return False
        return not any(self.difference(self.model) for _ in range(STABILITY_RUNS))


def op_count(model: Path) -> int:
    return model.read_bytes().count(b'"O":')


def check(options: argparse.Namespace, source: Source, folder: Path) -> Iterator[Verdict]:
    verdict, model = Verdict(source), folder / "source.json"
    yield verdict
    feeds = prepare(source, model)
    baselines = {
        name: Baseline(run, model, feeds, options.repeats) for name, run in LOADERS.items()
    }
    baselines = {name: baseline for name, baseline in baselines.items() if baseline.feeds}
    seen = [json.loads(model.read_bytes())] if baselines else []
    chains = [CHAINS[source % len(CHAINS)]] if isinstance(source, int) else CHAINS
    for pipeline in (options.pipeline or PASSES + chains) if baselines else []:
        first = next(iter(baselines.values())).feeds[0]
        is_bound = "bind" in pipeline
        if is_bound and not all(array.size for array in first.values()):
            continue
        target = rewrite(options.tool, model, pipeline, first)
        if isinstance(target, str):
            if "which is not supported" in target:
                verdict.counts["refusals"] += 1
            elif not ("group" in pipeline and "exits with 2" in target and "cinn_op" in target):
                verdict.differences.append(f"{pipeline}: {target}")
        elif (written := json.loads(target.read_bytes())) not in seen:
            seen.append(written)
            verdict.counts["written programs"] += 1
            verdict.notes.append(f"{pipeline}: {op_count(model)} ops to {op_count(target)}")
            for name, baseline in list(baselines.items()):
                if is_bound and baseline.feeds[0] is not first:
                    continue
                verdict.running = f"{pipeline}, {name}"
                yield verdict
                count = 1 if is_bound else None
                difference = baseline.difference(target, count)
                is_rare = difference and not baseline.often_differs(target, count)
                verdict.running = ""
                yield verdict
                if is_rare:
                    verdict.counts["rare races"] += 1
                    verdict.notes.append(f"{pipeline}, {name}, rarely: {difference}")
                elif difference and baseline.is_stable:
                    verdict.differences.append(f"{pipeline}, {name}: {difference}")
                elif difference:
                    verdict.notes.append(f"the source is unstable under {name}")
                    del baselines[name]
            if not baselines:
                break
    ran = [feed for feed in feeds if any(feed is f for b in baselines.values() for f in b.feeds)]
    undefined = {key for b in baselines.values() for key, value in b.undefined.items() if value}
    ran = [feed for feed in ran if id(feed) not in undefined]
    verdict.counts["sizes at which the source is undefined"] += len(undefined)
    verdict.counts["programs" if ran else "sources that fail or are unstable"] += 1
    verdict.counts["sizes"] += len(ran)
    verdict.counts["empty sizes"] += sum(any(not a.size for a in feed.values()) for feed in ran)
    verdict.is_final = True
    yield verdict


def check_batch(options: argparse.Namespace, sources: list[Source]) -> list[Verdict]:
    verdicts: list[Verdict] = []

    def check_rest() -> Iterator[Verdict]:
        for source in sources[len(verdicts) :]:
            folder = (options.keep or Path(scratch)) / Path(str(source)).stem
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            yield from check(options, source, folder)

    with tempfile.TemporaryDirectory() as scratch:
        while len(verdicts) < len(sources):
            try:
                for verdict in apart(check_rest):
                    verdicts += [verdict] if verdict.is_final else []
            except Crash as crash:
                if verdict.running:
                    verdict.differences.append(f"{verdict.running}: {crash}")
                verdict.counts["programs" if verdict.running else "sources that crash"] += 1
                verdicts.append(verdict)
    return verdicts


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("saved", nargs="*", type=Path, help="programs, or folders of them; weights are optional")
    add("--random", type=int, default=0, metavar="COUNT", help="how many random programs")
    add("--seed", type=int, default=0, help="of the first random program")
    add("--network", action="append", default=[], choices=["all", *TRAPS, *NETWORKS])
    add("--operators", action="store_true", help="each op that has a rule, also on empty operands")
    add("--pipeline", action="append", help=f"instead of: {' '.join(PASSES + CHAINS)}")
    add("--repeats", type=int, default=2, help="further runs at the first size (default: 2)")
    add("--jobs", type=int, default=1)
    add("--tool", type=Path, default=Path("build/dimex"))
    add("--keep", type=Path, help="a folder that gets the sources and what was written")
    add("-v", "--verbose", action="store_true", help="also print what is not wrong")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    sources: list[Source] = [*(TRAPS | NETWORKS if "all" in options.network else options.network)]
    for path in options.saved:
        sources += sorted(path.glob("*.json")) if path.is_dir() else [path]
    if options.operators:
        sources += [Operator(i) for i, c in enumerate(CASES) if c.label not in ("fetch", "print")]
    sources += range(options.seed, options.seed + options.random)
    batches = [sources[start : start + BATCH] for start in range(0, len(sources), BATCH)]
    counts: Counter[str] = Counter(programs=0, differences=0)
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("fork")) as pool:
        for verdicts in pool.map(functools.partial(check_batch, options), batches):
            for verdict in verdicts:
                counts.update(verdict.counts, differences=len(verdict.differences))
                for line in verdict.differences + (verdict.notes if options.verbose else []):
                    print(f"{verdict.source}: {line}", flush=True)
    print(", ".join(f"{count} {what}" for what, count in counts.items()))
    return counts["differences"] > 0 or counts["programs"] < max(1, len(sources) / 2)


if __name__ == "__main__":
    sys.exit(main())
