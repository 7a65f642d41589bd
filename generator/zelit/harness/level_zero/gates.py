"""Work of the application's that waits at a gate, and must hold up nothing of the runtime's.

Lists with the same ordinal and index can share one command stream. A runtime that forgot to wait
for gated work would then queue behind it all the same, and its fault would not show.
"""

import threading
from contextlib import ExitStack

from zelit.harness.level_zero.commands import CommandList
from zelit.harness.level_zero.event import Event
from zelit.harness.level_zero.objects import Context

_PATIENCE = 2  # seconds for an empty barrier, on a busy machine too


def gated_list(context: Context, name: str, device: int) -> CommandList:
    """It has low priority, for which Intel's driver keeps a command stream apart."""
    return context.adopt(CommandList.immediate(context, name, device, low_priority=True))


def are_independent(driver: int, device: int) -> bool:
    """Whether an ordinary list goes on while a gated one waits. No specification promises that."""
    with ExitStack() as cleanup:
        context = Context.create("gates", driver, cleanup)
        gate, passed = (context.adopt(Event(context, name)) for name in ("gate", "passed"))
        gated = gated_list(context, "gated", device)
        ordinary = context.adopt(CommandList.immediate(context, "ordinary", device))
        cleanup.callback(gated.wait)
        cleanup.callback(ordinary.wait)
        # From a thread, since a driver may block in the append itself.
        opener = threading.Timer(_PATIENCE, gate.open)
        opener.start()
        try:
            gated.append("zeCommandListAppendBarrier", after=gate)
            ordinary.append("zeCommandListAppendBarrier", signal=passed)
            passed.wait()
        finally:
            opener.cancel()
            opener.join()
            if is_shut := not gate.signals_within(0):
                gate.open()
        return is_shut
