"""Dealing a random program from a deck of steps.

Each program has the steps of the core, and of a few topics. Leaving the other topics out makes
room for the long chains of steps that each one needs.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from zelit.explore.drawing import Drawing
from zelit.explore.programs import Bounds, Program
from zelit.program.objects import Context, View
from zelit.program.step import Refusal, Step
from zelit.program.steps import STEPS
from zelit.program.steps.events import EndBlock, Open, Signal, Wait
from zelit.program.steps.mapped import Mapped
from zelit.program.steps.memory import Print
from zelit.program.steps.pools import AsyncFree, AsyncUsm, Pool, PrintPool
from zelit.program.steps.queues import Queue

_CORE = "core"
_TOPICS_AT_ONCE = 2.4  # on average
_DRAWS = 2  # for a card at each turn
_TURNS = 3  # after which a card that can't be played is dropped
_LAST_LOOK_CHANCE = 0.8  # the others release their buffers with work pending


class _Cards(NamedTuple):
    topic: str
    average: float = 1  # number of them
    span: tuple[float, float] = (0, 1)  # of the program, in which they come


_EARLY, _MIDDLE, _LATE = (0, 0.25), (0.2, 0.9), (0.5, 1)

# Any other step has one card. Its module is its topic, and its place there gives its span.
_DECK = {
    "CreateContext": _Cards(_CORE, 1.1, (-0.1, 0.1)),
    "Alloc": _Cards(_CORE, 1.5, (0, 0.2)),
    "MakeBuffer": _Cards(_CORE, 2, (0.1, 0.4)),
    "Submit": _Cards(_CORE, 3, _MIDDLE),
    "Run": _Cards(_CORE, 1, _MIDDLE),
    "Print": _Cards(_CORE, 0.5, _MIDDLE),
    "Wait": _Cards(_CORE, 0.5, _MIDDLE),
    "CopyHandle": _Cards(_CORE, 0.5),
    "GetNative": _Cards(_CORE, 0.2, _MIDDLE),
    "Release": _Cards(_CORE, 1.5, _LATE),
    "Free": _Cards(_CORE, 0.5, _LATE),
    "Destroy": _Cards(_CORE, 0.5, _LATE),
    "PrintKept": _Cards(_CORE, 0.3, _LATE),
    "SubmitFill": _Cards(_CORE, 0.5, _MIDDLE),
    "SubmitCopy": _Cards(_CORE, 1, _MIDDLE),
    "SubmitHostTask": _Cards("host", 2, _MIDDLE),
    "Write": _Cards("host", 1, _MIDDLE),
    "GetNativeMem": _Cards("host", 1, _MIDDLE),
    "SubBuffer": _Cards("sub-buffers", 2, (0.2, 0.5)),
    "Rows": _Cards("ranges", 2, (0.2, 0.5)),
    "CreateImage": _Cards("images", 2, (0, 0.1)),
    "MakeImage": _Cards("images", 2, (0.1, 0.3)),
    "UsmAlloc": _Cards("usm", 2, _EARLY),
    "Import": _Cards("usm", 1, _EARLY),
    "Copy": _Cards("usm", 1, _MIDDLE),
    "GetIpc": _Cards("usm", 1, (0.2, 0.3)),
    "OpenIpc": _Cards("usm", 1, (0.3, 0.5)),
    "CloseIpc": _Cards("usm", 0.5, _LATE),
    "PutIpc": _Cards("usm", 0.5, _LATE),
    "CreatePhysical": _Cards("virtual", 2, (0, 0.2)),
    "Map": _Cards("virtual", 3, (0.2, 0.5)),
    "CopyArray": _Cards("host_arrays", 2, _MIDDLE),
    "RecordGraph": _Cards("graphs", 1, (0.2, 0.4)),
    "Finalize": _Cards("graphs", 1, (0.4, 0.5)),
    "Replay": _Cards("graphs", 2, (0.5, 0.8)),
    "AsyncAlloc": _Cards("pools", 2, (0.2, 0.4)),
    "AsyncFree": _Cards("pools", 1, _LATE),
    "ReleasePool": _Cards("pools", 0.5, (0.9, 1)),
    "WrapInThreads": _Cards("threads", 0.15, _EARLY),
    "SubmitInThreads": _Cards("threads", 0.3, _MIDDLE),
    "CreateGroup": _Cards("peers", 0.6, (-0.1, 0)),
    "EnablePeerAccess": _Cards("peers", 0.6, _EARLY),
    "NewContext": _Cards("peers", 0.4, (-0.1, 0.1)),
    "CreateGate": _Cards("events", 1, _EARLY),
    "WriteAfter": _Cards("events", 0.5, (0.1, 0.3)),
    "OpenWhenBlocked": _Cards("events", 0.5, _LATE),
    "Open": _Cards("events", 1, _LATE),
    "MakeEvent": _Cards("events", 1.5, (0.2, 0.5)),
    "NewQueue": _Cards("queues", 1, _EARLY),
}
# These gain nothing from the steps around them, or concern the whole process.
_LEFT_OUT = {"process", "devices", "profiling", "refusals", "sysman", "processes", "large"}
_LEFT_OUT |= {"CallKernel", "CopyThroughHost", "DefaultContext"}
_LEFT_OUT |= {"CycleIpc", "RefuseGetIpc", "RefuseOpenIpc"}


def generate(seed: int, number: int, bounds: Bounds, opening: Sequence[Step] = ()) -> Program:
    """The same arguments give the same program. `opening` sets its environment."""
    random = Random(f"{seed}/{number}")
    while True:
        model = _play(_shuffled(random), Drawing(opening), bounds, random)
        waits = [Wait(each.name) for each in (*model.alive(Context), *model.alive(Queue))]
        opens = [Open(each.name) for each in model.alive(Signal)]
        prints = [Print(each.name) for each in (*model.alive(View), *model.alive(Mapped))]
        # Those that aren't allowed drop out, so a second print is of what needed the wait.
        late = [each for each in prints if not model.allows(each)]
        early = [each for each in prints if each not in late]
        looks = [*early, *waits * bool(late), *late, *_pool_looks(model, waits)]
        looks *= random.random() < _LAST_LOOK_CHANCE
        body = [*model.steps, EndBlock(), *opens]
        for ending in (looks, [*looks, *waits], [*waits, *looks]):
            if program := bounds.program([*body, *ending]):
                return program


def _pool_looks(model: Drawing, waits: Sequence[Step]) -> list[Step]:
    """A lost free shows only in the size of a pool that should be empty."""
    sizes = [PrintPool(each.name) for each in model.alive(Pool)]
    frees = [AsyncFree(each.name) for each in model.alive(AsyncUsm)]
    return [*waits, *frees, *waits, *sizes] if sizes else []


def _deck() -> Iterator[tuple[type[Step], _Cards]]:
    modules = defaultdict(list)
    for name, kind in STEPS.items():
        module = kind.__module__.rpartition(".")[2]
        if name in _DECK:
            yield kind, _DECK[name]
        elif kind.SYCL is not False and not {name, module} & _LEFT_OUT:
            modules[module].append(kind)
    for module, kinds in modules.items():
        for place, kind in enumerate(kinds):
            start = 0.5 * place / len(kinds)
            yield kind, _Cards(module, 1, (start, start + 0.25))


_CARDS = list(_deck())
_TOPICS = sorted({cards.topic for _, cards in _CARDS})


def _shuffled(random: Random) -> list[type[Step]]:
    topics = {
        _CORE,
        *(each for each in _TOPICS if random.uniform(0, len(_TOPICS)) < _TOPICS_AT_ONCE),
    }
    topics |= {"usm"} if "host_arrays" in topics else set()  # what they are copied to
    dealt = [
        (random.uniform(*cards.span), kind)
        for kind, cards in _CARDS
        if cards.topic in topics
        for _ in range(int(cards.average * random.uniform(0.5, 1.5) + random.random()))
    ]
    dealt += [(-1, STEPS["CreateContext"]), (0, STEPS["Alloc"]), (0.1, STEPS["MakeBuffer"])]
    return [kind for _, kind in sorted(dealt, key=lambda card: card[0])]


def _play(kinds: list[type[Step]], model: Drawing, bounds: Bounds, random: Random) -> Drawing:
    hand = [(kind, _TURNS) for kind in kinds]
    while hand:
        kind, turns = hand.pop(0)
        draws = (model.draw(kind, random) for _ in range(_DRAWS))
        if step := next((each for each in draws if each and _is_safe(each, model, bounds)), None):
            model.apply(step)
            if bounds.hold(model) and len(model.alive(Context)) <= 3:
                continue
            model = Drawing(model.steps[:-1])
        if turns > 1:
            hand.insert(random.randrange(1, 6), (kind, turns - 1))
    return model


def _is_safe(step: Step, model: Drawing, bounds: Bounds) -> bool:
    try:
        bounds.risks(model, step)
    except Refusal:
        return False
    return True
