"""What a target must provide."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from zelit.errors import ZelitError
from zelit.remote.job import Job
from zelit.stacks.selection import Selection


class Part(Protocol):
    """A folder, and its path within a bundle. The path changes whenever the content does."""

    @property
    def name(self) -> str: ...

    @property
    def folder(self) -> Path: ...


class Attempt(ABC):
    """A job that has been started."""

    trouble: str | None = None  # once it is over: what the target knows to have gone wrong

    @abstractmethod
    def is_over(self) -> bool:
        """Whether nothing more will come to the job's folder. It is asked often."""

    @abstractmethod
    def cancel(self) -> None:
        """Ask it to stop. `is_over` is asked for a little longer, and then no more."""


class Refused(Attempt):
    """A job that could not be started, where the others can go on."""

    def __init__(self, trouble: str) -> None:
        self.trouble = trouble

    def is_over(self) -> bool:
        return True

    def cancel(self) -> None:
        pass


class Target(ABC):
    """Making one checks its spelling and touches nothing. Any method may raise ZelitError."""

    @abstractmethod
    def nodes(self) -> list[str]:
        """The name of each place that can take a job."""

    @abstractmethod
    def start(self, parts: Sequence[Part], jobs: Sequence[Job]) -> list[Attempt]:
        """Have `job.command` run for each job, from a bundle of those parts."""

    def spread(self, shards: int | None) -> list[str | None]:
        """The node for each shard of a run, or None where the target will choose."""
        if shards:
            raise ZelitError("--shards goes with slurm://; elsewhere each host takes one shard")
        return list(self.nodes())

    def selection(self, options: Mapping[str, str]) -> Selection:
        """What the bundle must hold, for the selecting options that the user gave."""
        return Selection.from_options(options)

    def options(self, options: Mapping[str, str]) -> dict[str, str]:
        """The options that zelit is given there, by name."""
        return dict(options)

    def facts(self) -> dict[str, Any]:
        """What the record should say that zelit can't see from there."""
        return {}
