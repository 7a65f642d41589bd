"""Which of the optional calls for graphs, pools and host memory a stack and a device have."""

from collections.abc import Callable
from contextlib import suppress

from zelit.harness.context import Context
from zelit.harness.level_zero import devices, imports
from zelit.harness.sycl import bridge


def questions(device: int, sycl_device: int, driver: int) -> dict[str, Callable[[], object]]:
    """By feature. The bridge has no entries for what its release lacks."""
    return {
        "graphs": lambda: bridge.make("has_graphs", sycl_device),
        "native-commands": lambda: bridge.has("native_command"),
        "async-malloc": lambda: bridge.has("has_pools") and bridge.make("has_pools", sycl_device),
        "graph-capture": lambda: devices.captures_graphs(driver, device),
        "host-import": lambda: imports.are_supported(driver),
    }


def try_native_recording(home: Context) -> None:
    """The trace then shows whether SYCL creates a native graph, in a way that the loader logs."""
    with suppress(bridge.SyclError):
        graph = bridge.make("new_graph", home.context.pointer, home.device.pointer, 1)
        bridge.call("release_graph", graph)
