"""The order of a bisection's candidates, and its search on scripted sightings."""

from itertools import chain, cycle, repeat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zelit.errors import ZelitError
from zelit.triage.bisect.axis import Axis
from zelit.triage.bisect.search import Search
from zelit.triage.bisect.sighting import State

GOOD, BAD, SKIP = State.GOOD, State.BAD, State.SKIP


def searched(*scripts):
    """Each script is a candidate's state, or what it shows run after run."""
    states = [repeat(each) if isinstance(each, State) else each for each in scripts]
    search = Search([str(n) for n in range(len(states))], repeat=3)
    for end in (0, len(states) - 1):
        search.seen[str(end)].append(next(states[end]))
    search.run(lambda candidate: next(states[int(candidate)]))
    return search


@settings(derandomize=True, database=None)
@given(st.integers(2, 40), st.data())
def test_the_span_holds_the_break_and_nothing_that_could_be_tested(size, data):
    first_bad = data.draw(st.integers(1, size - 1))
    skipped = data.draw(st.sets(st.integers(0, size - 1))) - {0, size - 1}
    states = [SKIP if n in skipped else BAD if n >= first_bad else GOOD for n in range(size)]
    good, *between, bad = map(int, searched(*states).span)
    assert good < first_bad <= bad and {good, bad}.isdisjoint(skipped)
    assert set(between) <= skipped


def test_the_search_halves():
    search = searched(*[GOOD] * 700, *[BAD] * 324)
    assert search.span == ["699", "700"]
    assert sum(map(len, search.seen.values())) <= 4 + 10 + 4


def test_one_flake_is_not_blamed():
    search = searched(GOOD, GOOD, chain([BAD], repeat(GOOD)), GOOD, BAD)
    assert search.span == ["3", "4"] and search.wavers("2") and not search.is_intermittent


def test_an_intermittent_failure_takes_more_runs_to_clear():
    rare = chain([GOOD] * 4, [BAD], repeat(GOOD))
    search = searched(GOOD, GOOD, rare, cycle([BAD, GOOD, GOOD]))
    assert search.span == ["1", "2"] and search.is_intermittent
    assert search.tally("1") == (0, 8)  # (2/3)^8 is the first power under 5 %


def test_a_good_end_that_turns_out_bad_ends_the_search():
    assert searched(cycle([GOOD, BAD]), cycle([BAD, GOOD])).span == ["0"]


def test_releases_come_from_the_catalogue_in_either_direction():
    forward = Axis.between("stack", "2025.1.1", "2025.2.1")
    assert (forward.candidates, forward.seeks_fix) == (["2025.1.1", "2025.2.0", "2025.2.1"], False)
    back = Axis.between("loader", "1.33.1", "1.28.4")
    assert (back.candidates, back.seeks_fix) == (["1.33.1", "1.29.0", "1.28.4"], True)


def test_drivers_are_the_folders_beside_the_ends_in_natural_order(tmp_path):
    for name in ("b8", "b9", "b10", "b11"):
        (tmp_path / name).mkdir()
    (tmp_path / "b9.log").touch()
    axis = Axis.between("driver", f"{tmp_path}/b8/", f"{tmp_path}/b10")
    assert axis.candidates == [str(tmp_path / name) for name in ("b8", "b9", "b10")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("stack", "2025.1.1", "2025.1.1"), "are both"),
        (("stack", "2025.1.1", "nightly"), "with --among"),
        (("stack", "a", "c", ["a", "b"]), "must name c"),
        (("driver", "absent", "missing"), "no such file"),
    ],
)
def test_ends_without_an_order_are_refused(arguments, cause):
    with pytest.raises(ZelitError, match=cause):
        Axis.between(*arguments)
