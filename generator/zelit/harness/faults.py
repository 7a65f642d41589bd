"""The faults that --fault can plant, in the reference device or, in planting.py, above the driver.

A fault changes what the stack does. It never touches the trace or the checker.
"""

from typing import NamedTuple

FAILING_ALLOCATION = "ZELIT_FAIL_ALLOCATION"  # the variable that tools/opencl/shortage.cpp reads


class Fault(NamedTuple):
    description: str
    in_device: bool = False  # planted by a simulated device, so not to be had on hardware
    symptom: str | None = None  # the status that it gives a case, if that is no plain failure
    hidden_by: str | None = None  # the start of a signature that looks just as the fault does


FAULTS = {
    "transfer-leaks": Fault(
        "the runtime never frees what is transferred to it", hidden_by="leak of"
    ),
    "keep-freed": Fault("the runtime frees what the application keeps"),
    "double-free": Fault("what is transferred is freed twice"),
    "free-in-wrong-context": Fault("a transferred allocation is freed in another context"),
    "free-while-in-use": Fault("what is transferred is freed before its last user is done"),
    "crash-at-exit": Fault("the output is right, and then teardown ends in a fatal signal"),
    "async-free-lost": Fault("async_free returns, and the pool never gets the memory back"),
    "kernel-skipped": Fault("a launch is accepted, but the kernel never runs", in_device=True),
    "write-past-end": Fault("a kernel writes past the end of its data", in_device=True),
    "stale-migration": Fault("a copy of what a kernel changed has the old bytes", in_device=True),
    "event-signals-early": Fault("an event signals before its work is done", in_device=True),
    "bad-timestamps": Fault("a kernel's timestamps end before they start", in_device=True),
    "hang": Fault("a launch is accepted, and never signals", in_device=True, symptom="timeout"),
    "device-lost": Fault("a synchronise after a launch returns DEVICE_LOST", in_device=True),
    "replay-hangs": Fault(
        "a graph runs once, and its next run never starts", in_device=True, symptom="timeout"
    ),
    "threads-crash": Fault("creating queues from many threads crashes", in_device=True),
    "stale-import": Fault("host memory that was prepared keeps its old pages", in_device=True),
    "peer-residency": Fault("one GPU's memory can't be made resident on another", in_device=True),
    "peer-copy-corrupt": Fault("a copy between GPUs succeeds with wrong bytes", in_device=True),
    "peer-copy-refused": Fault("a copy between GPUs returns OUT_OF_DEVICE_MEMORY", in_device=True),
    "offset-wraps": Fault("an offset into an allocation wraps at 4 GiB", in_device=True),
    "size-wraps": Fault("the size of an allocation is cut to 32 bits", in_device=True),
    "free-memory-constant": Fault("free memory always reads as the total", in_device=True),
    "free-not-returned": Fault("freed memory never becomes free again", in_device=True),
    "ipc-leaks-descriptor": Fault("each open of an IPC handle leaks a descriptor", in_device=True),
    "ipc-handle-stale": Fault("a handle to a reused address opens the old memory", in_device=True),
    "remap-stale": Fault("an address that is mapped again keeps its old memory", in_device=True),
    "read-only-ignored": Fault("a read-only map is made read-write", in_device=True),
    "fork-loses-driver": Fault("a child that is forked later finds no driver", in_device=True),
    "no-memory-modules": Fault(
        "sysman lists no memory module", in_device=True, symptom="unsupported"
    ),
}
