"""How many lines UR_L0_DEBUG must print for zeMemFree: the model's frees at a profile's rates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from zelit.cases import released
from zelit.profiles.profile import KEPT, PROBES, TRANSFERRED, Profile
from zelit.program.model import Model
from zelit.program.steps.memory import Allocation
from zelit.trace.dialects import CALL_PREFIXES


@dataclass
class Block:
    """The checks for the profiles that share a prefix."""

    prefix: str
    pattern: str
    terms: dict[str, int]
    profiles: list[str]

    @property
    def count(self) -> int:
        return sum(self.terms.values())

    @property
    def spelled_profiles(self) -> str:
        return ", ".join(name.replace(" ", "/") for name in self.profiles)


class _Use(NamedTuple):
    """Of one allocation."""

    type: str
    visits: int
    freed_by: str


def blocks(program: Model | released.Program, profiles: Sequence[Profile]) -> list[Block]:
    if isinstance(program, Model):
        allocations = [each for each in program.natives if isinstance(each, Allocation)]
        uses = [_Use(each.type, len(each.visited), each.owner) for each in allocations]
        contexts = sum(each.kind == "context" for each in program.natives)
    else:
        uses = [_Use(each.type, len(each.visited), each.freed_by) for each in program.allocations]
        contexts = len(program.contexts)
    by_prefix: dict[str, Block] = {}
    for profile in profiles:
        if terms := _terms(uses, contexts, profile):
            pattern = f"{CALL_PREFIXES[profile.dialect]}zeMemFree"
            block = by_prefix.setdefault(profile.prefix, Block(profile.prefix, pattern, terms, []))
            block.profiles.append(profile.name)
    return list(by_prefix.values())


def _terms(uses: Sequence[_Use], contexts: int, profile: Profile) -> dict[str, int] | None:
    """Lines by the kind of free. None if the profile's device lacks the program's memory."""
    terms = dict.fromkeys((KEPT, TRANSFERRED, "scratch"), 0)
    for memory in uses:
        if memory.visits > 1:
            raise ValueError("a profile has rates for a buffer that visits one context at most")
        scratch = profile.frees.get(f"{memory.type}-{'visiting' if memory.visits else 'at-home'}")
        if scratch is None:
            return None
        own = KEPT if memory.freed_by == "app" else TRANSFERRED
        terms[own] += profile.frees[own].lines
        terms["scratch"] += scratch.lines
    return terms | {PROBES: contexts * profile.frees[PROBES].lines}
