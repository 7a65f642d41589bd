"""Collecting a program's trace through a named pipe, apart from its own output."""

import os
import re
import select
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from zelit.trace import dialects, markers
from zelit.tracing.stderr_filter import StderrFilter

# Current loaders buffer a log file, so a crash would lose the very calls that matter. libstdc++
# writes a line at once if it is longer than the buffer, so each is padded here and stripped again.
_PAD = "\x1f"
_PATTERN = "[%Y-%m-%d %H:%M:%S.%e] [pid: %P] [thread-id: %t] [%l] %v\n" + _PAD * 8192

# By the first of these calls a process has its runtime and driver, and by the second its compiler.
_LOADED = re.compile(
    rb"(?:\[pid: (\d+)\] \[thread-id: \d+\] )?\[trace\] (zeDeviceGet|zeModuleCreate)\("
)
_LIBRARIES = re.compile(r"/(lib(?:sycl|ze_intel|zelit|igc|DPCTLSycl)[^/\n]*)$", re.M)
_READ = 1 << 20
_TRACING_LAYER = "UR_LAYER_TRACING"


class Relay:
    """Copies what the loader and UR write to `log`, and ends it with markers."""

    def __init__(self, folder: Path, log: BinaryIO, with_ur: bool, needs_stderr: bool) -> None:
        # The loader's default name: older ones print a warning if they are given another.
        self._path = folder / "ze_loader.log"
        os.mkfifo(self._path, 0o600)
        self._pipe = os.open(self._path, os.O_RDONLY | os.O_NONBLOCK)
        # Without a writer of our own, there would be an end of file between two processes.
        self._holder = os.open(self._path, os.O_WRONLY | os.O_NONBLOCK)
        self._log = log
        self._with_ur = with_ur
        self._has_ur = False  # has logged
        # A program can tell a terminal from a pipe, so that is taken only for the card's reports.
        is_wanted = needs_stderr or (with_ur and not os.isatty(2))
        self._stderr = StderrFilter() if is_wanted and StderrFilter.is_possible() else None
        self._ends_line = True
        self._last_heard = time.monotonic()
        self._asked: set[tuple[int, bytes]] = set()
        self._libraries: set[str] = set()
        self._pid = 0
        self._is_over = False
        self._thread = threading.Thread(target=self._copy_until_over, daemon=True)
        self.error: OSError | None = None

    @property
    def redirections(self) -> dict[int, int]:
        """The program's descriptors that are to be ours instead."""
        return self._stderr.redirections if self._stderr else {}

    def variables(self, own: Mapping[str, str]) -> dict[str, str]:
        """The program's environment, with tracing on."""
        variables = {**own, **dialects.LOADER_LOG}
        variables["ZEL_LOADER_LOG_CONSOLE"] = "0"
        variables["ZEL_LOADER_LOG_DIR"] = str(self._path.parent)
        variables["ZEL_LOADER_LOG_PATTERN"] = _PATTERN
        if self._with_ur:
            layers = {*own.get("UR_ENABLE_LAYERS", "").split(";"), _TRACING_LAYER} - {""}
            variables["UR_ENABLE_LAYERS"] = ";".join(sorted(layers))
            variables["UR_LOG_TRACING"] = f"level:info;flush:info;output:file,{self._path}"
        return variables

    def start(self, pid: int) -> None:
        self._pid = pid
        if self._stderr:
            self._stderr.close_inlet()
        self._thread.start()

    def finish(self, status: int) -> None:
        """After the program's end. `status` is negative for a signal."""
        quiet = time.monotonic() - self._last_heard
        self._is_over = True
        with suppress(BlockingIOError):  # a full pipe wakes the thread as well
            os.write(self._holder, _PAD.encode())
        self._thread.join()
        os.close(self._holder)
        # One read empties a pipe, and a second tells whether anyone still holds it.
        is_cut = self._copy() and self._copy()
        if self._filter_stderr() and self._filter_stderr() and self._stderr:
            _hand_over(self._stderr.pipe, sys.stderr.fileno())
        lines = [markers.line(markers.LOADED, name) for name in sorted(self._libraries)]
        if is_cut:
            _hand_over(self._pipe, subprocess.DEVNULL)
            lines.append(markers.line(markers.CUT, "a process that it started is still running"))
        how = f"signal {-status}" if status < 0 else f"status {status}"
        lines.append(markers.line(markers.EXIT, f"{how} {quiet:.1f}"))
        self._write(b"\n" + b"".join(lines))
        os.close(self._pipe)

    def _copy_until_over(self) -> None:
        while not self._is_over:
            filtered = [self._stderr.pipe] if self._stderr and self._stderr.is_open else []
            if select.select([self._pipe, *filtered], [], [])[0]:
                self._copy()
                self._filter_stderr()

    def _filter_stderr(self) -> bool:
        """As `_copy`, for the program's stderr."""
        if self._stderr and self._stderr.is_open:
            self._write(self._stderr.pass_on(self._has_ur))
        return self._stderr is not None and self._stderr.is_open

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
        self._has_ur = self._has_ur or b"---> ur" in text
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


def _hand_over(pipe: int, destination: int) -> None:
    """A process that outlives us must not die of SIGPIPE for our sake."""
    os.set_blocking(pipe, True)
    subprocess.Popen(
        ["cat"], stdin=pipe, stdout=destination, stderr=subprocess.DEVNULL, start_new_session=True
    )
