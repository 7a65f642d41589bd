"""The device's other tests again, on builds with the compiler's sanitizers."""

import functools
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from zelit.devices import refdev
from zelit.install import native

pytestmark = pytest.mark.sanitizers

HERE = Path(__file__).parent
REPORTED = 66  # the exit status after a report
OPTIONS = f"exitcode={REPORTED} halt_on_error=1 handle_segv=0"  # one test expects a SIGSEGV
SANITIZERS = {
    "address": ("-fsanitize=address,undefined -fno-sanitize-recover=all", "libasan.so"),
    "thread": ("-fsanitize=thread", "libtsan.so"),
}


@functools.cache
def variables(sanitizer):
    flags, runtime = SANITIZERS[sanitizer]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CXXFLAGS", f"-O0 -g1 {flags}")
        library = refdev.build()
    query = [*native.compiler(), f"-print-file-name={runtime}"]
    return {
        "ZE_ENABLE_ALT_DRIVERS": str(library),
        # Python has no C++ library, and the sanitizer must find that one's `throw` as it starts.
        "LD_PRELOAD": f"{subprocess.check_output(query, text=True).strip()} libstdc++.so.6",
        "ASAN_OPTIONS": f"{OPTIONS} detect_leaks=0",  # the device's state is immortal on purpose
        "UBSAN_OPTIONS": OPTIONS,
        "TSAN_OPTIONS": f"{OPTIONS} suppressions='{HERE}/tsan-suppressions.txt'",
    }


# Each of these makes the device itself do wrong, with a plain store: only an instrumented build
# can see that.


def stores_to_freed_memory(r):
    import ctypes

    libc = ctypes.CDLL(None)
    libc.malloc.restype = ctypes.c_void_p
    freed = ctypes.c_void_p(libc.malloc(4))
    libc.free(freed)
    ctypes.CDLL("libze_loader.so.1").zeDriverGetApiVersion(ctypes.c_void_p(r.driver), freed)


def stores_out_of_alignment(r):
    r.append("WriteGlobalTimestamp", r.immediate(synchronous=True), r.alloc() + 1)


def races_with_the_host(r):
    import ctypes
    import time

    memory, commands = r.alloc(), r.immediate()
    r.append("WriteGlobalTimestamp", commands, memory)
    for _ in range(1000):  # with no call to the device, whose lock would order the two
        ctypes.memset(memory, 0, 8)
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("sanitizer", "scenario", "report"),
    [
        ("address", stores_to_freed_memory, "heap-use-after-free"),
        ("address", stores_out_of_alignment, "misaligned address"),
        ("thread", races_with_the_host, "data race"),
    ],
)
def test_the_sanitizer_is_live(play, sanitizer, scenario, report):
    assert report in play(scenario, env=variables(sanitizer), status=REPORTED).stderr


@pytest.mark.parametrize("sanitizer", SANITIZERS)
def test_the_device_is_clean(sanitizer):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", HERE],
        env=os.environ | {"ZELIT_TEST_SANITIZED": json.dumps(variables(sanitizer))},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-20000:]
