"""Record runs of a folder's models in onnxruntime, and score each tool's shapes against them."""

import contextlib
import copy
import logging
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import onnx
import onnx_ir
from onnx_shape_inference import infer_symbolic_shapes
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

from bench.accuracy.annotations import report_of
from bench.accuracy.runs import Runs, inputs_of, name_dims, record
from bench.measure import parser_for
from tools.reports import NeverRuns, Report

PEERS: dict[str, Callable[[onnx.ModelProto], onnx.ModelProto]] = {
    "onnx": lambda model: onnx.shape_inference.infer_shapes(model, data_prop=True),
    "onnxruntime": lambda model: SymbolicShapeInference.infer_shapes(model, auto_merge=True),
    "onnx-shape-inference": lambda model: onnx_ir.to_proto(
        infer_symbolic_shapes(onnx_ir.from_proto(model))
    ),
}
ROWS = ["closed", "wrong", "refused", "caught"]


def reports_on(model: onnx.ModelProto, dimex: Path) -> dict[str, Report | None]:
    """None for a tool that refuses. onnxruntime's then leaves a file in the current folder."""
    reports: dict[str, Report | None] = dict.fromkeys(["dimex", *PEERS])
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("model.onnx").write_bytes(model.SerializeToString())
        with contextlib.suppress(NeverRuns, subprocess.SubprocessError):
            reports["dimex"] = Report.infer(dimex, Path("model.onnx"))
        for name, infer in PEERS.items():
            with contextlib.suppress(Exception):
                reports[name] = report_of(model.graph, infer(copy.deepcopy(model)).graph)
    return reports


def score(report: Report | None, runs: Runs, inputs: list[str]) -> Counter[str]:
    if report is None:
        return Counter(refused=1)
    is_wrong = any(report.fault(run) for run in runs.succeeded)
    is_closed = all(report.is_closed(name, inputs) for name in runs.succeeded[0])
    caught = sum(not report.admits(feed) for feed in runs.rejected)
    return Counter(closed=int(is_closed and not is_wrong), wrong=int(is_wrong), caught=caught)


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("models", type=Path, help="a folder of .onnx files")
    parser.add_argument("--only", default="*", help="a glob for the files' stems")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    logging.disable(logging.ERROR)

    totals = {tool: Counter[str]() for tool in ["dimex", *PEERS]}
    models = rejected = 0
    print(f"{'':28}" + "".join(f"{tool:>22}" for tool in totals))
    for path in sorted(options.models.rglob(f"{options.only}.onnx")):
        try:
            model = onnx.load(path, load_external_data=False)
            name_dims(model.graph)
            runs = record(model, path.parent, options.seed)
        except Exception as error:  # onnxruntime's errors share no other base.
            print(f"{path.stem:28}left out: {str(error).partition(chr(10))[0][:120]}")
            continue
        if not runs.succeeded:
            print(f"{path.stem:28}left out: it ran at none of the sizes")
            continue
        models, rejected = models + 1, rejected + len(runs.rejected)
        inputs, row = [value.name for value in inputs_of(model.graph)], f"{path.stem:28}"
        for tool, report in reports_on(model, options.build.resolve() / "dimex").items():
            totals[tool].update(result := score(report, runs, inputs))
            row += f"{next((word for word in ROWS[:3] if result[word]), 'open'):>22}"
        print(row, flush=True)
    for word in ROWS:
        label = f"{word}, of {rejected if word == 'caught' else models}"
        print(f"{label:28}" + "".join(f"{total[word]:22}" for total in totals.values()))
    return int(not models or totals["dimex"]["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
