"""How fast `zelit explain` reads a loader log with values, and in how much memory.

    tools/run python tools/bench/explain.py [LINES...]

The log is made here and piped in. Its loop is a program's that allocates, launches, copies and
frees, always at new addresses, so that the history of freed objects fills up.
"""

import itertools
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from measuring import ZELIT, Row

_MILLION = 1_000_000
_PREFIX = "[2026-01-01 00:00:00.000] [thread-id: 139762029398912] [trace] "
_CONTEXT, _DEVICE = "hContext=0x563d54231c60", "hDevice=0x563d542d2990"
_LIST, _KERNEL = "hCommandList=0x563d542eb0f0", "hKernel=0x563d5413f210"
_EVENT = "hEvent=0x563d54192980"
_EVENTS = "hSignalEvent=0x563d54192980, numWaitEvents=0, phWaitEvents=nullptr"
_DESCRIPTOR = "{stype=0x7ffccb336220, flags=0, ordinal=0}"
_ADDRESS = "0xADDRESS"

_START = [
    ("zeInit", "flags=1"),
    ("zeContextCreate", f"hDriver=0x563d54256fd0, desc={_DESCRIPTOR}, p{_CONTEXT}"),
    ("zeCommandListCreateImmediate", f"{_CONTEXT}, {_DEVICE}, altdesc={_DESCRIPTOR}, p{_LIST}"),
]
_LOOP = [
    (
        "zeMemAllocDevice",
        f"{_CONTEXT}, device_desc={_DESCRIPTOR}, size=4096, alignment=0, {_DEVICE}, "
        f"pptr={_ADDRESS}",
    ),
    ("zeMemGetAllocProperties", f"{_CONTEXT}, ptr={_ADDRESS}, phDevice=nullptr"),
    ("zeKernelSetArgumentValue", f"{_KERNEL}, argIndex=0, argSize=8, pArgValue=0x7ffccb336260"),
    ("zeKernelSetArgumentValue", f"{_KERNEL}, argIndex=1, argSize=4, pArgValue=0x7ffccb336268"),
    ("zeKernelSetGroupSize", f"{_KERNEL}, groupSizeX=64, groupSizeY=1, groupSizeZ=1"),
    ("zeCommandListAppendLaunchKernel", f"{_LIST}, {_KERNEL}, {_EVENTS}"),
    (
        "zeCommandListAppendMemoryCopy",
        f"{_LIST}, dstptr=0x563d54366200, srcptr={_ADDRESS}, size=4096, {_EVENTS}",
    ),
    ("zeEventHostSynchronize", f"{_EVENT}, timeout=18446744073709551615"),
    ("zeEventHostReset", _EVENT),
    ("zeMemFree", f"{_CONTEXT}, ptr={_ADDRESS}"),
]
_END = [("zeCommandListDestroy", _LIST), ("zeContextDestroy", _CONTEXT)]


def _lines(calls: list[tuple[str, str]]) -> str:
    text = ""
    for call, values in calls:
        names = ", ".join(each.partition("=")[0] for each in values.split(", "))
        text += f"{_PREFIX}{call}({names})\n"
        text += f"{_PREFIX}SUCCESS (ZE_RESULT_SUCCESS) in {call}({values})\n"
    return text


def _log(lines: int) -> Iterator[str]:
    loop = _lines(_LOOP)
    addresses = itertools.islice(itertools.count(0x7F10 << 32, 4096), lines // (2 * len(_LOOP)))
    yield _lines(_START)
    yield from (loop.replace(_ADDRESS, hex(address)) for address in addresses)
    yield _lines(_END)


def measure(lines: int) -> tuple[float, float]:
    """Seconds of CPU, which leave out the making of the log, and megabytes at the peak."""
    command = [ZELIT, "explain", "--json"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert process.stdin and process.stdout
    with process.stdin:
        process.stdin.writelines(_log(lines))
    answer = json.load(process.stdout)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if answer["verdict"] != "clean" or answer["lines"] < lines - 2 * len(_LOOP):
        sys.exit(f"the log is clean, but {answer['lines']} lines were called {answer['verdict']}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def rows(scratch: Path) -> Iterator[Row]:
    before, (seconds, megabytes), *after = (measure(n * _MILLION) for n in (1, 10, 1, 1))
    small = statistics.median(each for each, _ in (before, *after))
    rate, ratio = _MILLION / small, seconds / small
    yield Row("`zelit explain`, a million lines", f"{rate:,.0f} lines/s", "200,000", rate >= 2e5)
    yield Row("the same, 10 million lines", f"{ratio:.1f} times the time", "11", ratio <= 11)
    yield Row("its memory then", f"{megabytes:.0f} MB", "150 MB", megabytes < 150)


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or [_MILLION, 10 * _MILLION]):
        cpu, peak = measure(size)
        print(f"{size:>12,} lines  {cpu:6.1f} s of CPU  {size / cpu:9,.0f} lines/s  {peak:4.0f} MB")
