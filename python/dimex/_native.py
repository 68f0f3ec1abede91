"""The C library."""

import ctypes
import threading
import weakref
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_uint, c_uint32, c_void_p
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "lib"
CONTRADICTION, OUT_OF_MEMORY = 8, 1

_TYPES = {
    "p": c_void_p,
    "s": c_char_p,
    "e": c_uint32,
    "i": c_int,
    "u": c_uint,
    "z": c_size_t,
    "v": None,
}

# The result's type, then the arguments'. A string that must be freed is a plain pointer.
_SIGNATURES = {
    "version": "s",
    "context_new": "p",
    "context_free": "vp",
    "context_status": "ip",
    "context_message": "sp",
    "string_free": "vp",
    "expr_parse": "eps",
    "expr_print": "ppe",
    "env_new": "pp",
    "env_free": "vp",
    "env_assume": "ipe",
    "env_simplify": "epe",
    "read_file": "pps",
    "onnx_read_bytes": "ppsz",
    "pir_read_bytes": "ppszi",
    "onnx_write_file": "ipspp",
    "graph_free": "vp",
    "graph_analysis": "pp",
    "graph_find_value": "pps",
    "graph_block": "pp",
    "block_input_count": "zp",
    "block_input": "ppz",
    "value_name": "sp",
    "value_dtype": "ip",
    "value_set_type": "ipiip",
    "analysis_infer": "ipp",
    "analysis_infer_all": "ip",
    "analysis_assume": "ipe",
    "analysis_parse": "eps",
    "analysis_find_dim": "ipsp",
    "analysis_find_value": "ppsz",
    "analysis_equate_inputs": "ip",
    "analysis_follow_names": "ippzz",
    "analysis_allow_empty_caches": "ip",
    "analysis_checkpoint": "ip",
    "analysis_rollback": "ip",
    "analysis_prove": "ipe",
    "analysis_register_signature": "ips",
    "report_graph": "ppu",
    "report_explanation": "pppi",
    "report_sizes": "pppzup",
    "report_profile": "pppzup",
}

library = ctypes.CDLL(str(FOLDER / "libdimex.so"))
for _name, _signature in _SIGNATURES.items():
    _function = getattr(library, f"dx_{_name}")
    _function.restype, *_arguments = (_TYPES[letter] for letter in _signature)
    _function.argtypes = _arguments


class Sizes(ctypes.Structure):
    _fields_ = (("dim", c_uint32), ("min", c_int64), ("opt", c_int64), ("max", c_int64))


class Error(ValueError):
    """dimex refused something; the message says why."""


class CannotRun(Error):
    """The model can never run, or the facts contradict each other."""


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
        kinds: dict[int, type[Exception]] = {CONTRADICTION: CannotRun, OUT_OF_MEMORY: MemoryError}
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

    def text(self, pointer: int | None) -> str:
        """Takes over a string that the library has made."""
        text = ctypes.string_at(self.got(pointer)).decode()
        library.dx_string_free(pointer)
        return text

    def parse(self, source: object) -> int:
        return int(self.got(library.dx_expr_parse(self.pointer, str(source).encode())))
