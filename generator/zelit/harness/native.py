"""The application's own Level Zero calls, each marked so that the ledger knows whose it is."""

import functools
from contextlib import suppress
from typing import Any

from zelit.harness import idleness
from zelit.trace import markers, watching
from zelit.ze.bindings import Loader, ZeError, constant, struct

FOREVER = 2**64 - 1


@functools.cache
def loader() -> Loader:
    return Loader()


def call(name: str, *arguments: Any) -> Any:
    with idleness.watched():
        return loader().call(name, *arguments)


def refused(call_name: str, *arguments: Any) -> Any:
    """Make a call that should fail. The ledger has its result. If it succeeds, give its output."""
    markers.write(markers.TRY, call_name)
    with suppress(ZeError):
        return call(call_name, *arguments)
    return None


def watch(topic: str) -> None:
    """Have the ledger show the calls of a topic from here on."""
    if topic not in watching.TOPICS:
        raise ValueError(f"the topics are {', '.join(watching.TOPICS)}, and {topic!r} is none")
    markers.write(markers.WATCH, topic)


def say(line: str) -> None:
    markers.write(markers.SAY, line)


def expect(call_name: str, name: str, by: str) -> None:
    """Name the object that a library is about to create on this thread."""
    markers.write(markers.CALL, f"{call_name} {name} {by}")


def check_name(name: str) -> None:
    if not name or name.split() != [name] or "#" in name or not name.isascii():
        raise ValueError(f"a name is one word of ASCII with no #, and {name!r} is not")


def create(call_name: str, name: str, *arguments: Any) -> int:
    check_name(name)
    expect(call_name, name, "app")
    return int(call(call_name, *arguments))


def destroy(call_name: str, name: str, *arguments: int) -> None:
    """The handle to destroy is the last argument."""
    markers.write(markers.CALL, f"{call_name} {name} app {arguments[-1]:#x}")
    call(call_name, *arguments)


def immediate_list(
    name: str, context: int, device: int, *, synchronous: bool, in_order: bool = False
) -> int:
    description = _compute_queue(device, synchronous=synchronous)
    if in_order:
        description.flags = constant("ZE_COMMAND_QUEUE_FLAG_IN_ORDER")
    return create("zeCommandListCreateImmediate", name, context, device, description)


def command_queue(name: str, context: int, device: int) -> int:
    description = _compute_queue(device, synchronous=False)
    return create("zeCommandQueueCreate", name, context, device, description)


def _compute_queue(device: int, *, synchronous: bool) -> Any:
    groups = loader().list("zeDeviceGetCommandQueueGroupProperties", device)
    compute = constant("ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE")
    return struct(
        "ze_command_queue_desc_t",
        ordinal=next(ordinal for ordinal, group in enumerate(groups) if group.flags & compute),
        mode=constant(f"ZE_COMMAND_QUEUE_MODE_{'' if synchronous else 'A'}SYNCHRONOUS"),
    )
