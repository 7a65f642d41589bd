"""Lines of the tracers, sycl-ls and Intel's driver are written from their formats, not captured."""

import pytest

from zelit.trace.dialects import mixed
from zelit.trace.dialects.index import FormIndex


def brief(answer, *fields):
    return [tuple(each.get(name) for name in ("kind", *fields)) for each in answer["findings"]]


def versions(answer):
    return {(each["part"], each["value"]) for each in answer["versions"]}


def test_a_whole_trace_is_clean_and_its_harmless_errors_are_hidden(captured, explained):
    answer = explained(captured("case-clean"))
    assert (answer["schema"], answer["verdict"], answer["simulated"]) == (1, "clean", True)
    assert (answer["findings"], answer["blind_spots"]) == ([], [])
    assert answer["harmless"] == captured("case-clean").count("] ERROR (")
    assert versions(answer) == {("loader", "1.33.1"), ("driver", "1.14.37020")}


def test_the_drivers_result_stands_beside_urs(captured, explained):
    (finding,) = explained(captured("peer-residency"))["findings"]
    assert finding["detail"] == (
        "zeContextMakeMemoryResident(size=1) -> ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY; "
        "the memory is another device's, so this is peer access that was refused; "
        "beneath urContextCreate(DeviceCount=2) -> UR_RESULT_ERROR_UNKNOWN; "
        "the backtrace at line 102 ends in dpctl or dpnp "
        "(dpctl._sycl_context.SyclContext.__cinit__, _sycl_context.pyx:305); "
        'the log says "dpctl._sycl_context.SyclContextCreationError: Context failed to be created."'
    )
    assert finding["result"] in captured("peer-residency").splitlines()[finding["line"] - 1]


@pytest.mark.parametrize(
    ("name", "call", "result"),
    [
        ("loader-names", "zeMemAllocDevice", "ZE_RESULT_ERROR_UNSUPPORTED_SIZE"),
        ("loader-1.21", "zeMemAllocDevice", "ZE_RESULT_ERROR_UNSUPPORTED_SIZE"),
        ("ur-one-line", "urUSMDeviceAlloc", "UR_RESULT_ERROR_INVALID_USM_SIZE"),
        ("ur-leak-table", "urUSMDeviceAlloc", "UR_RESULT_ERROR_INVALID_USM_SIZE"),
        ("pi-leak-table", "piextUSMDeviceAlloc", "PI_ERROR_INVALID_BUFFER_SIZE"),
    ],
)
def test_each_dialect_leads_with_the_failed_call(captured, explained, name, call, result):
    answer = explained(captured(name))
    first, *rest = brief(answer, "call", "result")
    assert first == ("failed-call", call, result)
    assert {kind for kind, *_ in rest} <= {"leak"}  # and not the abort by which a table ends
    assert "ZEL_LOADER_LOGGING_ENABLE_SUCCESS_PRINT=1" in answer["blind_spots"][0]["variables"]


def test_urs_leak_table(captured, explained):
    leaks = brief(explained(captured("ur-leak-table")), "object", "count")[1:]
    expected = {"context": 1, "pool": 1, "list": 2, "event": 1, "memory": 1}
    assert leaks == [("leak", *each) for each in expected.items()]


def test_the_loaders_leak_table(captured, explained):
    table = captured("dpctl-module").partition("Check balance")[2]
    assert ("leak", "module", 1) in brief(explained(table), "object", "count")


def test_a_table_that_balances_or_goes_negative_is_not_clean_and_no_leak(explained):
    row = "zeMemAllocShared = 1     \\--->   zeMemFree = "
    for end, note in (("1", "balance"), ("2     ---> LEAK = -1", "1 allocation more destroyed")):
        answer = explained(row + end)
        assert answer["verdict"] == "inconclusive" and note in answer["notes"][0]


def test_dpctls_leak_is_known_only_where_dpctl_is_in_evidence(captured, explained):
    answer = explained(captured("dpctl-module"))
    assert brief(answer, "object") == [("leak", "module"), ("leak", "kernel")]
    assert "If the program uses dpctl" in answer["notes"][0]
    answer = explained("dpctl 0.22.1\n" + captured("dpctl-module"))
    assert answer["verdict"] == "clean"
    assert {each["owner"] for each in answer["known"]} == {"dpctl", "runtime"}


def test_a_log_without_values_is_never_clean(captured, explained):
    lines = captured("case-clean").splitlines()
    answer = explained("\n".join(line for line in lines if "SUCCESS" not in line))
    assert answer["verdict"] == "inconclusive" and "no values" in answer["blind_spots"][0]["what"]


def test_a_leak_has_its_bytes_and_the_line_of_its_allocation(log, explained):
    answer = explained(log().start().alloc(0x1000, 64).alloc(0x2000, 4096).teardown())
    assert brief(answer, "bytes", "line") == [("leak", 4096, 8), ("leak", 64, 6)]


def test_omitted_or_damaged_lines_may_hold_the_free(log, explained):
    for gap in ("[...]", "> ...", "<snip>", "[trace] SUCCESS (ZE_RESULT_SUCCESS) in zeMemFree(hC"):
        trace = log().start().alloc(0x1000).alloc(0x2000).free(0x2000).say(gap).free(0x2000)
        assert explained(trace.teardown())["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("last", "kinds"),
    [
        ("", []),
        ("shutting down, mode=abort; Aborted requests: 0", []),
        ("Segmentation fault (core dumped)", ["unreturned-call", "crash"]),
        ("run.sh: line 3:  4242 Aborted                 ./a.out", ["unreturned-call", "crash"]),
        ("Killed", ["unreturned-call"]),
        ("slurmstepd: *** JOB 7 CANCELLED AT 10:00 DUE TO TIME LIMIT ***", ["unreturned-call"]),
        ("[zelit] [thread-id: 9] exit signal 15 30.0", ["unreturned-call"]),
        ("[zelit] [thread-id: 9] exit signal 15 0.0", []),
    ],
)
def test_an_open_call_is_a_finding_only_if_the_process_died_in_it(log, explained, last, kinds):
    answer = explained(log().start().alloc(0x1000).enter("zeEventHostSynchronize").say(last))
    assert [kind for (kind,) in brief(answer)] == kinds
    assert "zeEventHostSynchronize" in str(answer["findings"] or answer["notes"])


@pytest.mark.parametrize("is_mid_call", [False, True])
def test_a_hang_that_polls_is_urs_unreturned_call(log, explained, is_mid_call):
    trace = log().start().say("   ---> urEventWait").call("zeEventQueryStatus", "NOT_READY")
    if is_mid_call:
        trace.enter("zeEventQueryStatus")
    answer = explained(trace.mark("exit signal 2 0.0"))
    assert brief(answer, "call") == [("unreturned-call", "urEventWait")]


def test_a_failed_start_counts_only_if_no_attempt_succeeds(log, explained):
    trace = log().call("zeInit", "ERROR_UNINITIALIZED")
    assert brief(explained(trace), "call") == [("failed-call", "zeInit")]
    assert brief(explained(trace.call("zeInitDrivers"))) == []


def test_an_allocation_that_ur_retries_is_harmless(log, explained):
    def twice(trace):
        return trace.alloc(0, result="ERROR_OUT_OF_DEVICE_MEMORY").alloc(0x1000)

    answer = explained(log().start().ur("urUSMDeviceAlloc", beneath=twice))
    assert (answer["findings"], answer["harmless"]) == ([], 1)


def test_a_failure_that_ur_swallows_comes_after_one_that_it_passes_on(log, explained):
    trace = log().start()
    trace.ur("urEventRelease", beneath=lambda t: t.call("zeEventHostReset", "ERROR_UNKNOWN"))
    trace.ur("urQueueFinish", result="ERROR_DEVICE_LOST")
    assert brief(explained(trace), "call") == [
        ("failed-call", "urQueueFinish"),
        ("failed-call", "zeEventHostReset"),
    ]


def test_a_question_matters_once_its_answer_is_thrown(log, explained):
    trace = log().ur("urDeviceGetInfo", result="ERROR_UNSUPPORTED_ENUMERATION")
    assert brief(explained(trace)) == []
    trace.say("what(): UR backend returns:53 (UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION)")
    assert brief(explained(trace), "call") == [("failed-call", "urDeviceGetInfo")]


def test_the_adapters_own_lines_give_both_results(explained):
    answer = explained(
        "ZE ---> zeCommandListClose(List)\n"
        "Error (ZE_RESULT_ERROR_DEVICE_LOST) in zeCommandListClose\n"
        "UR <--- Queue->executeCommandList(List)(UR_RESULT_ERROR_DEVICE_LOST)\n"
        "RuntimeError: Native API returns: 20 (UR_RESULT_ERROR_DEVICE_LOST)\n"
    )
    assert brief(answer, "call", "runtime_result") == [
        ("failed-call", "zeCommandListClose", "UR_RESULT_ERROR_DEVICE_LOST")
    ]


def test_usm_is_followed_in_urs_trace_alone(log, explained):
    trace = log().ur("urAdapterGet")
    for address in ("0x1000", "0x2000"):
        trace.ur("urUSMHostAlloc", f".hContext = 0xc1, .size = 8, .ppMem = 0x7ffd0 ({address})")
    for _ in range(2):
        trace.ur("urUSMFree", ".hContext = 0xc1, .pMem = 0x1000")
    assert brief(explained(trace)) == [("double-free",)]
    assert brief(explained(trace.ur("urAdapterRelease")), "bytes")[1:] == [("leak", 8)]


def test_a_leak_of_usm_waits_for_every_process_to_end(log, explained):
    trace = log().start().ur("urUSMHostAlloc", ".hContext = 0xc1, .size = 8, .ppMem = 0x7 (0x1000)")
    trace.say("[2026-01-01 00:00:00.000] [thread-id: 2] [info] Loader Version 1.33.1")
    trace.call("zeInit", thread=2).ur("urAdapterRelease")
    assert brief(explained(trace)) == []
    assert brief(explained(trace.teardown().mark("exit status 0 0.0")), "bytes") == [("leak", 8)]


@pytest.mark.parametrize(
    ("number", "who", "code"),
    [(hex, "", "(0x0)"), (str, "<PID:7> <TID:8> ", "(0x0)"), (hex, "", " (0)")],
    ids=["onetrace", "unitrace", "ze_tracer"],
)
def test_a_tracers_inputs_and_outputs_are_joined(explained, number, who, code):
    def call(name, inputs, outputs=""):
        return (
            f">>>> [10] {who}{name}: {inputs}\n"
            f"<<<< [20] {who}{name} [9 ns]{outputs} -> ZE_RESULT_SUCCESS{code}\n"
        )

    home, away, memory, commands = map(number, (0xC1, 0xC2, 0xFF00 << 48, 0xA0))
    answer = explained(
        call("zeMemAllocHost", f"hContext = {home} size = 9 pptr = 5 (ptr = 0)", f" ptr = {memory}")
        + call("zeCommandListCreate", f"hContext = {away}", f" hCommandList = {commands}")
        + call("zeCommandListAppendMemoryFill", f"hCommandList = {commands} ptr = {memory}")
        + f">>>> [30] {who}zeCommandListClose: hCommandList = {commands}\n"
        + "Abort was called at 12 line in file:\n../level_zero/core/source/cmdlist/cmdlist.cpp\n"
    )
    assert brief(answer, "call") == [
        ("wrong-context", "zeCommandListAppendMemoryFill"),
        ("unreturned-call", "zeCommandListClose"),
        ("driver-abort", None),
    ]
    assert "of context 0xc1 is used by a command list of context 0xc2" in str(answer)
    assert "line 12 of level_zero/core/source/cmdlist/cmdlist.cpp" in str(answer)


def test_a_page_fault_is_traced_to_freed_memory(log, explained):
    trace = log().start().alloc(0x1000).free(0x1000)
    trace.say("Segmentation fault from GPU at 0x1010, ctx_id: 1 (CCS), access: 0 (Read), aborting.")
    assert brief(explained(trace), "detail") == [
        (
            "page-fault",
            "a page fault on the GPU, reading address 0x1010, in allocation 0x1000 "
            "(freed at line 8)",
        )
    ]


@pytest.mark.parametrize("name", ["peer-residency", "gdb-crash", "no-driver", "pi-leak-table"])
def test_the_index_finds_the_forms_that_a_search_of_them_all_would(captured, name):
    forms = [(dialect, form) for dialect, forms in mixed.DIALECTS.items() for form in forms]
    index = FormIndex(forms)
    for line in [*captured(name).splitlines(), *(f"x{form.sign}y" for _, form in forms)]:
        expected = [(form.sign, dialect, form) for dialect, form in forms if form.sign in line]
        assert index.candidates(line) == expected


def test_sycl_ls(explained):
    answer = explained(
        "[level_zero:gpu][level_zero:0] Intel(R) oneAPI Unified Runtime over Level-Zero V2, "
        "Some(TM) Graphics 20.1.0 [1.6.1+2]\n"
        "[opencl:gpu][opencl:0] Intel(R) OpenCL Graphics, Some Graphics OpenCL 3.0 NEO  [25.1.1]\n"
    )
    assert (answer["verdict"], answer["simulated"]) == ("inconclusive", False)
    assert versions(answer) == {
        ("adapter", "v2"),
        ("driver", "1.6.1+2"),
        ("device", "Some(TM) Graphics (level_zero:0)"),
    }


def test_a_loader_that_prints_variables_addresses_is_only_counted(log, explained):
    local = {"desc": "{stype=0x7ffd00001000, flags=0}"}
    trace = log().call("zeContextCreate", **local, phContext=0x7FFD00001040)
    trace.call("zeEventPoolCreate", hContext=0xC1, **local, phEventPool=0x7FFD00001048)
    answer = explained(trace.teardown().call("zeEventPoolDestroy", hEventPool=0xB0))
    assert (answer["verdict"], answer["findings"]) == ("inconclusive", [])
    assert "before objects of its own: event pool" in answer["notes"][0]
    assert "not the handle" in answer["blind_spots"][0]["what"]


@pytest.mark.parametrize(
    "prefix",
    ["[{}] ", "[1,{}]<stderr>:", " {}: ", "[rank{}]:", "2026-01-01T10:00:00.1234567Z [{}] "],
)
def test_each_rank_has_a_ledger(log, explained, prefix):
    ranks = [log().start().alloc(0x1000).free(0x1000) for _ in range(2)]
    ranks[0].call("zeInit").teardown()
    ranks[1].free(0x1000).teardown()
    pairs = zip(*(rank.lines for rank in ranks), strict=True)
    mixed = [prefix.format(rank) + line for pair in pairs for rank, line in enumerate(pair)]
    assert brief(explained("\n".join(mixed)), "rank") == [("double-free", "1")]


def test_a_launchers_report_goes_to_the_rank_that_it_names(log, explained):
    lines = log().start().enter("zeMemFree").lines
    mixed = [f"[{rank}] {line}" for rank in (0, 1) for line in lines]
    answer = explained("\n".join([*mixed, "node7: rank 1 died from signal 11"]))
    assert brief(answer, "rank") == [("unreturned-call", "1"), ("crash", "1")]


def test_runs_that_follow_one_another_have_a_ledger_each(captured, explained):
    lines = captured("case-clean").splitlines(keepends=True)
    cut = next(index for index, line in enumerate(lines) if "say wrap" in line)
    assert explained("".join(lines[:cut] + lines))["findings"] == []


def test_findings_that_repeat_are_one(log, explained):
    trace = log().start()
    for _ in range(300):
        trace.call("zeEventHostSynchronize", "ERROR_DEVICE_LOST")
    assert brief(explained(trace), "line", "count") == [("failed-call", 6, 300)]


def test_what_a_case_abandons_on_purpose_is_no_leak(log, explained):
    def kinds(*markers):
        trace = log().start().alloc(0x1000)
        for marker in markers:
            trace.mark(marker)
        return {each["kind"] for each in explained(trace.teardown())["findings"]}

    assert (kinds("end"), kinds("abandon", "end")) == ({"leak"}, set())
