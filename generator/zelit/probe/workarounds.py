"""The known workarounds. Each changes a failing arm, which then runs again from its first step."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from zelit.harness.probe import plan
from zelit.harness.probe.plan import (
    ALLOCATION,
    CONTEXT,
    EXIT,
    KERNEL,
    PEER_COPY,
    RAW,
    START,
    V1,
    V2,
)
from zelit.probe.arm import Arm, Outcome, Runner
from zelit.probe.survey import Survey
from zelit.stacks.selection import Selection

WORKS, PARTIAL, NO_HELP = "works", "partial", "no help"

_RESIDENCY = (CONTEXT, ALLOCATION)
_WORK = (ALLOCATION, KERNEL, PEER_COPY)  # an allocation is tested by copies
_ANY = (START, CONTEXT, *_WORK, EXIT)


class Workaround(NamedTuple):
    name: str
    change: Callable[[Arm], Arm]
    apis: Collection[str]  # of the arms that it may help
    steps: Collection[str]  # at which they failed
    multi_gpu: bool = False  # it can help only GPUs that fail together


class Trial(NamedTuple):
    name: str
    verdict: str
    outcome: Outcome


def _setting(api: str, name: str, value: str) -> Callable[[Arm], Arm]:
    return lambda arm: arm.with_plan(api=api)._replace(settings=((name, value),))


# The variables are those that the adapters' sources read. The changes to a program are what
# reporters did in intel/compute-runtime#916, #921 and #942.
KNOWN = (
    Workaround("switch to adapter v1", lambda arm: arm.with_plan(api=V1), [V2], _ANY),
    Workaround("switch to adapter v2", lambda arm: arm.with_plan(api=V2), [V1], _ANY),
    Workaround(
        "v1, with no residency on peers",
        _setting(V1, "UR_L0_USM_RESIDENT", "0x1"),
        [V1, V2],
        _RESIDENCY,
        multi_gpu=True,
    ),
    Workaround(
        "v2, with residency on enabled peers only",
        _setting(V2, "SYCL_UR_L0_RESTRICT_USM_RESIDENCY_TO_P2P", "1"),
        [V2],
        _RESIDENCY,
        multi_gpu=True,
    ),
    Workaround("no copy engine", _setting(V1, "UR_L0_USE_COPY_ENGINE", "0"), [V1], _WORK),
    Workaround(
        "no copy offload", _setting(V2, "UR_L0_V2_FORCE_DISABLE_COPY_OFFLOAD", "1"), [V2], _WORK
    ),
    Workaround(
        "no immediate lists", _setting(V1, "UR_L0_USE_IMMEDIATE_COMMANDLISTS", "0"), [V1], _WORK
    ),
    Workaround(
        "kernel arguments set one by one",
        _setting(V2, "UR_L0_V2_DISABLE_ZE_LAUNCH_KERNEL_WITH_ARGS", "1"),
        [V2],
        [KERNEL],
    ),
    Workaround(
        "copy between GPUs through the host",
        lambda arm: arm.with_plan(staged=True),
        [RAW, V1, V2],
        [PEER_COPY],
        multi_gpu=True,
    ),
    Workaround(
        "a context for each GPU, and copies through the host",
        lambda arm: arm.with_plan(context_each=True),
        [RAW, V1, V2],
        (CONTEXT, *_WORK),
        multi_gpu=True,
    ),
)


def try_each(failed: Outcome, survey: Survey, runner: Runner) -> list[Trial]:
    arm, failure = failed.arm, failed.failure
    assert failure
    tried = [
        (known.name, runner.once(known.change(arm)))
        for known in KNOWN
        if arm.plan.api in known.apis
        and failure.step in known.steps
        and not (known.multi_gpu and arm.mask is not None)
    ]
    alone = [outcome for outcome in survey.alone if outcome.arm.plan.api == arm.plan.api]
    if arm.mask is None and alone and not any(outcome.failure for outcome in alone):
        tried.append(("a process for each GPU", alone[0]))
    return [
        Trial(name, _verdict(failure.step, outcome), outcome)
        for name, outcome in tried
        if not outcome.unavailable
    ]


def try_our_loader(failed: Outcome, runner: Runner) -> Trial | None:
    """A loader that is much older than the runtime or the driver fails in ways of its own."""
    folder = runner.subject.control_loader()
    if folder is None or failed.failure is None or _has_loader(failed, folder):
        return None
    outcome = runner.once(failed.arm._replace(loader=folder))
    if not _has_loader(outcome, folder):  # a run path outranks the variable
        return None
    name = f"CONTROL: zelit's loader, as with --loader {Selection.loader}"
    return Trial(name, _verdict(failed.failure.step, outcome), outcome)


def _has_loader(outcome: Outcome, folder: Path) -> bool:
    return any(Path(path).parent == folder.resolve() for path in outcome.facts.get("libraries", []))


def _verdict(failed_at: str, retried: Outcome) -> str:
    """Getting past the step that failed is not enough: the failure may only have moved."""
    if retried.failure is None:
        return WORKS
    further = plan.STEPS.index(retried.failure.step) > plan.STEPS.index(failed_at)
    return PARTIAL if further else NO_HELP
