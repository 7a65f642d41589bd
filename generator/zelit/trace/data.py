"""How a ledger line spells an array, for the harness that prints it and the model alike."""

import zlib
from collections.abc import Sequence

SHOWN = 16


def spell(head: Sequence[float], count: int, content: bytes) -> str:
    """`head` is the first SHOWN elements of `count`. Longer arrays carry a checksum of them all."""
    if count <= SHOWN:
        return f"[{', '.join(map(str, head))}]"
    return f"[{', '.join(map(str, head[:4]))}, ... {count} in all, crc32 {zlib.crc32(content):08x}]"
