"""Live and peak memory for each device, as it is reported."""

from collections.abc import Iterator

from zelit.explain.explanation import Memory, counted, size
from zelit.explain.rank import Rank
from zelit.trace.calls import MEMORY


def of(rank: Rank) -> Iterator[Memory]:
    """By the driver's allocations, so with all that the runtime's pools hold. Else by SYCL's."""
    for process in [each for each in rank.witnesses if each.has_values] or [rank.runtime.process]:
        for device, usage in () if process.has_gaps else process.usage.by_device.items():
            name, growth = hex(device) if device else "host", usage.growth(process.usage.work)
            figures = (usage.live, usage.peak, usage.peak_line)
            yield Memory(name, *figures, growth, rank.name, process.pid or None)


def notes(memory: Memory) -> Iterator[str]:
    if growth := memory.growth:
        place = "the host" if memory.device == "host" else f"device {memory.device}"
        usual = f" of {size(growth.bytes_each)} each" if growth.bytes_each else ""
        yield (
            f"Memory on {place} grew steadily, by {size(growth.bytes)}: from line {growth.line} to "
            f"line {growth.last_line}, {counted(growth.count, MEMORY)}{usual} were made and kept. "
            "If each round of the program keeps one, a long run will run out of memory."
        )
