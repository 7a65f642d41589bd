"""A ledger's findings, in words for a reader who has no case to name the objects."""

from zelit.explain.explanation import Item
from zelit.explain.failures import failed_call
from zelit.trace import calls, findings
from zelit.trace.calls import noun
from zelit.trace.events import SUCCESS, Return
from zelit.trace.findings import Finding
from zelit.trace.objects import Object, Objects


def label(named: Object) -> str:
    """By the name that a marker gave, or else by the handle, which can be searched for."""
    if named.call == calls.UR_IPC_OPEN:
        return f"{noun(named.kind)} in context {named.handle:#x}"
    return f"{noun(named.kind)} {hex(named.handle) if named.is_numbered else named.name}"


def item(finding: Finding, event: Return, objects: Objects) -> Item:
    """`event` is the call that the finding arose from."""
    if finding.kind == findings.FAILED_CALL:
        return _failure(event, objects)
    result = None if event.result == SUCCESS else event.result
    made = Item(finding.kind, finding.line, "", event.call, result)
    about = finding.about
    if about is None:
        made.detail = "an address is freed that no allocation has"
        return made
    made.object, made.bytes = about.kind, about.size or None
    if finding.context:
        made.detail = _misuse(finding, about, finding.context, event)
    elif finding.kind in (findings.EARLY_FREE, findings.USE_AFTER_DESTROY):
        made.detail = f"{label(about)} is {finding.detail}"
    else:
        ended = calls.ended(about.kind)
        made.detail = (
            f"{label(about)}, made at line {about.line} and {ended} at line "
            f"{about.destroyed_at}, is {ended} again"
        )
    return made


def _failure(event: Return, objects: Objects) -> Item:
    made = failed_call(event)
    if event.call == calls.MAKE_RESIDENT:
        memory = objects.holding(event.number("ptr"))
        if memory and memory.device not in (None, event.number("hDevice")):
            made.detail = "the memory is another device's, so this is peer access that was refused"
    return made


def _misuse(finding: Finding, used: Object, context: Object, event: Return) -> str:
    if used.context in (None, context):
        return f"{label(used)} is freed after line {context.destroyed_at} destroyed its context"
    assert used.context
    use, user = finding.cause, "in"
    if use == findings.COPIED:
        use = "written" if used.holds(event.number("dstptr")) else "read"
    if event.call.startswith("zeCommandList"):
        user = "by a command list of"
    return f"{label(used)} of {label(used.context)} is {use} {user} {label(context)}"
