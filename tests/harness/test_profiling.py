"""Each check of the profiling family fails when what it forbids is done."""

from zelit.resources import SUITES

QUEUED = "profiling/profiled/created-context-queued-in-order.py"
UNPROFILED = "profiling/unprofiled/created-context-through-sycl.py"


def altered(suite, case, old, new):
    text = (SUITES / case).read_text()
    assert text.count(old) == 1
    (suite / "case.py").write_text(text.replace(old, new))
    return suite


def test_one_wait_among_queued_launches_fails(run_cases, own_suite):
    submit = "        queue.submit("
    waiting = f"        if number == 64:\n            queue._queue.wait()\n{submit}"
    done = run_cases(altered(own_suite, QUEUED, submit, waiting))
    assert done.statuses == ["fail", "fail"]
    assert all(test["signature"].startswith("found wait ze") for test in done.tests)


def test_a_queue_that_does_profile_is_no_refusal(run_cases, own_suite):
    done = run_cases(altered(own_suite, UNPROFILED, "profiling=False", "profiling=True"))
    assert done.statuses == ["fail", "fail"]
    for test in done.tests:
        assert "found timestamp ze" in test["signature"]
        assert "found times records=129 valid=129 invalid=0" in test["signature"]


def test_bad_timestamps_are_counted_and_leave_the_data_right(run_cases):
    done = run_cases(QUEUED, "--fault", "bad-timestamps")
    found = "found times records=129 valid=0 invalid=129 start-before-submit=129 of=queue"
    assert [test["signature"] for test in done.tests] == [found, found]
