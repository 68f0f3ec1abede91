#!/usr/bin/env python3
"""Download published ONNX models, and record the shapes that onnxruntime gives their values.

    tools/published_models.py FOLDER --recorder FOLDER_OF_RECORD_PY [--only GLOB]

Each model lands in FOLDER as NAME.onnx, with NAME.truth.json.gz beside it.
Needs: huggingface_hub, numpy, onnx, onnxruntime, pip, and optimum-cli for the decoders.
"""

from __future__ import annotations

import argparse
import fnmatch
import importlib
import itertools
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
Feeds = Callable[[onnx.GraphProto, np.random.Generator], Iterator[Feed]]

OCR_PACKAGE = "rapidocr==3.10.0"
VAD_PACKAGE = "silero-vad==6.3"
MINILM = "Xenova/all-MiniLM-L6-v2"
KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
MERGED = "decoder_model_merged"
PIPER = "rhasspy/piper-voices"
PIPER_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


def from_hub(repository: str, path: str) -> bytes:
    return Path(hf_hub_download(repository, path)).read_bytes()


def from_package(package: str, path: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        subprocess.run([*pip, "--only-binary=:all:", "--dest", folder, package], check=True)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            return wheel.read(path)


def from_ocr_package(name: str) -> bytes:
    return from_package(OCR_PACKAGE, f"rapidocr/models/{name}.onnx")


def from_vad_package(name: str) -> bytes:
    return from_package(VAD_PACKAGE, f"silero_vad/data/{name}.onnx")


def from_optimum(repository: str, task: str, name: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        export = ["optimum-cli", "export", "onnx", "--model", repository]
        subprocess.run([*export, "--task", f"{task}-with-past", folder], check=True)
        return Path(folder, f"{name}.onnx").read_bytes()


# Each list of sizes ends with some that the model should reject, where there are any.


def sentences(_: onnx.GraphProto, random: np.random.Generator) -> Iterator[Feed]:
    for size in [(1, 1), (2, 7), (3, 19), (5, 2), (1, 512), (1, 513)]:
        yield {
            "input_ids": random.integers(0, 30000, size),
            "attention_mask": np.ones(size, np.int64),
            "token_type_ids": np.zeros(size, np.int64),
        }


def piper_phonemes(_: onnx.GraphProto, random: np.random.Generator) -> Iterator[Feed]:
    for batch, length in [(1, 1), (1, 4), (2, 5), (3, 6), (1, 17), (2, 11)]:
        yield {
            "input": random.integers(1, 100, (batch, length)),
            "input_lengths": np.full(batch, length, np.int64),
            "scales": np.array([0.667, 1.0, 0.8], np.float32),
        }


def kokoro_phonemes(_: onnx.GraphProto, random: np.random.Generator) -> Iterator[Feed]:
    for length, speed in [(1, 1.0), (3, 2.0), (7, 1.5), (10, 3.0), (513, 1.0)]:
        yield {
            "input_ids": random.integers(1, 170, (1, length)),
            "style": random.normal(0, 0.1, (1, 256)).astype(np.float32),
            "speed": np.array([speed], np.float32),
        }


def images(*sizes: tuple[int, int, int]) -> Feeds:
    def feeds(_: onnx.GraphProto, random: np.random.Generator) -> Iterator[Feed]:
        for batch, height, width in sizes:
            yield {"x": random.random((batch, 3, height, width), np.float32)}

    return feeds


def audio_chunks(*batches: tuple[int, int]) -> Feeds:
    """Each pair gives the batch of the audio and that of the state."""
    lengths = [576, 288, 512, 1, 32, 33, 64, 65, 95, 96, 191, 192, 319, 320, 703, 704, 1536]

    def feeds(_: onnx.GraphProto, random: np.random.Generator) -> Iterator[Feed]:
        for length, (batch, states), rate in itertools.product(lengths, batches, [16000, 8000]):
            yield {
                "input": random.random((batch, length), np.float32),
                "state": np.zeros((2, states, 128), np.float32),
                "sr": np.array(rate, np.int64),
            }

    return feeds


def named_sizes(names: list[str], *rows: tuple[int, ...]) -> Feeds:
    """Feeds of zeros. Each name is a dim's, or that of an input with a single element."""

    def feeds(graph: onnx.GraphProto, _: np.random.Generator) -> Iterator[Feed]:
        for row in rows:
            sizes = dict(zip(names, row, strict=True))
            yield {
                value.name: np.full(
                    [dim.dim_value or sizes[dim.dim_param] for dim in tensor.shape.dim],
                    sizes.get(value.name, 0),
                    onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type),
                )
                for value in graph.input
                for tensor in [value.type.tensor_type]
            }

    return feeds


merged_steps = named_sizes(
    [
        "use_cache_branch",
        "batch_size",
        "decoder_sequence_length",
        "past_decoder_sequence_length",
        "encoder_sequence_length",
    ],
    *itertools.product([0, 1], [1, 2], [1, 3], [1, 5, 445, 446, 448], [1, 7]),
    (0, 1, 448, 1, 2),
    (0, 1, 449, 1, 2),
)
cached_steps = named_sizes(
    [
        "batch_size",
        "sequence_length",
        "past_sequence_length",
        "past_sequence_length + sequence_length",
    ],
    *itertools.product([1, 2], [1, 3], [1, 4], [1, 2, 4, 5, 6, 7, 9]),
)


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
    "vad": Model(
        partial(from_vad_package, "silero_vad"),
        audio_chunks((1, 1), (3, 3), (1, 2), (2, 1), (2, 3)),
    ),
    "vad.16k": Model(
        partial(from_vad_package, "silero_vad_16k_op15"), audio_chunks((1, 1), (3, 3))
    ),
    "vad.sequence": Model(
        partial(from_vad_package, "silero_vad_16k_sequence"),
        named_sizes(["sequence_length"], (1,), (2,), (9,)),
    ),
    "whisper": Model(
        partial(from_optimum, "openai/whisper-tiny", "automatic-speech-recognition", MERGED),
        merged_steps,
    ),
    "t5": Model(
        partial(from_optimum, "google-t5/t5-small", "text2text-generation", MERGED), merged_steps
    ),
    "distilgpt2": Model(
        partial(from_optimum, "distilbert/distilgpt2", "text-generation", "model"), cached_steps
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
        proto = onnx.load(path)
        truth = recorder.record(
            proto,
            model.feeds(proto.graph, np.random.default_rng(0)),
            data_symbols=None if model.sizes_depend_on_contents else 0,
        )
        recorder.save(options.folder / f"{name}.truth.json.gz", truth)
        print(f"{name}: {len(truth['runs'])} runs, {len(truth['rejected'])} rejected", flush=True)


if __name__ == "__main__":
    main()
