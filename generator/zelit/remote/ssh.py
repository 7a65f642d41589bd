"""`ssh://[USER@]HOST[:PORT][/FOLDER]`: the user's own ssh, and sh and tar on the host."""

import atexit
import re
import shutil
import subprocess
import tarfile
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO

from zelit import progress
from zelit.errors import ZelitError
from zelit.install import cache
from zelit.remote import mirror
from zelit.remote.job import Job
from zelit.remote.target import Attempt, Part, Target
from zelit.runner.text import counted, last_words

_PLACE = re.compile(
    r"(?P<name>(?:(?P<user>\w[\w.@-]*)@)?(?:(?P<host>\w[\w.-]*)|\[(?P<ipv6>[0-9a-fA-F:.]+)\])"
    r"(?::(?P<port>[0-9]{1,5}))?)(?P<folder>/.*)?"
)
_KEEP_ALIVE = 15  # seconds; without it, ssh would wait for ever on a host that has gone down
# Settings for interactive logins that would replace our command, take its stdin or stdout, or
# fail on a port that another of our connections holds. Each has the value that we need.
_OVERRIDES = {
    "remotecommand": "none",
    "sessiontype": "default",
    "stdinnull": "no",
    "forkafterauthentication": "no",
    "permitlocalcommand": "no",
    "clearallforwardings": "yes",
}

# The login shell sees these constants alone: every name and path is a line of their stdin.
# They have no ' and no !, and go as one line, so that csh and fish pass them on unchanged.
_ENTER = """
    IFS= read -r bundle;
    bundle=${bundle:-${ZELIT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/zelit}/remote};
    mkdir -p -- "$bundle" && cd -- "$bundle" || exit 1;
"""
# `stacks prune` takes a part's time for its last use.
_LIST = """
    echo; while IFS= read -r part; do
        touch -c "./$part" 2>/dev/null; test -d "./$part" || printf "lacks %s\\n" "$part";
    done
"""
# tar takes a stream that is cut between two files for a whole one. Hence the last member.
_TAKE = """
    IFS= read -r part;
    new=$(mktemp -d ./.partial-XXXXXX) || exit 1;
    clean() { chmod -R u+w "$new"; rm -rf "$new"; }; trap clean EXIT; trap "exit 1" HUP PIPE TERM;
    tar -xof - -C "$new" && test -e "$new/whole" && mkdir -p "$(dirname "./$part")" || exit 1;
    mv -T "$new/part" "./$part" || test -d "./$part"
"""
_WORK = """
    IFS= read -r launcher; exec "$PWD/$launcher" job "$PWD"
"""


@dataclass(frozen=True)
class _Host:
    name: str
    words: list[str]  # for ssh
    folder: str  # empty for the default; if relative, then to the home folder

    @classmethod
    def at(cls, place: str) -> "_Host":
        found = _PLACE.fullmatch(place)
        if not found or not 0 < int(found["port"] or 1) < 1 << 16:
            raise ZelitError(f"--on ssh://{place}: give ssh://[USER@]HOST[:PORT][/FOLDER]")
        words = [
            *(["-l", found["user"]] if found["user"] else []),
            *(["-p", found["port"]] if found["port"] else []),
            *("--", found["host"] or found["ipv6"]),
        ]
        folder = (found["folder"] or "").rstrip("/")
        return cls(found["name"], words, re.sub(r"^/~(?=/|$)", ".", folder))


class Ssh(Target):
    def __init__(self, places: Sequence[str]) -> None:
        self._hosts = {host.name: host for host in map(_Host.at, places)}
        if len(self._hosts) < len(places):
            raise ZelitError("--on names one host twice")

    def nodes(self) -> list[str]:
        return list(self._hosts)

    def start(self, parts: Sequence[Part], jobs: Sequence[Job]) -> list[Attempt]:
        if not shutil.which("ssh"):
            raise ZelitError("ssh:// needs the program ssh, and it is not on PATH")
        return [_Session(self._hosts[str(each.node)], parts, each) for each in jobs]


def target(scheme: str, places: Sequence[str]) -> Target:
    return Ssh(places)


class _Session(Attempt):
    """In a thread, so that no host waits for another."""

    def __init__(self, host: _Host, parts: Sequence[Part], job: Job) -> None:
        self._host, self._parts, self._job = host, parts, job
        self._options = ["-T"]
        self._cancelled = threading.Event()
        self._hang_up: Callable[[], None] = lambda: None
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def is_over(self) -> bool:
        return not self._thread.is_alive()

    def cancel(self) -> None:
        self._cancelled.set()
        self._hang_up()

    def _run(self) -> None:
        try:
            self._options += self._overrides()
            if lacking := self._lacking():
                size = sum(cache.size(part.folder) for part in lacking)
                what = f"{counted(len(lacking), 'part')}, {size / 1e6:,.1f} MB"
                progress.say(f"sending {self._host.name} what it lacks: {what} ...")
            for part in lacking:
                self._send(part)
            self._work()
        except (ZelitError, OSError) as error:
            self.trouble = str(error)

    def _overrides(self) -> list[str]:
        """Only settings that `ssh -G` lists, since an older ssh refuses those it doesn't know."""
        listing = subprocess.run(
            ["ssh", "-G", *self._host.words], stdin=subprocess.DEVNULL, capture_output=True
        ).stdout.decode(errors="replace")
        settings = dict(line.partition(" ")[::2] for line in listing.splitlines())
        needed = {name: value for name, value in _OVERRIDES.items() if name in settings}
        if settings.get("serveraliveinterval") == "0":
            needed["serveraliveinterval"] = str(_KEEP_ALIVE)
        return [f"-o{name}={value}" for name, value in needed.items()]

    def _lacking(self) -> list[Part]:
        names, said = [part.name for part in self._parts], []
        with self._link("can't get at the host's bundle", _LIST, *names) as (to_host, from_host):
            to_host.close()
            said = from_host.read().decode(errors="replace").splitlines()
        return [part for part in self._parts if f"lacks {part.name}" in said]

    def _send(self, part: Part) -> None:
        with self._link(f"can't send {part.name}", _TAKE, part.name) as (to_host, _):
            with tarfile.open(fileobj=to_host, mode="w|", bufsize=1 << 18) as archive:
                archive.copybufsize = 1 << 18  # type: ignore[attr-defined]
                archive.add(part.folder.resolve(), "part")
                archive.addfile(tarfile.TarInfo("whole"))
            to_host.close()

    def _work(self) -> None:
        with self._link("the job was cut off", _WORK, self._job.launcher) as (to_host, from_host):
            mirror.hand_over(self._job.folder, to_host)
            self._hang_up = to_host.close  # and the job still sends what it has
            try:
                mirror.receive(from_host, self._job.folder)
            except ZelitError as error:
                raise ZelitError(f"the fetch failed: {error}") from error

    @contextmanager
    def _link(self, fault: str, script: str, *lines: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The stdin and stdout of a script that runs in the host's bundle, and reads `lines`."""
        command = f"sh -c '{' '.join((_ENTER + script).split())}'"
        with tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                ["ssh", *self._options, *self._host.words, command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
            assert process.stdin and process.stdout
            atexit.register(process.kill)
            self._hang_up = process.terminate
            try:
                if self._cancelled.is_set():
                    raise ZelitError("cancelled")
                with suppress(BrokenPipeError):  # ssh will say why
                    process.stdin.write("\n".join([self._host.folder, *lines, ""]).encode())
                    yield process.stdin, process.stdout
            except BaseException:
                process.terminate()
                raise
            finally:
                with suppress(BrokenPipeError):
                    process.stdin.close()
                process.stdout.read()
                process.wait()
            if process.returncode:
                errors.seek(0)
                said = last_words(errors.read().decode(errors="replace"))
                raise ZelitError(f"{fault}: {said or f'ssh ended with {process.returncode}'}")
