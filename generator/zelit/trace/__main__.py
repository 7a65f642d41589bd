"""The filters in a case's RUN lines.

python -m zelit.trace [--save FILE]    a trace in, its ledger out; FILE keeps the raw trace
python -m zelit.trace --plain FILE     that raw trace again, as text that filecheck is safe on
"""

# ruff: noqa: PTH123 (this may start once for each case, and pathlib is slow to import)

import os
import sys
from collections.abc import Iterable, Iterator

from zelit.trace import dialects
from zelit.trace.ledger import Ledger


def _saved(chunks: Iterable[bytes], path: str) -> Iterator[bytes]:
    # At once, so that a case that is killed at its timeout leaves its last call behind.
    with open(path, "wb") as file:
        for chunk in chunks:
            file.write(chunk)
            file.flush()
            yield chunk


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    begun: list[bytes] = []
    for chunk in chunks:
        *ended, rest = chunk.split(b"\n")
        if ended:
            ended[0] = b"".join([*begun, ended[0]])
            begun.clear()
            yield from ended
        begun.append(rest)
    if last := b"".join(begun):
        yield last


def main(arguments: list[str], chunks: Iterable[bytes], ledger: Ledger) -> int:
    """`chunks` are the trace, in the pieces that it arrives in. A new `ledger` reads them."""
    try:
        match arguments:
            case []:
                lines = ledger.read(_lines(chunks))
            case ["--save", path]:
                lines = ledger.read(_lines(_saved(chunks, path)))
            case ["--plain", path]:
                with open(path, "rb") as file:
                    lines = map(dialects.plain, file.read().splitlines())
            case _:
                print(__doc__, file=sys.stderr)
                return 2
        sys.stdout.write("".join(f"{line}\n" for line in lines))
    except OSError as error:
        print(f"zelit: error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:], iter(lambda: os.read(0, 1 << 16), b""), Ledger()))
