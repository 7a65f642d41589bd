"""Carrying out a job, on the node. The bundle's `zelit job` calls this."""

import os
import platform
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from zelit import stored
from zelit.errors import ZelitError
from zelit.files import read_text, write_atomically
from zelit.remote import job, mirror
from zelit.runner import record, signals

_MASK = "ZE_AFFINITY_MASK"
_SECONDS = 0.5  # between two looks at the folder


def in_folder(bundle: Path, folder: Path) -> None:
    """Where the folder is shared with whoever waits for the job."""
    _Execution(bundle, folder).execute(lambda: None)


def over_link(bundle: Path) -> None:
    """The folder comes on stdin and goes back on stdout. The end of stdin stops the job."""
    with tempfile.TemporaryDirectory(prefix="zelit-job-") as name:
        folder = Path(name)
        mirror.receive(sys.stdin.buffer, folder)
        execution = _Execution(bundle, folder)

        def await_hang_up() -> None:
            while os.read(sys.stdin.fileno(), 4096):
                pass
            execution.stopping.set()

        threading.Thread(target=await_hang_up, daemon=True).start()
        with suppress(BrokenPipeError):
            sender = mirror.Sender(folder, sys.stdout.buffer)
            execution.execute(sender.send_changes)
            sender.send_changes()
            sender.end()


class _Execution:
    def __init__(self, bundle: Path, folder: Path) -> None:
        bundle, self._folder = bundle.absolute(), folder.absolute()
        text = read_text(folder / job.ORDER)
        try:
            order = stored.from_json(text, job.Order)
        except ZelitError as error:
            raise ZelitError(f"{folder / job.ORDER} is not a job: {error}") from error
        self._command = [
            bundle / order.launcher,
            *(
                word if isinstance(word, str) else bundle / word.in_bundle
                for word in order.arguments
            ),
        ]
        self._variables = {**os.environ, **order.variables}
        if _MASK in os.environ:  # the scheduler's word on which GPUs are ours
            self._variables[_MASK] = os.environ[_MASK]
        self.stopping = threading.Event()
        for number in signals.STOPPING:
            signal.signal(number, lambda *_: self.stopping.set())

    def execute(self, meanwhile: Callable[[], None]) -> None:
        node = os.environ.get("SLURMD_NODENAME") or platform.node()
        write_atomically(self._folder / job.STARTED, stored.to_json(job.Started(node)))
        status = self._resume(meanwhile)
        if status is None:
            status = self._run(self._variables, meanwhile)
        write_atomically(self._folder / job.ENDED, stored.to_json(job.Ended(status)))

    def _resume(self, meanwhile: Callable[[], None]) -> int | None:
        """None if there is no run to go on with, or it had another set-up, as on another node."""
        try:
            record.read(self._folder / job.RUN)
        except ZelitError:
            return None
        options = f"{self._variables.get('LIT_OPTS', '')} --param=resume={job.RUN}"
        options += f" --max-failures={sys.maxsize}"
        status = self._run(self._variables | {"LIT_OPTS": options}, meanwhile)
        # After any other refusal, such as a GPU that is still dead, the verdicts so far must stay.
        has_changed = record.CHANGED.encode() in (self._folder / job.STDERR).read_bytes()
        return None if has_changed else status

    def _run(self, variables: dict[str, str], meanwhile: Callable[[], None]) -> int:
        try:
            with (
                (self._folder / job.STDOUT).open("wb") as stdout,
                (self._folder / job.STDERR).open("wb") as stderr,
            ):
                process = subprocess.Popen(
                    self._command,
                    cwd=self._folder,
                    env=variables,
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                )
        except OSError as error:
            raise ZelitError(f"can't start the job: {error}") from error
        try:
            while not self.stopping.is_set():
                with suppress(subprocess.TimeoutExpired):
                    return process.wait(_SECONDS)
                meanwhile()
        finally:
            process.terminate()  # a run then closes its record, and takes its cases with it
            process.wait()
        return process.returncode
