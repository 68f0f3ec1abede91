"""A model in the C library."""

from __future__ import annotations

import ctypes
import fnmatch
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from ._native import Context, Error, Sizes, declare, library
from .expr import Expr

declare(
    read_file="pps",
    onnx_read_bytes="ppsz",
    pir_read_bytes="ppszi",
    graph_analysis="pp",
    graph_block="pp",
    block_input_count="zp",
    block_input="ppz",
    value_name="sp",
    value_dtype="ip",
    value_set_type="ipiip",
    analysis_infer_all="ip",
    analysis_assume="ipe",
    analysis_parse="eps",
    analysis_find_dim="ipsp",
    analysis_find_value="ppsz",
    analysis_equate_inputs="ip",
    analysis_follow_names="ippzz",
    analysis_allow_empty_caches="ip",
    analysis_checkpoint="ip",
    analysis_rollback="ip",
    analysis_register_signature="ips",
)

Dim = int | Expr
Shape = Sequence[Dim | str | None] | str
Span = tuple[int, int] | tuple[int, int, int]


class Proto(Protocol):
    def SerializeToString(self) -> bytes: ...


Source = str | os.PathLike[str] | bytes | Proto


def _dims_of(shape: Shape) -> list[str | None]:
    """Each dim as text, or None if it is open."""
    if isinstance(shape, str):
        text = re.sub(r"^[\[(](.*?),?\s*[\])]$", r"\1", shape.strip())
        has_crosses = "," not in text and re.search(r"[\d?]x.|.x[-\d?]", text)
        shape = re.split("x" if has_crosses else r",(?![^(]*\))", text) if text else []
    dims = (str(dim).strip() for dim in shape)
    return [None if dim in {"None", "?", "-1"} else dim for dim in dims]


class Graph:
    """A model in the C library, with what the caller has said about it."""

    def __init__(self, source: Source) -> None:
        self.context = context = Context()
        if isinstance(source, str | os.PathLike):
            pointer = library.dx_read_file(context.pointer, os.fsencode(source))
        else:
            # An ONNX graph points into these bytes.
            self.bytes = source if isinstance(source, bytes) else source.SerializeToString()
            if re.match(rb"(\xef\xbb\xbf)?\s*\{", self.bytes):
                pointer = library.dx_pir_read_bytes(context.pointer, self.bytes, len(self.bytes), 0)
            else:
                pointer = library.dx_onnx_read_bytes(context.pointer, self.bytes, len(self.bytes))
        self.pointer = context.got(pointer)
        context.graphs.append(pointer)
        self.analysis = context.got(library.dx_graph_analysis(pointer))

    def find(self, name: str) -> int:
        value = library.dx_analysis_find_value(self.analysis, name.encode(), 0)
        if not value:
            raise Error(f"the model has no value named {name!r}")
        return int(value)

    def parse_sizes(self, text: Expr | str) -> int:
        return int(self.context.got(library.dx_analysis_parse(self.analysis, str(text).encode())))

    def sizes(self, name: str, span: tuple[int, ...]) -> Sizes:
        sizes = Sizes(0, span[0], span[len(span) // 2], span[-1])
        if library.dx_analysis_find_dim(self.analysis, str(name).encode(), ctypes.byref(sizes)):
            sizes.dim = self.parse_sizes(name)
        return sizes

    def override(self, shapes: Mapping[str, Shape]) -> None:
        top = library.dx_graph_block(self.pointer)
        values = (library.dx_block_input(top, i) for i in range(library.dx_block_input_count(top)))
        inputs = {library.dx_value_name(v).decode(errors="replace"): v for v in values}
        for pattern in sorted(shapes, key=inputs.__contains__):  # An exact name wins.
            matches = [inputs[name] for name in inputs if fnmatch.fnmatchcase(name, pattern)]
            dims = [self.context.parse(dim) if dim else 0 for dim in _dims_of(shapes[pattern])]
            array = (ctypes.c_uint32 * len(dims))(*dims)
            for value in matches if matches and pattern not in inputs else [self.find(pattern)]:
                dtype = library.dx_value_dtype(value)
                self.context.did(library.dx_value_set_type(value, dtype, len(dims), array))
        self.context.did(library.dx_analysis_equate_inputs(self.analysis))

    def assume(self, facts: Iterable[Expr | str]) -> None:
        for fact in [facts] if isinstance(facts, str | Expr) else facts:
            self.context.did(library.dx_analysis_assume(self.analysis, self.parse_sizes(fact)))
