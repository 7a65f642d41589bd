"""What people paste. But for those of logs/, these lines are written from the tools' formats."""

import json

import pytest

from zelit.trace import layers

XE = "[ 81.5] xe 0000:03:00.0: [drm] Tile0: GT0: "
I915 = "Jan 02 10:00:00 box kernel: i915 0000:00:02.0: [drm] "
IPROF = "10:00:00.000000001 - n1 - vpid: 5, vtid: 5 - lttng_ust_ze:"
ADAPTER = "<LOADER>[INFO]: failed to load adapter 'libur_adapter_{}.so.0' with error: {}"
MISSING = ": cannot open shared object file: No such file or directory"
TRACEBACK = 'Traceback (most recent call last):\n  File "{}", line 3, in step\n    go()\n'


@pytest.fixture
def findings(explained):
    def found(text):
        answer = explained(text)
        assert all(each["layer"] and each["next_step"] for each in answer["findings"])
        return answer["findings"]

    return found


def test_the_lines_of_one_xe_incident_are_a_page_fault_and_a_timeout(findings):
    incident = (
        f"{XE}\n\tASID: 9\n\tFaulted Address: 0x0000aa0000001000\n\tFaultType: 0\n"
        f"\tAccessType: 1\n\tEngineClass: 3 bcs\n{XE}Fault response: Unsuccessful -ENOENT\n"
        f"{XE}Engine reset: engine_class=bcs, logical_mask: 0x1, guc_id=2\n"
        f"{XE}Timedout job: seqno=5, lrc_seqno=5, guc_id=2, flags=0x0 in blur [77]\n"
    )
    fault, hang = findings(incident + incident.replace("bcs", "ccs"))
    assert (fault["kind"], fault["count"], hang["kind"]) == ("page-fault", 2, "gpu-hang")
    assert "writing address 0x0000aa0000001000, on the copy engine, in blur" in fault["detail"]
    assert "an engine reset and a job that timed out" in hang["detail"]
    assert f"line {fault['line']}" in hang["next_step"]


def test_a_call_that_is_open_when_the_gpu_times_out_hangs(findings):
    log = "---> piEventsWait(\n[ 9.1] Fence expiration time out i915-0000:03:00.0:blur[77]:4!"
    assert [(each["kind"], each.get("call"), each["layer"]) for each in findings(log)] == [
        ("unreturned-call", "piEventsWait", layers.KERNEL),
        ("gpu-hang", None, layers.KERNEL),
    ]


@pytest.mark.parametrize(
    ("text", "kind", "layer", "words"),
    [
        (f"{I915}GPU HANG: ecode 12:1:85dffffb, in blur [7]", "gpu-hang", layers.KERNEL, "in blur"),
        (f"{I915}Resetting rcs0 for preemption time out", "gpu-hang", layers.KERNEL, "render"),
        (f"{XE}*ERROR* TLB invalidation fence timeout", "gpu-error", layers.KERNEL, "*ERROR* TLB"),
        (f"{I915}Using a reduced BAR size of 256MiB.", "setup", layers.HOST, "Resizable BAR"),
        ("srun: error: n1: task 3: Out Of Memory", "out-of-memory", layers.HOST, "host memory"),
        (
            "traps: blur[7] trap invalid opcode ip:7f01 sp:7ffc error:0 in libsycl.so.8[7f00+9]",
            *("crash", layers.SYCL, "SIGILL"),
        ),
        ("[ 5.0] Out of memory: Killed process 7 (blur)", "out-of-memory", layers.HOST, "blur"),
        (
            "[ 5.0] blur[7]: segfault at 0 ip 00007f01 sp 00007ffc error 4 in libigc.so.2[7f00+9]",
            *("crash", layers.COMPILER, "SIGSEGV"),
        ),
        (
            ADAPTER.format(
                "level_zero", "/l/libur_adapter_level_zero.so.0: undefined symbol: zeNew"
            ),
            *("setup", layers.LOADER, "adapter did not load, as zeNew is undefined"),
        ),
        (
            ADAPTER.format("level_zero_v2", f"libumf.so.1{MISSING}"),
            *("setup", layers.INSTALLATION, "as libumf.so.1 is missing"),
        ),
        (
            f"ZE_LOADER_DEBUG_TRACE:Load Library of libze_intel_gpu.so.1 failed with x{MISSING}",
            *("setup", layers.INSTALLATION, "could not load the GPU driver"),
        ),
        ("ZE_LOADER_DEBUG_TRACE:0 Drivers Discovered", "setup", layers.INSTALLATION, "no Level"),
        (
            f"./a.out: error while loading shared libraries: libsycl.so.8{MISSING}",
            *("setup", layers.INSTALLATION, "libsycl.so.8 is missing"),
        ),
        (
            "ImportError: /l/libur_loader.so.0: version `V_1' not found (required by libsycl.so.8)",
            *("setup", layers.INSTALLATION, "libur_loader.so.0 is too old"),
        ),
        (
            TRACEBACK.format("/srv/a.py")
            + "torch.OutOfMemoryError: XPU out of memory. Tried to allocate 1.50 GiB. GPU 0 has",
            *("out-of-memory", layers.APPLICATION, "while asking for 1.50 GiB"),
        ),
        (
            TRACEBACK.format("/srv/a.py") + "RuntimeError: UR error",
            *("exception", layers.ADAPTER, "RuntimeError: UR error"),
        ),
        (
            TRACEBACK.format(r"C:\py\site-packages\torch\nn.py") + "ValueError: bad shape",
            *("exception", layers.LIBRARY, "in PyTorch (step, nn.py:3)"),
        ),
        (
            r'OSError: [WinError 126] Not found. Error loading "C:\py\c10_xpu.dll" or one of its',
            *("setup", layers.INSTALLATION, "c10_xpu.dll, or a DLL"),
        ),
        ("( 7) |CCL_ERROR| a.cpp:1 f: condition failed", "runtime-error", layers.LIBRARY, "oneCCL"),
        ("a.c:1: Libomptarget fatal error 1: failure", "runtime-error", layers.LIBRARY, "OpenMP"),
        ("zelit-card: error: the card doesn't know X", "card-error", layers.CARD, "know X"),
        ("zelit-card: unsupported: images", "card-unsupported", layers.CARD, "images"),
        ("zelit-card: page fault: a copy read 0x10", "page-fault", layers.CALLER, "read 0x10"),
    ],
)
def test_a_message_has_its_kind_and_its_layer(findings, text, kind, layer, words):
    (finding,) = findings(text)
    assert (finding["kind"], finding["layer"]) == (kind, layer) and words in finding["detail"]


@pytest.mark.parametrize(
    ("text", "call", "result"),
    [
        ("  zeMemFree -> 0x78000004 (FAILED)", "zeMemFree", "INVALID_ARGUMENT"),
        ("zeMemFree(context, p): 0x70000001", "zeMemFree", "DEVICE_LOST"),
        ("zeMemFree = 1879048193", "zeMemFree", "DEVICE_LOST"),
        ("[E] init zeInit error: 70020000", "zeInit", "DEPENDENCY_UNAVAILABLE"),
        ("RuntimeError: Triton Error [ZE]: 0x78000011", None, "INVALID_KERNEL_NAME"),
        ("Could not wait (error code = ze:1879048193)", None, "DEVICE_LOST"),
        ("Level-Zero error:700000041879048196", None, "MODULE_BUILD_FAILURE"),
        ("Unknown ze_result_t value: 2013265921", None, "UNINITIALIZED"),
        ("zeMemFree returned 0x7FFFFFFE", "zeMemFree", "UNKNOWN"),
        ("zeMemFree, code: ZE_RESULT_ERROR_INVALID_ARGUMENT", "zeMemFree", "INVALID_ARGUMENT"),
        ("zeMemGetIpcHandle: ZE_RESULT_ERROR_UNKNOWN", "zeMemGetIpcHandle", "UNKNOWN"),
        ("Native API returns: -996 (Command failed to enqueue)", None, "COMMAND_EXECUTION_FAILURE"),
        ("ZE_RESULT_ERROR_DEVICE_LOST", None, "DEVICE_LOST"),
        ("Native API failed. Native API returns: -999 (Unknown PI error)", None, "UNKNOWN"),
    ],
)
def test_a_result_in_any_spelling(findings, text, call, result):
    (finding,) = findings(text)
    assert finding.get("call") == call and finding["result"].endswith(f"_ERROR_{result}")
    assert finding["quotes"] == [text.strip()]


@pytest.mark.parametrize(
    "text",
    [
        "buffer mapped at 0x70000001",
        "zeMemAllocHost gave ptr=0x70000003",
        "zeMemAllocDevice(context, 1879048193, 64)",
        "failed to open the cache, flags 0x78000004",
        "error: expected 1879048193",
        "checksum 0x78000011, seed = 2013265921",
        "read error at offset 70000001, limit 2147483646",
        "zeMemFree -> 0x0",
        "zeMemFree took 1879048193 ns",
        "zeEventQueryStatus -> 0x1",
        "error code 0x7000000100",
        "if (result == ZE_RESULT_ERROR_DEVICE_LOST) {",
        "    ZE_RESULT_ERROR_DEVICE_LOST = 0x70000001, ///< lost",
        'raise RuntimeError("No XPU devices are available")',
        "Error (ZE_RESULT_ERROR_INVALID_ARGUMENT) in zeDriverGetExtensionFunctionAddress",
        "zesDeviceEnumFans: ZE_RESULT_ERROR_UNSUPPORTED_FEATURE",
        ADAPTER.format("cuda", f"libcuda.so.1{MISSING}"),
        ADAPTER.format("level_zero", f"libur_adapter_level_zero.so.0{MISSING}"),
        f"ZE_LOADER_DEBUG_TRACE:Load Library of libze_intel_vpu.so failed with x{MISSING}",
        "ZE_LOADER_DEBUG_TRACE:10 Drivers Discovered",
        f"{I915}*ERROR* CPU pipe A FIFO underrun",
        f"{XE}Using GuC firmware from xe/bmg_guc_70.bin version 70.44.1",
        "exit code 0; exit status 1; return code -1",
        "Installed a handler for signal SIGSEGV",
        "Breakpoint 1, 0x00007f01 in zeInit () from libze_loader.so.1\n"
        "#0  0x00007f01 in zeInit () from libze_loader.so.1",
        "#12 3.1 Step done",
        "Passed: no Segmentation fault occurred",
    ],
)
def test_a_harmless_line_raises_no_alarm(explained, text):
    assert explained(text)["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("0x70000001", "If it is a result, it is ZE_RESULT_ERROR_DEVICE_LOST."),
        ("2013265921", "If it is a result, it is ZE_RESULT_ERROR_UNINITIALIZED."),
        ("urQueueFinish returned 20", "does not know: urQueueFinish returned 20"),
    ],
)
def test_a_number_in_doubt_is_a_note(explained, text, note):
    answer = explained(text)
    assert answer["verdict"] == "inconclusive" and answer["notes"][-1].endswith(note)


@pytest.mark.parametrize(
    ("text", "how"),
    [
        ("Exit Code: 3221225477", "an access violation (0xc0000005)"),
        ("process exited with code -1073740791", "(0xc0000409)"),
        ('error="exit status 0xc0000005"', "an access violation"),
        ("# error: command failed with exit status: -11", "SIGSEGV"),
        ("Process completed with exit code 134.", "SIGABRT"),
        ("SIGILL: illegal instruction\nsignal arrived during cgo execution", "SIGILL in native"),
        ("forrtl: severe (174): SIGSEGV, segmentation fault occurred", "SIGSEGV"),
        ("Command 'a' died with <Signals.SIGBUS: 7>.", "SIGBUS"),
        ("[1]    4242 segmentation fault (core dumped)  ./a.out", "SIGSEGV"),
        ("[4242] signal (6.-6): Aborted", "SIGABRT"),
        ("Floating point exception (core dumped)", "SIGFPE"),
        ("a.service: Main process exited, code=dumped, status=11/SEGV", "SIGSEGV"),
        ("==7==ERROR: AddressSanitizer: heap-use-after-free", "heap-use-after-free"),
        ("*** buffer overflow detected ***: terminated", "SIGABRT"),
        ("pure virtual method called", "already destroyed"),
        ("ur_die: no such context", "no such context"),
    ],
)
def test_each_way_to_die(findings, text, how):
    (finding,) = findings(text)
    assert finding["kind"] == "crash" and how in finding["detail"] and "rank" not in finding


@pytest.mark.parametrize(
    ("name", "kinds", "layer", "words"),
    [
        ("gdb-crash", ["crash"], layers.REFERENCE_DEVICE, "SIGSEGV; in zeDriverGet"),
        ("faulthandler", ["crash"], layers.APPLICATION, "segv.py:4"),
        ("assertion", ["crash"], layers.APPLICATION, "Assertion `one == 2' failed"),
        ("heap", ["crash"], layers.UNKNOWN, "double free detected in tcache"),
        ("no-driver", ["setup", "setup"], layers.INSTALLATION, "no driver found a GPU"),
        ("uncaught", ["setup", "crash"], layers.INSTALLATION, "No device of requested type"),
    ],
)
def test_captured_deaths_and_failed_starts(captured, findings, name, kinds, layer, words):
    found = findings(captured(name))
    assert [each["kind"] for each in found] == kinds and words in found[0]["detail"]
    assert {each["layer"] for each in found} == {layer}


def test_the_messages_of_a_healthy_start_are_no_finding(captured, findings):
    assert findings(captured("healthy-start")) == []


def test_a_failed_load_is_a_note_if_a_device_appears_after_it(captured, explained):
    answer = explained(f"ZE_LOADER_DEBUG_TRACE:0 Drivers Discovered\n{captured('healthy-start')}")
    assert answer["findings"] == [] and "found no Level Zero driver" in answer["notes"][0]


@pytest.mark.parametrize(
    ("text", "call", "layer", "words"),
    [
        (
            "Program received signal SIGSEGV, Segmentation fault.\n0x0000000000000000 in ?? ()\n"
            "#0  0x0000000000000000 in ?? ()\n#1  0x00007f01 in manager::ask(bool*) ()\n"
            "    from /l/libur_adapter_level_zero_v2.so.0\n"
            "#2  0x00007f02 in urQueueFlush () from /l/libur_loader.so.0",
            *("urQueueFlush", layers.ADAPTER, "a call through a null pointer in adapter v2"),
        ),
        (
            "Thread 2:\n#0  0x00007f01 in poll () from /l/libc.so.6\n#1  0x00007f02 in idle ()\n"
            "Thread 1:\n#0  0x00007f03 in sched_yield () from /l/libc.so.6\n"
            "#1  0x00007f04 in ?? () from /l/libze_intel_gpu.so.1\n"
            "#2  0x00007f05 in zeEventHostSynchronize () from /l/libze_loader.so.1",
            *("zeEventHostSynchronize", layers.DRIVER, "crashed, hung or threw"),
        ),
        (
            "ERROR: ZeError: lost (code 1879048193, ZE_RESULT_ERROR_DEVICE_LOST)\nStacktrace:\n"
            " [1] throw_api_error(res::Result)\n   @ oneAPI.oneL0 /p/oneAPI/x/libze.jl:5\n"
            " [2] zeMemFree(p::Ptr)\n   @ oneAPI.oneL0 /p/oneAPI/x/call.jl:24",
            *("zeMemFree", layers.KERNEL, "zeMemFree -> ZE_RESULT_ERROR_DEVICE_LOST"),
        ),
        (
            "From worker 2:\tsignal (11): Segmentation fault\n"
            "From worker 2:\tNEO::Bo::bind(int, bool) at /l/libze_intel_gpu.so.1 (unknown line)",
            *(None, layers.DRIVER, "NEO::Bo::bind"),
        ),
        (
            "SIGSEGV: segmentation violation\ngoroutine 7 [syscall]:\n"
            "runtime.cgocall(0x1, 0x2)\nmain._Cfunc_zeInit(0x0)",
            *("zeInit", layers.DRIVER, "SIGSEGV"),
        ),
        (
            "Caught signal 11\n/l/libc.so.6(+0x42520)[0x7f01]\n"
            "/l/libsycl.so.8(+0x1a2)[0x7f02]\n./a.out(main+0x10)[0x4001]",
            *(None, layers.SYCL, "libsycl.so.8"),
        ),
        (
            "* thread #1, stop reason = signal SIGABRT\n"
            "  * frame #0: 0x01 libc.so.6`abort at a.c:6\n"
            "    frame #1: 0x02 libze_intel_gpu.so.1`zeMemFree(p=0x1) at mem.cpp:5:1",
            *("zeMemFree", layers.DRIVER, "SIGABRT"),
        ),
    ],
    ids=["gdb", "threads", "julia", "julia-signal", "go", "glibc", "lldb"],
)
def test_a_backtrace_gives_the_call_and_the_layer(findings, text, call, layer, words):
    (finding,) = findings(text)
    assert (finding.get("call"), finding["layer"]) == (call, layer) and words in finding["detail"]


@pytest.mark.parametrize("between", [" ", "\n  "], ids=["one-line", "folded"])
def test_iprofs_inputs_and_outputs_are_joined(findings, between):
    def event(name, *fields):
        return f"{IPROF}{name}: {{{between}{f',{between}'.join(fields)}{between[0]}}}\n"

    success, context = "zeResult: ZE_RESULT_SUCCESS", "hContext: 0x00000000000000c1"
    free = event("zeMemFree_entry", context, "ptr: 0xff00") + event("zeMemFree_exit", success)
    log = event("zeMemAllocHost_entry", context, "size: 64", "pptr: 0x00007ffc00000010")
    log += event("zeMemAllocHost_exit", success, "pptr_val: 0xff00") + free + free
    assert [(each["kind"], each["bytes"]) for each in findings(log)] == [("double-free", 64)]


def test_two_failed_starts_mean_no_gpu(findings):
    failed = "{ zeResult: ZE_RESULT_ERROR_UNINITIALIZED }"
    (finding,) = findings(f"{IPROF}zeInit_exit: {failed}\n{IPROF}zeInitDrivers_exit: {failed}")
    assert finding["call"] == "zeInit" and "zeInitDrivers failed too" in finding["detail"]


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        ("Size of SLM (131072) larger than available (65536)", "131072 bytes of local memory"),
        ("error: a reason that nobody has listed", "a reason that nobody has listed"),
    ],
)
def test_a_stated_cause_is_quoted_with_the_failure(log, findings, cause, words):
    call = "zeCommandListAppendLaunchKernel"
    (finding,) = findings(log().enter(call).say(cause).leave(call, "ERROR_OUT_OF_DEVICE_MEMORY"))
    assert (finding["call"], finding["quotes"]) == (call, [cause]) and words in finding["detail"]


def test_an_uncaught_exceptions_message_is_quoted(findings):
    (finding,) = findings("terminate called after throwing an instance of 'X'\n  what():  no luck")
    assert (finding["kind"], finding["quotes"]) == ("crash", ["what(): no luck"])


@pytest.mark.parametrize(("later", "is_null"), [("nullptr", True), ("0x7ffc10", False)])
def test_a_page_fault_near_zero_names_the_null_argument(log, findings, later, is_null):
    trace = log()
    for value in ("nullptr", later):
        argument = {"argIndex": "1", "argSize": "8", "pArgValue": value}
        trace.call("zeKernelSetArgumentValue", hKernel=0xAA, **argument)
    trace.call("zeCommandListAppendLaunchKernel", hCommandList=0xA0, hKernel=0xAA)
    (finding,) = findings(trace.say("Segmentation fault from GPU at 0x2000, ctx_id: 1"))
    assert ("argument 1 was set to null at line 4" in finding["detail"]) == is_null


def test_a_call_that_is_ignored_after_teardown_is_not_open(explained):
    answer = explained("---> piQueueRelease(\n) ---> API Called After Plugin Teardown, ignored.")
    assert answer["verdict"] == "inconclusive"
    assert ["after the plugin's teardown" in note for note in answer["notes"]] == [True]


def test_a_log_in_no_known_format_is_named_so(explained):
    answer = explained("step 1\nerror: the moon is full\n")
    assert (answer["verdict"], answer["dialects"]) == ("inconclusive", [])
    assert "no format that zelit knows" in answer["notes"][0]
    assert answer["notes"][1].endswith("error: the moon is full")


def test_a_gpu_that_only_opencl_sees_is_pointed_out(explained):
    answer = explained("[opencl:gpu][opencl:0] Intel(R) OpenCL Graphics, A GPU OpenCL 3.0 NEO")
    assert "no Level Zero device is listed" in answer["notes"][0]


def test_a_record_may_hold_a_whole_traceback(findings):
    text = TRACEBACK.format("/srv/a.py") + "RuntimeError: UR error"
    (finding,) = findings(json.dumps({"msg": "request failed", "exc_info": text}))
    assert (finding["line"], finding["layer"]) == (1, layers.ADAPTER)
    assert "a.py:3" in finding["backtrace"]


def test_any_line_of_the_cards_marks_a_log_as_simulated(explained):
    answer = explained("zelit-card: note: allocation 3 fails")
    assert (answer["simulated"], answer["findings"]) == (True, [])
