"""Which of the optional calls for graphs, pools and kinds of memory a stack and a device have."""

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress

from zelit.harness.context import Context
from zelit.harness.level_zero import devices, imports
from zelit.harness.sycl import bridge

_PIDFD_OPEN, _PIDFD_GETFD = 434, 438


def questions(device: int, sycl_device: int, driver: int) -> dict[str, Callable[[], object]]:
    """By feature. The bridge has no entries for what its release lacks."""
    return {
        "graphs": lambda: bridge.make("has_graphs", sycl_device),
        "native-commands": lambda: bridge.has("native_command"),
        "async-malloc": lambda: bridge.has("has_pools") and bridge.make("has_pools", sycl_device),
        "graph-capture": lambda: devices.captures_graphs(driver, device),
        "host-import": lambda: imports.are_supported(driver),
        "ipc-memory": lambda: devices.has_ipc_memory(driver),
        "virtual-memory": lambda: devices.has_virtual_memory(driver, device),
        "sycl-ipc-memory": lambda: (
            bridge.make("has_ipc_memory", sycl_device) and _may_take_descriptors()
        ),
        "sycl-virtual-memory": lambda: bridge.make("has_virtual_memory", sycl_device),
    }


def try_native_recording(home: Context) -> None:
    """The trace then shows whether SYCL creates a native graph, in a way that the loader logs."""
    with suppress(bridge.SyclError):
        graph = bridge.make("new_graph", home.context.pointer, home.device.pointer, 1)
        bridge.call("release_graph", graph)


def _may_take_descriptors() -> bool:
    """SYCL's IPC needs pidfd_getfd, which old kernels lack and containers often forbid."""
    system_call = ctypes.CDLL(None).syscall
    return bool(system_call(_PIDFD_GETFD, system_call(_PIDFD_OPEN, os.getpid(), 0), 2, 0) >= 0)
