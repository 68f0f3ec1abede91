"""Fold each model and make it static, check what it computes, and count its ops beside onnxslim's.

The sizes are those of NAME.truth.json.gz beside a model, or else a few small ones. The static
columns are for the first of them. Ops in subgraphs count too.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import onnx

from bench.measure import parser_for
from tools.workers import Desk
from tools.written.commands import Trial, nodes_of
from tools.written.compare import Difference, Feed
from tools.written.models import feeds_for, load_truth, with_random_weights

SLIM = """
import sys, onnx, onnxslim
onnx.save(onnxslim.slim(onnx.load(sys.argv[1]), input_shapes=sys.argv[3:] or None), sys.argv[2])
"""
PATIENCE_S = 120
COLUMNS = ("ops", "fold", "onnxslim", "make-static", "static onnxslim")

Row = dict[str, int]


def op_types(model: bytes) -> list[str]:
    return [node.op_type for node in nodes_of(onnx.load_from_string(model).graph)]


def slimmed(model: Path, feed: Feed) -> bytes | None:
    """For the shapes of the feed, which may be empty."""
    out = model.with_name("slimmed.onnx")
    shapes = [f"{name}:{','.join(map(str, x.shape))}" for name, x in feed.items() if x.ndim]
    command = [sys.executable, "-c", SLIM, str(model), str(out), *shapes]
    try:
        subprocess.run(command, capture_output=True, check=True, timeout=PATIENCE_S)
    except subprocess.SubprocessError:
        return None
    return out.read_bytes()


def measure(tool: Path, source: Path, folder: Path, with_peer: bool) -> Row:
    """The ops under each column. One is missing where the tool refuses or fails."""
    model, truth = with_random_weights(source), load_truth(source)
    feeds, _ = feeds_for(model.graph, truth)
    trial = Trial(tool, Desk(folder), model.SerializeToString(), feeds)
    if not trial.source.runs:
        raise Difference("the original does not run")
    run = trial.source.runs[0]
    static = trial.make_static_for(run)
    files = {"ops": trial.source.model, "fold": trial.fold(), "make-static": static}
    if trial.faults:
        raise Difference("; ".join(trial.faults))
    if static and truth.get("data_symbols") == 0 and {"Shape", "Size"} & set(op_types(static)):
        raise Difference("its shapes follow from the inputs, but the static model computes one")
    if with_peer:
        files["onnxslim"] = slimmed(trial.path, {})
        files["static onnxslim"] = slimmed(trial.path, feeds[run])
    return {column: len(op_types(file)) for column, file in files.items() if file}


def summarise(rows: list[Row], ours: str, theirs: str, with_peer: bool) -> None:
    columns = [ours, theirs] if with_peer else [ours]
    complete = [row for row in rows if all(row.get(column) for column in columns)]
    for column in columns if complete else ():
        left = geometric_mean(row[column] / row["ops"] for row in complete)
        print(f"{column}: {left:.1%} of the ops are left (geometric mean of {len(complete)})")
    if with_peer:
        fewer = sum(row[ours] < row[theirs] for row in complete)
        more = sum(row[ours] > row[theirs] for row in complete)
        print(f"{ours} leaves fewer ops than {theirs} in {fewer} models, and more in {more}")


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("models", type=Path, help="a folder of .onnx files")
    parser.add_argument("--quick", action="store_true", help="leave out onnxslim")
    options = parser.parse_args()
    print(f"{'model':32}" + "".join(f"{column:>16}" for column in COLUMNS))
    rows, failed = [], 0
    for source in sorted(options.models.glob("*.onnx")):
        with tempfile.TemporaryDirectory() as folder:
            try:
                row = measure(options.build / "dimex", source, Path(folder), not options.quick)
            except Difference as failure:
                failed += 1
                print(f"{source.stem:32}FAILED: {' '.join(str(failure).split())[:300]}", flush=True)
                continue
        rows.append(row)
        print(f"{source.stem:32}" + "".join(f"{row.get(c, '-'):>16}" for c in COLUMNS), flush=True)
    summarise(rows, "fold", "onnxslim", not options.quick)
    summarise(rows, "make-static", "static onnxslim", not options.quick)
    print(f"{len(rows)} models compute the same outputs, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
