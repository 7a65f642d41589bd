"""SYCL, through dpctl alone: the bridge would need a compiler."""

import re
import sys
from pathlib import Path
from typing import Any

import dpctl
import dpctl.memory
import dpctl.program
import dpctl.utils

from zelit.harness import kernels
from zelit.harness.probe import api, libraries, plan
from zelit.harness.probe.plan import Request, UnsupportedError


class SyclApi:
    def __init__(self, asked: Request) -> None:
        self._peer_access = asked.peer_access
        groups: dict[Any, list[Any]] = {}
        for device in dpctl.get_devices(backend="level_zero", device_type="gpu"):
            groups.setdefault(device.sycl_platform, []).append(device)
        self.groups = list(groups.values())
        self._platform = next(iter(groups), None)

    def describe(self) -> dict[str, Any]:
        facts = {"dpctl": dpctl.__version__, "release": _release()}
        if self._platform is not None:
            facts["adapter"] = plan.V2 if self._platform.name.endswith("V2") else plan.V1
        return facts

    def open(self, devices: list[Any]) -> list["SyclGpu"]:
        context = dpctl.SyclContext(devices)  # from a list: a lone device gives a cached one
        return [SyclGpu(dpctl.SyclQueue(context, each), self._peer_access) for each in devices]

    def close(self) -> None:
        self.groups.clear()


class SyclGpu:
    def __init__(self, queue: Any, peer_access: bool) -> None:
        self._queue, self.device, self._peer_access = queue, queue.sycl_device, peer_access

    def allocate(self, size: int) -> Any:
        return dpctl.memory.MemoryUSMDevice(size, queue=self._queue)

    def write(self, memory: Any, data: bytes) -> None:
        memory.copy_from_host(bytearray(data))

    def read(self, memory: Any, size: int) -> bytes:
        return bytes(memory.copy_to_host()[:size])

    def copy(self, target: Any, source: Any, size: int) -> None:
        self._queue.memcpy(target, source, size)

    def affine(self, memory: Any, count: int, scale: int, shift: int) -> None:
        program = dpctl.program.create_program_from_spirv(self._queue, kernels.affine.spirv())
        arguments = api.affine_arguments(memory, count, scale, shift)
        self._queue.submit(program.get_sycl_kernel(kernels.affine.name), arguments, [count]).wait()

    def reaches(self, peer: "SyclGpu") -> bool:
        if not hasattr(self.device, "can_access_peer"):
            return self._peer_access
        return bool(self.device.can_access_peer(peer.device))

    def free_memory(self) -> int:
        free = dpctl.utils.intel_device_info(self.device).get("free_memory")
        if free is None:
            raise UnsupportedError("the runtime doesn't report free memory")
        return int(free)

    def free_memory_cap(self) -> int | None:
        """UR gives no more than the global size, which the driver sets below the card's."""
        return int(self.device.global_mem_size)


def _release() -> str | None:
    """libsycl's own number is its ABI's, so ask the package or the folder that it came in."""
    for library in map(Path, libraries.loaded()):
        if library.name.startswith("libsycl.so"):
            prefix, python = library.parents[1], "python{}.{}".format(*sys.version_info)
            records = [
                *prefix.glob(f"lib/{python}/site-packages/intel_sycl_rt-*"),
                *prefix.glob("conda-meta/intel-sycl-rt-*"),
                prefix,
            ]
            found = re.search(r"20\d\d(\.\d+)+", " ".join(path.name for path in records))
            return found[0] if found else None
    return None
