"""Our driver and Intel's, held against each other over the whole suite."""

from fnmatch import fnmatch

import pytest

# Why outcomes differ: the status on our driver, that on Intel's, and the cases.
DIFFERENCES = {
    "a fault of Intel's driver, which docs/findings.md describes": (
        ("pass", "xfail"),
        "level-zero/query/unrelated-other-context.py",
        "fork/after-start/child-init-drivers.py",
        "ipc/allocated-again/level-zero.py",
        "ipc/allocated-again/sycl-own-process.py",
        "ipc/descriptors/level-zero.py",
        "large-allocations/limit/level-zero-refused.py",
        "large-allocations/limit/usm-vast.py",
        "virtual-memory/access/*-at-offset.py",
        "virtual-memory/access/*-neighbours.py",
        "virtual-memory/access/level-zero-unmapped.py",
        "virtual-memory/maps/level-zero-freed-while-mapped.py",
    ),
    "Intel's driver advertises neither policy of zeMemFreeExt": (
        ("pass", "unsupported"),
        "level-zero/free/blocking-*",
        "level-zero/free/deferred-*",
        "sysman/bounded/320-mib-blocking.py",
    ),
    "adapter v2 uses a destroyed list, which only our driver is sure to survive": (
        ("xfail", "unsupported"),
        "queue-ownership/outlived/keep-immediate-list-profiling.py",
        "graphs/outlives/graph-keep-queue.py",
        "explored/kept-queue/moves-buffer.py",
    ),
    "only the card can fail a driver's own allocation, and the stack mishandles that": (
        ("unsupported", "xfail"),
        "level-zero/out-of-memory/*",
        "usm/out-of-memory/copy.py",
    ),
    "only the card can fail a driver's own allocation": (
        ("unsupported", "pass"),
        "queue-ownership/out-of-memory.py",
    ),
}


def outcomes(done):
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr
    return {test["id"]: (test["status"], test["signature"]) for test in done.tests}


@pytest.mark.emulated
@pytest.mark.timeout(1800)
def test_every_case_has_the_same_outcome_on_both_or_is_listed(run_cases):
    runs = [
        run_cases(".", "--adapter", "default", "--device", f"{backend}:battlemage")
        for backend in ("reference", "emulated")
    ]
    ours, intels = map(outcomes, runs)
    assert ours.keys() == intels.keys()
    found = {case: (ours[case][0], intels[case][0]) for case in ours if ours[case] != intels[case]}
    listed = {}
    for statuses, *patterns in DIFFERENCES.values():
        for pattern in patterns:
            cases = [case for case in ours if fnmatch(case, pattern)]
            assert cases, f"{pattern} matches no case"
            listed |= dict.fromkeys(cases, statuses)
    assert found == listed
    assert sum(status == "pass" for status, _ in intels.values()) >= 350
