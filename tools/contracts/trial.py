"""One model, from its seed to the verdict."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..random_graphs.runtime import Refusal, Session
from ..reports import NeverRuns, Report
from ..workers import Desk
from .model import CONTROL, HUGE, Feed, Sample, sample

PATIENCE_S = 10
ADMITTED = "an exact contract admits"
NO_KERNEL = re.compile(
    "NOT_IMPLEMENTED|Type Error|Type parameter|Failed to find kernel|Could not find an impl"
)


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    fault: str | None = None


def _describe(feed: Feed) -> str:
    return ", ".join(
        f"{name} = {x.tolist()}"
        if x.dtype == "int64" and x.any() and x.size < 9
        else f"{name}: {list(x.shape)}"
        for name, x in feed.items()
    )


def _infer(tool: Path, path: Path, drawn: Sample, seed: str) -> Report | None:
    """None if it never runs. Rules see more in a number if they know its sign, so some are told."""
    facts = [f"{name} >= 0" for name in sorted(drawn.empty_dims())]
    try:
        report = Report.infer(tool, path, facts)
        floor = random.Random(seed).choice((-HUGE, 0, 0, 1))
        signs = []
        for name, origin in report.symbols.items():
            if "element" in origin and origin["value"] in drawn.feeds[0]:
                x, at = origin["value"], origin["element"]
                if floor > -HUGE and (kept := [f for f in drawn.feeds if f[x].flat[at] >= floor]):
                    drawn.feeds = kept
                    signs.append(f"{name} >= {floor}")
        return Report.infer(tool, path, facts + signs) if signs else report
    except NeverRuns:
        return None


def _run(session: Session | Refusal, feed: Feed) -> Feed | Refusal:
    try:
        if isinstance(session, Refusal):
            return session
        return {name: y for name, y in session.run(feed).items() if isinstance(y, np.ndarray)}
    except Refusal as refusal:
        return refusal


def try_model(tool: Path, task: tuple[str, str], desk: Desk) -> Outcome:
    """Leaves the model in the desk's model.onnx."""
    op_type, seed = task
    desk.begin("dimex", 0)
    drawn, path = sample(op_type, f"{op_type} {seed}"), desk.folder / "model.onnx"
    path.write_bytes(drawn.model.SerializeToString())
    report = _infer(tool, path, drawn, seed)
    desk.begin("loading", PATIENCE_S)
    try:
        session: Session | Refusal = Session(path.read_bytes())
    except Refusal as refusal:
        # It also looks into subgraphs that never run, and no input changes what it finds there.
        if NO_KERNEL.search(str(refusal)) or op_type in CONTROL:
            return Outcome(Counter(untyped=1))
        session = refusal

    outcome = Outcome(Counter(models=1))
    for feed in drawn.feeds:
        is_barred = not report or not report.admits(feed)
        is_promised = not is_barred and report is not None and report.is_exact
        desk.begin(f"{ADMITTED} {_describe(feed)}" if is_promised else "running", PATIENCE_S)
        results = _run(session, feed)
        if isinstance(results, Refusal):
            outcome.counts["invalid"] += 1
            outcome.counts["caught" if is_barred else "unchecked"] += 1
            if is_promised and not NO_KERNEL.search(str(results)[:60]):
                outcome.fault = f"{ADMITTED} {_describe(feed)}: {str(results).strip()[-220:]}"
        else:
            outcome.counts["proved" if is_promised else "unproved"] += 1
            outcome.counts["empty"] += is_promised and not all(
                x.size for x in (feed | results).values()
            )
            if fault := report.fault(feed | results) if report else "it is said never to run":
                outcome.fault = f"{fault}, given {_describe(feed)}"
    return outcome
