"""IPC, virtual memory, graphs and async_malloc: from captures, written logs and the real driver."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from zelit.install import native
from zelit.resources import SUITES
from zelit.stacks.environment import provision
from zelit.stacks.selection import Selection
from zelit.trace import findings, records
from zelit.trace.ledger import Ledger

PROGRAMS = Path(__file__).parent / "programs"
MIB = 1 << 20


def ledger_of(trace):
    return Ledger.of(str(trace).encode())


def leaks(trace):
    return [each.subject for each in ledger_of(trace.mark("end")).findings]


def without(text, call):
    """As if the program had not made the call."""
    return "".join(line for line in text.splitlines(keepends=True) if call not in line)


@pytest.mark.parametrize("name", ["raw-resources", "sycl-extensions"])
def test_a_program_that_releases_everything_is_clean(captured, explained, name):
    assert explained(captured(name))["verdict"] == "clean"


@pytest.mark.parametrize(
    ("name", "call", "kind"),
    [
        ("raw-resources", "zeMemCloseIpcHandle", "ipc-mapping"),
        ("raw-resources", "zeVirtualMemFree", "virtual-range"),
        ("raw-resources", "zePhysicalMemDestroy", "physical-memory"),
        ("raw-resources", "zeGraphDestroyExt", "graph"),
        ("raw-resources", "zeExecutableGraphDestroyExt", "executable-graph"),
        ("raw-resources", "zeModuleBuildLogDestroy", "build-log"),
        ("sycl-extensions", "urEnqueueUSMFreeExp", "memory"),
        ("sycl-extensions", "urIPCCloseMemHandleExp", "ipc-mapping"),
        ("sycl-extensions", "zeVirtualMemFree", "virtual-range"),
        ("sycl-extensions", "zePhysicalMemDestroy", "physical-memory"),
    ],
)
def test_without_its_release_each_resource_is_a_leak(captured, explained, name, call, kind):
    found = explained(without(captured(name), call))["findings"]
    assert [(each["kind"], each["object"]) for each in found] == [("leak", kind)]


@pytest.mark.parametrize("call", ["zeMemPutIpcHandle", "zeVirtualMemUnmap"])
def test_a_handle_and_a_map_end_with_their_memory(captured, call):
    text = captured("raw-resources").replace('"\n"', '"6"')
    ledger = ledger_of(without(text, call) + "[zelit] [thread-id: 1] end")
    assert ledger.is_sound


@pytest.mark.parametrize("byte", ["\n", "\r", ")", ",", '"', "\n\n", "\xff"])
def test_no_byte_of_an_ipc_handle_hides_its_call(captured, explained, byte):
    text = captured("raw-resources")
    assert '{data="\n"}' in text
    text = without(text, "zeMemCloseIpcHandle").replace('{data="\n"}', f'{{data="{byte}"}}')
    assert [each["object"] for each in explained(text)["findings"]] == ["ipc-mapping"]
    assert [each.subject for each in ledger_of(text + "[zelit] [thread-id: 1] end").findings] == [
        "ipc-mapping#1"
    ]


def test_one_unmap_may_end_several_maps_or_the_front_of_one(log):
    trace = log().start().call("zeVirtualMemReserve", hContext=0xC1, size=8 * MIB, pptr=64 * MIB)
    for start in (64, 66, 68):
        trace.call("zeVirtualMemMap", hContext=0xC1, ptr=start * MIB, size=2 * MIB)
    trace.call("zeVirtualMemUnmap", hContext=0xC1, ptr=64 * MIB, size=5 * MIB).teardown()
    assert leaks(trace) == ["virtual-range#1", "virtual-map#3"]
    trace.call("zeVirtualMemUnmap", hContext=0xC1, ptr=69 * MIB, size=MIB)
    assert leaks(trace) == ["virtual-range#1"]


def test_a_mapping_closed_twice_or_in_another_context_is_found(log):
    trace = log().start().call("zeMemOpenIpcHandle", hContext=0xC1, pptr=0x1000).context(0xC2)
    for context in (0xC2, 0xC1):
        trace.call("zeMemCloseIpcHandle", hContext=context, ptr=0x1000)
    assert [each.kind for each in ledger_of(trace).findings] == ["wrong-context", "double-free"]


def test_a_launch_counts_each_time_its_list_or_graph_is_executed(captured):
    verbs = [each.verb for each in ledger_of(captured("raw-resources")).history]
    work = [verb for verb in verbs if verb in ("launch", "capture")]
    assert work == ["launch"] * 2 + ["capture"] + ["launch"] * 3


def closed_lists(trace, *handles):
    trace.start().call("zeCommandQueueCreate", hContext=0xC1, phCommandQueue=0x9)
    for handle in handles:
        trace.call("zeCommandListCreate", hContext=0xC1, phCommandList=handle)
        trace.call("zeCommandListAppendLaunchKernel", hCommandList=handle)
        trace.call("zeCommandListClose", hCommandList=handle)
    return trace


def execute(trace):
    return trace.call("zeCommandQueueExecuteCommandLists", hCommandQueue=0x9, numCommandLists=1)


def work(trace):
    kinds = records.Launch | records.Capture | records.UnknownExecution
    return [each.verb for each in ledger_of(trace).history if isinstance(each, kinds)]


def test_when_launches_are_watched_a_list_that_is_never_executed_launches_nothing(log):
    trace = closed_lists(log().mark("watch launches"), 0xA)
    assert work(trace) == ["capture"]
    assert work(execute(execute(trace))) == ["capture", "launch", "launch"]


def test_what_is_appended_while_a_graph_is_finalized_runs_only_when_it_is_executed(log):
    trace = closed_lists(log().mark("finalize begins"), 0xA).mark("finalize ends")
    assert work(execute(trace)) == ["capture", "launch"]
    trace.call("zeCommandListReset", hCommandList=0xA)
    trace.call("zeCommandListAppendLaunchKernel", hCommandList=0xA)
    assert work(trace) == ["capture", "launch", "launch"]


def test_a_list_that_is_reset_launches_nothing_more(log):
    trace = execute(closed_lists(log(), 0xA)).call("zeCommandListReset", hCommandList=0xA)
    assert work(execute(trace.call("zeCommandListClose", hCommandList=0xA))) == ["launch"]


def test_which_of_two_lists_is_executed_is_not_guessed(log):
    trace = execute(closed_lists(log().mark("watch launches"), 0xA, 0xB))
    assert work(trace) == ["capture", "capture", "execute"]
    execute(trace.mark("call zeCommandQueueExecuteCommandLists first app 0xa"))
    assert work(trace)[3:] == ["launch"]


def test_leaks_are_grouped_under_their_root(log):
    trace = log().start().context(0xC2).alloc(0x1000)
    for pool, context in ((0xA0, 0xC1), (0xB0, 0xC2)):
        trace.call("zeEventPoolCreate", hContext=context, phEventPool=pool)
        for event in (1, 2, 3):
            trace.call("zeEventCreate", hEventPool=pool, phEvent=pool + event)
    found = ledger_of(trace.teardown(0xC2).mark("end")).findings
    groups = [(root.subject, len(others)) for root, others in findings.by_root(found)]
    assert (len(found), groups) == (10, [("context#1", 5), ("pool#2", 3)])


def leaked_under_trace(tmp_path, *command):
    zelit = [Path(sys.executable).with_name("zelit"), "trace", "--device", "emulated", "--json"]
    files = ["-o", tmp_path / "report", "--log", tmp_path / "log"]
    done = subprocess.run([*zelit, *files, "--", *command], capture_output=True, timeout=600)
    assert done.returncode in (0, 1), done.stderr
    return [each["object"] for each in json.loads((tmp_path / "report").read_text())["findings"]]


@pytest.mark.emulated
@pytest.mark.parametrize("leaked", [[], ["ipc-mapping"], ["virtual-range"], ["physical-memory"]])
def test_zelit_trace_finds_a_raw_programs_leak_on_the_real_driver(tmp_path, leaked):
    program = ["python", PROGRAMS / "resources.py", SUITES / "kernels/fill-float32-1d.spv"]
    assert leaked_under_trace(tmp_path, *program, *leaked) == leaked


@pytest.mark.emulated
def test_zelit_trace_finds_a_sycl_programs_leak_on_the_real_driver(tmp_path):
    stack, program = provision(Selection(device="emulated")).stack, tmp_path / "extensions"
    libraries = [f"-L{stack.libraries[0]}", f"-Wl,-rpath-link,{stack.libraries[0]}", "-lsycl"]
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", f"-isystem{stack.headers}"]
    build = [*native.compiler(), *flags, PROGRAMS / "extensions.cpp", *libraries, "-o", program]
    subprocess.run(build, check=True)
    for leaked in ([], ["memory"], ["ipc-mapping"], ["virtual-range"], ["physical-memory"]):
        assert leaked_under_trace(tmp_path, program, *leaked) == leaked
