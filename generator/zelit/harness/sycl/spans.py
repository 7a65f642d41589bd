"""The operands of work that needs no kernel: copies, fills and host tasks."""

from zelit.harness.guarded import GuardedMemory
from zelit.harness.host_array import HostArray
from zelit.harness.sycl import bridge
from zelit.harness.sycl.buffer import Buffer, Rows
from zelit.harness.sycl.usm import UsmMemory

Spanned = Buffer | Rows | GuardedMemory | UsmMemory | HostArray


def span(operand: Spanned) -> bridge.Span:
    """Its payload."""
    if isinstance(operand, Buffer | Rows):
        return operand.span()
    layout = operand.layout
    layout.require_flat_int32(operand.name)
    return bridge.Span(address=operand.payload_address, count=layout.shape[0])


def require_on_host(user: str, *operands: Spanned) -> None:
    for each in operands:
        if not isinstance(each, Buffer | Rows) and each.kind == "device":
            raise ValueError(
                f"{user} takes memory that the host can reach, and {each.name} is on a device"
            )
