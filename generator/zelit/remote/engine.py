"""Calling podman or docker, and giving a container access to the GPUs."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum
from functools import cached_property
from pathlib import Path, PurePath

from zelit.errors import ZelitError
from zelit.remote.target import Part
from zelit.runner.text import last_words

BUNDLE, _SCRATCH = PurePath("/zelit"), PurePath("/zelit-scratch")  # in the container

_ACL = "give your user access of its own with `sudo setfacl -m u:$USER:rw {node}`"


class _Groups(Enum):
    """What becomes of the host's groups in a container, with the advice that goes with that."""

    SHARED = "Check that the group of {node} may write to it, and that SELinux allows the device."
    KEPT = "Join the group that owns {node} (often `render`), and log in again."
    LOST_IN_PODMAN = (
        "Rootless podman keeps your groups only with the runtime crun, and not as a remote "
        f"client. Use crun, or {_ACL}."
    )
    LOST_IN_DOCKER = f"Rootless Docker can't pass on your groups. Use podman with crun, or {_ACL}."
    REMAPPED = (
        "Docker's userns-remap hides the host's groups. Give the remapped root user, the first id "
        "in /etc/subuid, access with `sudo setfacl -m u:ID:rw {node}`."
    )


class Engine:
    """The program podman or docker. Both take the same words, and no shell ever sees them."""

    def __init__(self, program: str) -> None:
        self.program = program

    def ask(self, purpose: str, *words: str) -> str:
        if not shutil.which(self.program):
            raise ZelitError(f"{self.program}:// needs the program {self.program} on PATH")
        done = subprocess.run(
            [self.program, *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if done.returncode:
            raise ZelitError(f"can't {purpose}: {self.complaint(done.stderr, done.returncode)}")
        return done.stdout.strip()

    def complaint(self, stderr: str, status: int) -> str:
        return last_words(stderr) or f"{self.program} ended with status {status}"

    def identify(self, image: str) -> str:
        """A download of gigabytes is for the user to ask for, so the image must be here."""
        purpose = f"find the image {image}, which zelit never pulls"
        return self.ask(purpose, "image", "inspect", "--format={{.Id}}", "--", image)

    def run_words(
        self, identity: str, parts: Sequence[Part], command: Sequence[str], *options: str
    ) -> list[str]:
        return [
            *("run", "--rm", "--pull=never", "--network=none", "--log-driver=none", *options),
            # The container's own root can read the mounts, whoever the image's user is.
            *("--user=0:0", "--workdir=/", f"--tmpfs={_SCRATCH}"),
            *(f"--env=TMPDIR={_SCRATCH}", f"--env=ZELIT_CACHE={_SCRATCH}/cache"),
            *self.gpu_options(),
            *map(self._mount, parts),
            *(f"--entrypoint={command[0]}", "--", identity, *command[1:]),
        ]

    def gpu_options(self, dri: Path = Path("/dev/dri")) -> list[str]:
        """The GPUs' device files and the render group. A host with none has nothing to pass."""
        groups = sorted({node.stat().st_gid for node in dri.glob("renderD*")})
        if not groups:
            return []
        # By number, for the image may name its groups otherwise. In a user namespace that number
        # would be another group.
        added = {
            _Groups.SHARED: list(map(str, groups)),
            _Groups.KEPT: ["keep-groups"],
        }.get(self._groups, [])
        return ["--device", str(dri), *(f"--group-add={group}" for group in added)]

    def gpu_advice(self, render_node: str) -> str:
        """What to do when a container can't open the GPU."""
        return self._groups.value.format(node=render_node)

    @cached_property
    def _groups(self) -> _Groups:
        """By what the engine says: `docker` may be podman, or talk to a daemon of any user's."""
        printed = self.ask("ask how the engine is set up", "info", "--format={{json .}}")
        try:
            info = json.loads(printed)
        except ValueError as error:
            raise ZelitError(f"`{self.program} info` printed no JSON: {printed!r:.200}") from error
        if podman := info.get("host"):
            if not podman.get("security", {}).get("rootless"):
                return _Groups.SHARED
            has_crun = PurePath(podman.get("ociRuntime", {}).get("name", "")).name == "crun"
            is_local = not podman.get("serviceIsRemote")
            return _Groups.KEPT if has_crun and is_local else _Groups.LOST_IN_PODMAN
        security = info.get("SecurityOptions") or []
        if "name=rootless" in security:
            return _Groups.LOST_IN_DOCKER
        return _Groups.REMAPPED if "name=userns" in security else _Groups.SHARED

    def remove(self, name: str) -> None:
        with suppress(ZelitError):  # most often it has gone already
            self.ask("remove a container", "rm", "--force", name)

    def _mount(self, part: Part) -> str:
        folder = part.folder.resolve()
        if ":" in str(folder):
            raise ZelitError(f"{self.program} can't mount {folder}, for its path holds a colon")
        return f"--volume={folder}:{BUNDLE / part.name}:ro"
