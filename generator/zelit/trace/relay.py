"""Collecting a program's trace through a named pipe, which leaves its own streams alone."""

import os
import re
import select
import subprocess
import threading
import time
from pathlib import Path
from typing import BinaryIO

from zelit.trace import dialects, markers

# Current loaders buffer a log file, so a crash would lose the very calls that matter. libstdc++
# writes a line at once if it is longer than the buffer, so each is padded here and stripped again.
_PAD = "\x1f"
_PATTERN = "[%Y-%m-%d %H:%M:%S.%e] [pid: %P] [thread-id: %t] [%l] %v\n" + _PAD * 8192

# By the first of these calls a process has its runtime and driver, and by the second its compiler.
_LOADED = re.compile(
    rb"(?:\[pid: (\d+)\] \[thread-id: \d+\] )?\[trace\] (zeDeviceGet|zeModuleCreate)\("
)
_LIBRARIES = re.compile(
    r"/(lib(?:sycl|ur_adapter_level|ze_intel|zelit|igc|DPCTLSycl)[^/\n]*)$", re.M
)
_READ = 1 << 20


class Relay:
    """Copies what the loader and UR write to `log`, and ends it with markers."""

    def __init__(self, folder: Path, log: BinaryIO) -> None:
        # The loader's default name: older ones print a warning if they are given another.
        self._path = folder / "ze_loader.log"
        os.mkfifo(self._path, 0o600)
        self._pipe = os.open(self._path, os.O_RDONLY | os.O_NONBLOCK)
        self._holder = os.open(self._path, os.O_WRONLY)  # no end of file between two processes
        self._log = log
        self._ends_line = True
        self._last_heard = time.monotonic()
        self._asked: set[tuple[int, bytes]] = set()
        self._libraries: set[str] = set()
        self._pid = 0
        self._is_over = False
        self._thread = threading.Thread(target=self._copy_until_over, daemon=True)
        self.error: OSError | None = None

    @property
    def variables(self) -> dict[str, str]:
        return dialects.LOADER_LOG | {
            "ZEL_LOADER_LOG_CONSOLE": "0",
            "ZEL_LOADER_LOG_DIR": str(self._path.parent),
            "ZEL_LOADER_LOG_PATTERN": _PATTERN,
            "UR_LOG_TRACING": f"level:info;flush:info;output:file,{self._path}",
        }

    def start(self, pid: int) -> None:
        self._pid = pid
        self._thread.start()

    def finish(self, status: int) -> None:
        """After the program's end. `status` is negative for a signal."""
        quiet = time.monotonic() - self._last_heard
        self._is_over = True
        os.close(self._holder)
        self._thread.join()
        lines = [markers.line(markers.LOADED, name) for name in sorted(self._libraries)]
        # One read empties the pipe, and a second tells whether anyone still holds it.
        if self._copy() and self._copy():
            self._discard_the_rest()
            lines.append(markers.line(markers.CUT, "a process that it started is still running"))
        how = f"signal {-status}" if status < 0 else f"status {status}"
        lines.append(markers.line(markers.EXIT, f"{how} {quiet:.1f}"))
        self._write(b"\n" + b"".join(lines))
        os.close(self._pipe)

    def _copy_until_over(self) -> None:
        poll = select.poll()
        poll.register(self._pipe, select.POLLIN)
        while not self._is_over:
            if poll.poll(50):
                self._copy()

    def _copy(self) -> bool:
        """Copy what is there, and say whether more may come."""
        try:
            data = os.read(self._pipe, _READ)
        except BlockingIOError:
            return True
        self._last_heard = time.monotonic()
        text = data.translate(None, _PAD.encode())
        if b"zeDeviceGet(" in text or b"zeModuleCreate(" in text:
            for pid, call in _LOADED.findall(text):
                self._note_libraries(int(pid or self._pid), call)
        self._write(text)
        return bool(data)

    def _write(self, text: bytes) -> None:
        text = text.replace(b"\n\n", b"\n")  # the padding had a line of its own
        text = text.lstrip(b"\n") if self._ends_line else text
        if text and not self.error:
            self._ends_line = text.endswith(b"\n")
            try:
                self._log.write(text)
                self._log.flush()
            except OSError as error:  # keep on reading, or the program would block
                self.error = error

    def _note_libraries(self, pid: int, call: bytes) -> None:
        """The pipe holds only a few padded lines, so the process is hardly ever gone by now."""
        if (pid, call) not in self._asked:
            self._asked.add((pid, call))
            try:
                maps = Path(f"/proc/{pid}/maps").read_text("utf-8", "replace")
            except OSError:
                return
            self._libraries.update(_LIBRARIES.findall(maps))

    def _discard_the_rest(self) -> None:
        """A process that outlives us must not die of SIGPIPE for our sake."""
        os.set_blocking(self._pipe, True)
        quiet = subprocess.DEVNULL
        subprocess.Popen(
            ["cat"], stdin=self._pipe, stdout=quiet, stderr=quiet, start_new_session=True
        )
