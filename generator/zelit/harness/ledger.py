"""What the harness tells the ledger, by markers that it writes into the trace."""

from zelit.trace import markers


def say(line: str) -> None:
    markers.write(markers.SAY, line)


def watch(topic: str) -> None:
    """Have the ledger show the calls of a topic from here on."""
    if topic not in markers.TOPICS:
        raise ValueError(f"unknown topic {topic!r}: the topics are {', '.join(markers.TOPICS)}")
    markers.write(markers.WATCH, topic)


def expect(call_name: str, name: str, by: str = "app") -> None:
    """Name the object that this thread's next such call creates, and say who makes the call."""
    check_name(name)
    markers.write(markers.CALL, f"{call_name} {name} {by}")


def name_device(handle: int, name: str) -> None:
    markers.write(markers.NAME, f"{handle:#x} {name}")


def identify(kind: str, handle: int, name: str) -> None:
    """Have the ledger say which of the trace's objects a handle from get_native is."""
    markers.write(markers.NATIVE, f"{kind} {handle:#x} {name}")


def check_name(name: str) -> None:
    if not name or name.split() != [name] or "#" in name or not name.isascii():
        raise ValueError(f"a name is one word of ASCII with no #, and {name!r} is not")
