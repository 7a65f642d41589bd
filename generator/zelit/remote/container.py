"""`podman://IMAGE` and `docker://IMAGE`: the user's own engine, with the bundle mounted in."""

import atexit
import json
import re
import secrets
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from zelit import bundle, progress
from zelit.devices import device, host
from zelit.errors import ZelitError
from zelit.remote import mirror
from zelit.remote.engine import BUNDLE, Engine
from zelit.remote.job import Job
from zelit.remote.target import Attempt, Part, Target
from zelit.runner.text import one_line
from zelit.stacks import catalogue, resident
from zelit.stacks.selection import Selection

_IMAGE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:/@-]*")


class Containers(Target):
    def __init__(self, program: str, images: Sequence[str]) -> None:
        for image in images:
            if not _IMAGE.fullmatch(image):
                raise ZelitError(f"--on {program}://{image}: that is not the name of an image")
        self._engine = Engine(program)
        self._images = list(images)
        self._surveys: dict[str, dict[str, Any]] = {}

    def nodes(self) -> list[str]:
        return self._images

    def selection(self, options: Mapping[str, str]) -> Selection:
        stack = options.get("stack", "")
        wants_runtime = resident.is_image(stack)
        chosen = Selection.from_options({**options, "stack": None} if wants_runtime else options)
        if not self._surveys:
            self._surveys = {image: self._survey(image, stack) for image in self._images}
            self._check_drivers(chosen)
            self._check_access(chosen)
        return Selection.from_options(
            {**options, "stack": self._matching_release() if wants_runtime else stack}
        )

    def start(self, parts: Sequence[Part], jobs: Sequence[Job]) -> list[Attempt]:
        turn = threading.Lock()  # the containers have the same GPUs, so they run one at a time
        return [
            _Container(self._engine, self._surveys[str(each.node)]["id"], parts, each, turn)
            for each in jobs
        ]

    def facts(self) -> dict[str, Any]:
        return {
            "engine": self._engine.ask("tell the engine's version", "--version"),
            "host": resident.describe(),
            "images": self._surveys,
        }

    def _survey(self, image: str, stack: str) -> dict[str, Any]:
        """What the image holds. It goes by its id from here on, for a tag may move."""
        identity = self._engine.identify(image)
        parts = bundle.parts([])
        command = [str(BUNDLE / bundle.launcher(parts)), bundle.SURVEY, stack]
        purpose = f"use the image {image}"
        with progress.if_slow(f"looking into {image}"):
            printed = self._engine.ask(purpose, *self._engine.run_words(identity, parts, command))
        try:
            return {"id": identity, **json.loads(printed.rpartition("\n")[2])}
        except (ValueError, TypeError) as error:
            raise ZelitError(f"can't {purpose}: it printed {printed!r:.200}") from error

    def _check_drivers(self, chosen: Selection) -> None:
        here = resident.describe()
        kernel = ", ".join([here["kernel"], *{str(gpu["kernel_driver"]) for gpu in here["gpus"]}])
        progress.say(f"the host has kernel {kernel}, and driver {here['driver'] or 'none'}")
        if chosen.driver:
            return
        on_hardware = device.backend_of(chosen.device).is_physical
        for image, survey in self._surveys.items():
            progress.say(one_line(f"{image} has driver {survey['driver'] or 'none'}"))
            if on_hardware and not survey["driver"]:
                raise ZelitError(
                    f"the image {image} holds no Level Zero driver ({host.DRIVER}). "
                    "Install one in it, or bring one along with --driver."
                )
            if not on_hardware and chosen.device == device.AUTO:
                progress.say(f"this host has no Intel GPU, so no driver in {image} is tested")

    def _check_access(self, chosen: Selection) -> None:
        if not device.backend_of(chosen.device).is_physical:
            return
        for image, survey in self._surveys.items():
            gpus = [gpu for gpu in survey["gpus"] if gpu["render_node"]]
            if gpus and not any(gpu["accessible"] for gpu in gpus):
                node = gpus[0]["render_node"]
                advice = self._engine.gpu_advice(node)
                raise ZelitError(f"a container of {image} can't open {node}. {advice}")

    def _matching_release(self) -> str:
        """The release whose dpctl and bridge go with the images' runtime."""
        releases = sorted({survey["runtime"]["release"] for survey in self._surveys.values()})
        series = {catalogue.series_name(release) for release in releases}
        if len(series) > 1:
            found = " and ".join(releases)
            raise ZelitError(f"the images' runtimes are {found}: give each series a run of its own")
        alike = [each for each in catalogue.RELEASES if catalogue.series_name(each) in series]
        return str(alike[-1] if alike and releases[0] not in alike else releases[0])


def target(scheme: str, places: Sequence[str]) -> Target:
    return Containers(scheme, places)


class _Container(Attempt):
    """The job's folder travels over stdin and stdout, so no file here is made by another user.

    The end of stdin stops the job, and so the container ends even if this process is killed.
    """

    def __init__(
        self,
        engine: Engine,
        identity: str,
        parts: Sequence[Part],
        job: Job,
        turn: threading.Lock,
    ) -> None:
        self._engine, self._job, self._turn = engine, job, turn
        self._name = f"zelit-{secrets.token_hex(6)}"
        command = [str(BUNDLE / job.launcher), "job", str(BUNDLE)]
        options = ("--interactive", f"--name={self._name}")
        self._command = [engine.program, *engine.run_words(identity, parts, command, *options)]
        self._process: subprocess.Popen[bytes] | None = None
        self._cancelled = False
        self._starting = threading.Lock()
        self._thread = threading.Thread(target=self._take_turn, daemon=True)
        self._thread.start()

    def is_over(self) -> bool:
        return not self._thread.is_alive()

    def cancel(self) -> None:
        with self._starting, suppress(BrokenPipeError):
            self._cancelled = True
            if self._process and self._process.stdin:
                self._process.stdin.close()  # and the job still sends what it has

    def _take_turn(self) -> None:
        with self._turn:
            atexit.register(self._remove)  # a job that hangs in a driver outlasts its cancelling
            try:
                self._run()
            except (ZelitError, OSError) as error:
                self.trouble = str(error)
                self._remove()
            atexit.unregister(self._remove)

    def _run(self) -> None:
        with tempfile.TemporaryFile() as errors:
            with self._starting:
                if self._cancelled:
                    return
                self._process = process = subprocess.Popen(
                    self._command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    start_new_session=True,  # Ctrl-C comes by way of `cancel` alone
                )
            assert process.stdin and process.stdout
            # The engine will say why it broke the pipe, and `cancel` may have closed it.
            with suppress(BrokenPipeError, ValueError):
                mirror.hand_over(self._job.folder, process.stdin)
            try:
                mirror.receive(process.stdout, self._job.folder)
            except ZelitError as error:
                raise ZelitError(f"the fetch failed: {error}") from error
            self.cancel()
            process.stdout.read()
            if process.wait():
                errors.seek(0)
                said = errors.read().decode(errors="replace")
                why = self._engine.complaint(said, process.returncode)
                raise ZelitError(f"the container failed: {why}")

    def _remove(self) -> None:
        self._engine.remove(self._name)
