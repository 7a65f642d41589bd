"""Contexts. Each has a queue of its own, so a step that takes a queue takes a context too."""

from dataclasses import dataclass
from typing import Literal

from zelit.program.model import Model
from zelit.program.objects import Context, Native
from zelit.program.step import Ownership, Step, require
from zelit.program.steps.devices import MadeDevice
from zelit.program.steps.queues import KINDS, Queue
from zelit.trace import records
from zelit.trace.records import Said, wildcard

_NUMBERED = f"context#{wildcard('[0-9]+')}"


class Group(Context):
    """A context whose residency the ledger shows."""


@dataclass(frozen=True)
class CreateContext(Step):
    """`zeContextCreate` and `make_context`, on a device or a made device's name, and `also` on
    others. With no `ownership` the harness keeps it. Its own queue is dpctl's, or a native one."""

    SYCL = None
    name: str
    device: int | str = 0
    ownership: Ownership | None = None
    also: tuple[int, ...] = ()
    queue: Literal["sycl", "command-queue", "immediate-list"] = "sycl"

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        device = self.device
        first = model.get(device, MadeDevice).device.index if isinstance(device, str) else device
        _check_devices(model, (first, *self.also))
        is_plain = not (self.ownership or self.also) and self.queue == "sycl"
        require(model.has_sycl or is_plain, "without SYCL a context has only a name and a device")

    def apply(self, model: Model) -> None:
        if isinstance(self.device, str):
            first = model.get(self.device, MadeDevice).device
        else:
            first = model.use_device(self.device)
        is_second = bool(model.alive(Context))
        devices = [first, *map(model.use_device, self.also)]
        context = model.add(Context(self.name, devices, ownership=self.ownership))
        rule = "S13" if model.has_sycl else "Z12" if is_second else "A03"
        model.expect.now(records.Create(self.name, "context", by="app"), rule)
        if self.queue == "command-queue":
            model.features.add("v1")  # as for MakeQueue
        if self.queue != "sycl":
            commands = Native(f"{self.name}.queue", KINDS[self.queue], context, "harness")
            context.native_queue = commands
            model.expect.now(records.Create(commands.name, commands.kind, self.name, "app"), "S15")


@dataclass(frozen=True)
class NewContext(Step):
    """Has the runtime make a context, and takes its native one with `get_native`."""

    name: str
    device: int = 0

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.check_device(self.device)
        _check_only_one(model)

    def apply(self, model: Model) -> None:
        model.add(Context(self.name, [model.use_device(self.device)], "runtime"))
        by = wildcard("runtime|driver")
        model.expect.now(records.Native(self.name, _NUMBERED, "context", by=by), "S06")


@dataclass(frozen=True)
class DefaultContext(Step):
    """Takes the platform's default context, from dpctl's cache if `cached`."""

    name: str
    cached: bool = False

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        _check_only_one(model)

    def apply(self, model: Model) -> None:
        model.add(Context(self.name, [model.use_device(0)], "runtime"))
        model.expect.now(records.Native(self.name, _NUMBERED, "context"), "S06")


@dataclass(frozen=True)
class CreateGroup(Step):
    """Makes a context of these devices, with a queue on each: `on0` on device 0. The ledger then
    shows what is made resident."""

    name: str
    devices: tuple[int, ...] = (0, 1)
    made_by: Literal["app", "runtime", "platform"] = "app"

    @property
    def queues(self) -> tuple[str, ...]:
        return tuple(f"on{device}" for device in self.devices)

    def check(self, model: Model) -> None:
        for name in (self.name, *self.queues):
            model.check_name(name)
        require(self.name not in self.queues, f"{self.name} is the name of one of its queues")
        _check_devices(model, self.devices)
        if self.made_by != "app":
            _check_only_one(model)

    def apply(self, model: Model) -> None:
        devices = [model.use_device(index) for index in self.devices]
        group = model.add(Group(self.name, devices, "app" if self.made_by == "app" else "runtime"))
        for name, device in zip(self.queues, devices, strict=True):
            model.add(Queue.of_the_runtime(name, group, device))
        model.accounts_for_all = True
        if self.made_by == "app":
            rule = "S13"
            model.expect.now(records.Create(self.name, "context", by="app"), rule)
        else:
            rule = "A05"
            model.expect.now(records.Native(self.name, _NUMBERED, "context"), rule)
        listed = " ".join(device.name for device in sorted(devices))
        # The default context has every device of the platform, so there may be more.
        whose = "" if self.made_by == "platform" else f" of={self.name}"
        model.expect.now(Said(f"devices {listed}{whose}"), rule)


@dataclass(frozen=True)
class EnablePeerAccess(Step):
    """Lets one queue's device reach the memory of another's."""

    queue: str
    peer: str

    def check(self, model: Model) -> None:
        queue, peer = model.get(self.queue, Queue), model.get(self.peer, Queue)
        require(queue.context is peer.context, "the two queues are in different contexts")
        require(queue.device != peer.device, "the two queues are on the same device")
        require((queue.device, peer.device) not in queue.context.peers, "it is enabled already")

    def apply(self, model: Model) -> None:
        queue, peer = model.get(self.queue, Queue), model.get(self.peer, Queue)
        queue.context.peers.add((queue.device, peer.device))
        model.features.add("peer-access")


def _check_devices(model: Model, devices: tuple[int, ...]) -> None:
    model.check_device(*devices)
    require(0 < len(devices) == len(set(devices)), "a context has one device or more, each once")


def _check_only_one(model: Model) -> None:
    require(
        all(each.kind != "context" or each.made_by == "app" for each in model.natives),
        "a program has one context of the runtime's at most, since two can be the same native one",
    )
