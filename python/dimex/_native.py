"""The C library. Each module declares the functions that it calls, with `declare`."""

import ctypes
import itertools
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint, c_uint32, c_void_p
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "lib"
CONTRADICTION, OUT_OF_MEMORY, REFUSED = 8, 1, 10

_TYPES = {
    "p": c_void_p,  # Also an array, a callback, and a string that must be freed.
    "s": c_char_p,
    "e": c_uint32,  # dx_expr
    "i": c_int,  # Also an enum.
    "u": c_uint,
    "l": c_int64,
    "z": c_size_t,
    "d": c_double,
    "b": c_bool,
    "v": None,
}

library = ctypes.CDLL(str(FOLDER / "libdimex.so"))


def declare(**signatures: str) -> None:
    """Types functions of `library`: `expr_parse="eps"` has the result, and then the arguments."""
    for name, signature in signatures.items():
        function = getattr(library, f"dx_{name}")
        function.restype, *arguments = (_TYPES[letter] for letter in signature)
        function.argtypes = arguments


declare(
    version="s",
    context_new="p",
    context_free="vp",
    context_status="ip",
    context_message="sp",
    string_free="vp",
    expr_parse="eps",
    graph_free="vp",
)


def listed(item: Callable[..., Any], *arguments: Any) -> list[Any]:
    """What `item(*arguments, index)` gives, up to its first null."""
    return list(itertools.takewhile(bool, (item(*arguments, i) for i in itertools.count())))


def counted(count: Callable[[int], int], item: Callable[[int, int], Any], owner: int) -> list[Any]:
    return [item(owner, i) for i in range(count(owner))]


def decoded(text: bytes) -> str:
    return text.decode(errors="backslashreplace")


class Sizes(ctypes.Structure):
    _fields_ = (("dim", c_uint32), ("min", c_int64), ("opt", c_int64), ("max", c_int64))


class Error(ValueError):
    """dimex refused something; the message says why."""


class CannotRun(Error):
    """The model can never run, or the facts contradict each other."""


class Refused(Error):
    """The model is valid, but cannot be rewritten as was asked."""


def version() -> str:
    return str(library.dx_version().decode())


def _release(pointer: int, graphs: list[int]) -> None:
    for graph in graphs:
        library.dx_graph_free(graph)
    library.dx_context_free(pointer)


class Context:
    """Owns a dx_context and its graphs. Hold `lock` around calls that threads may share."""

    def __init__(self) -> None:
        self.pointer = library.dx_context_new()
        self.graphs: list[int] = []
        self.lock = threading.RLock()
        weakref.finalize(self, _release, self.pointer, self.graphs)

    def failure(self) -> Exception:
        kinds: dict[int, type[Exception]] = {
            CONTRADICTION: CannotRun,
            OUT_OF_MEMORY: MemoryError,
            REFUSED: Refused,
        }
        kind = kinds.get(library.dx_context_status(self.pointer), Error)
        return kind(library.dx_context_message(self.pointer).decode(errors="replace"))

    def got(self, result: Any) -> Any:
        """Passes on a pointer or an expression, unless it is null."""
        if not result:
            raise self.failure()
        return result

    def did(self, status: int) -> None:
        if status:
            raise self.failure()

    @contextmanager
    def owning(self, pointer: int | None, free: Callable[[int], None]) -> Iterator[int]:
        """Passes on a new object, unless it is null, and frees it afterwards."""
        owned = self.got(pointer)
        try:
            yield owned
        finally:
            free(owned)

    def text(self, pointer: int | None) -> str:
        """Takes over a string that the library has made."""
        text = decoded(ctypes.string_at(self.got(pointer)))
        library.dx_string_free(pointer)
        return text

    def parse(self, source: object) -> int:
        return int(self.got(library.dx_expr_parse(self.pointer, str(source).encode())))
