"""A report's columns: one for each run and adapter, named for what was tested."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from zelit.triage.recorded import Recorded

# What may tell two runs of one runtime apart, from the most telling to the last resort.
_TRAITS: list[Callable[[Recorded], str]] = [
    lambda run: f"driver {run.components.get('driver', 'unknown')}",
    lambda run: f"loader {run.components.get('loader', 'unknown')}",
    lambda run: f"kernel {run.components.get('kernel', 'unknown')}",
    lambda run: run.folder.name,
    lambda run: run.name,
]


class Title(NamedTuple):
    """Of a run: its runtime, and whatever else tells it from the runs beside it."""

    runtime: str
    details: tuple[str, ...]

    def __str__(self) -> str:
        return ", ".join([self.runtime, *self.details])


class Column(NamedTuple):
    run: Recorded
    adapter: str
    title: Title

    @property
    def name(self) -> str:
        return ", ".join([f"{self.title.runtime} {self.adapter}".strip(), *self.title.details])


def of(runs: Sequence[Recorded]) -> list[Column]:
    """A run whose set-up failed keeps a column, so that its absence is seen."""
    return [
        Column(run, adapter, title)
        for run, title in zip(runs, _titles(runs), strict=True)
        for adapter in run.adapters or [""]
    ]


def _titles(runs: Sequence[Recorded]) -> list[Title]:
    has_several_devices = len({run.device for run in runs if run.device}) > 1
    titles = {}
    for run in runs:
        device = [run.device] if has_several_devices and run.device else []
        titles[run] = Title(run.runtime, (*device, *run.alterations))

    def are_alike(one: Recorded, other: Recorded) -> bool:
        return titles[one] == titles[other] and bool({*one.adapters} & {*other.adapters})

    for trait in _TRAITS:
        values = {run: trait(run) for run in runs}
        unclear = [a for a in runs if any(are_alike(a, b) and values[a] != values[b] for b in runs)]
        for run in unclear:
            titles[run] = Title(run.runtime, (*titles[run].details, values[run]))
    return [titles[run] for run in runs]
