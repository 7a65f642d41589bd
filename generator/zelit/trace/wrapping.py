"""Which native objects a case still holds a SYCL handle to, by the lines that it says."""

import re

_NEW_HANDLE = re.compile(r"(wrap|share|slice) (\S+) as=(\S+)")


class Wrapping:
    def __init__(self) -> None:
        self._memory: dict[str, str] = {}  # by live handle

    def hear(self, line: str) -> None:
        if made := _NEW_HANDLE.match(line):
            verb, source, handle = made.groups()
            self._memory[handle] = source if verb == "wrap" else self._memory.get(source, "")
        elif line.startswith(("release ", "unwrap ")):
            self._memory.pop(line.partition(" ")[2], None)

    def handle_to(self, memory: str) -> str | None:
        return next((handle for handle, name in self._memory.items() if name == memory), None)
