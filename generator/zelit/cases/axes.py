"""Combining a template's axes into the parameters of its cases."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product

Params = dict[str, str]
Condition = Mapping[str, Sequence[str]]  # holds where each of its axes has one of its values


def combine(
    axes: Mapping[str, Sequence[str]], pairwise: Sequence[str], omitted: Sequence[Condition]
) -> list[Params]:
    """Every combination of the axes that aren't `pairwise`, and every pair of values of any two.

    Greedy, and free of chance: the same axes always give the same cases.
    """
    allowed = [
        params
        for params in (dict(zip(axes, row, strict=True)) for row in product(*axes.values()))
        if not any(all(params[axis] in values for axis, values in c.items()) for c in omitted)
    ]
    if not pairwise:
        return allowed
    pairs = [set(combinations(params.items(), 2)) for params in allowed]
    groups: dict[tuple[str, ...], list[int]] = {}
    for index, params in enumerate(allowed):
        groups.setdefault(tuple(params[a] for a in axes if a not in pairwise), []).append(index)

    uncovered = set().union(*pairs)
    chosen: set[int] = set()

    def choose(candidates: Sequence[int]) -> None:
        best = max(candidates, key=lambda index: len(pairs[index] & uncovered))
        chosen.add(best)
        uncovered.difference_update(pairs[best])

    for turn, group in enumerate(groups.values()):
        # Rotated, so that ties don't all fall to the first values.
        start = turn * 11 % len(group)
        choose(group[start:] + group[:start])
    while uncovered:
        choose(range(len(allowed)))
    return [allowed[index] for index in sorted(chosen)]
