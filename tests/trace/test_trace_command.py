import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from zelit.resources import SUITES
from zelit.tracing import subject

ZELIT = Path(sys.executable).with_name("zelit")
# Nothing of ours is set up for hardware, so this runs a program that needs no device.
AS_IT_IS = ("--device", "hardware")
ON_REFERENCE = ("--device", "reference")

WITH_DPCTL = f"""
import ctypes, os, sys, dpctl, dpctl.memory, dpctl.program
queue = dpctl.SyclQueue()
memory = dpctl.memory.MemoryUSMDevice(4000, queue=queue)
spirv = open({str(SUITES / "kernels/fill-float32-1d.spv")!r}, "rb").read()
dpctl.program.create_program_from_spirv(queue, spirv).get_sycl_kernel("fill")
print("out")
print("err", file=sys.stderr)
"""


@pytest.fixture
def traced(tmp_path):
    """traced(options, *command): the arguments to run it by. traced.report(): its findings."""

    def arguments(options, *command):
        files = ["-o", tmp_path / "report", "--log", tmp_path / "log"]
        return [ZELIT, "trace", "--json", *files, *options, "--", *command]

    arguments.report = lambda: json.loads((tmp_path / "report").read_text())
    return arguments


def run(arguments, **options):
    return subprocess.run(arguments, capture_output=True, text=True, timeout=300, **options)


def test_streams_and_status_are_the_programs(traced):
    done = run(traced(AS_IT_IS, "sh", "-c", "cat; printf err >&2; exit 7"), input="in")
    assert (done.returncode, done.stdout, done.stderr) == (7, "in", "err")
    assert (traced.report()["verdict"], traced.report()["control"]) == ("inconclusive", [])


def test_streams_that_share_a_file_keep_their_order(traced):
    command = traced(AS_IT_IS, "sh", "-c", "for n in 1 2 3; do echo o$n; echo e$n >&2; done")
    output = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    assert output.split() == ["o1", "e1", "o2", "e2", "o3", "e3"]


def test_a_terminal_stays_a_terminal(traced):
    ours, theirs = os.openpty()
    command = traced(AS_IT_IS, "sh", "-c", "test -t 0 -a -t 1 -a -t 2")
    status = subprocess.call(command, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(ours)
    os.close(theirs)
    assert status == 0


@pytest.mark.parametrize(("trap", "status"), [("", -signal.SIGTERM), ("trap 'exit 9' TERM;", 9)])
def test_a_signal_reaches_the_program_and_its_end_is_ours(traced, trap, status):
    command = traced(AS_IT_IS, "sh", "-c", f"{trap} echo; while :; do sleep 0.05; done")
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(60) == status
    assert traced.report()["status"] == status


def test_a_process_that_is_left_running_can_go_on_writing(traced):
    late = "(read go <&4; echo line >&3; echo late >&2) & exit 0"
    script = f'exec 3>"$ZEL_LOADER_LOG_DIR/ze_loader.log" 4<&0; {late}'
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(traced(AS_IT_IS, "sh", "-c", script), **pipes) as process:
        assert process.wait(60) == 0
        assert process.communicate(b"go\n")[1] == b"late\n"
    assert "still running" in traced.report()["notes"][0]


def test_the_status_survives_a_reader_that_has_gone():
    command = [ZELIT, "trace", *AS_IT_IS, "--", "sh", "-c", "read go; exit 5"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stderr.close()
        process.stdin.close()
        assert process.wait(60) == 5


def test_a_missing_program_is_wrong_usage(traced):
    done = run(traced(AS_IT_IS, "no-such-program"))
    assert done.returncode == 2 and "can't run no-such-program" in done.stderr


def test_on_hardware_only_an_option_swaps_anything(environment):
    assert subject.of({"device": "hardware"}).variables == os.environ
    usual = environment()
    control = subject.of({"device": "hardware", "loader": usual.selection.loader})
    assert control.description.startswith(f"CONTROL: loader {usual.selection.loader} in place")
    assert control.variables["LD_LIBRARY_PATH"].startswith(str(usual.loader))
    assert control.variables["PATH"] == os.environ["PATH"]


def test_dpctls_leak_is_named_and_the_output_is_untouched(traced, environment):
    environment()
    done = run(traced([*ON_REFERENCE, "--check"], "python", "-c", WITH_DPCTL))
    assert (done.returncode, done.stdout, done.stderr) == (0, "out\n", "err\n")
    report = traced.report()
    assert (report["verdict"], report["simulated"]) == ("clean", True)
    assert {each["owner"]: each["count"] for each in report["known"]}["dpctl"] == 2


def test_a_leak_inside_a_pool_is_found_and_the_kept_log_says_the_same(traced, explained):
    program = WITH_DPCTL + "ctypes.pythonapi.Py_IncRef(ctypes.py_object(memory))"
    assert run(traced([*ON_REFERENCE, "--check"], "python", "-c", program)).returncode == 1
    report = traced.report()
    assert [(each["kind"], each["bytes"]) for each in report["findings"]] == [("leak", 4000)]
    assert explained(Path(report["log"]).read_bytes())["findings"] == report["findings"]


def test_a_native_program_that_crashes_keeps_its_last_call(traced, environment, tmp_path):
    source = """
        #include <cstdint>
        extern "C" int zeInit(int), zeDriverGet(uint32_t*, void**);
        int main() { zeInit(0); uint32_t one = 1; zeDriverGet(&one, reinterpret_cast<void**>(8)); }
    """
    folder, program = environment().loader, tmp_path / "crash"
    link = [f"-L{folder}", f"-Wl,-rpath-link,{folder}", "-lze_loader"]
    run(["g++", "-xc++", "-", "-o", program, *link], input=source, check=True)
    assert run(traced(ON_REFERENCE, program), cwd=tmp_path).returncode == -signal.SIGSEGV
    found = [(each["kind"], each.get("call")) for each in traced.report()["findings"]]
    assert found == [("unreturned-call", "zeDriverGet"), ("crash", None)]
