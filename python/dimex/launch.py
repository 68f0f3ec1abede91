"""How each fusion group's kernel is launched."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from ._graph import Graph
from ._native import Error, Sizes, counted, declare, library
from .groups import groups_of, planning
from .values import Reader

declare(
    analysis_simplify="epe",
    device_open="ppi",
    device_close="vp",
    expr_integer="epl",
    expr_substitute="epeppz",
    launcher_new="ppp",
    launcher_free="vp",
    launcher_program="pp",
    launcher_bind="ipp",
    launcher_blocks="lpz",
    launcher_threads="lpz",
    launcher_shared_bytes="lpz",
    launcher_workspace_bytes="lpz",
    program_parameter_count="zp",
    program_parameter="epz",
    report_launches="ppu",
    report_launch_program="pps",
    report_run="ppup",
)

Backend = Literal["cuda", "opencl"]
_BACKENDS = ("cuda", "opencl")


@dataclass(frozen=True)
class Launch:
    blocks: int
    threads: int
    shared_bytes: int
    workspace_bytes: int


@dataclass(frozen=True)
class Launches:
    groups: list[Launch]
    """In the order of the fusion plan. Empty if the sizes were not given."""
    report: str = field(repr=False)
    """As `dimex launch` prints it, with the variants or the formulas."""
    c_source: str = field(repr=False)
    """The guards and the formulas as a standalone C function, `launch_shapes`."""


@dataclass(frozen=True)
class KernelRun:
    agrees: bool
    report: str


def _arguments(graph: Graph, launcher: int, sizes: ctypes.Array[Sizes]) -> list[Any]:
    """Each parameter at these sizes, or as text if they leave it open."""
    context, reader = graph.context.pointer, Reader(graph)
    exprs = ctypes.c_uint32 * len(sizes)
    dims = exprs(*(item.dim for item in sizes))
    numbers = exprs(*(library.dx_expr_integer(context, item.opt) for item in sizes))

    def bound(e: int) -> int:
        return int(
            graph.context.got(library.dx_expr_substitute(context, e, dims, numbers, len(dims)))
        )

    program = library.dx_launcher_program(launcher)
    parameters = counted(library.dx_program_parameter_count, library.dx_program_parameter, program)
    # A dim that is not given may follow from the others.
    found = (
        reader.dim(bound(library.dx_analysis_simplify(graph.analysis, bound(e))))
        for e in parameters
    )
    return [size if isinstance(size, int) else str(size) for size in found]


@contextmanager
def _launching(
    graph: Graph, given: Mapping[str, int], device: int | None
) -> Iterator[tuple[int, int]]:
    """A dx_launcher, and how many of its groups have their sizes."""
    context = graph.context
    with (
        graph.naming(given) as sizes,
        planning(graph) as fusion,
        context.owning(
            library.dx_launcher_new(fusion, device), library.dx_launcher_free
        ) as launcher,
    ):
        arguments = _arguments(graph, launcher, sizes)
        missing = [size for size in arguments if isinstance(size, str)]
        if missing and (given or device):
            raise Error(f"a launch needs a size for {', '.join(missing)}")
        if not missing:
            context.did(
                library.dx_launcher_bind(launcher, (ctypes.c_int64 * len(arguments))(*arguments))
            )
        yield launcher, 0 if missing else len(groups_of(fusion))


def plan(graph: Graph, given: Mapping[str, int]) -> Launches:
    settings = (
        library.dx_launcher_blocks,
        library.dx_launcher_threads,
        library.dx_launcher_shared_bytes,
        library.dx_launcher_workspace_bytes,
    )
    with _launching(graph, given, None) as (launcher, count):
        return Launches(
            [Launch(*(setting(launcher, i) for setting in settings)) for i in range(count)],
            graph.context.text(library.dx_report_launches(launcher, 0)),
            graph.context.text(library.dx_report_launch_program(launcher, b"launch_shapes")),
        )


def run(graph: Graph, given: Mapping[str, int], backend: Backend) -> KernelRun:
    if backend not in _BACKENDS:
        raise Error(f"the backend is 'cuda' or 'opencl', not {backend!r}")
    context, agrees = graph.context, ctypes.c_bool()
    with (
        context.lock,
        context.owning(
            library.dx_device_open(context.pointer, _BACKENDS.index(backend)),
            library.dx_device_close,
        ) as device,
        _launching(graph, given, device) as (launcher, _),
    ):
        report = context.text(library.dx_report_run(launcher, 0, ctypes.byref(agrees)))
        return KernelRun(agrees.value, report)
