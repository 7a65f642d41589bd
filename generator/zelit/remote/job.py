"""A job: one zelit command, and the folder that holds what it is given and what it leaves."""

from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import TypeVar

from zelit import stored
from zelit.errors import ZelitError
from zelit.files import write_atomically

# In a job's folder. The command runs there, so a relative path in its arguments is there too.
ORDER = "job.json"
RUN = "run"
STDOUT, STDERR = "stdout.log", "stderr.log"
STARTED = "started.json"  # says on which node
ENDED = "ended.json"  # written last, with the exit status: a job without it was lost


T = TypeVar("T")


@dataclass(frozen=True)
class InBundle:
    in_bundle: str


@dataclass(frozen=True)
class Order:
    launcher: str
    arguments: list[str | InBundle]
    variables: dict[str, str]


@dataclass(frozen=True)
class Started:
    node: str


@dataclass(frozen=True)
class Ended:
    status: int


@dataclass(frozen=True)
class Job:
    number: int  # from 1; also its folder's name
    folder: Path
    launcher: str  # within the bundle
    arguments: list[str | PurePath]  # a path is within the bundle, wherever that comes to lie
    variables: dict[str, str] = field(default_factory=dict)
    node: str | None = None  # the one that it must run on
    gpus: int = 0  # the most that it can use, for a scheduler to set aside

    def write(self) -> None:
        """Arguments travel in a file, so that no shell or scheduler ever sees one."""
        words = [each if isinstance(each, str) else InBundle(str(each)) for each in self.arguments]
        order = Order(self.launcher, words, self.variables)
        write_atomically(self.folder / ORDER, stored.to_json(order, indent=1) + "\n")
        (self.folder / ENDED).unlink(missing_ok=True)

    def command(self, bundle: PurePath, folder: PurePath) -> list[str]:
        """What carries it out, given where the bundle and its folder are seen from there."""
        return [str(bundle / self.launcher), "job", str(bundle), str(folder)]

    @property
    def status(self) -> int | None:
        """The command's exit status, if it was seen to end."""
        ended = self._note(ENDED, Ended)
        return ended.status if ended else None

    @property
    def ran_on(self) -> str | None:
        started = self._note(STARTED, Started)
        return started.node if started else None

    def output(self, name: str) -> str:
        try:
            return (self.folder / name).read_text("utf-8", "replace")
        except OSError:
            return ""

    def _note(self, name: str, kind: type[T]) -> T | None:
        """None until it is there in full."""
        try:
            return stored.from_json(self.output(name), kind)
        except ZelitError:
            return None
