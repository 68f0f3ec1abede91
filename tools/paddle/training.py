"""Training programs of the networks: a forward pass, a backward pass and an optimizer's step."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import paddle
from paddle import nn, optimizer
from paddle.base.dygraph.base import to_static_mode_guard
from paddle.jit.dy2static import convert_to_static

from tools.paddle.networks import NETWORKS

RATE = 0.001

# The networks take these in turn.
OPTIMIZERS: list[Callable[[], Any]] = [
    lambda: optimizer.Momentum(RATE, weight_decay=0.01),
    lambda: optimizer.RMSProp(RATE, centered=True),
    lambda: optimizer.Adam(RATE),
    lambda: optimizer.Adagrad(RATE),
    lambda: optimizer.AdamW(RATE, grad_clip=nn.ClipGradByGlobalNorm(1.0)),
    lambda: optimizer.SGD(RATE),
    lambda: optimizer.Adadelta(RATE),
    lambda: optimizer.Adamax(RATE),
    lambda: optimizer.Lamb(RATE),
]


@dataclass
class Training:
    step: Any
    startup: Any
    loss: Any

    def save(self, folder: Path) -> Path:
        """As text if control flow leaves values for the backward pass: JSON cannot hold those."""
        if any(op.name() == "cf.stack_create" for op in self.step.global_block().ops):
            (folder / "training.pir").write_text(str(self.step))
            return folder / "training.pir"
        paddle.core.serialize_pir_program(self.step, str(folder / "training.json"))
        return folder / "training.json"


def build(name: str) -> Training:
    """The loss is the sum of the means of the network's outputs."""
    paddle.enable_static()
    network, step, startup = NETWORKS[name], paddle.static.Program(), paddle.static.Program()
    with paddle.static.program_guard(step, startup):
        layer = network.build()
        inputs = [
            paddle.static.data(key, [d if isinstance(d, int) else -1 for d in dims], dtype)
            for key, (dtype, dims) in network.inputs.items()
        ]
        with to_static_mode_guard(True):
            outputs = convert_to_static(type(layer).forward)(layer, *inputs)
        loss = paddle.add_n([output.mean() for output in paddle.utils.flatten(outputs)])
        OPTIMIZERS[list(NETWORKS).index(name) % len(OPTIMIZERS)]().minimize(loss)
    return Training(step, startup, loss)
