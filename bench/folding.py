"""Fold each model, check that it computes what it did, and count its ops beside onnxslim's.

The sizes are those of NAME.truth.json.gz beside a model, or else a few small ones. With --static,
both tools are given the first of them. Ops in subgraphs count too.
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
PATIENCE_S = 60
COLUMNS = ("ops", "dimex", "onnxslim")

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


def measure(tool: Path, source: Path, folder: Path, is_static: bool, with_peer: bool) -> Row:
    """The ops under each column. One is missing where the tool refuses or fails."""
    model, truth = with_random_weights(source), load_truth(source)
    feeds, _ = feeds_for(model.graph, truth)
    trial = Trial(tool, Desk(folder), model.SerializeToString(), feeds[:1] if is_static else feeds)
    if not trial.source.runs:
        raise Difference("the original does not run")
    ours = trial.make_static_for(0) if is_static else trial.fold()
    if trial.faults:
        raise Difference("; ".join(trial.faults))
    is_closable = is_static and truth.get("data_symbols") == 0
    if ours and is_closable and {"Shape", "Size"} & set(op_types(ours)):
        raise Difference("its shapes follow from the inputs, but the static model computes one")
    theirs = slimmed(trial.path, feeds[0] if is_static else {}) if with_peer else None
    files = zip(COLUMNS, (trial.source.model, ours, theirs), strict=True)
    return {column: len(op_types(file)) for column, file in files if file}


def summarise(rows: list[Row], with_peer: bool) -> None:
    tools = COLUMNS[1:] if with_peer else COLUMNS[1:2]
    complete = [row for row in rows if all(row.get(tool) for tool in tools)]
    for tool in tools if complete else ():
        left = geometric_mean(row[tool] / row["ops"] for row in complete)
        print(f"{tool}: {left:.1%} of the ops are left (geometric mean of {len(complete)})")
    if with_peer:
        fewer = sum(row["dimex"] < row["onnxslim"] for row in complete)
        more = sum(row["dimex"] > row["onnxslim"] for row in complete)
        print(f"dimex leaves fewer ops than onnxslim in {fewer} models, and more in {more}")


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("models", type=Path, help="a folder of .onnx files")
    parser.add_argument("--static", action="store_true", help="measure make-static, not fold")
    parser.add_argument("--quick", action="store_true", help="leave out onnxslim")
    options = parser.parse_args()
    tool, with_peer = options.build / "dimex", not options.quick
    print(f"{'model':40}" + "".join(f"{column:>12}" for column in COLUMNS))
    rows, failed = [], 0
    for source in sorted(options.models.glob("*.onnx")):
        with tempfile.TemporaryDirectory() as folder:
            try:
                row = measure(tool, source, Path(folder), options.static, with_peer)
            except Difference as failure:
                failed += 1
                print(f"{source.stem:40}FAILED: {' '.join(str(failure).split())[:300]}", flush=True)
                continue
        rows.append(row)
        print(f"{source.stem:40}" + "".join(f"{row.get(c, '-'):>12}" for c in COLUMNS), flush=True)
    summarise(rows, with_peer)
    print(f"{len(rows)} models compute the same outputs, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
