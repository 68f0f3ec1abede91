"""Export published models at a batch of 1, without dynamic axes, with both of PyTorch's exporters.

Needs torch, onnxscript, optimum-onnx, timm and transformers. It downloads the weights.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from optimum.exporters.onnx.model_patcher import eager_mask_without_vmap

IMAGE = {"pixel_values": torch.zeros(1, 3, 224, 224)}
TEXT = {name: torch.ones(1, 24, dtype=torch.int64) for name in ("input_ids", "attention_mask")}

MODELS: dict[str, tuple[Callable[[], Any], dict[str, Any]]] = {
    "resnet-50": (
        lambda: transformers.AutoModelForImageClassification.from_pretrained("microsoft/resnet-50"),
        IMAGE,
    ),
    "vit-base": (
        lambda: transformers.AutoModelForImageClassification.from_pretrained(
            "google/vit-base-patch16-224"
        ),
        IMAGE,
    ),
    "distilbert": (
        lambda: transformers.AutoModel.from_pretrained("distilbert/distilbert-base-uncased"),
        TEXT,
    ),
    "distilgpt2": (
        lambda: transformers.AutoModelForCausalLM.from_pretrained(
            "distilbert/distilgpt2", use_cache=False, attn_implementation="eager"
        ),
        TEXT,
    ),
    "detr-resnet-50": (
        lambda: transformers.AutoModelForObjectDetection.from_pretrained(
            "facebook/detr-resnet-50", use_pretrained_backbone=False
        ),
        IMAGE,
    ),
    "whisper-tiny": (
        lambda: transformers.AutoModel.from_pretrained("openai/whisper-tiny").encoder,
        {"input_features": torch.zeros(1, 80, 3000)},
    ),
}


class Positional(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """The exporters want tensors in order, and tensors back."""

    def __init__(self, model: Any, names: list[str]) -> None:
        super().__init__()
        self.model, self.names = model, names

    def forward(self, *inputs: Any) -> tuple[Any, ...]:
        outputs = self.model(**dict(zip(self.names, inputs, strict=True)))
        return tuple(y for y in outputs.values() if isinstance(y, torch.Tensor))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.dynamic.exports", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=MODELS, action="append")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    # TorchScript cannot trace the vmap in transformers' own causal mask.
    transformers.AttentionMaskInterface.register("eager", eager_mask_without_vmap)
    for name in options.only or MODELS:
        load, inputs = MODELS[name]
        model = Positional(load(), list(inputs)).eval()
        for suffix, dynamo in (("ts", False), ("dy", True)):
            path = options.folder / f"{name}.{suffix}.onnx"
            torch.onnx.export(
                model, tuple(inputs.values()), path, input_names=list(inputs), dynamo=dynamo
            )
            print(path, flush=True)


if __name__ == "__main__":
    main()
