"""The application's own Level Zero calls, marked so that the ledger knows whose they are."""

import functools
from contextlib import suppress
from typing import Any

from zelit.harness import idleness, ledger
from zelit.trace import markers
from zelit.ze.bindings import Loader, ZeError, struct

FOREVER = 2**64 - 1


@functools.cache
def loader() -> Loader:
    return Loader()


def call(name: str, *arguments: Any) -> Any:
    with idleness.watched():
        return loader().call(name, *arguments)


def query(call_name: str, handle: int, struct_name: str, **fields: Any) -> Any:
    answer = struct(struct_name, **fields)
    call(call_name, handle, answer)
    return answer


def attempt(call_name: str, *arguments: Any) -> Any:
    """Make a call that may be refused. The ledger has its result; a refusal gives None."""
    markers.write(markers.TRY, call_name)
    with suppress(ZeError):
        return call(call_name, *arguments)
    return None


def create(call_name: str, name: str, *arguments: Any) -> Any:
    ledger.expect(call_name, name)
    return call(call_name, *arguments)


def destroy(call_name: str, name: str, *arguments: Any, handle: int | None = None) -> None:
    """The handle to destroy is the last argument, unless it is given."""
    markers.write(markers.CALL, f"{call_name} {name} app {handle or arguments[-1]:#x}")
    call(call_name, *arguments)
