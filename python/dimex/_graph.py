"""A model in the C library."""

from __future__ import annotations

import ctypes
import fnmatch
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Protocol

from ._native import Context, Error, Sizes, counted, declare, decoded, library
from .expr import Expr

declare(
    pir_read_file="ppsi",
    block_output_count="zp",
    block_output="ppz",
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
    analysis_bind="ippz",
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

    def __init__(
        self, source: Source, context: Context | None = None, program: int | None = None
    ) -> None:
        self.context = context = context or Context()
        self.path = source if isinstance(source, str | os.PathLike) else None
        if self.path is not None and program is not None:
            pointer = library.dx_pir_read_file(context.pointer, os.fsencode(self.path), program)
        elif isinstance(source, str | os.PathLike):
            pointer = library.dx_read_file(context.pointer, os.fsencode(source))
        else:
            # An ONNX graph points into these bytes.
            self.bytes = source if isinstance(source, bytes) else source.SerializeToString()
            if re.match(rb"(\xef\xbb\xbf)?\s*\{", self.bytes):
                pointer = library.dx_pir_read_bytes(
                    context.pointer, self.bytes, len(self.bytes), program or 0
                )
            else:
                pointer = library.dx_onnx_read_bytes(context.pointer, self.bytes, len(self.bytes))
        self.pointer = context.got(pointer)
        context.graphs.append(pointer)
        self.analysis = context.got(library.dx_graph_analysis(pointer))
        self.top = library.dx_graph_block(pointer)

    def inputs(self) -> list[int]:
        return counted(library.dx_block_input_count, library.dx_block_input, self.top)

    def outputs(self) -> list[int]:
        return counted(library.dx_block_output_count, library.dx_block_output, self.top)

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

    def size_array(self, given: Mapping[str, int | Span]) -> ctypes.Array[Sizes]:
        spans = {dim: size if isinstance(size, tuple) else (size,) for dim, size in given.items()}
        for dim, span in spans.items():
            if not 1 <= len(span) <= 3 or not all(0 <= size < 2**63 for size in span):
                raise Error(f"{given[dim]} is not a size for {dim}")
        return (Sizes * len(spans))(*(self.sizes(*item) for item in spans.items()))

    def follow_names(self, sizes: ctypes.Array[Sizes], max_unlisted: int = 0) -> None:
        self.context.did(
            library.dx_analysis_follow_names(self.analysis, sizes, len(sizes), max_unlisted)
        )

    @contextmanager
    def naming(
        self, given: Mapping[str, int | Span], max_unlisted: int = 0
    ) -> Iterator[ctypes.Array[Sizes]]:
        """Holds the lock, and meanwhile lets a dim named like "past + seq" follow these sizes."""
        with self.context.lock:
            sizes = self.size_array(given)
            self.context.did(library.dx_analysis_checkpoint(self.analysis))
            try:
                self.follow_names(sizes, max_unlisted)
                yield sizes
            finally:
                library.dx_analysis_rollback(self.analysis)

    def match(self, shapes: Mapping[str, Shape]) -> dict[int, ctypes.Array[ctypes.c_uint32]]:
        """The dims for each value that a name or a glob gives a shape."""
        inputs = {decoded(library.dx_value_name(value)): value for value in self.inputs()}
        found = {}
        for pattern in sorted(shapes, key=inputs.__contains__):  # An exact name wins.
            matches = [inputs[name] for name in inputs if fnmatch.fnmatchcase(name, pattern)]
            dims = [self.context.parse(dim) if dim else 0 for dim in _dims_of(shapes[pattern])]
            for value in matches if matches and pattern not in inputs else [self.find(pattern)]:
                found[value] = (ctypes.c_uint32 * len(dims))(*dims)
        return found

    def override(self, shapes: Mapping[str, Shape]) -> None:
        for value, dims in self.match(shapes).items():
            dtype = library.dx_value_dtype(value)
            self.context.did(library.dx_value_set_type(value, dtype, len(dims), dims))
        self.context.did(library.dx_analysis_equate_inputs(self.analysis))

    def state(
        self,
        assume: Iterable[Expr | str] = (),
        inputs: Mapping[str, Shape] | None = None,
        rules: Iterable[str] = (),
    ) -> Graph:
        """Applies the command's --assume, --input and --rule."""
        for rule in rules:
            self.context.did(library.dx_analysis_register_signature(self.analysis, rule.encode()))
        self.override(inputs or {})
        self.assume(assume)
        return self

    def assume(self, facts: Iterable[Expr | str]) -> None:
        for fact in [facts] if isinstance(facts, str | Expr) else facts:
            self.context.did(library.dx_analysis_assume(self.analysis, self.parse_sizes(fact)))
