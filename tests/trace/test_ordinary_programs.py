"""`zelit trace` on programs that know nothing of zelit; and the rules, on logs written here."""

import json
import runpy
import shutil
import sys
from pathlib import Path

import pytest

from zelit.install import wheels
from zelit.resources import ROOT

PROGRAMS = Path(__file__).parent / "programs"
ADAPTERS = pytest.mark.parametrize("adapter", ["v1", "v2"])
MIB = 1 << 20


@pytest.fixture
def traced(zelit, tmp_path):
    """traced(*options, "--", *command): the report, on the reference device unless told another."""

    def report(*arguments, env=None):
        device = [] if "--device" in arguments else ["--device", "reference"]
        file = tmp_path / "report"
        options = ["--json", "-o", file, "--log", tmp_path / "log", *device]
        done = zelit("trace", *options, *arguments, env=env)
        assert file.stat().st_size, done.stderr
        return json.loads(file.read_text())

    return report


@pytest.fixture(scope="module")
def on_2025_3(tmp_path_factory):
    """The options and the command that run programs/ordinary.cpp."""
    icpx = runpy.run_path(str(ROOT / "tools/bench/icpx.py"))
    program = tmp_path_factory.mktemp("sycl") / "ordinary"
    icpx["build"](PROGRAMS / "ordinary.cpp", program)
    return "--stack", icpx["STACK"], "--", program


def brief(items, *fields):
    return [tuple(each.get(name) for name in fields) for each in items]


@pytest.mark.icpx
@ADAPTERS
def test_a_correct_cpp_program_is_clean(traced, on_2025_3, adapter):
    report = traced("--adapter", adapter, *on_2025_3, "kernel")
    assert (report["status"], report["verdict"]) == (0, "clean")


@pytest.mark.icpx
def test_a_refusal_that_kills_the_program_is_its_first_finding(traced, on_2025_3):
    assert brief(traced(*on_2025_3, "native-command")["findings"], "kind", "call") == [
        ("failed-call", "urEnqueueNativeCommandExp"),
        ("crash", None),
    ]


@pytest.mark.icpx
@ADAPTERS
def test_a_queue_that_is_never_released_is_a_leak(traced, on_2025_3, adapter):
    report = traced("--adapter", adapter, *on_2025_3, "lost-queue")
    assert brief(report["findings"], "kind", "object") == [("leak", "SYCL queue")]


def test_a_queue_that_libsycl_loses_is_not_excused_as_the_runtimes_own(explained, captured):
    report = explained(captured("release-while-moving"))
    leaked = {each["object"] for each in report["findings"] if each["kind"] == "leak"}
    assert leaked == {"SYCL queue", "memory", "list", "pool", "event"}


@pytest.fixture
def dpnps_python(environment, tmp_path):
    stack, folder = environment().stack, tmp_path / "dpnp"
    folder.mkdir()
    wheels.make_venv(folder, stack.python)
    wheels.install(folder, ["dpnp==0.20.0", f"intel-sycl-rt=={stack.name}"], "dpnp")
    yield folder / "bin/python"
    shutil.rmtree(folder)


@pytest.mark.stacks
def test_a_correct_dpnp_program_is_clean(traced, dpnps_python):
    report = traced("--", dpnps_python, "-c", "import dpnp; assert dpnp.arange(4).sum() == 6")
    assert (report["status"], report["verdict"]) == (0, "clean")
    assert "dpnp" in [each["owner"] for each in report["known"]]


@ADAPTERS
def test_events_that_leak_while_another_thread_is_in_ur_are_the_programs(traced, adapter):
    report = traced("--adapter", adapter, "--", "python", PROGRAMS / "leaks_beside_a_thread.py")
    assert ("leak", "event", 40, "application") in brief(
        report["findings"], "kind", "object", "count", "layer"
    )


@pytest.mark.emulated
def test_on_intels_driver_a_correct_program_is_clean_and_labelled(traced, explained):
    report = traced("--device", "emulated", "--", "python", PROGRAMS / "grows.py")
    assert (report["status"], report["verdict"], report["simulated"]) == (0, "clean", True)
    assert "Intel's driver 2" in report["simulation"]
    assert explained(Path(report["log"]).read_bytes())["simulated"]


def test_growth_is_reported_and_so_is_whose_python_ran(traced):
    own = Path(sys.executable).parent
    active = {"VIRTUAL_ENV": str(own.parent), "PATH": f"{own}:/usr/bin:/bin"}
    report = traced("--", "python", PROGRAMS / "grows.py", env=active)
    (memory,) = [each for each in report["memory"] if "growth" in each]
    assert (report["verdict"], memory["peak"], memory["live"]) == ("clean", 80 * MIB, 0)
    assert (memory["growth"]["count"], memory["growth"]["bytes_each"]) == (8, 8 * MIB)
    notes = " ".join(report["notes"])
    assert "grew steadily, by 64 MiB" in notes
    assert "not that of your active environment" in notes and f"-- {own}/python" in notes


@pytest.mark.parametrize(
    ("rounds", "grows"),
    [
        (["keep work"] * 8, True),
        (["keep"] * 8, True),
        (["keep work"] * 8 + ["free keep"], True),
        (["keep"] * 8 + ["work"], False),
        (["keep work"] * 6 + ["work"] * 30, False),
        (["keep work " * 6 + "free"] * 8, False),
        (["keep work free"] * 8, False),
    ],
)
def test_what_counts_as_growth(log, explained, rounds, grows):
    trace, held = log().start(), []
    for number, step in enumerate(" ".join([*rounds, "free"]).split(), 1):
        if step == "keep":
            held.append(number << 24)
            trace.alloc(held[-1], MIB, hDevice=0xD0)
        elif step == "work":
            trace.call("zeCommandListAppendLaunchKernel", hCommandList=0xA0, hKernel=0xAA)
        while step == "free" and held:
            trace.free(held.pop())
    (memory,) = explained(trace.teardown())["memory"]
    assert (memory["device"], "growth" in memory) == ("0xd0", grows)


def ended(trace):
    return trace.ur("urAdapterRelease").mark("exit status 0 0.0")


@pytest.mark.parametrize(("is_runtimes", "verdict"), [(True, "clean"), (False, "inconclusive")])
def test_only_the_runtime_may_destroy_a_module_after_its_context(
    log, explained, is_runtimes, verdict
):
    def build(trace):
        return trace.call("zeModuleCreate", hContext=0xC1, phModule=0xB0)

    trace = log().start().ur("urAdapterGet")
    trace = trace.ur("urProgramBuildExp", beneath=build) if is_runtimes else build(trace)
    answer = explained(ended(trace.teardown().call("zeModuleDestroy", hModule=0xB0)))
    assert answer["verdict"] == verdict
    remedies = [each["remedy"] for each in answer["blind_spots"]]
    assert remedies == ([] if is_runtimes else ["Destroy the context last."])


@pytest.mark.parametrize(
    ("call", "after", "is_finding"),
    [
        ("urEnqueueNativeCommandExp", "", True),
        ("urProgramBuildExp", "", False),
        ("urProgramBuildExp", "[zelit] [thread-id: 9] exit signal 6 0.0", True),
    ],
)
def test_a_refusal_is_harmless_only_if_sycl_has_another_way(
    log, explained, call, after, is_finding
):
    answer = explained(log().ur(call, result="ERROR_UNSUPPORTED_FEATURE").say(after))
    assert ((call,) in brief(answer["findings"], "call")) == is_finding


@pytest.mark.parametrize(
    ("size", "is_used", "verdict"), [(1, False, "clean"), (1, True, "fault"), (2, False, "fault")]
)
def test_a_placeholder_is_one_byte_beside_an_idle_queue(log, explained, size, is_used, verdict):
    trace = log().start().mark("loaded libDPCTLSyclInterface.so").ur("urAdapterGet")
    trace.ur("urQueueCreate", ".hContext = 0xc2, .phQueue = 0x7 (0xa0)")
    trace.ur("urUSMHostAlloc", f".hContext = 0xc2, .size = {size}, .ppMem = 0x7 (0x1000)")
    if is_used:
        trace.ur("urEnqueueUSMFill", ".hQueue = 0xa0").ur("urQueueRelease", ".hQueue = 0xa0")
    assert explained(ended(trace.teardown()))["verdict"] == verdict


def test_a_lost_queue_is_unclear_without_urs_last_calls(log, explained):
    def trace():
        made = log().start().ur("urAdapterGet").teardown()
        made.ur("urQueueCreate", ".hContext = 0xc2, .phQueue = 0x7 (0xa0)")
        return made.ur("urEnqueueUSMFill", ".hQueue = 0xa0")

    assert brief(explained(ended(trace()))["findings"], "object") == [("SYCL queue",)]
    answer = explained(trace().mark("exit status 0 0.0"))
    assert answer["verdict"] == "inconclusive" and "terminal" in answer["blind_spots"][0]["remedy"]


@pytest.mark.parametrize(
    ("call", "other_thread", "leaks"),
    [
        ("urEnqueueUSMMemcpy", "appends", 1),
        ("urEnqueueEventsWait", "blocks", 1),
        ("urDeviceGetInfo", None, 1),
        ("urUSMDeviceAlloc", None, 1),
        ("urEnqueueUSMMemcpy", None, 0),
        ("urEnqueueEventsWait", "signals", 0),
    ],
)
def test_which_thread_is_inside_ur(log, explained, call, other_thread, leaks):
    def beneath(trace):
        if other_thread == "blocks":
            trace.enter("zeEventHostSynchronize", thread=2)
        trace.call("zeEventCounterBasedCreate", hContext=0xC2, phEvent=0xE0)
        if other_thread == "blocks":
            trace.leave("zeEventHostSynchronize", thread=2)
        elif other_thread == "appends":
            trace.call("zeCommandListAppendBarrier", thread=2)
        elif other_thread == "signals":
            trace.call("zeCommandListAppendBarrier").call("zeEventHostSignal", thread=2)
        return trace

    answer = explained(ended(log().start().teardown().ur(call, beneath=beneath)))
    assert (len(answer["findings"]), len(answer["known"])) == (leaks, 1 - leaks)
