"""Saying in words how a profile differs from the nearest known one."""

from collections.abc import Iterator, Sequence

from packaging.version import Version

from zelit.profiles.profile import KEPT, PROBES, TRANSFERRED, Profile

_DIALECTS = {"adapter": "`ZE --->` lines", "loader": "the loader's log"}


def nearest(profile: Profile, known: Sequence[Profile]) -> Profile | None:
    """The same adapter, then the same sort of device, then the last release up to this one."""
    key, release = profile.key, Version(profile.key.release)

    def closeness(other: Profile) -> tuple[object, ...]:
        theirs = Version(other.key.release)
        return (
            other.key.adapter == key.adapter,
            ("integrated" in other.features) == ("integrated" in profile.features),
            other.key.driver == key.driver,
            other.key.simulated == key.simulated,
            theirs <= release,
            theirs.release if theirs <= release else tuple(-part for part in theirs.release),
            other.key == key,
        )

    return max(known, key=closeness, default=None)


def differences(old: Profile, new: Profile) -> Iterator[str]:
    if old.dialect != new.dialect:
        yield f"UR_L0_DEBUG now prints {_DIALECTS[new.dialect]}"
    yield from (f"gained {feature}" for feature in new.features if feature not in old.features)
    yield from (f"lost {feature}" for feature in old.features if feature not in new.features)
    for kind in (kind for kind in new.frees if kind in old.frees):
        before, after = old.frees[kind], new.frees[kind]
        if before.count != after.count:
            yield f"{_words(kind)} {before.count} -> {after.count}"
        elif before.lines != after.lines and old.dialect == new.dialect:
            yield f"lines printed for {_words(kind)} {before.lines} -> {after.lines}"
    old_calls, new_calls = ({c for f in p.frees.values() for c in f.calls} for p in (old, new))
    yield from (f"frees now use {call}" for call in sorted(new_calls - old_calls))
    yield from (f"frees no longer use {call}" for call in sorted(old_calls - new_calls))


def _words(kind: str) -> str:
    if kind == PROBES:
        return "page-size probes per context"
    if kind in (KEPT, TRANSFERRED):
        return f"frees per {kind} allocation"
    memory, _, use = kind.partition("-")
    return f"scratch copies per {memory} buffer used {'at home' if use == 'at-home' else 'away'}"
