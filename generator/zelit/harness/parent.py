"""A process that has done a case's imports, and forks each case that it is asked for.

    python -P -m zelit.harness.parent SOCKET MODULE [LIBRARY]...

runner/parents.py is the other end of the socket. The parent never touches a device, and a child
leaves through Python's and C's normal exit, so that the stack starts and ends within the case.
Each LIBRARY is loaded ahead too.
"""

import atexit
import ctypes
import gc
import importlib
import json
import os
import signal
import socket
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType, TracebackType

READY = b"ready"
LONGEST_MESSAGE = 1 << 16

_PR_SET_PDEATHSIG = 1
_OF_A_DEVICE = (b"/libze_", b"_level_zero")  # the loader, a driver, an adapter
# The packages whose modules can hold a SYCL object, and those that Python's exit itself needs.
_TORN_DOWN = ("__main__", "zelit", "dpctl", "sys", "builtins")
_libc = ctypes.CDLL(None)


def _end_with(parent: int) -> None:
    _libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:  # it has ended already
        os._exit(1)


def _can_fork() -> bool:
    """Whether the imports started no thread, which a child would lack, and no Level Zero."""
    mapped = Path("/proc/self/maps").read_bytes()
    threads = list(Path("/proc/self/task").iterdir())
    return len(threads) == 1 and not any(name in mapped for name in _OF_A_DEVICE)


def _shorten_exit() -> None:
    """Keep a child's exit from tearing down numpy and the standard library, a fifth of its time."""
    spared = {
        name: module
        for name, module in sys.modules.items()
        if name.partition(".")[0] not in _TORN_DOWN
    }
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(spared))

    @atexit.register  # before the case's own handlers, and so run after them
    def hide() -> None:
        for name in spared:
            sys.modules.pop(name, None)


def _serve(runner: socket.socket) -> str:
    """Return only in a child, with the path of its case."""
    parent = os.getpid()
    runner.send(READY)
    while True:
        message, outputs, _, _ = socket.recv_fds(runner, LONGEST_MESSAGE, 1)
        if not message:
            os._exit(0)
        if not (child := os.fork()):
            break
        os.close(outputs[0])
        runner.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

    _end_with(parent)
    runner.close()
    os.dup2(outputs[0], 1)
    os.dup2(outputs[0], 2)
    os.close(outputs[0])
    request = json.loads(message)
    os.chdir(request["folder"])
    os.environ.update(request["variables"])
    return str(request["case"])


def _run(case: str) -> None:
    """As `python -P CASE` would."""
    main = ModuleType("__main__")
    main.__file__, main.__loader__ = case, SourceFileLoader("__main__", case)
    sys.modules["__main__"] = main
    sys.argv, sys.orig_argv = [case], [sys.executable, "-P", case]

    def report(
        kind: type[BaseException], error: BaseException, frames: TracebackType | None
    ) -> None:
        while frames and frames.tb_frame.f_code.co_filename != case:
            frames = frames.tb_next
        sys.__excepthook__(kind, error.with_traceback(frames), frames)

    sys.excepthook = report
    exec(compile(Path(case).read_bytes(), case, "exec", dont_inherit=True), vars(main))


if __name__ == "__main__":
    importlib.import_module(sys.argv[2])
    for library in sys.argv[3:]:  # one that fails is reported by the device that needs it
        _libc.dlopen(os.fsencode(library), os.RTLD_LAZY | os.RTLD_LOCAL)
    if _can_fork():
        _shorten_exit()
        gc.freeze()  # or each child's collections would copy every page of ours
        _run(_serve(socket.socket(fileno=int(sys.argv[1]))))
