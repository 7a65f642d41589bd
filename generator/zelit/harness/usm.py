"""Unified shared memory, through dpctl."""

from collections.abc import Sequence
from typing import Any

import dpctl
import dpctl.memory

from zelit.harness import ledger, planting
from zelit.harness.application import Application
from zelit.harness.context import Context
from zelit.harness.kernels import Kernel
from zelit.harness.launch import common_layout
from zelit.harness.layout import Layout, to_array
from zelit.harness.sycl.bridge import usm_address
from zelit.harness.sycl.context import SyclContext, as_dpctl_queue
from zelit.harness.sycl.memory import Allocation
from zelit.harness.sycl.queue import Submitter
from zelit.harness.sycl.usm import UsmMemory, allocate, as_dpctl_memory, bytes_of, refusals

__all__ = ["alloc", "copy", "default_context", "import_", "run"]


def default_context(
    t: Application, name: str, devices: Sequence[int] = (0,), *, cached: bool = False
) -> Context:
    """The platform's, which has all of its devices and lasts until exit, for use on `devices`.

    `cached` takes it from dpctl's cache, as dpctl.SyclQueue(device) does.
    """
    members = [t.device(index) for index in devices]
    first = members[0].dpctl
    found = dpctl.SyclContext(first) if cached else first.sycl_platform.default_context
    return t.adopt(SyclContext.of_runtime(name, members, found))


def alloc(queue: Submitter, name: str, kind: str, values: Any) -> UsmMemory:
    """Have dpctl allocate host, shared or device memory for int32 `values`, between guards."""
    payload = to_array(values, "int32").ravel()
    layout = Layout.around(payload)
    memory = allocate(queue.queue_pointer, name, kind, layout.size)
    memory.copy_from_host(bytes_of(layout.guarded(payload)))
    return UsmMemory(queue.context, name, memory, layout)


def import_(allocation: Allocation, name: str, *, through: str = "queue") -> UsmMemory:
    """Show dpctl a native allocation, with its context's queue or with the context itself."""
    context, layout = allocation.sycl_context, allocation.layout
    if through not in ("queue", "context"):
        raise ValueError(f"through is queue or context, not {through!r}")
    owner = context.dpctl_queue if through == "queue" else context.dpctl
    memory = as_dpctl_memory(allocation.handle, layout, owner)
    place = "same" if usm_address(memory) == allocation.handle else "moved"
    ledger.say(f"import {name} {memory.get_usm_type()} bytes={memory.nbytes} pointer={place}")
    return UsmMemory(context, name, memory, layout, planting.faulty_owner(allocation, "keep"))


def run(queue: Submitter, kernel: Kernel, *arguments: Any) -> None:
    """Launch `kernel` over the payload, and wait. Its memory comes first, and then its scalars."""
    queue.submit_through_dpctl(kernel, arguments)
    queue.wait()


def copy(queue: Submitter, source: UsmMemory, target: UsmMemory) -> None:
    """Copy payload and guards on `queue`, and wait."""
    size = common_layout(source, target).size
    copier, operands = as_dpctl_queue(queue.queue_pointer), (target.dpctl, source.dpctl, size)
    with refusals(RuntimeError):
        copier.memcpy(*operands)
    queue.wait()
