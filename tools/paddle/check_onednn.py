"""Rewrite networks with Paddle's passes for oneDNN, and hold dimex's answer against their runs."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import paddle

from tools.paddle.any_op import apply_onednn_passes
from tools.paddle.check_ops import Outcome, check_program, infer
from tools.paddle.networks import NETWORKS
from tools.paddle.programs import feeds, save
from tools.paddle.runs import Crash, apart, named_values

RUNS = 3

# In the order in which Paddle's predictor applies them.
PASSES = [
    "depthwise_conv_onednn_pass",
    "squeeze_transpose_onednn_fuse_pass",
    "conv2d_bn_onednn_fuse_pass",
    "conv2d_bias_bn_onednn_fuse_pass",
    "conv2d_bias_fuse_pass",
    "conv2d_transpose_bias_fuse_pass",
    "conv_elementwise_add_onednn_fuse_pass",
    "conv_activation_onednn_fuse_pass",
    "conv_concat_activation_onednn_fuse_pass",
    "matmul_scale_fuse_pass",
    "scale_matmul_fuse_pass",
    "reshape_transpose_matmul_fuse_pass",
    "matmul_transpose_reshape_fuse_pass",
    "matmul_add_act_fuse_pass",
    "fc_onednn_enable_pass",
    "matmul_elementwise_add_fuse_pass",
    "matmul_activation_fuse_pass",
    "fc_activation_fuse_pass",
    "elementwise_act_onednn_fuse_pass",
    "operator_scale_onednn_fuse_pass",
    "operator_unsqueeze_onednn_fuse_pass",
    "operator_reshape_onednn_fuse_pass",
]


def check_network(tool: Path, name: str) -> Iterator[tuple[int, int, int, Outcome]]:
    """How many values it has, how many are closed, and at how many sizes it runs."""
    network, outcome = NETWORKS[name], Outcome()
    with tempfile.TemporaryDirectory() as folder:
        save(network, Path(folder) / name)
        paddle.enable_static()
        executor = paddle.static.Executor()
        program, *_ = paddle.static.load_inference_model(f"{folder}/{name}", executor)
    apply_onednn_passes(program, PASSES)
    for op in program.global_block().ops:
        if op.name() == "pd_op.fetch":
            program.global_block().remove_op(op)
    report, values = infer(tool, program), named_values(program)
    closed = sum(report.is_closed(value, network.inputs) for value in values)
    runs = sum(check_program(tool, program, feed, outcome) for feed in feeds(network)[:RUNS])
    yield len(values), closed, runs, outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path("build/dimex"))
    parser.add_argument("names", nargs="*", help="all networks if there are none")
    options = parser.parse_args()
    wrong = ran = 0
    for name in options.names or NETWORKS:
        try:
            [(values, closed, runs, outcome)] = apart(partial(check_network, options.tool, name))
        except Crash as crash:
            print(f"note   {name}: {crash}", flush=True)
            continue
        ran += runs
        print(f"{name:20}{values:6} values{closed:6} closed{runs:3} runs", flush=True)
        for line in dict.fromkeys(outcome.wrong if runs else outcome.notes[-1:]):
            print(f"{'wrong' if runs else 'note':7}{name}: {line}", flush=True)
        wrong += len(set(outcome.wrong)) if runs else 0
    print(f"{wrong} wrong")
    return bool(wrong or not ran)


if __name__ == "__main__":
    sys.exit(main())
