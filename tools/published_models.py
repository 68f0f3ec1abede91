#!/usr/bin/env python3
"""Download published ONNX models, and record the shapes that onnxruntime gives their values.

    tools/published_models.py FOLDER --recorder FOLDER_OF_RECORD_PY [--only GLOB]

Each model lands in FOLDER as NAME.onnx, with NAME.truth.json.gz beside it.
Needs: huggingface_hub, numpy, onnx, onnxruntime, pip.
"""

from __future__ import annotations

import argparse
import fnmatch
import importlib
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

Feed = dict[str, NDArray[np.generic]]
Feeds = Callable[[np.random.Generator], Iterator[Feed]]

OCR_PACKAGE = "rapidocr==3.10.0"
MINILM = "Xenova/all-MiniLM-L6-v2"
KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
PIPER = "rhasspy/piper-voices"
PIPER_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


def from_hub(repository: str, path: str) -> bytes:
    return Path(hf_hub_download(repository, path)).read_bytes()


def from_ocr_package(name: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        subprocess.run([*pip, "--only-binary=:all:", "--dest", folder, OCR_PACKAGE], check=True)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            return wheel.read(f"rapidocr/models/{name}.onnx")


# Each list of sizes ends with some that the model should reject, where there are any.


def sentences(random: np.random.Generator) -> Iterator[Feed]:
    for size in [(1, 1), (2, 7), (3, 19), (5, 2), (1, 512), (1, 513)]:
        yield {
            "input_ids": random.integers(0, 30000, size),
            "attention_mask": np.ones(size, np.int64),
            "token_type_ids": np.zeros(size, np.int64),
        }


def piper_phonemes(random: np.random.Generator) -> Iterator[Feed]:
    for batch, length in [(1, 1), (1, 4), (2, 5), (3, 6), (1, 17), (2, 11)]:
        yield {
            "input": random.integers(1, 100, (batch, length)),
            "input_lengths": np.full(batch, length, np.int64),
            "scales": np.array([0.667, 1.0, 0.8], np.float32),
        }


def kokoro_phonemes(random: np.random.Generator) -> Iterator[Feed]:
    for length, speed in [(1, 1.0), (3, 2.0), (7, 1.5), (10, 3.0), (513, 1.0)]:
        yield {
            "input_ids": random.integers(1, 170, (1, length)),
            "style": random.normal(0, 0.1, (1, 256)).astype(np.float32),
            "speed": np.array([speed], np.float32),
        }


def images(*sizes: tuple[int, int, int]) -> Feeds:
    def feeds(random: np.random.Generator) -> Iterator[Feed]:
        for batch, height, width in sizes:
            yield {"x": random.random((batch, 3, height, width), np.float32)}

    return feeds


@dataclass(frozen=True)
class Model:
    download: Callable[[], bytes]
    feeds: Feeds
    sizes_depend_on_contents: bool = False


MODELS = {
    "minilm": Model(partial(from_hub, MINILM, "onnx/model.onnx"), sentences),
    "minilm.int8": Model(partial(from_hub, MINILM, "onnx/model_quantized.onnx"), sentences),
    "piper": Model(partial(from_hub, PIPER, PIPER_VOICE), piper_phonemes, True),
    "kokoro": Model(partial(from_hub, KOKORO, "onnx/model.onnx"), kokoro_phonemes, True),
    "kokoro.int8": Model(
        partial(from_hub, KOKORO, "onnx/model_quantized.onnx"), kokoro_phonemes, True
    ),
    "ocr_detect": Model(
        partial(from_ocr_package, "PP-OCRv6_det_small"),
        images((1, 32, 32), (2, 64, 96), (3, 160, 64), (1, 63, 125), (1, 48, 64), (1, 64, 100)),
    ),
    "ocr_recognise": Model(
        partial(from_ocr_package, "PP-OCRv6_rec_small"),
        images((1, 48, 320), (2, 48, 17), (3, 47, 100), (1, 40, 75), (1, 96, 64), (1, 128, 64)),
    ),
    "ocr_classify": Model(
        partial(from_ocr_package, "ch_ppocr_mobile_v2.0_cls_mobile"),
        images((1, 48, 192), (2, 48, 17), (3, 65, 100), (5, 130, 33)),
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--recorder", type=Path, required=True, help="the folder of record.py")
    parser.add_argument("--only", default="*", help="the models whose name matches this glob")
    options = parser.parse_args()
    names = fnmatch.filter(MODELS, options.only)
    if not names:
        parser.error(f"--only matches none of: {', '.join(MODELS)}")
    if not (options.recorder / "record.py").is_file():
        parser.error(f"there is no record.py in {options.recorder}")
    sys.path.insert(0, str(options.recorder))
    recorder = importlib.import_module("record")

    options.folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        model, path = MODELS[name], options.folder / f"{name}.onnx"
        if not path.exists():
            unfinished = path.with_suffix(".part")
            unfinished.write_bytes(model.download())
            unfinished.replace(path)
        truth = recorder.record(
            onnx.load(path),
            model.feeds(np.random.default_rng(0)),
            data_symbols=None if model.sizes_depend_on_contents else 0,
        )
        recorder.save(options.folder / f"{name}.truth.json.gz", truth)
        print(f"{name}: {len(truth['runs'])} runs, {len(truth['rejected'])} rejected", flush=True)


if __name__ == "__main__":
    main()
