"""Taking UR's trace back out of a program's stderr.

From 2026 UR prints the calls that follow its logger's destruction on stderr, wherever its log was
sent. The driver, the emulated card and a dying program report there too, and that is copied.
"""

import os
import re
import select

_STDOUT, _STDERR = 1, 2
_UR_CALL = re.compile(rb"   (?:---> ur\w+|<--- ur\w+\(.{0,8192}\) -> UR_RESULT_\w+;)\n")
# These stay in the program's output, and are of use in its trace too.
_LAST_WORDS = re.compile(
    rb"(?:Segmentation fault from GPU|FATAL: Unexpected page fault|zelit-refdev: missing call"
    rb"|zelit-card: |Assertion [`']|Size of SLM|free\(\): |double free or"
    rb"|terminate called after|  what\(\): |Abort was called at .{0,40}\n).{0,4000}\n"
)
_READ = 1 << 20  # all that a pipe holds, so that no read splits a line of UR's


class StderrFilter:
    def __init__(self) -> None:
        self.pipe, self._inlet = os.pipe()
        os.set_blocking(self.pipe, False)
        self.is_open = True
        # Two streams that share a destination share the pipe too, and so keep their order.
        is_shared = _is_same_file(_STDOUT, _STDERR) and not os.isatty(_STDOUT)
        shared = (_STDOUT, _STDERR) if is_shared else (_STDERR,)
        self.redirections = dict.fromkeys(shared, self._inlet)

    @staticmethod
    def is_possible() -> bool:
        return _is_same_file(_STDERR, _STDERR)

    def close_inlet(self) -> None:
        os.close(self._inlet)

    def pass_on(self, has_ur: bool) -> bytes:
        """Pass on what the program has printed, and give the part that belongs in its trace."""
        try:
            data = os.read(self.pipe, _READ)
        except BlockingIOError:
            return b""
        taken = _LAST_WORDS.findall(data)
        if has_ur:
            taken += _UR_CALL.findall(data)
        if not data or not _write(_UR_CALL.sub(b"", data) if has_ur else data):
            # If the reader has gone, the program gets the SIGPIPE that it would have had.
            os.close(self.pipe)
            self.is_open = False
        return b"".join(taken)


def _write(data: bytes) -> bool:
    while data:
        try:
            data = data[os.write(_STDERR, data) :]
        except BlockingIOError:
            select.select([], [_STDERR], [])
        except OSError:
            return False
    return True


def _is_same_file(one: int, other: int) -> bool:
    try:
        return os.path.sameopenfile(one, other)
    except OSError:  # closed
        return False
