"""Count the launches of `dimex fuse`, matmuls and convolutions aside.

A launch is a group that runs each time. With --before, another build is counted too: its groups,
plus the ops that it leaves to the host and this one fuses.
"""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.measure import parser_for


@dataclass(frozen=True)
class Counts:
    groups: int
    left: int
    """Ops for the host."""
    per_layer: int | None
    """Groups from one softmax to the next, in the middle of the model."""


def count(dimex: Path, model: Path, *options: str) -> Counts:
    command = [str(dimex), "fuse", str(model), *options]
    plan = json.loads(subprocess.check_output([*command, "--json"]))
    groups = [group for group in plan["groups"] if not group.get("once")]
    # Only the text has this figure in every release.
    left = re.findall(r"(\d+) left to the host;", subprocess.check_output(command, text=True))[-1]
    marks = [i for i, group in enumerate(groups) if "Softmax" in group["types"]]
    later = marks[len(marks) // 2 :]
    return Counts(len(groups), int(left), later[1] - later[0] if len(later) > 1 else None)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("models", type=Path, nargs="+", help="models, or folders of them")
    parser.add_argument("--before", type=Path, help="the command of an earlier release")
    options = parser.parse_args()
    dimex = options.build / "dimex"
    models = [m for p in options.models for m in (sorted(p.glob("*.onnx")) if p.is_dir() else [p])]

    row = "{:20} {:>8} {:>8} {:>8} {:>12} {:>8}"
    print(row.format("model", "before", "now", "a layer", "bias,strides", "a layer"))
    totals = [0, 0, 0]
    for model in models:
        now, hosted = count(dimex, model), count(dimex, model, "--host=bias,strides")
        before = count(options.before, model) if options.before else None
        earlier = before.groups + before.left - now.left if before else 0
        totals = [totals[0] + earlier, totals[1] + now.groups, totals[2] + hosted.groups]
        cells = [now.groups, now.per_layer or "-", hosted.groups, hosted.per_layer or "-"]
        print(row.format(model.stem, earlier or "-", *cells))
    print(row.format("all", totals[0] or "-", totals[1], "", totals[2], ""))
    if totals[0]:
        plain, with_host = (f"{1 - total / totals[0]:.1%}" for total in totals[1:])
        print(f"{plain} fewer launches, and {with_host} with --host bias,strides")


if __name__ == "__main__":
    main()
