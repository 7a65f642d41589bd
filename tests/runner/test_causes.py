from dataclasses import replace

import pytest

from zelit.runner import causes
from zelit.runner.crash import Crash
from zelit.runner.record import Outcome
from zelit.runner.status import Status


def failure(name, broken, *, known=None, status=Status.FAIL):
    known = known or {}
    return Outcome(
        id=name,
        adapter="v1",
        params={},
        rules=[],
        status=status,
        seconds=0,
        signature="; ".join(sorted(broken)),
        summary="the headline",
        unexcused=[part for part in broken if part not in known],
        message=f"the message of {name}",
        broken=broken,
        known=known,
    )


def grouped(*outcomes):
    groups = causes.group(outcomes, lambda outcome: outcome)
    return [(g.status, str(g.cause), [each.id for each in g.members]) for g in groups]


@pytest.mark.parametrize(
    ("part", "symptom"),
    [
        ("found data [1, 2, ... 60 in all, crc32 416a5d71] of=result", "wrong data"),
        ("found data [1, 2] guards broken of=buffer", "a write outside the data"),
        ("found free memory in=home by=runtime", "an unexpected `free` line"),
        ("missing launch affine in=home on=device0", "a missing `launch` line"),
        ("leak of scratch in=home", "leak"),
        (
            "wrong-context of round2: copied as device memory",
            "wrong-context: copied",
        ),
        (
            "failed-call of zeMemFree: INVALID_ARGUMENT",
            "zeMemFree returned INVALID_ARGUMENT",
        ),
        ("-1 lines of zeMemFree", "too few calls of zeMemFree"),
        ("+3 lines of zeMemFree", "too many calls of zeMemFree"),
        ("crash: Aborted before import view", "crash: Aborted"),
        ("missing end of trace: 0 findings", "the trace is cut short"),
        ("timeout at exit", "timeout at exit"),
    ],
)
def test_a_symptom_has_no_data_object_or_step(part, symptom):
    assert causes.symptom(part) == symptom


def test_the_rule_and_the_symptom_make_the_cause():
    assert grouped(
        failure("a", {"found data [1] of=buffer": "A02", "found data [2] of=guest": "A02"}),
        failure("b", {"found data [3] of=twin": "A02"}),
        failure("c", {"found data [1] of=buffer": "S22"}),
    ) == [("fail", "wrong data (A02)", ["a", "b"]), ("fail", "wrong data (S22)", ["c"])]


def test_what_follows_from_a_leak_is_no_cause_of_its_own():
    broken = {"-1 lines of zeMemFree": "A01", "leak of list in=home": "A03", "leak of home": "S05"}
    assert grouped(failure("a", broken)) == [("fail", "leak (S05)", ["a"])]
    alone = failure("b", {"-1 lines of zeMemFree": "A01"})
    assert grouped(alone) == [("fail", "too few calls of zeMemFree (A01)", ["b"])]


def test_a_known_fault_has_its_name_and_hides_no_new_one_of_the_same_symptom():
    known = {"leak of home": "context-never-destroyed"}
    assert grouped(
        failure("a", {"leak of home": "S05", "leak of memory": "S23"}, known=known),
        failure("b", {"leak of home": "S05"}, known=known, status=Status.XFAIL),
    ) == [("fail", "leak (S23)", ["a"]), ("xfail", "context-never-destroyed", ["b", "a"])]


def test_a_crash_in_another_library_is_another_cause_and_not_the_known_one():
    part = "crash: Aborted before import view"
    ours = failure("a", {part: "A07"}, known={part: "pointer-device-aborts"}, status=Status.XFAIL)
    crash = Crash("libze_intel_gpu.so", [], [])
    other = replace(ours, id="b", status=Status.CRASH, unexcused=[part], crash=crash)
    assert grouped(ours, other) == [
        ("crash", "crash: Aborted in libze_intel_gpu.so (A07)", ["b"]),
        ("xfail", "pointer-device-aborts", ["a"]),
    ]


def test_a_record_with_no_rules_or_names_of_its_own_has_them_from_its_message():
    data = (
        "data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer"
    )
    message = (
        f"S24 a buffer waits (object: buffer)\n  expected  data [1]\n  observed  {data}\n"
        "S23 the runtime frees (object: memory)\n  expected  free memory\n"
        "  observed  finding leak of memory: never freed\n\n"
        "  known     host-transfer-leaks: why (a.toml:5) available-event-ignored: why (a.toml:9)\n"
    )
    stored = Outcome(
        id="buffer-ownership/available-event/transfer-host.py",
        adapter="v2",
        params={},
        rules=[],
        status=Status.XFAIL,
        seconds=0,
        signature=f"found {data}; leak of memory",
        summary=message.partition("\n")[0],
        message=message,
    )
    assert [(each.rule, str(each.cause)) for each in causes.breaches(stored)] == [
        ("S24", "available-event-ignored"),
        ("S23", "host-transfer-leaks"),
    ]


def test_the_summary_shows_each_cause_once():
    outcomes = [failure(f"{n}.py", {f"found data [{n}] of=buffer": "A02"}) for n in range(6)]
    [(heading, message)] = causes.summary(outcomes)
    assert message.strip() == "the message of 0.py"
    headline, *rest = heading.splitlines()
    assert headline.startswith("  6 fail: wrong data, against A02 a kernel runs")
    assert [line.strip() for line in rest] == [
        "in 0.py@v1",
        "also in 1.py@v1, 2.py@v1, 3.py@v1 and 2 more",
    ]


def test_a_planted_fault_is_one_cause_and_filechecks_text_comes_on_request(run_cases):
    cases = ["buffer-ownership/used/keep-device.py", "context-never-destroyed"]
    options = ["--adapter", "v1", "--fault", "stale-migration"]
    done = run_cases(*cases, *options)
    said = done.stdout + done.stderr
    assert len({test["signature"] for test in done.tests}) == 2
    assert "2 fail: wrong data, against A02" in done.stderr
    assert said.count("rerun ") == done.stdout.count("rerun ") == 1
    assert "1 xfail: context-never-destroyed, against S05" in said
    assert "Couldn't match" not in said
    assert "Couldn't match" in run_cases(cases[0], *options, "-v").stdout


BOTH = {"leak of memory": "S23", "found data [1] of=buffer": "A02"}


def test_a_case_with_two_causes_has_its_message_once():
    mixed = [failure("a", BOTH), failure("b", {"leak of memory": "S23", "timeout at exit": "A03"})]
    text = "\n".join(map("\n".join, causes.summary(mixed)))
    assert text.count(" fail: ") == 3 and text.count("the message of a") == 1


def test_causes_with_the_very_same_cases_share_a_paragraph():
    [(heading, message)] = causes.summary([failure("a", BOTH), failure("b", BOTH)])
    first, second, *rest = (line.strip() for line in heading.splitlines())
    assert first.startswith("2 fail: leak, against S23")
    assert second.startswith("and wrong data, against A02")
    assert (rest, message.strip()) == (["in a@v1", "also in b@v1"], "the message of a")
