"""What a run's record says of the set-up, and whether two records are of the same one."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from zelit import stored
from zelit.devices import host
from zelit.devices.device import REFERENCE
from zelit.errors import ZelitError
from zelit.runner.record import Adapter, Device, Devices, Host, Record, Stack
from zelit.stacks.environment import Environment
from zelit.stacks.observation import Observation

_FIELDS = ("simulated", "selection", "host", "device", "stack")


def this_host() -> Host:
    return stored.convert(host.describe(), Host)


def described(record: Record, observed: Sequence[tuple[Environment, Observation]]) -> Record:
    """The record, with the set-up that was observed under each adapter."""
    environment, first = observed[0]
    selection = environment.selection.options()
    if len(observed) > 1:
        del selection["adapter"]
    libraries = sorted({Path(path) for _, each in observed for path in each.libraries})
    stack = Stack(
        name=environment.stack.name,
        release=environment.stack.release,
        dpctl=first.dpctl,
        loader=first.loader,
        adapters={
            each.adapter: Adapter(
                each.platform, sorted(each.features), each.libraries, each.variables
            )
            for _, each in observed
        },
        # A build keeps its path and version when it is rebuilt. The OpenCL runtime is pinned.
        digests={path.name: _digest(path) for path in libraries if "intelocl" not in path.name},
        replaced={name: str(file) for name, file in environment.stack.replaced.items()},
    )
    devices = stored.convert(first.devices, list[Device])
    return replace(
        record,
        simulated=first.simulated or not environment.device.backend.is_physical,
        selection=selection,
        host=this_host(),
        device=Devices(environment.device.name, devices, first.driver_release),
        stack=stack,
    )


def changes(old: Record, new: Record) -> list[str]:
    """The fields of the set-up that differ, each by its path in run.json."""
    return list(_changes(_tested(old), _tested(new)))


def _tested(record: Record) -> dict[str, Any]:
    """The set-up without zelit's own builds, so that an upgrade of zelit is no change."""
    own = ["libzelit_bridge", "libzelit_card"]
    if record.device and record.device.name.startswith(REFERENCE.name):
        own.append("libzelit_refdev")

    def is_own(item: object) -> bool:
        return isinstance(item, str) and Path(item).name.startswith(tuple(own))

    def without(value: Any) -> Any:
        if isinstance(value, dict):
            return {k: without(v) for k, v in value.items() if not (is_own(k) or is_own(v))}
        return [each for each in value if not is_own(each)] if isinstance(value, list) else value

    fields = asdict(replace(record, tests=[]))
    return {name: fields[name] for name in _FIELDS} | {"stack": without(fields["stack"])}


def _changes(old: dict[str, Any], new: dict[str, Any], where: str = "") -> Iterable[str]:
    for key in new | old:
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from _changes(before, after, f"{where}{key}.")
        elif not _is_as_before(key, before, after):
            yield f"{where}{key}"


def _is_as_before(key: str, before: Any, after: Any) -> bool:
    if not (isinstance(before, list) and isinstance(after, list)):
        return bool(before == after)
    if key == "features":  # a later zelit asks the same device about more of them
        return all(feature in after for feature in before)
    if key == "devices" and len(before) == len(after):
        return not any(any(_changes(*pair, key)) for pair in zip(before, after, strict=True))
    return before == after


def _digest(library: Path) -> str:
    try:
        with library.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:12]
    except OSError as error:
        raise ZelitError(f"can't read {library}: {error.strerror}") from error
