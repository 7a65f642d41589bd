"""The features that REQUIRES and baselines can name. docs/running.md says when each is present."""

import re
from collections.abc import Iterable, Iterator

from zelit.devices import device

TRACE_VALUES, TWO_DEVICES, ASYNC_SUBMIT = "trace-values", "two-devices", "async-submit"
PROFILE, NUMBA_DPEX = "profile", "numba-dpex"
REPEATED = "repeated"  # a race or a hang requires it, and may pass whatever the baseline says
IMAGES, SUB_DEVICES, PEER_ACCESS = "images", "sub-devices", "peer-access"
MEMORY_MODULES, FREE_MEMORY = "memory-modules", "free-memory"
INDEPENDENT_GATES = "independent-gates"
RELAXED_LIMITS, LARGE_MEMORY, LIMIT_4GIB = "relaxed-limits", "large-memory", "limit-4gib"
LIMIT_PAST_HOST = "limit-past-host"
FREE_POLICIES = ("immediate-free", "blocking-free", "deferred-free")
GRAPHS, NATIVE_RECORDING = "graphs", "native-recording"
# Optional calls, each with what it takes to have them.
EXTENSIONS = {
    GRAPHS: "a device with SYCL's aspect for graphs, and a runtime of 2025.2 or later: see "
    "replay-races in docs/findings.md",
    NATIVE_RECORDING: "adapter v2 of 2026.1 or later, and the feature graph-capture",
    "native-commands": "a runtime of 2025.3 or later",
    "async-malloc": "a runtime of 2025.3 or later",
    "ipc-memory": "a driver that advertises IPC for memory",
    "virtual-memory": "a driver with zeVirtualMemQueryPageSize",
    "sycl-ipc-memory": "a runtime of 2026.0 or later, and a system that allows pidfd_getfd",
    "sycl-virtual-memory": "a runtime of 2025.0 or later, and a device with its aspect",
    "graph-capture": "ZE_extension_record_replay_graph in the loader, the driver and the device",
    "host-import": "a driver with zexDriverImportExternalPointer",
}

OBSERVED = (
    *("host-usm", "device-usm", "shared-usm", "fp64", "integrated", "discrete"),
    *("v1", "v2", *device.BACKENDS, TWO_DEVICES, TRACE_VALUES, ASYNC_SUBMIT),
    *(IMAGES, SUB_DEVICES, PEER_ACCESS, *FREE_POLICIES, MEMORY_MODULES, FREE_MEMORY),
    INDEPENDENT_GATES,
    *(RELAXED_LIMITS, LARGE_MEMORY, LIMIT_4GIB, LIMIT_PAST_HOST),
    *EXTENSIONS,
)
# A case that lacks only these applies to the device, and couldn't be tested on it.
OF_THE_SET_UP = (PROFILE, TRACE_VALUES, ASYNC_SUBMIT, MEMORY_MODULES, FREE_MEMORY)
ALL = (*OBSERVED, PROFILE, NUMBA_DPEX, REPEATED)


def is_race(requires: Iterable[str]) -> bool:
    """Whether these lit expressions name `repeated`, alone or as an alternative."""
    return REPEATED in re.split(r"[, ]+", " ".join(requires))


def strangers(expression: str, known: tuple[str, ...]) -> Iterator[str]:
    """The names in a lit expression that no set-up ever has, and that lit would call false."""
    for name in re.findall(r"[^\s,()!&|]+", re.sub(r"\S*\{\{.*?\}\}\S*", "", expression)):
        if name not in (*known, "true") and not re.fullmatch(r"pci-[0-9a-f]{4}", name):
            yield name
