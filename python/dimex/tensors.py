"""Tensors on a device, and arrays that come in through DLPack."""

from __future__ import annotations

import ctypes
import functools
import importlib
import math
import weakref
from collections.abc import Sequence
from ctypes import c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from ._native import Context, Error, declare, library

declare(
    device_open="ppi",
    device_close="vp",
    device_name="sp",
    device_kernel_count="zp",
    device_allocate="ppz",
    device_release="vpp",
    device_copy="ipppz",
    device_wait="ip",
)

_BACKENDS = {"cuda": 0, "opencl": 1}
_CPU_MEMORY, _CUDA_MEMORY = {1, 3}, {2, 13}  # With pinned and managed memory.
_DLPACK_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}


@functools.cache
def dtype_named(name: str) -> np.dtype[Any]:
    is_numpys = hasattr(np, name) or name == "bool"
    return np.dtype(name if is_numpys else getattr(importlib.import_module("ml_dtypes"), name))


def dense_strides(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _span(shape: Sequence[int], strides: Sequence[int]) -> range:
    """The elements that a layout lies among."""
    reaches = [(dim - 1) * stride for dim, stride in zip(shape, strides, strict=True)]
    low, high = (sum(pick(reach, 0) for reach in reaches) for pick in (min, max))
    return range(0) if 0 in shape else range(low, high + 1)


def _view(flat: NDArray[Any], shape: Sequence[int], strides: Sequence[int]) -> NDArray[Any]:
    """`flat` has the layout's span."""
    start = flat[-_span(shape, strides).start :].view(f"V{flat.itemsize}")
    return as_strided(start, shape, [s * flat.itemsize for s in strides]).view(flat.dtype)


def in_memory(address: int, count: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Elements of the CPU's memory, which the caller keeps alive."""
    if not count:
        return np.empty(0, dtype)
    memory = (ctypes.c_char * (count * dtype.itemsize)).from_address(address)
    return np.frombuffer(memoryview(memory), dtype)


def _close(pointer: int, _: Context) -> None:
    library.dx_device_close(pointer)


class Device:
    def __init__(self, context: Context, backend: str | None) -> None:
        if backend is not None and backend not in _BACKENDS:
            raise Error(f"the back end is 'cuda' or 'opencl', not {backend!r}")
        self.context, problems = context, []
        for self.backend in [backend] if backend else _BACKENDS:
            self.pointer = library.dx_device_open(context.pointer, _BACKENDS[self.backend])
            if self.pointer:
                self.name: str = library.dx_device_name(self.pointer).decode(errors="replace")
                weakref.finalize(self, _close, self.pointer, context)
                return
            problems.append(str(context.failure()))
        raise Error("; ".join(problems))

    def copy(self, to: int, source: int, size: int) -> None:
        """It waits, so that the CPU's side may be used or freed."""
        self.context.did(library.dx_device_copy(self.pointer, to, source, size))
        self.context.did(library.dx_device_wait(self.pointer))


def _release(device: Device, pointer: int) -> None:
    library.dx_device_release(device.pointer, pointer)


class Block:
    """Memory on a device. It lasts as long as any tensor in it, even one that a host has kept."""

    def __init__(self, device: Device, size: int) -> None:
        self.pointer = int(device.context.got(library.dx_device_allocate(device.pointer, size)))
        weakref.finalize(self, _release, device, self.pointer)


@dataclass(frozen=True, eq=False)
class Tensor:
    """Elements on a device. `numpy.asarray` copies them to the CPU."""

    device: Device
    pointer: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    """In elements."""
    owner: object = None
    """What keeps it alive."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        span = _span(self.shape, self.strides)
        flat = np.empty(len(span), self.dtype)
        self.device.copy(flat.ctypes.data, self.pointer + span.start * flat.itemsize, flat.nbytes)
        return np.asarray(_view(flat, self.shape, self.strides), dtype, order="C")

    def write(self, array: Any) -> None:
        """What lies between strided elements is not kept."""
        array = imported(array, self.device, "the array")
        if (array.dtype, array.shape) != (self.dtype, self.shape):
            raise Error(
                f"{array.dtype}{list(array.shape)} does not fit "
                f"a place for {self.dtype}{list(self.shape)}"
            )
        size = len(_span(self.shape, self.strides))
        if isinstance(array, Tensor) and array.strides == self.strides:
            if array.pointer != self.pointer:
                self.device.copy(self.pointer, array.pointer, size * self.dtype.itemsize)
            return
        if self.strides == dense_strides(self.shape):
            flat = np.asarray(array, order="C")
        else:
            flat = np.empty(size, self.dtype)
            _view(flat, self.shape, self.strides)[...] = np.asarray(array)
        self.device.copy(self.pointer, flat.ctypes.data, flat.nbytes)


def strided(
    base: Tensor | NDArray[Any], offset: int, shape: tuple[int, ...], strides: tuple[int, ...]
) -> Any:
    """Elements of a dense tensor. No stride is negative."""
    if isinstance(base, np.ndarray):
        return _view(base.reshape(-1)[offset:], shape, strides)
    pointer = base.pointer + offset * base.dtype.itemsize
    return replace(base, pointer=pointer, shape=shape, strides=strides)


class _DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("rank", c_int32),
        ("kind", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", ctypes.POINTER(c_int64)),
        ("strides", ctypes.POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


_open_capsule = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def imported(array: Any, device: Device, name: str) -> Tensor | NDArray[Any]:
    """Any array, as NumPy's if it is in the CPU's memory."""
    if isinstance(array, Tensor | np.ndarray):
        return array
    if not hasattr(array, "__dlpack__"):
        return np.asarray(array)
    capsule = array.__dlpack__()  # It is only borrowed, so it frees the tensor itself.
    found = _DLTensor.from_address(_open_capsule(capsule, b"dltensor"))
    if found.kind not in _DLPACK_KINDS or found.lanes != 1 or found.bits % 8:
        raise Error(f"{name} has a DLPack dtype that dimex does not take")
    kind = _DLPACK_KINDS[found.kind]
    dtype = dtype_named(kind if kind == "bool" else f"{kind}{found.bits}")
    shape = tuple(found.shape[: found.rank])
    strides = tuple(found.strides[: found.rank]) if found.strides else dense_strides(shape)
    pointer, span = (found.data or 0) + found.byte_offset, _span(shape, strides)
    if found.device_type in _CUDA_MEMORY and device.backend == "cuda":
        return Tensor(device, pointer, dtype, shape, strides, capsule)
    if found.device_type not in _CPU_MEMORY:
        raise Error(f"{name} is on a device that {device.backend} cannot read")
    flat = in_memory(pointer + span.start * dtype.itemsize, len(span), dtype)
    return _view(flat, shape, strides).copy()
