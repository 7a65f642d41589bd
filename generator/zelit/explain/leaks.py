"""Which of the objects left in a log are leaks, and which of those are a library's known ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from zelit.explain import callers, references, wording
from zelit.explain.callers import ANYONE, APP
from zelit.explain.explanation import Item, counted
from zelit.explain.process import Process
from zelit.explain.rank import Rank
from zelit.explain.stack import Stack
from zelit.trace import calls, findings, layers
from zelit.trace.calls import KERNEL, MEMORY, MODULE
from zelit.trace.objects import Object
from zelit.trace.records import RUNTIME

DPCTL, DPNP = "dpctl", "dpnp"
_KNOWN = {
    ANYONE: "either the program's or the SYCL runtime's own; the log does not show which",
    DPCTL: "dpctl's create_program_from_spirv never destroys its module and kernels",
    DPNP: "dpctl's pybind11 header keeps one byte in each extension module, such as dpnp's",
    RUNTIME: "the SYCL runtime's own, which it keeps until the process ends",
}
_HELD = "made by the SYCL runtime; those that serve what was never released are part of that leak"
# The runtime makes these only when the program asks for one, and keeps none for itself.
_ON_REQUEST = (calls.RANGE, calls.MAP, calls.PHYSICAL, calls.GRAPH, calls.EXECUTABLE)
_POOL_BLOCK = 64 << 10  # the runtime's pools allocate in multiples of this
_SIZES_SHOWN = 8  # the allocations of further sizes are reported together


def of(rank: Rank, stack: Stack) -> Iterator[Item]:
    """The leaks. Those with an owner are known."""
    witnesses = rank.witnesses
    is_whole = bool(witnesses) and all(each.is_unbroken and each.has_end for each in witnesses)
    if rank.has_table and not is_whole:
        for line, kind, surplus in rank.table:
            if surplus > 0:
                detail = f"{counted(surplus, kind)} never destroyed, by the leak table's count"
                yield Item(findings.LEAK, line, detail, object=kind, count=surplus)
        return
    of_sycl = [] if rank.driver.is_case else _of_sycl(rank)
    is_placeholder = rank.runtime.references.is_placeholder
    placeholders = [each for each in of_sycl if stack.has_dpctl and is_placeholder(each.line)]
    if placeholders:
        yield _known(placeholders, DPNP, "")
    yield from _grouped(sorted({*of_sycl} - {*placeholders}, key=lambda each: each.line), "")
    unreleased = [] if rank.driver.is_case else list(_unreleased(rank))
    yield from unreleased
    for process in witnesses:
        # A pool's block is no second leak, beside that of the allocation which keeps it in use.
        blocks = {process.ledger.objects.holding(each.handle) for each in of_sycl}
        by_owner: dict[str | None, list[Object]] = defaultdict(list)
        for left in _leaked(process):
            if left not in blocks:
                by_owner[_owner(left, rank, stack)].append(left)
        for owner, objects in by_owner.items():
            if owner is None:
                yield from _grouped(objects, process.pid)
            elif owner == RUNTIME and unreleased:
                yield _known(objects, owner, process.pid, _HELD)
            else:
                yield _known(objects, owner, process.pid)


def notes(rank: Rank, stack: Stack, leaks: Iterable[Item]) -> Iterator[str]:
    has_module = any(item.kind == findings.LEAK and item.object == MODULE for item in leaks)
    if has_module and rank.driver.like_dpctls and not stack.has_dpctl:
        yield f"If the program uses dpctl, the module's leak is a known one: {_KNOWN[DPCTL]}."


def _leaked(process: Process) -> list[Object]:
    if not process.has_values or process.has_gaps or process.death:
        return []
    if process.has_end:
        return process.ledger.left()
    if process.ledger.unreturned():
        return []
    # With no end in sight, only memory that has outlived its context is past being freed.
    return [each for each in process.ledger.left() if each.kind == MEMORY and _is_orphan(each)]


def _of_sycl(rank: Rank) -> list[Object]:
    """USM that the program had from SYCL and never gave back. A pool hides it from the driver."""
    return rank.runtime.process.ledger.left() if _has_sycls_end(rank) else []


def _has_sycls_end(rank: Rank) -> bool:
    sycl, witnesses = rank.runtime.process, rank.witnesses
    # UR's lines don't tell one process from another, so each of several must have ended.
    is_running = len(witnesses) > 1 and not all(each.has_end for each in witnesses)
    return sycl.has_exit and not (rank.death or sycl.has_gaps or is_running)


def _unreleased(rank: Rank) -> Iterator[Item]:
    """A queue or buffer that the program or libsycl lost, with all that the adapter made for it."""
    by_kind = defaultdict(list)
    for each in rank.runtime.references.unreleased() if _has_sycls_end(rank) else ():
        by_kind[each.kind].append(each)
    for kind, group in by_kind.items():
        first = group[0]
        what = f"{kind} {first.handle:#x}" if len(group) == 1 else counted(len(group), kind)
        item = Item(findings.LEAK, first.line, f"{what} never released", first.call)
        item.object, item.count = kind, len(group)
        if kind == references.QUEUE and first.context and first.context.count:
            item.detail += f", nor its context of line {first.context.line}"
        item.next_step = (
            "See that the program destroys every copy of it before it exits. If it does, the SYCL "
            "runtime has lost a reference: report it with this trace."
        )
        if not rank.runtime.has_last_calls:
            item.owner = ANYONE
            item.detail += ", unless by UR's last calls, which the log lacks"
        yield item


def _is_orphan(left: Object) -> bool:
    return left.context is not None and left.context.destroyed_by is not None


def _owner(left: Object, rank: Rank, stack: Stack) -> str | None:
    if rank.driver.is_case:
        return None  # a case releases everything, and the harness mends dpctl's leak
    if left.kind in _ON_REQUEST:
        return None
    maker = callers.maker(left)
    if maker == RUNTIME:
        return None if _is_orphan(left) else RUNTIME
    if left.kind in (MODULE, KERNEL):
        return (
            DPCTL
            if stack.has_dpctl and (left.kind, left.handle) in rank.driver.like_dpctls
            else None
        )
    is_unclear = maker == ANYONE and (stack.has_sycl or rank.runtime.has_entries)
    is_unclear = is_unclear and left.size % _POOL_BLOCK == 0
    return ANYONE if is_unclear and not _is_orphan(left) else None


def _known(objects: list[Object], owner: str, pid: str, why: str | None = None) -> Item:
    kinds = Counter(each.kind for each in objects)
    what = ", ".join(counted(count, kind) for kind, count in kinds.items())
    detail = f"{what}: {why or _KNOWN[owner]}"
    return replace(_leak(objects, pid), detail=detail, owner=owner, layer=None)


def _grouped(objects: Iterable[Object], pid: str) -> Iterator[Item]:
    groups: dict[tuple[str | None, int], list[Object]] = defaultdict(list)
    for each in objects:
        groups[each.call, each.size].append(each)
    ordered = sorted(groups.values(), key=lambda group: -sum(each.size for each in group))
    of_memory = [group for group in ordered if group[0].kind == MEMORY]
    rest = [each for group in of_memory[_SIZES_SHOWN:] for each in group]
    others = [group for group in ordered if group[0].kind != MEMORY]
    for group in filter(None, [*of_memory[:_SIZES_SHOWN], rest, *others]):
        yield _leak(group, pid)


def _leak(group: list[Object], pid: str) -> Item:
    first = min(group, key=lambda each: each.line)
    size = sum(each.size for each in group) or None
    detail = wording.label(first) if len(group) == 1 else counted(len(group), first.kind)
    detail += f" ({counted(size, 'byte')})" if size else ""
    detail += f" never {calls.ended(first.kind)}"
    if first.context and _is_orphan(first):
        detail += f", though line {first.context.destroyed_at} destroys the context"
    return Item(
        findings.LEAK,
        first.line,
        detail,
        first.call if all(each.call == first.call for each in group) else None,
        object=first.kind if all(each.kind == first.kind for each in group) else None,
        bytes=size,
        count=len(group),
        pid=pid or None,
        layer=layers.APPLICATION if all(callers.maker(each) == APP for each in group) else None,
    )
