"""Host, shared and device allocations."""

from typing import Any

from zelit.errors import unknown
from zelit.harness import ledger
from zelit.harness.level_zero import calls
from zelit.harness.level_zero.devices import FREE_POLICIES
from zelit.harness.level_zero.objects import Context, Object
from zelit.ze.abi import ABI
from zelit.ze.bindings import ZeError, constant, struct

ALIGNMENT = 64

_KINDS = {
    number: name.removeprefix("ZE_MEMORY_TYPE_").lower()
    for name, number in ABI.enums["ze_memory_type_t"].items()
}


def request(
    context: Context,
    kind: str,
    size: int,
    alignment: int,
    device: int | None,
    *,
    relaxed: bool = False,
) -> tuple[str, list[Any]]:
    """The call that allocates memory of this kind, and its arguments.

    `relaxed` lets the size exceed the device's limit.
    """
    flags = constant("ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE")
    limits = struct("ze_relaxed_allocation_limits_exp_desc_t", flags=flags) if relaxed else None
    on_device = struct("ze_device_mem_alloc_desc_t", pNext=limits)
    on_host = struct("ze_host_mem_alloc_desc_t", pNext=limits if kind == "host" else None)
    arguments = {
        "host": [on_host, size, alignment],
        "shared": [on_device, on_host, size, alignment, device],
        "device": [on_device, size, alignment, device],
    }
    if kind not in arguments:
        raise unknown("kind of memory", kind, arguments)
    return f"zeMemAlloc{kind.title()}", [context.handle, *arguments[kind]]


def locate(context: Context, address: int) -> tuple[str, int | None]:
    """The kind of memory that the driver finds at `address`, and its device."""
    answer = struct("ze_memory_allocation_properties_t")
    device = calls.call("zeMemGetAllocProperties", context.handle, address, answer)
    return _KINDS.get(answer.type, hex(answer.type)), device


class Memory(Object):
    """An allocation, whose handle is its address."""

    DESTROY = "zeMemFree"

    def __init__(
        self,
        context: Context,
        name: str,
        kind: str,
        size: int,
        device: int | None,
        alignment: int = ALIGNMENT,
        *,
        relaxed: bool = False,
    ) -> None:
        call_name, arguments = request(context, kind, size, alignment, device, relaxed=relaxed)
        super().__init__(name, calls.create(call_name, name, *arguments))
        self.context, self.kind, self.size, self.device = context, kind, size, device

    @property
    def destroy_arguments(self) -> tuple[int, ...]:
        return (self.context.handle, self.handle)

    def require_ours(self) -> None:
        if not self.is_ours:
            raise RuntimeError(f"{self.name} was freed or transferred already")

    def free(self, policy: str | None = None) -> None:
        """With zeMemFree, or with zeMemFreeExt if there is a policy."""
        if policy is None:
            self.destroy()
            return
        self.require_ours()
        if policy not in FREE_POLICIES:
            raise unknown("free policy", policy, FREE_POLICIES)
        ledger.say(f"freeing {self.name} policy={policy}")
        how = struct("ze_memory_free_ext_desc_t", freePolicy=FREE_POLICIES[policy])
        self.is_ours = False
        calls.destroy("zeMemFreeExt", self.name, self.context.handle, how, self.handle)

    def exists(self) -> bool:
        """Whether the driver still has it."""
        # Not zeMemGetAllocProperties: Intel's driver answers that for all of a pool of its own.
        try:
            base, _ = calls.call("zeMemGetAddressRange", self.context.handle, self.handle)
        except ZeError:
            return False
        return bool(base == self.handle)

    def make_resident(self, context: Context, device: int) -> None:
        calls.call("zeContextMakeMemoryResident", context.handle, device, self.handle, self.size)
