"""What a probe says to people. A terminal ends with the verdict; a bug report opens with it."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from zelit.harness.probe import plan
from zelit.probe import markup, workarounds
from zelit.probe.arm import FAILURES, Outcome
from zelit.probe.diagnosis import Finding
from zelit.probe.examination import Examination
from zelit.probe.markup import Block, Heading, Line, Listing, Paragraph, Quoted, Table
from zelit.probe.subject import CALLERS, CONTROL, ZELITS
from zelit.probe.survey import Survey
from zelit.probe.workarounds import Trial

_WHOSE = {
    CALLERS: "this host's own",
    CONTROL: "CONTROL: zelit's, not this host's",
    ZELITS: "zelit's",
}
_CELLS = {plan.PASS: "ok", plan.UNSUPPORTED: "n/a", None: "-"} | {f: f.upper() for f in FAILURES}
_FAILS = dict(zip(FAILURES, ("fails", "hangs", "crashes"), strict=True))


def text(probe: Examination) -> str:
    blocks = [*_inventory(probe), *_arms(probe.survey), *_findings(probe)]
    return markup.text(_title(probe), [*blocks, Heading("Verdict"), _verdict(probe)])


def markdown(probe: Examination, command: list[str]) -> str:
    blocks = [_verdict(probe), *_findings(probe), *_arms(probe.survey), *_inventory(probe)]
    again = Paragraph(["To reproduce: ", _quoted(shlex.join(command))])
    return markup.markdown(_title(probe), [*blocks, again])


def _title(probe: Examination) -> str:
    if not probe.survey.simulated:
        return "zelit probe"
    release = probe.subject.environment.device.driver_release
    driver = f" under Intel's driver {release}" if release else ""
    return f"zelit probe: SIMULATED on {probe.survey.backend.title}{driver}, with no GPU"


def _quoted(value: object) -> Quoted:
    """Without the user's name, which a public report has no need of."""
    return Quoted(str(value).replace(f"{Path.home()}/", "~/"))


def _assignments(variables: Mapping[str, str]) -> Quoted:
    return _quoted(" ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items()))


def _verdict(probe: Examination) -> Paragraph:
    survey, words = probe.survey, []
    if survey.simulated:
        words.append("SIMULATED: ")
    if fault := probe.subject.environment.selection.fault:
        words.append(f"The fault {fault} was planted. ")
    if CONTROL in (probe.subject.runtime, probe.subject.loader):
        words.append("This is a control, with zelit's libraries in place of the host's. ")
    subject = "Each GPU" if len(survey.gpus) > 1 else "The GPU"
    failing = dict.fromkeys(outcome.arm.mask for outcome in survey.alone if outcome.failure)
    if failing:
        noun, verb = ("GPUs", "each fail") if len(failing) > 1 else ("GPU", "fails")
        only_sycl = not any(each.failure for each in survey.alone if each.arm.plan.api == plan.RAW)
        where = ", under SYCL only" if only_sycl else ""
        words += [f"{noun} ", Quoted(", ".join(map(str, failing))), f" {verb} alone{where}."]
    else:
        words.append(f"{subject} works alone.")
    if survey.together:
        fail = any(outcome.failure for outcome in survey.together)
        words.append(f" Together they {'fail' if fail else 'work'}.")
    if probe.subject.runtime is None:
        words.append(" That is raw Level Zero only: SYCL was not tested.")
    if probe.findings:
        words += _cause(probe.findings)
    return Paragraph(words)


def _cause(findings: list[Finding]) -> Iterator[str]:
    layers = dict.fromkeys(finding.layer for finding in findings)
    yield f" Layer: {'; '.join(layers)}."
    call = next(filter(None, (finding.blame.first for finding in findings)), None)
    if call is None:
        yield from (" Symptom: ", _quoted(findings[0].failure.detail), ".")
        return
    yield from (" First failing call: ", Quoted(call))
    above = [
        (finding.blame.adapter, finding.arms[0].plan.api)
        for finding in findings
        if finding.blame.adapter and call.is_like(finding.blame.driver)
    ]
    for index, (beneath, api) in enumerate(above):
        yield from (" and " if index else ", beneath ", Quoted(beneath), f" on {api}")
    yield "."


def _findings(probe: Examination) -> Iterator[Block]:
    for finding in probe.findings:
        arm, failure = finding.arms[0], finding.failure
        api = "Raw Level Zero" if arm.plan.api == plan.RAW else f"SYCL on adapter {arm.plan.api}"
        default = " (the default here)" if arm.plan.api == probe.survey.default_adapter else ""
        yield Heading(f"{api}{default} {_FAILS[failure.status]} at: {failure.step}")
        yield Listing(list(_evidence(finding)))
        yield Paragraph(f"Layer: {finding.layer}, since {finding.because}.")
        if finding.trials:
            yield Table(["workaround", "result", "variables"], list(map(_trial, finding.trials)))


def _evidence(finding: Finding) -> Iterator[str]:
    driver, adapter = finding.blame.driver, finding.blame.adapter
    yield f"arms:     {', '.join(arm.gpus for arm in finding.arms)}"
    yield f"symptom:  {_quoted(finding.failure.detail)}"
    if first := finding.blame.first:
        yield f"call:     {first}"
    elif finding.blame.sees_driver:
        yield "call:     none reported a failure"
    elif finding.reproduced:
        yield "call:     none seen; the trace lacks Level Zero's results, which --loader can give"
    if driver and adapter:
        yield f"beneath:  {adapter}"
    line = f", line {first.line}" if first and first.line else ""
    again = "" if finding.reproduced else " (that step did not fail again: it may be intermittent)"
    yield f"trace:    {_quoted(finding.trace)}{line}{again}"


def _trial(trial: Trial) -> list[Line]:
    failure = trial.outcome.failure
    result = "works, through a kernel"
    if failure:
        ran = "runs a kernel, then " if trial.outcome.status(plan.KERNEL) == plan.PASS else ""
        further = ran or "gets further, then "
        lead = further if trial.verdict == workarounds.PARTIAL else ""
        result = f"{trial.verdict}: {lead}{_FAILS[failure.status]} at {failure.step}"
    return [trial.name, result, _assignments(trial.outcome.arm.variables)]


def _arms(survey: Survey) -> Iterator[Block]:
    # GPUs that behave alike share a row, or a node with twelve would fill the page.
    alike: dict[tuple[str, ...], list[str]] = {}
    for outcome in survey.alone:
        alike.setdefault(_row(outcome), []).append(str(outcome.arm.mask))
    rows: list[list[Line]] = [
        [["each of " if len(masks) > 1 else "", Quoted(", ".join(masks)), " alone"], *row]
        for row, masks in alike.items()
    ]
    rows += [["together", *_row(outcome)] for outcome in survey.together]
    yield Heading("Arms")
    yield Table(["GPUs", "API", *plan.STEPS], rows)
    lacks = [
        f"n/a at {result.step}: {result.detail}."
        for outcome in survey.outcomes
        for result in outcome.results
        if result.status == plan.UNSUPPORTED
    ]
    if notes := list(dict.fromkeys([*lacks, *survey.notes])):
        yield Listing(list(map(_quoted, notes)))


def _row(outcome: Outcome) -> tuple[str, ...]:
    cells = (_CELLS[outcome.status(s)] if s in outcome.arm.plan.steps else "" for s in plan.STEPS)
    return (outcome.arm.plan.api, *cells)


def _inventory(probe: Examination) -> Iterator[Block]:
    rows = [*_host(probe.host), *map(_gpu, probe.survey.gpus), *_stack(probe.stack)]
    yield Heading("Host and stack")
    yield Table(["", ""], rows)
    folders: dict[Path, list[str]] = {}
    for library in map(Path, probe.stack["libraries"]):
        folders.setdefault(library.parent, []).append(library.name)
    yield Listing([f"{_quoted(folder)}: {' '.join(names)}" for folder, names in folders.items()])


def _host(host: dict[str, Any]) -> Iterator[list[Line]]:
    inside = ", in a container (the kernel is its host's)" if host["container"] else ""
    yield ["system", [Quoted(f"{host['system']}, {host['machine']}, {host['libc']}"), inside]]
    yield ["kernel", Quoted(" ".join([host["kernel"], *host["boot_options"]]))]
    for gpu in host["gpus"]:
        driver = gpu["kernel_driver"] or "no kernel driver"
        yield ["on the bus", Quoted(f"{gpu['address']} {gpu['pci_id']}, {driver}")]
    if host["variables"]:
        yield ["variables", _assignments(host["variables"])]


def _gpu(gpu: dict[str, Any]) -> list[Line]:
    facts = [gpu["name"], gpu["pci_id"], gpu["address"], f"{gpu['memory'] / 2**30:.3g} GiB"]
    facts.append(f"driver {gpu['driver_version']}")
    reach = f", reaches {gpu['peers']} of {gpu['siblings']} peers" if gpu["siblings"] else ""
    return [["GPU ", Quoted(gpu["mask"] or "?")], [Quoted(", ".join(filter(None, facts))), reach]]


def _stack(stack: dict[str, Any]) -> Iterator[list[Line]]:
    if stack["runtime_from"]:
        versions = f"{stack['release'] or 'release unknown'}, dpctl {stack['dpctl'] or 'unknown'}"
        default = (
            f", default adapter {stack['default_adapter']}" if stack["default_adapter"] else ""
        )
        yield ["SYCL runtime", [Quoted(versions), f"{default} ({_WHOSE[stack['runtime_from']]})"]]
        yield ["Python", _quoted(stack["python"])]
    else:
        yield ["SYCL runtime", "none examined"]
    names = (Path(path).name for path in stack["libraries"])
    loaders = ", ".join(name for name in names if name.startswith("libze_loader"))
    yield ["loader", [Quoted(loaders), f" ({_WHOSE[stack['loader_from']]})"]]
    yield ["zelit", stack["zelit"]]
