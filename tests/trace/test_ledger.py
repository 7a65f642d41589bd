import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zelit.trace.addresses import Addresses
from zelit.trace.ledger import Ledger


def read(trace):
    data = trace if isinstance(trace, bytes) else str(trace).encode()
    ledger = Ledger()
    lines = list(ledger.read(data.splitlines()))
    return lines, [(each.kind, each.subject, each.cause) for each in ledger.findings]


def test_a_captured_case_is_whole_and_clean(captured):
    lines, findings = read(captured("case-clean"))
    assert "alloc memory shared in=home by=app bytes=176" in lines
    assert "free memory in=home by=runtime" in lines
    assert (findings, lines[-1]) == ([], "end of trace: 0 findings")


def test_a_captured_double_free_names_its_object(captured):
    assert read(captured("case-double-free"))[1] == [("double-free", "memory", None)]


def test_a_reused_address_is_a_new_object(log):
    trace = log().start().alloc(0x1000).free(0x1000).alloc(0x1000).free(0x1000)
    lines, findings = read(trace.teardown().mark("end"))
    assert [line.split()[1] for line in lines if line.startswith("free")] == [
        "scratch#1",
        "scratch#2",
    ]
    assert findings == []


def test_an_address_may_be_reused_before_its_free_is_logged(log):
    trace = log().start().alloc(0x1000).enter("zeMemFree").alloc(0x1000, thread=2)
    trace.leave("zeMemFree", hContext=0xC1, ptr=0x1000).teardown().mark("end")
    assert read(trace)[1] == [("leak", "scratch#2", None)]


@pytest.mark.parametrize(
    ("marker", "thread", "by"),
    [
        ("call zeMemFree memory app 0x1000", 1, "app"),
        ("call zeMemFree memory app 0x1000", 2, "runtime"),
        ("call zeMemFree memory app 0x2000", 1, "runtime"),
        ("call zeMemFreeExt memory app 0x1000", 1, "runtime"),
    ],
)
def test_a_free_is_the_applications_if_thread_call_and_handle_match(log, marker, thread, by):
    trace = log().start().mark("call zeMemAllocDevice memory app").alloc(0x1000)
    lines, _ = read(trace.mark(marker).free(0x1000, thread=thread))
    assert f"free memory in=context#1 by={by}" in lines


@pytest.mark.parametrize(
    ("released", "found"),
    [(["buffer"], [("early-free", "memory", None)]), (["buffer", "part"], [])],
)
def test_a_free_is_early_while_any_handle_is_left(log, released, found):
    trace = log().start().mark("call zeMemAllocDevice memory app").alloc(0x1000)
    trace.mark("say wrap memory as=buffer ownership=transfer").mark("say slice buffer as=part")
    for handle in released:
        trace.mark(f"say release {handle}")
    assert read(trace.free(0x1000))[1] == found


def test_glued_lines_and_invalid_utf8_change_nothing(captured):
    trace = captured("case-clean").encode()
    damaged = trace.replace(b")\n[2", b")Cache \xff\xfe empty[2").replace(b"\n[2", b"\n\xc3( [2")
    assert damaged.count(b"\n") < trace.count(b"\n") / 2
    assert read(damaged) == read(trace)


def test_an_empty_trace_is_cut():
    assert read(b"") == (["trace cut: the case did not reach its end"], [])


def test_a_cut_trace_is_no_pass_and_no_leak(log):
    lines, findings = read(log().start().alloc(0x1000))
    assert (lines[-1], findings) == ("trace cut: the case did not reach its end", [])


def test_a_trace_without_values_says_so(log):
    assert read(log().enter("zeMemFree").mark("end"))[0] == ["end of trace: no values"]


def _in_other_context(trace, call, **arguments):
    trace.context(0xC2).call("zeCommandListCreate", hContext=0xC2, phCommandList=0xA)
    return trace.call(call, hCommandList=0xA, **arguments)


def _foreign_launch(trace):
    trace.call("zeModuleCreate", hContext=0xC1, phModule=0xD)
    trace.call("zeKernelCreate", hModule=0xD, phKernel=0xE)
    return _in_other_context(trace, "zeCommandListAppendLaunchKernel", hKernel=0xE)


FINDINGS = {
    ("leak", "scratch#1", None): lambda trace: trace.teardown().mark("end"),
    ("double-free", "scratch#1", None): lambda trace: trace.free(0x1000).free(0x1000),
    ("unknown-free", "unknown", None): lambda trace: trace.free(0x1008),
    ("wrong-context", "scratch#1", "freed"): lambda trace: trace.free(0x1000, context=0xC2),
    ("wrong-context", "scratch#1", "copied"): lambda trace: _in_other_context(
        trace, "zeCommandListAppendMemoryCopy", dstptr=0x1020, srcptr=0x9000
    ),
    ("wrong-context", "kernel#1", "launched"): _foreign_launch,
    ("failed-call", "zeEventHostSynchronize", "ZE_RESULT_ERROR_DEVICE_LOST"): lambda trace: (
        trace.call("zeEventHostSynchronize", "ERROR_DEVICE_LOST")
    ),
    ("unreturned-call", "zeMemFree", None): lambda trace: trace.enter("zeMemFree"),
    ("missing-call", "zeImageCreate", None): lambda trace: trace.say(
        "zelit-refdev: missing call zeImageCreate"
    ),
}


@pytest.mark.parametrize("finding", FINDINGS, ids=str)
def test_each_kind_of_finding(log, finding):
    assert read(FINDINGS[finding](log().start().alloc(0x1000)))[1] == [finding]


def test_questions_and_entry_only_calls_are_no_findings(log):
    trace = log().start().call("zeDriverGetExtensionFunctionAddress", "ERROR_INVALID_ARGUMENT")
    trace.call("zeEventQueryStatus", "NOT_READY").enter("zeDriverGetDefaultContext")
    assert read(trace)[1] == []


def test_lines_come_as_the_trace_is_read(log):
    source = iter(str(log().start().alloc(0x1000)).encode().splitlines())
    assert next(Ledger().read(source)) == "create context#1 context by=runtime"
    assert len(list(source)) == 2


def test_the_filter_saves_its_trace_and_loads_nothing_of_explains(captured, tmp_path):
    trace, saved = captured("case-clean").encode(), tmp_path / "trace"
    command = [sys.executable, "-X", "importtime", "-m", "zelit.trace", "--save", saved]
    done = subprocess.run(command, input=trace, capture_output=True, check=True)
    assert done.stdout.endswith(b"end of trace: 0 findings\n")
    assert saved.read_bytes() == trace
    assert b"explain" not in done.stderr and b"remarks" not in done.stderr


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.booleans(), st.integers(1, 4))))
def test_ledger_and_explain_agree_with_a_model_of_the_heap(log, explained, steps):
    trace, live, freed, wrong = log().start(), set(), set(), []
    for allocates, slot in steps:
        if allocates and slot not in live:
            trace.alloc(slot << 12)
            live.add(slot)
        elif not allocates:
            trace.free(slot << 12)
            if slot in live:
                live.remove(slot)
                freed.add(slot)
            else:
                wrong.append("double-free" if slot in freed else "unknown-free")
    expected = wrong + ["leak"] * len(live)
    assert [kind for kind, *_ in read(trace.teardown().mark("end"))[1]] == expected
    found = [each["kind"] for each in explained(trace)["findings"] for _ in range(each["count"])]
    assert sorted(found) == sorted(expected)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 12)), min_size=20))
def test_addresses_behave_as_one_sorted_list(steps):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("zelit.trace.addresses._RUN", 1)
        addresses, model = Addresses(), []
        for adds, address in steps:
            if adds:
                addresses.add(address)
                model.append(address)
            elif address in model:
                addresses.remove(address)
                model.remove(address)
            for probe in range(14):
                below = [each for each in model if each <= probe]
                assert addresses.at_or_below(probe) == max(below, default=None)


def with_a_list(log):
    trace = log().start().mark("call zeCommandListCreateImmediate commands app")
    return trace.call("zeCommandListCreateImmediate", hContext=0xC1, phCommandList=0xA1)


@pytest.mark.parametrize("result", ["SUCCESS", "ERROR_INVALID_ARGUMENT"])
def test_the_use_of_a_destroyed_list_is_found_whatever_the_driver_answers(log, result):
    trace = with_a_list(log).mark("call zeCommandListDestroy commands app 0xa1")
    trace.call("zeCommandListDestroy", hCommandList=0xA1)
    trace.call("zeCommandListHostSynchronize", result, hCommandList=0xA1)
    assert read(trace)[1] == [("use-after-destroy", "commands", None)]


def test_a_new_list_may_have_a_destroyed_ones_handle(log):
    trace = with_a_list(log).mark("call zeCommandListDestroy commands app 0xa1")
    trace.call("zeCommandListDestroy", hCommandList=0xA1)
    trace.call("zeCommandListCreate", hContext=0xC1, phCommandList=0xA1)
    assert read(trace.call("zeCommandListClose", hCommandList=0xA1))[1] == []


def test_a_native_handle_is_identified_and_then_followed(log):
    trace = log().start().call("zeCommandListCreate", hContext=0xC1, phCommandList=0xA1)
    trace.mark("native list 0xa1 commands").mark("native queue 0xa1 other")
    trace.call("zeCommandListDestroy", hCommandList=0xA1).mark("native list 0xa1 late")
    assert read(trace)[0][1:5] == [
        "native commands is list#1 list in=context#1 by=runtime",
        "native other is no live queue",
        "destroy commands in=context#1 by=runtime",
        "native late is no live list",
    ]


def test_only_the_call_that_is_meant_to_fail_may_fail(log):
    trace = log().start().mark("try zeMemAllocDevice")
    for _ in range(2):
        trace.alloc(0, result="ERROR_UNSUPPORTED_SIZE")
    lines, findings = read(trace)
    assert lines.count("refuse zeMemAllocDevice result=ZE_RESULT_ERROR_UNSUPPORTED_SIZE") == 1
    assert [kind for kind, _, _ in findings] == ["failed-call"]


def test_what_is_abandoned_is_no_leak_but_can_be_freed_twice(log):
    trace = log().start().alloc(0x1000).alloc(0x2000).mark("abandon").mark("end")
    assert read(trace.free(0x1000).free(0x1000))[1] == [("double-free", "scratch#1", None)]


def test_a_refused_wrap_holds_nothing(log):
    trace = log().start().mark("call zeMemAllocDevice memory app").alloc(0x1000)
    trace.mark("say wrap memory as=buffer ownership=transfer").mark("say unwrap buffer")
    assert read(trace.free(0x1000))[1] == []
