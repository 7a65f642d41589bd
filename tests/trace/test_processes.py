"""Several processes in one trace, with the same handles and the same thread."""

import subprocess
import sys

from zelit.trace.ledger import Ledger


def read(trace):
    ledger = Ledger.of(str(trace).encode())
    return ledger, list(map(str, ledger.history))


def two(log):
    trace = log().process(1).mark("begin").start().alloc(0x1000)
    return trace.process(2).mark("begin importer").start().alloc(0x1000)


def finish(trace, pid):
    return trace.process(pid).free(0x1000).teardown().mark("end")


def test_each_has_its_own_objects_and_its_lines_together(log):
    ledger, lines = read(finish(finish(two(log), 2), 1))
    middle = lines.index("in process importer")
    assert ledger.is_sound and lines[:middle] == lines[middle + 1 : -1]
    assert lines == read(finish(finish(two(log), 1), 2))[1]


def test_a_free_in_one_is_no_free_in_the_other(log, explained):
    trace = finish(two(log), 1).process(2).teardown().mark("end")
    ledger, lines = read(trace)
    assert [(each.kind, each.process) for each in ledger.findings] == [("leak", "importer")]
    assert lines[-2].endswith("still there at exit process=importer")
    assert [(each["kind"], each["pid"]) for each in explained(trace)["findings"]] == [("leak", "2")]


def test_a_process_that_does_not_reach_its_end_cuts_the_trace(log):
    ledger, lines = read(finish(two(log), 1))
    assert (ledger.is_whole, lines[-1]) == (
        False,
        "trace cut: process importer did not reach its end",
    )


def test_a_process_without_markers_cuts_it_only_if_it_leaves_objects(log):
    trace = log().process(1).start().teardown().mark("end").process(2).start()
    assert not read(trace)[0].is_whole
    assert read(trace.teardown())[0].is_sound


def test_a_fork_has_its_parents_objects_and_need_not_release_them(log):
    trace = log().process(1).mark("call zeContextCreate home app").start().alloc(0x1000)
    trace.process(2).mark("fork 1 child").alloc(0x2000).free(0x2000).free(0x1000).mark("end")
    ledger, lines = read(finish(trace, 1))
    assert ledger.is_sound
    assert "alloc scratch#2 device in=home by=runtime bytes=64" in lines


def test_the_markers_of_a_real_fork_are_told_apart():
    program = """
import os
from zelit.trace import markers
markers.write(markers.BEGIN)
if os.fork() == 0:
    markers.write(markers.FORK, f"{os.getppid()} child")
    markers.write(markers.BROKEN, "on purpose")
    os._exit(0)
os.wait()
markers.write(markers.END)
"""
    ledger = Ledger.of(subprocess.run([sys.executable, "-c", program], capture_output=True).stderr)
    assert list(map(str, ledger.history[:2])) == ["in process child", "broken on purpose"]
    assert (ledger.stop.text, ledger.is_whole) == ("on purpose", False)
