import pytest

from zelit.harness.times import Times, flaw, spell


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ((10, 20, 30), None),
        ((10, 10, 10), None),
        ((None, None, None), "refused"),
        ((10, None, None), "partly-refused"),
        ((0, 0, 0), "zero"),
        ((21, 20, 30), "start-before-submit"),
        ((10, 31, 30), "end-before-start"),
        ((10, 20, 30 + 2**32), "too-long"),
    ],
)
def test_a_record_is_valid_only_in_order_and_within_the_hosts_time(times, expected):
    assert flaw(Times(*times), elapsed=100) == expected


def test_every_record_is_counted_once():
    records = [Times(1, 2, 3), Times(0, 0, 0), Times(2, 1, 3), Times(0, 0, 0)]
    assert spell(records, 100) == "records=4 valid=1 invalid=3 start-before-submit=1 zero=2"
