"""Tying USM that the runtime gave out to the allocation that holds it: its own, or a slab."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from zelit.trace.events import Marker
from zelit.trace.objects import Object, Objects


class _Tenant:
    def __init__(self, name: str, start: int, size: int, holder: Object) -> None:
        self.name = name
        self.start, self.end = start, start + size
        self.holder = holder
        self.handles = {name}
        # The lines between which its last handle went.
        self.release_at: int | None = None
        self.released_at: int | None = None

    @property
    def fate(self) -> str:
        holder = self.holder
        if not holder.destroyed_by:
            return "live"
        freed = f"{holder.place} by={holder.destroyed_by}"
        if self.release_at is None or holder.destroyed_at < self.release_at:
            return f"freed-early{freed}"
        is_late = self.released_at is not None and holder.destroyed_at > self.released_at
        return f"freed{freed} when={'later' if is_late else 'released'}"


class Tenancy:
    def __init__(self, objects: Objects, devices: Mapping[int | None, str]) -> None:
        self._objects = objects
        self._devices = devices
        self._tenants: list[_Tenant] = []
        self._by_handle: dict[str, _Tenant] = {}

    def marked(self, marker: Marker) -> str | None:
        match marker.text.split():
            case ["given", name, pointer, size]:
                with suppress(ValueError):
                    return self._give(name, int(pointer, 16), int(size))
            case ["share", name, other]:
                if tenant := self._by_handle.get(name):
                    tenant.handles.add(other)
                    self._by_handle[other] = tenant
                return f"share {name} as={other}"
            case ["release", name]:
                if tenant := self._by_handle.get(name):
                    tenant.handles.discard(name)
                    tenant.release_at = None if tenant.handles else marker.line
                return f"release {name}"
            case ["released", name]:
                if tenant := self._by_handle.pop(name, None):
                    tenant.released_at = marker.line
                return f"released {name}"
        return None

    def accounts(self) -> Iterator[str]:
        for tenant in self._tenants:
            yield f"account {tenant.name} {tenant.fate}"

    def _give(self, name: str, start: int, size: int) -> str:
        holder = self._objects.holding(start)
        if holder is None or not holder.holds(start + size - 1):
            return f"usm {name} lies in no one allocation"
        tenant = _Tenant(name, start, size, holder)
        for other in self._by_handle.values():
            if other.holder is holder and other.start < tenant.end and tenant.start < other.end:
                return f"usm {name} overlaps {other.name}"
        self._tenants.append(tenant)
        self._by_handle[name] = tenant
        kind = (holder.call or "").removeprefix("zeMemAlloc").lower()
        device = f" on={self._devices.get(holder.device, 'unknown')}" if holder.device else ""
        return f"usm {name} {kind}{holder.place}{device} within={holder.name}"
