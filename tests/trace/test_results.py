"""The logs here are written from the loader's format, with the numbers of the headers."""

import pytest

from zelit.trace import results
from zelit.trace.ledger import Ledger

CAPTURING = "zeCommandListIsGraphCaptureEnabledExt"


def with_result(log, call, logged):
    line = f"[2026-01-01 00:00:00.000] [thread-id: 1] [trace] ERROR ({logged}) in {call}(h=0x1)"
    return log().start().enter(call).say(line).teardown()


def failures(trace):
    ledger = Ledger()
    list(ledger.read(str(trace).encode().splitlines()))
    return [finding.cause for finding in ledger.findings]


@pytest.mark.parametrize(
    "logged", [0x7FFF0000, 0x7FFF0001, 0x78000022, 0x78000023, "ZE_RESULT_QUERY_FALSE"]
)
@pytest.mark.parametrize("call", [CAPTURING, "zeGraphIsEmptyExt"])
def test_true_and_false_are_answers_in_both_numberings(log, explained, call, logged):
    trace = with_result(log, call, logged)
    assert failures(trace) == []
    assert explained(trace)["findings"] == []


@pytest.mark.parametrize(
    ("logged", "name"),
    [
        (0x7FFF0002, "ZE_RESULT_ERROR_INVALID_GRAPH"),
        (0x78000024, "ZE_RESULT_ERROR_INVALID_GRAPH"),
        (0x7FFF0003, "ZE_RESULT_ERROR_INCOMPATIBLE_RESOURCE"),
        (0x78000021, "ZE_RESULT_ERROR_ADDRESS_NOT_FOUND"),
        (12345, "12345"),
    ],
)
def test_an_error_logged_as_a_number_gets_its_name(log, explained, logged, name):
    trace = with_result(log, "zeCommandListAppendGraphExt", logged)
    assert failures(trace) == [name]
    assert [finding["result"] for finding in explained(trace)["findings"]] == [name]


def test_every_result_is_an_error_or_an_answer():
    not_errors = {name for name in results.by_number().values() if "_ERROR_" not in name}
    assert not_errors == results.ANSWERS


def test_a_lost_device_is_never_an_answer_to_a_question():
    assert results.is_harmless("zeMemGetAddressRange", "ZE_RESULT_ERROR_ADDRESS_NOT_FOUND")
    assert not results.is_harmless("zeMemGetAddressRange", results.DEVICE_LOST)
    assert not results.is_harmless(CAPTURING, "ZE_RESULT_ERROR_INVALID_ARGUMENT")
