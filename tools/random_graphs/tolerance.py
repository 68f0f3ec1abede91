"""Operands that onnxruntime accepts though the specification forbids them. dimex requires the
specification's condition there, so such runs are left out. docs/operators.md lists each."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .runtime import Array


def _concat_is_ragged(operands: list[Array], attributes: dict[str, Any]) -> bool:
    return len({tuple(np.delete(x.shape, attributes["axis"])) for x in operands}) > 1


def _window_overhangs(operands: list[Array], attributes: dict[str, Any]) -> bool:
    if attributes.get("auto_pad", "").startswith("SAME"):
        return False
    sizes = np.array(operands[0].shape[2:])
    reach = (np.array(attributes["kernel_shape"]) - 1) * attributes.get("dilations", 1) + 1
    pads = np.reshape(attributes.get("pads", [0, 0]), (2, -1)).sum(axis=0)
    slack = np.subtract(attributes.get("strides", 1), 1) * attributes.get("ceil_mode", 0)
    return bool((reach > sizes + pads + slack).any())


_CHECKS: dict[str, Callable[[list[Array], dict[str, Any]], bool]] = {
    "CenterCropPad": lambda operands, _: bool((operands[1] < 0).any()),
    "Concat": _concat_is_ragged,
    "AveragePool": _window_overhangs,
    "LpPool": _window_overhangs,
    "MaxPool": _window_overhangs,
}


def breaks_specification(op_type: str, operands: list[Array], attributes: dict[str, Any]) -> bool:
    return op_type in _CHECKS and _CHECKS[op_type](operands, attributes)
