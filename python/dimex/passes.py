"""Running passes over a model, and saving it."""

from __future__ import annotations

import ctypes
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from ._graph import Graph, Shape, Source
from ._native import Error, declare, decoded, library
from .check import require_running
from .expr import Expr
from .values import Reader, ops_of, results_of

declare(
    check_inference="ippzp",
    expr_equal="epee",
    expr_integer="epl",
    graph_edit_count="lp",
    onnx_has_data_file="bps",
    onnx_write_file="ipspp",
    pass_explicit_broadcast="ip",
    pass_fold="ip",
    pass_group="ip",
    pass_inplace="ippzp",
    pass_make_dynamic="ippspp",
    pass_make_static="ipzp",
    pass_remove_xshape="ip",
    pass_sharding="ip",
    pass_squeeze_to_reshape="ip",
    pir_print="pppp",
    pir_write_json="ips",
    pir_write_text="ipspp",
    shape_new_tensor="ppiipp",
    sharding_free="vp",
    sharding_get="ppp",
    sharding_new="pppz",
    sharding_set="ipppz",
    source_format="sp",
    write_file="ips",
)

_Notice = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p)


class _WriteOptions(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        ("data_file", ctypes.c_char_p),
        ("data_threshold", ctypes.c_size_t),
    )


def _same_file(a: str | os.PathLike[str], b: str | os.PathLike[str]) -> bool:
    return os.path.exists(a) and os.path.exists(b) and os.path.samefile(a, b)


class Editor:
    """A model that passes rewrite in turn. It takes what `infer` takes.

    A pass that returns a bool tells whether it changed anything. After one has failed, the model
    may be half rewritten, so every further call raises.
    """

    def __init__(
        self,
        model: Source,
        *,
        assume: Iterable[Expr | str] = (),
        inputs: Mapping[str, Shape] | None = None,
        rules: Iterable[str] = (),
        program: int | None = None,
    ) -> None:
        self._graph = Graph(model, program=program).state(assume, inputs, rules)
        self._has_failed = False

    @contextmanager
    def _using(self) -> Iterator[Graph]:
        with self._graph.context.lock:
            if self._has_failed:
                raise Error("a pass has failed; load the model again")
            yield self._graph

    def _rewrite(self, run: Callable[..., int], *arguments: object) -> bool:
        with self._using() as graph:
            edits = library.dx_graph_edit_count(graph.pointer)
            status = run(graph.analysis, *arguments)
            self._has_failed = bool(status)
            graph.context.did(status)
            return bool(library.dx_graph_edit_count(graph.pointer) != edits)

    def _bind(self, given: Mapping[str, int]) -> None:
        if not given:
            return
        with self._using() as graph:
            with graph.naming(given) as sizes:
                require_running(graph, sizes)
            graph.follow_names(sizes)
            graph.context.did(library.dx_analysis_bind(graph.analysis, sizes, len(sizes)))

    @property
    def op_count(self) -> int:
        with self._using() as graph:
            return len(ops_of(graph.top))

    def fold(self, sizes: Mapping[str, int] | None = None, /, **more: int) -> bool:
        """Folds shape computations. The sizes that are given become the model's."""
        self._bind({**(sizes or {}), **more})
        return self._rewrite(library.dx_pass_fold)

    def make_static(
        self, sizes: Mapping[str, int] | None = None, /, *, max_constant: int = 2**24, **more: int
    ) -> list[str]:
        """Computes all that is constant at these sizes. Returns notes on the ops that stay."""
        if not 0 < max_constant < 2**63:
            raise Error(f"{max_constant} is not a number of bytes")
        self._bind({**(sizes or {}), **more})
        notes = ctypes.c_void_p()
        self._rewrite(library.dx_pass_make_static, max_constant, ctypes.byref(notes))
        return self._graph.context.text(notes.value).splitlines()

    def make_dynamic(
        self, inputs: Mapping[str, Shape] | None = None, *, batch: str | None = None
    ) -> list[str]:
        """Frees the sizes of an export. Returns the notices, which say what was decided.

        Each input without a shape in `inputs` gets the symbol `batch` on axis 0.
        """
        if not inputs and not batch:
            raise Error("make_dynamic needs inputs or a batch")
        notices: list[str] = []
        with self._using() as graph:
            shapes = {
                value: graph.context.got(
                    library.dx_shape_new_tensor(graph.analysis, 0, len(dims), dims, None)
                )
                for value, dims in graph.match(inputs or {}).items()
            }
            ordered = [shapes.pop(value, None) for value in graph.inputs()]
            if shapes:
                raise Error(f"{Reader(graph).name(next(iter(shapes)))!r} is not an input")
            self._rewrite(
                library.dx_pass_make_dynamic,
                (ctypes.c_void_p * len(ordered))(*ordered),
                batch.encode() if batch else None,
                _Notice(lambda text, _: notices.append(decoded(text))),
                None,
            )
        return notices

    def inplace(self, no_need_buffer: Iterable[str] = (), backward: Source | None = None) -> bool:
        """Lets ops reuse buffers. The outputs that are kept only for their shape are named, or
        found from the last program in `backward`."""
        names = [name.encode() for name in no_need_buffer]
        with self._using() as graph:
            other = None if backward is None else Graph(backward, graph.context, program=-1)
            array = (ctypes.c_char_p * len(names))(*names)
            return self._rewrite(
                library.dx_pass_inplace, array, len(names), other and other.pointer
            )

    def group(self) -> bool:
        """Puts each fusion group into an op of its own."""
        return self._rewrite(library.dx_pass_group)

    def explicit_broadcast(self) -> bool:
        """Broadcasts the operands of elementwise ops inside groups."""
        return self._rewrite(library.dx_pass_explicit_broadcast)

    def remove_xshape(self) -> bool:
        """Upgrades legacy reshape, squeeze, unsqueeze and flatten."""
        return self._rewrite(library.dx_pass_remove_xshape)

    def squeeze_to_reshape(self) -> bool:
        return self._rewrite(library.dx_pass_squeeze_to_reshape)

    def check_inference(self, sizes: Mapping[str, int] | None = None, /, **more: int) -> int:
        """Compares the shapes with the rules' at these sizes. Returns how many dims and elements
        agree, and raises CannotRun if one does not."""
        compared = ctypes.c_size_t()
        with self._using() as graph:
            array = graph.size_array({**(sizes or {}), **more})
            graph.context.did(
                library.dx_check_inference(
                    graph.analysis, array, len(array), ctypes.byref(compared)
                )
            )
        return compared.value

    def sharding(
        self, mesh: Sequence[int], mappings: Mapping[str, Sequence[int]]
    ) -> dict[str, tuple[int, ...]]:
        """Carries mappings through reshapes, and returns that of each value that has one.

        A mapping has an entry for each axis: the axis of the mesh that splits it, or -1.
        """
        with self._using() as graph:
            context, reader, found = graph.context, Reader(graph), {}
            started = library.dx_sharding_new(
                graph.analysis, (ctypes.c_int64 * len(mesh))(*mesh), len(mesh)
            )
            with context.owning(started, library.dx_sharding_free) as it:
                for name, axes in mappings.items():
                    array = (ctypes.c_int * len(axes))(*axes)
                    context.did(library.dx_sharding_set(it, graph.find(name), array, len(axes)))
                context.did(library.dx_pass_sharding(it))
                for value in [*graph.inputs(), *results_of(graph.top)]:
                    if mapping := library.dx_sharding_get(it, value):
                        rank = library.dx_shape_rank(library.dx_analysis_get(graph.analysis, value))
                        found[reader.name(value)] = tuple(
                            (ctypes.c_int * max(rank, 0)).from_address(mapping)
                        )
            return found

    def text(self, *, shapes: bool = False) -> str:
        """The model as PIR text, with each result's shape if you ask for it."""
        with self._using() as graph:
            if shapes:
                graph.context.did(library.dx_analysis_infer_all(graph.analysis))
            hook = library.dx_print_shapes if shapes else None
            return graph.context.text(library.dx_pir_print(graph.pointer, hook, None))

    __str__ = text

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        data_file: str | None = None,
        data_threshold: int = 1024,
    ) -> list[str]:
        """Writes PIR JSON to .json, PIR text to .pir or .txt, and annotated ONNX to all else.

        For ONNX it returns what the shapes assume, and with `data_file` it moves the weights of at
        least `data_threshold` bytes to that file beside the model.
        """
        name, suffix = os.fsencode(path), Path(path).suffix.lower()
        kind = {".json": "pir-json", ".pir": "pir-text", ".txt": "pir-text"}.get(suffix, "onnx")
        with self._using() as graph:
            self._protect_source(path, kind)
            if kind == "pir-json":
                graph.context.did(library.dx_pir_write_json(graph.pointer, name))
            elif kind == "pir-text":
                graph.context.did(library.dx_pir_write_text(graph.pointer, name, None, None))
            else:
                data_name, assumed = (
                    os.fsencode(data_file) if data_file else None,
                    ctypes.c_void_p(),
                )
                options = _WriteOptions(ctypes.sizeof(_WriteOptions), data_name, data_threshold)
                graph.context.did(
                    library.dx_onnx_write_file(
                        graph.pointer, name, ctypes.byref(options), ctypes.byref(assumed)
                    )
                )
                return [part for part in graph.context.text(assumed.value).split("; ") if part]
        return []

    def _protect_source(self, path: str | os.PathLike[str], kind: str) -> None:
        graph = self._graph
        if graph.path is None:
            return
        if library.dx_onnx_has_data_file(graph.pointer, os.fsencode(path)) or _same_file(
            path, Path(graph.path).with_suffix(".pdiparams")
        ):
            raise Error(f"{path} holds the model's weights; choose another name")
        # A text may be a log, of which the program is only a part.
        if _same_file(path, graph.path) and (
            kind == "pir-text" or kind != decoded(library.dx_source_format(graph.pointer))
        ):
            raise Error(f"{path} would lose some of what it holds; choose another name")

    def to_bytes(self) -> bytes:
        """The model in the format that it was read from."""
        with self._using() as graph, tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model")
            graph.context.did(library.dx_write_file(graph.pointer, os.fsencode(path)))
            return path.read_bytes()
