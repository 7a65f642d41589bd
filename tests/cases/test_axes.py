from itertools import combinations, product

from zelit.cases.axes import combine

AXES = {"a": ["0", "1"], "b": ["0", "1", "2"], "c": ["0", "1", "2", "3"], "d": ["0", "1", "2"]}


def test_axes_combine_in_full_by_default():
    assert len(combine(AXES, [], [])) == 2 * 3 * 4 * 3


def test_pairwise_axes_meet_every_value_of_every_other_in_few_cases():
    cases = combine(AXES, ["c", "d"], [])
    assert len(cases) <= 16
    for one, other in combinations(AXES, 2):
        assert {(c[one], c[other]) for c in cases} == set(product(AXES[one], AXES[other]))


def test_an_omitted_combination_is_left_out_and_no_other():
    cases = combine(AXES, ["c", "d"], [{"a": ["1"], "c": ["0", "3"]}])
    pairs = {(case["a"], case["c"]) for case in cases}
    assert pairs == set(product(AXES["a"], AXES["c"])) - {("1", "0"), ("1", "3")}
