"""Running a program as a child, so that to its caller it seems to be this very process."""

import os
import resource
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import NoReturn

from zelit.supervisor import Process

_FORWARDED = {
    *(signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGABRT),
    *(signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM, signal.SIGWINCH, signal.SIGCONT),
    *range(signal.SIGRTMIN, signal.SIGRTMAX + 1),
}


def run(
    arguments: Sequence[str],
    variables: Mapping[str, str],
    redirections: Mapping[int, int],
    started: Callable[[int], None],
) -> int:
    """Run it to its end, passing signals on. The status is negative for a signal."""
    awaited = {*_FORWARDED, signal.SIGCHLD}
    callers_mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    callers_sigchld = signal.signal(signal.SIGCHLD, signal.SIG_DFL)

    def in_child() -> None:
        for descriptor, replacement in redirections.items():
            os.dup2(replacement, descriptor)
        signal.signal(signal.SIGCHLD, callers_sigchld)
        signal.pthread_sigmask(signal.SIG_SETMASK, callers_mask)

    try:
        with Process(arguments, variables, before_exec=in_child, close_fds=False) as child:
            started(child.pid)
            while (status := child.status) is None:
                received = signal.sigtimedwait(awaited, 0.5)
                if received and received.si_signo in _FORWARDED and _is_ours_alone(received):
                    child.send(received.si_signo)
        while signal.sigtimedwait(awaited, 0):
            pass  # these were meant for the program
        return status
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, callers_mask)


def exit_as(status: int) -> NoReturn:
    """End as the program did: by its signal, if one ended it."""
    if status < 0:
        sys.stderr.flush()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # ours would overwrite the program's
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    sys.exit(status if status >= 0 else 128 - status)


def _is_ours_alone(received: signal.struct_siginfo) -> bool:
    """A terminal signals the whole group, the program too, but hangs up on the leader only."""
    if received.si_code <= 0:  # sent by a process
        return True
    return received.si_signo == signal.SIGHUP and os.getsid(0) == os.getpid()
