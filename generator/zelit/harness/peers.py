"""Contexts of several devices. The functions in `__all__` are public."""

from collections.abc import Sequence

from zelit.harness import bridge, native, usm
from zelit.harness.application import Application
from zelit.harness.context import Context
from zelit.harness.queue import Queue

__all__ = ["context", "enable_access", "queues"]


def context(
    t: Application, name: str, devices: Sequence[int] = (0, 1), *, made_by: str = "runtime"
) -> Context:
    """The ledger gets the devices that SYCL says it has, and from here on what is made resident."""
    if not devices or len(set(devices)) < len(devices):
        raise ValueError(f"a context has one device or more, all different; not {list(devices)}")
    native.watch("residency")
    if made_by == "platform":
        made = usm.default_context(t, name, devices)
    else:
        made = t.context(name, devices[0], also=devices[1:], made_by=made_by)
    listed = sorted(t._devices.index(device) for device in made._sycl.get_devices())
    native.say(f"devices {' '.join(t.device(index).name for index in listed)} of={name}")
    return made


def queues(context: Context) -> list[Queue]:
    """A queue on each device, in the order that the context was given them."""
    return [context.new_queue(f"on-{device.name}", device=device) for device in context._devices]


def enable_access(queue: Queue, peer: Queue) -> None:
    """Let one queue's device reach the memory of the other's, which a direct copy needs."""
    bridge.call("enable_peer_access", queue._live, peer._live)
