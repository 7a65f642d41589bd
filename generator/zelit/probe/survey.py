"""The arms that every probe runs: each GPU alone, then all together; raw, v1 and v2."""

from dataclasses import dataclass, field
from typing import Any

from zelit.devices import device, host
from zelit.devices.backend import Backend
from zelit.errors import ZelitError
from zelit.harness.probe import plan
from zelit.harness.probe.plan import Request
from zelit.probe.arm import HANG, MASK, Arm, Outcome, Runner
from zelit.probe.subject import CALLERS, Subject
from zelit.stacks.selection import Selection
from zelit.stacks.sysman import may_read_free_memory

ALONE = tuple(step for step in plan.STEPS if step != plan.PEER_COPY)


@dataclass
class Survey:
    gpus: list[dict[str, Any]] = field(default_factory=list)  # each with the `mask` that shows it
    backend: Backend = device.HARDWARE  # the one that answered
    default_adapter: str | None = None
    outcomes: list[Outcome] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def simulated(self) -> bool:
        return not self.backend.is_physical

    @property
    def alone(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.arm.mask is not None]

    @property
    def together(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.arm.mask is None]


def take(subject: Subject, runner: Runner) -> Survey:
    survey = Survey(notes=list(subject.notes))
    listing = runner.once(Arm(Request(plan.RAW, (plan.START,))))
    shown = _gpus_by_mask(subject, runner, listing)
    survey.gpus = _gpus(listing, shown)
    if not survey.gpus:
        raise _no_gpu(subject, listing)
    chosen = subject.environment.device
    survey.backend = device.answering(chosen, [gpu["name"] for gpu in survey.gpus])
    if loaded := listing.facts.get("libraries"):
        device.check_loaded(chosen, loaded)
    if not survey.simulated:
        survey.notes += _hidden_gpus(len(survey.gpus))

    apis = [plan.RAW, *_adapters(subject, runner, survey)]
    for mask, gpus in shown.items():
        for api in apis:
            survey.outcomes.append(runner.once(Arm(_plan(api, ALONE, gpus, survey), mask)))
    if len(survey.gpus) < 2 and not listing.failure:
        survey.notes.append("There is one GPU, so nothing ran together.")
        return survey
    hung = {o.arm.plan.api for o in survey.outcomes if o.failure and o.failure.status == HANG}
    for api in apis:
        if api in hung:
            survey.notes.append(f"The {api} arm hangs on one GPU, so it wasn't run together.")
        else:
            survey.outcomes.append(runner.once(Arm(_plan(api, plan.STEPS, survey.gpus, survey))))
    return survey


def _plan(api: str, steps: tuple[str, ...], gpus: list[dict[str, Any]], survey: Survey) -> Request:
    # An integrated GPU's free memory is the system's.
    is_shared = any(gpu["integrated"] for gpu in gpus) and not survey.backend.counts_own_memory
    return Request(
        api,
        steps,
        gpu_count=len(gpus),
        peer_access=all(gpu["peers"] == gpu["siblings"] for gpu in gpus),
        exact_free_memory=not is_shared and (survey.simulated or may_read_free_memory()),
    )


def _gpus_by_mask(
    subject: Subject, runner: Runner, listing: Outcome
) -> dict[str, list[dict[str, Any]]]:
    """What each value of the mask shows. The caller's own mask bounds it: it may be a job's."""
    listed = listing.facts.get("gpus", [])
    callers = subject.variables.get(MASK, "").replace(" ", "")
    if callers not in ("", "default"):
        masks = list(dict.fromkeys(filter(None, callers.split(","))))
    else:  # a driver may start with one GPU and not with two
        masks = [str(index) for index in range(len(listed) or max(len(host.intel_gpus()), 2))]
    if listed and len(masks) == 1:
        return {masks[0]: listed}
    shown = {
        mask: runner.once(listing.arm._replace(mask=mask)).facts.get("gpus", []) for mask in masks
    }
    seen = {gpu["uuid"] for gpus in shown.values() for gpu in gpus}
    # Each driver counts from 0, so with two of them the last masks show nothing, and rightly.
    all_seen = all(gpu["uuid"] in seen for gpu in listed)
    return {mask: gpus for mask, gpus in shown.items() if gpus or not all_seen}


def _gpus(listing: Outcome, shown: dict[str, list[dict[str, Any]]]) -> list[dict[str, Any]]:
    alone = [gpu | {"mask": mask} for mask, gpus in shown.items() for gpu in gpus]
    masks = {gpu["uuid"]: gpu["mask"] for gpu in alone}
    return [
        gpu | {"mask": masks.get(gpu["uuid"])} for gpu in listing.facts.get("gpus", [])
    ] or alone


def _adapters(subject: Subject, runner: Runner, survey: Survey) -> list[str]:
    if subject.runtime is None:
        return []

    def start(api: str) -> Outcome:
        return runner.once(Arm(Request(api, (plan.START,))))

    asked = subject.environment.selection.adapter
    if asked not in (plan.V1, plan.V2):
        survey.default_adapter = start(plan.DEFAULT).facts.get("adapter")
    if asked == plan.DEFAULT:
        return [survey.default_adapter or plan.DEFAULT]
    adapters = []
    for adapter in [asked] if asked else [plan.V1, plan.V2]:
        if adapter == survey.default_adapter or not start(adapter).unavailable:
            adapters.append(adapter)
        elif asked:
            raise ZelitError(f"this runtime has no adapter {asked}; v2 came with 2025.2")
        else:
            survey.notes.append(f"This runtime has no adapter {adapter}.")
    return adapters


def _hidden_gpus(listed: int) -> list[str]:
    on_bus = host.intel_gpus()
    if len(on_bus) <= listed:
        return []
    obstacles = "".join(f"; {gpu.obstacle}" for gpu in on_bus if gpu.obstacle)
    return [f"Level Zero lists {listed} of the {len(on_bus)} Intel GPUs on the bus{obstacles}."]


def _no_gpu(subject: Subject, listing: Outcome) -> ZelitError:
    detail = listing.failure.detail if listing.failure else ""
    hints = []
    if "libze_loader" in detail and subject.loader == CALLERS:
        hints.append(f"Install a loader, or take zelit's with --loader {Selection.loader}.")
    if mask := subject.variables.get(MASK):
        hints.append(f"{MASK} is set to {mask}.")
    if not subject.environment.device.driver:
        hints += host.hints()
    simulated = "SIMULATED: " if subject.environment.device.simulation else ""
    return ZelitError("\n  ".join([f"{simulated}Level Zero gave no GPU: {detail}", *hints]))
