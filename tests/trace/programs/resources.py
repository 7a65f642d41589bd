"""Uses IPC, virtual memory, a closed list and a graph in raw Level Zero, and releases them all.

    resources.py KERNEL.spv [KIND]      with KIND, it leaks one object of that kind

It knows nothing of zelit, like any program under `zelit trace`.
"""

import os
import sys
from ctypes import (
    CDLL,
    Structure,
    byref,
    c_char,
    c_char_p,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
    sizeof,
)
from pathlib import Path

SIZE = c_size_t(2 << 20)
FOREVER = c_uint64(2**64 - 1)
# Kept free for the IPC handle. The loader logs its descriptor as a raw byte, which breaks the line.
NEWLINE = os.dup2(1, ord("\n"))
loader = CDLL("libze_loader.so.1")
leaked = sys.argv[2:]


class IpcHandle(Structure):
    _fields_ = [("data", c_char * 64)]


def descriptor(stype, *fields):
    types = [c_uint32, c_void_p, *map(type, fields)]
    layout = type("Desc", (Structure,), {"_fields_": [(f"f{i}", t) for i, t in enumerate(types)]})
    return byref(layout(stype, None, *fields))


def call(name, *arguments):
    if result := getattr(loader, name)(*arguments):
        sys.exit(f"{name} returned {result:#x}")


def make(name, *arguments):
    call(name, *arguments, byref(handle := c_void_p()))
    return handle


def release(kind, name, *arguments):
    if kind not in leaked:
        call(name, *arguments)


def words(*values):
    return map(c_uint32, values)


def share(memory):
    os.close(NEWLINE)
    call("zeMemGetIpcHandle", context, memory, byref(handle := IpcHandle()))
    mapping = make("zeMemOpenIpcHandle", context, device, handle, 0)
    release("ipc-mapping", "zeMemCloseIpcHandle", context, mapping)
    call("zeMemPutIpcHandle", context, handle)


def map_memory():
    start = make("zeVirtualMemReserve", context, None, SIZE)
    physical = make("zePhysicalMemCreate", context, device, descriptor(0x20, c_uint32(0), SIZE))
    call("zeVirtualMemMap", context, start, SIZE, physical, c_size_t(0), 1)
    call("zeVirtualMemUnmap", context, start, SIZE)
    release("physical-memory", "zePhysicalMemDestroy", context, physical)
    release("virtual-range", "zeVirtualMemFree", context, start, SIZE)


def launch(commands, kernel):
    call(
        "zeCommandListAppendLaunchKernel", commands, kernel, (c_uint32 * 3)(1, 1, 1), None, 0, None
    )


def execute_twice(kernel):
    queue = make("zeCommandQueueCreate", context, device, descriptor(0xE, *words(0, 0, 0, 0, 0)))
    commands = make("zeCommandListCreate", context, device, descriptor(0xF, *words(0, 0)))
    launch(commands, kernel)
    call("zeCommandListClose", commands)
    for _ in range(2):
        call("zeCommandQueueExecuteCommandLists", queue, 1, byref(commands), None)
        call("zeCommandQueueSynchronize", queue, FOREVER)
    call("zeCommandListDestroy", commands)
    call("zeCommandQueueDestroy", queue)


def replay_three_times(kernel):
    in_order = descriptor(0xE, *words(0, 0, 2, 2, 0))
    commands = make("zeCommandListCreateImmediate", context, device, in_order)
    call("zeCommandListBeginGraphCaptureExt", commands, None)
    launch(commands, kernel)
    loader.zeCommandListIsGraphCaptureEnabledExt(commands)
    graph = make("zeCommandListEndGraphCaptureExt", commands, None)
    executable = make("zeGraphInstantiateExt", graph, None)
    for _ in range(3):
        call("zeCommandListAppendGraphExt", commands, executable, None, None, 0, None)
    call("zeCommandListHostSynchronize", commands, FOREVER)
    release("executable-graph", "zeExecutableGraphDestroyExt", executable)
    call("zeGraphDestroyExt", graph)
    call("zeCommandListDestroy", commands)


call("zeInit", 1)
driver = make("zeDriverGet", byref(c_uint32(1)))
device = make("zeDeviceGet", driver, byref(c_uint32(1)))
context = make("zeContextCreate", driver, descriptor(0xD, c_uint32(0)))
memory = make(
    "zeMemAllocDevice", context, descriptor(0x15, *words(0, 0)), SIZE, c_size_t(0), device
)
share(memory)
map_memory()

code = Path(sys.argv[1]).read_bytes()
source = descriptor(0x1B, c_uint32(0), c_size_t(len(code)), c_char_p(code), c_char_p(), c_void_p())
call(
    "zeModuleCreate", context, device, source, byref(module := c_void_p()), byref(log := c_void_p())
)
release("build-log", "zeModuleBuildLogDestroy", log)
kernel = make("zeKernelCreate", module, descriptor(0x1D, c_uint32(0), c_char_p(b"fill")))
call("zeKernelSetGroupSize", kernel, 1, 1, 1)
# An array of one float32, as docs/harness.md lays it out; then the first row, a start and a step.
array = [c_uint64(1), c_uint64(4), memory, c_uint64(1), c_uint64(4)]
for index, argument in enumerate([*array, c_uint64(0), c_uint32(0), c_uint32(0)]):
    call("zeKernelSetArgumentValue", kernel, index, c_size_t(sizeof(argument)), byref(argument))
execute_twice(kernel)
replay_three_times(kernel)

call("zeKernelDestroy", kernel)
call("zeModuleDestroy", module)
call("zeMemFree", context, memory)
call("zeContextDestroy", context)
