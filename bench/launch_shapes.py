"""Time a model's guards and launch shapes beside onnx's C++ inference at static sizes."""

import subprocess
from pathlib import Path

import onnx

from bench.measure import best_time, parser_for
from bench.peers import REPEATS, infer_with_onnx


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("sizes", help="of all named dims: batch=8,seq=384")
    options = parser.parse_args()
    sizes = dict(size.split("=") for size in options.sizes.split(","))

    model = onnx.load(options.model)
    weights = {weight.name for weight in model.graph.initializer}
    inputs = [value for value in model.graph.input if value.name not in weights]
    dims = [dim for value in inputs for dim in value.type.tensor_type.shape.dim]
    for dim in dims:
        if not dim.HasField("dim_value"):
            if dim.dim_param not in sizes:
                parser.error(f"no size for the dim '{dim.dim_param}'")
            dim.dim_value = int(sizes[dim.dim_param])
    data = model.SerializeToString()
    theirs = best_time(lambda: infer_with_onnx(data), REPEATS)

    command = [options.build / "bench" / "time_launch", options.model]
    command += [str(dim.dim_value) for dim in dims]
    groups, seconds = subprocess.check_output(command, text=True).split()
    print(f"dimex, guards and {groups} launches: {float(seconds) * 1e6:.2f} us")
    print(f"onnx {onnx.__version__}, static sizes: {theirs * 1e6:.0f} us")
    print(f"{theirs / float(seconds):.0f}x faster")


if __name__ == "__main__":
    main()
