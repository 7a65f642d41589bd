import io
import json
from pathlib import Path

import pytest

from zelit.explain import rendering
from zelit.explain.reading import explain


class Written:
    """A log in the loader's format, written by a test. Each method returns the log."""

    def __init__(self):
        self.lines = []
        self._pid = ""

    def process(self, pid):
        """The lines from here on are this process's."""
        self._pid = f"[pid: {pid}] "
        return self

    def say(self, *lines):
        self.lines += lines
        return self

    def enter(self, call, thread=1):
        return self._log(thread, f"{call}(names)")

    def leave(self, call, result="SUCCESS", thread=1, **arguments):
        values = ", ".join(
            f"{name}={value if name == 'size' or isinstance(value, str) else hex(value)}"
            for name, value in arguments.items()
        )
        status = "SUCCESS" if result == "SUCCESS" else "ERROR"
        return self._log(thread, f"{status} (ZE_RESULT_{result}) in {call}({values})")

    def _log(self, thread, text):
        return self.say(
            f"[2026-01-01 00:00:00.000] {self._pid}[thread-id: {thread}] [trace] {text}"
        )

    def call(self, call, result="SUCCESS", thread=1, **arguments):
        return self.enter(call, thread).leave(call, result, thread, **arguments)

    def start(self):
        return self.call("zeInit").context(0xC1)

    def context(self, handle):
        return self.call("zeContextCreate", phContext=handle)

    def alloc(self, address, size=64, context=0xC1, **more):
        return self.call("zeMemAllocDevice", hContext=context, size=size, pptr=address, **more)

    def free(self, address, context=0xC1, **more):
        return self.call("zeMemFree", hContext=context, ptr=address, **more)

    def teardown(self, context=0xC1):
        return self.call("zeContextDestroy", hContext=context)

    def mark(self, text, thread=1):
        return self.say(f"[zelit] {self._pid}[thread-id: {thread}] {text}")

    def ur(self, call, arguments=".x = 0", result="SUCCESS", beneath=lambda log: log):
        self.say(f"   ---> {call}")
        return beneath(self).say(f"   <--- {call}({arguments}) -> UR_RESULT_{result};")

    def __str__(self):
        return "".join(f"{line}\n" for line in self.lines)


@pytest.fixture(scope="session")
def log():
    """log(): an empty log to write."""
    return Written


@pytest.fixture(scope="session")
def captured():
    """captured(name): the text of one of logs/."""
    return lambda name: (Path(__file__).parent / "logs" / f"{name}.log").read_text()


@pytest.fixture(scope="session")
def explained():
    """explained(log): what `zelit explain --json` says of bytes, text or a written log."""

    def answer(content):
        data = content if isinstance(content, bytes) else str(content).encode()
        return json.loads(rendering.as_json(explain(io.BytesIO(data), "log")))

    return answer
