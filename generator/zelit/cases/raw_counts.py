"""How many lines UR_L0_DEBUG must print for zeMemFree: the model's frees at a profile's rates."""

from collections.abc import Sequence
from dataclasses import dataclass

from zelit.cases.model import Program
from zelit.profiles.profile import KEPT, PROBES, TRANSFERRED, Profile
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


def blocks(program: Program, profiles: Sequence[Profile]) -> list[Block]:
    by_prefix: dict[str, Block] = {}
    for profile in profiles:
        if terms := _terms(program, profile):
            pattern = f"{CALL_PREFIXES[profile.dialect]}zeMemFree"
            block = by_prefix.setdefault(profile.prefix, Block(profile.prefix, pattern, terms, []))
            block.profiles.append(profile.name)
    return list(by_prefix.values())


def _terms(program: Program, profile: Profile) -> dict[str, int] | None:
    """Lines by the kind of free. None if the profile's device lacks the program's memory."""
    terms = dict.fromkeys((KEPT, TRANSFERRED, "scratch"), 0)
    for memory in program.allocations:
        if len(memory.visited) > 1:
            raise ValueError("a profile has rates for a buffer that visits one context at most")
        scratch = profile.frees.get(f"{memory.type}-{'visiting' if memory.visited else 'at-home'}")
        if scratch is None:
            return None
        own = KEPT if memory.freed_by == "app" else TRANSFERRED
        terms[own] += profile.frees[own].lines
        terms["scratch"] += scratch.lines
    return terms | {PROBES: len(program.contexts) * profile.frees[PROBES].lines}
