"""Calling the bridge (tools/bridge/). Pointers and sizes are plain integers here."""

import ctypes
import functools
import os
from collections.abc import Sequence
from typing import Any

from zelit.harness import idleness

# The numbers are shared with tools/bridge/bridge.hpp.
_OWNERSHIPS = {"default": 0, "keep": 1, "transfer": 2}
KEEP = _OWNERSHIPS["keep"]

# sycl::errc, in order.
_CODES = (
    *("success", "runtime", "kernel", "accessor", "nd_range", "event", "kernel_argument", "build"),
    *("invalid", "memory_allocation", "platform", "profiling", "feature_not_supported"),
    *("kernel_not_supported", "backend_mismatch"),
)


class SyclError(Exception):
    """The SYCL runtime threw."""

    call = ""
    code: str | None = None  # None if what it threw was no sycl::exception


class Argument(ctypes.Structure):
    """A kernel's argument. The layout is shared with tools/bridge/launch.hpp."""

    _fields_ = (
        ("buffer", ctypes.c_void_p),
        ("first", ctypes.c_size_t),
        ("rows", ctypes.c_size_t),
        ("address", ctypes.c_void_p),
        ("access", ctypes.c_int),
        ("size", ctypes.c_uint32),
        ("bits", ctypes.c_uint64),
    )


class Submission(ctypes.Structure):
    """Where work goes, and its events. The layout is shared with tools/bridge/submit.hpp."""

    _fields_ = (
        ("queue", ctypes.c_void_p),
        ("after", ctypes.POINTER(ctypes.c_size_t)),
        ("after_count", ctypes.c_size_t),
        ("done", ctypes.POINTER(ctypes.c_void_p)),
    )


class Span(ctypes.Structure):
    """Elements of a buffer or of USM. The layout is shared with tools/bridge/spans.hpp."""

    _fields_ = (
        ("buffer", ctypes.c_void_p),
        ("address", ctypes.c_void_p),
        ("first", ctypes.c_size_t),
        ("count", ctypes.c_size_t),
    )


def call(name: str, *arguments: Any) -> None:
    function = entry(name)
    converted = list(map(_to_c, arguments))
    with idleness.watched():
        thrown = function(*converted)
    if thrown is not None:
        # In a local, the error would form a cycle with this frame, and keep SYCL objects alive.
        raise _error(name, thrown.decode(errors="replace"))


@functools.cache
def entry(name: str) -> Any:
    function = getattr(library(), f"zelit_{name}")
    function.restype = ctypes.c_char_p
    return function


def has(name: str) -> bool:
    return hasattr(library(), f"zelit_{name}")


def make(name: str, *arguments: Any) -> int:
    """Call a function whose last parameter receives a pointer or a handle, and return that."""
    out = ctypes.c_void_p()
    call(name, *arguments, ctypes.byref(out))
    return out.value or 0


def ownership(name: str) -> int:
    if name not in _OWNERSHIPS:
        raise ValueError(f"ownership is keep, transfer or default, not {name!r}")
    return _OWNERSHIPS[name]


def arguments(values: Sequence[Any]) -> ctypes.Array[Argument]:
    """A kernel's, from ctypes values, dpctl's memory, and buffers that are `Argument`s."""
    return (Argument * len(values))(*map(_argument, values))


def usm_address(dpctl_memory: Any) -> int:
    return int(dpctl_memory.__sycl_usm_array_interface__["data"][0])


def sizes(values: Sequence[int]) -> ctypes.Array[ctypes.c_size_t]:
    return (ctypes.c_size_t * len(values))(*values)


def capsule(pointer: int, name: bytes) -> object:
    """What dpctl takes a sycl:: object from. It copies the object; `name` must stay alive."""
    prototype = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
    )
    return prototype(("PyCapsule_New", ctypes.pythonapi))(pointer, name, None)


def _to_c(value: Any) -> Any:
    if isinstance(value, ctypes.Structure):
        return ctypes.byref(value)
    # On x86-64 every integer argument takes a 64-bit slot, so one conversion serves them all.
    return ctypes.c_size_t(value) if isinstance(value, int) else value


def _argument(value: Any) -> Argument:
    if isinstance(value, Argument):
        return value
    if isinstance(value, ctypes.c_void_p):
        return Argument(address=value)
    if hasattr(value, "__sycl_usm_array_interface__"):
        return Argument(address=usm_address(value))
    return Argument(size=ctypes.sizeof(value), bits=int.from_bytes(bytes(value), "little"))


def _error(name: str, text: str) -> SyclError:
    error, code = SyclError(f"{name}: {text}"), ctypes.c_int()
    entry("thrown_code")(ctypes.byref(code))
    error.call, error.code = name, dict(enumerate(_CODES)).get(code.value)
    return error


@functools.cache
def library() -> ctypes.CDLL:
    if "ZELIT_BRIDGE" not in os.environ:
        raise RuntimeError("no stack is selected: run this under `zelit exec` or lit")
    return ctypes.CDLL(os.environ["ZELIT_BRIDGE"])
