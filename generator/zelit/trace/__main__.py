"""The filters in a case's RUN lines.

python -m zelit.trace [--save FILE]    a trace in, its ledger out; FILE keeps the raw trace
python -m zelit.trace --plain FILE     that raw trace again, as text that filecheck is safe on
"""

# ruff: noqa: PTH123 (this starts once for each case, and pathlib is slow to import)

import sys
from collections.abc import Iterable, Iterator

from zelit.trace import dialects
from zelit.trace.ledger import Ledger


def _saved(trace: Iterable[bytes], path: str) -> Iterator[bytes]:
    # Unbuffered, so that a case that is killed at its timeout leaves its last call behind.
    with open(path, "wb", buffering=0) as file:
        for line in trace:
            file.write(line)
            yield line


def main(arguments: list[str]) -> int:
    match arguments:
        case []:
            lines = Ledger().read(sys.stdin.buffer)
        case ["--save", path]:
            lines = Ledger().read(_saved(sys.stdin.buffer, path))
        case ["--plain", path]:
            with open(path, "rb") as file:
                lines = map(dialects.plain, file.read().splitlines())
        case _:
            print(__doc__, file=sys.stderr)
            return 2
    sys.stdout.write("".join(f"{line}\n" for line in lines))
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except OSError as error:
        print(f"zelit: error: {error}", file=sys.stderr)
        sys.exit(2)
