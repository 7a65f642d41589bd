# Generated from templates/large-allocations/windows.py.j2; edit that, then run `zelit generate`.
# CASE: large-allocations/past-4gib/level-zero-host.py
# PARAMS: through=level-zero memory=host
# REQUIRES: host-usm, large-memory, relaxed-limits, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # Z31 with the relaxed allocation limits extension, a size may exceed maxMemAllocSize.
    # CHECK: alloc memory host in=home by=app bytes=4297064448
    memory = home.alloc_large("memory", "host")

    # Z08 zeMemGetAddressRange gives the base and the size of an allocation.
    # CHECK: range memory at=4294967296 base=+0 whole
    # CHECK: range memory at=-1 base=+0 whole
    for at in (4294967296, -1):
        home.print_range(memory, at=at)

    # Z07 a pointer unrelated to the context may be queried, and has the type unknown.
    # CHECK: type memory at=4294967296 in=home is host
    # CHECK: type memory at=-1 in=home is host
    for at in (4294967296, -1):
        home.print_type(memory, at=at)

    # Two windows are near the start, two lie across 2 GiB and 4 GiB, and one is at the end.
    memory.write(0x0, range(100, 108))
    memory.write(0x1FFFE0, range(200, 208))
    memory.write(0x7FFFFFF0, range(300, 308))
    memory.write(0xFFFFFFF0, range(400, 408))
    memory.write(-0x20, range(500, 508))
    memory.fill(0x100000000, 7)

    # Z32 a kernel that reaches past 4 GiB is built with 64-bit offsets.
    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home
    home.run(kernels.affine, memory.window(0x7FFFFFF0), 3, 1)

    # CHECK: launch affine in=home
    home.run(kernels.affine, memory.window(0xFFFFFFF0), 3, 2)

    # CHECK: launch affine in=home
    home.run(kernels.affine, memory.window(-0x20), 3, 3)

    # A32 each offset in an allocation is its own memory, to a copy, a fill and a kernel, past 4 GiB too.
    # CHECK: data [100, 101, 102, 103, 104, 105, 106, 107] of=memory+0x0
    memory.print(0x0)

    # CHECK: data [200, 201, 202, 203, 204, 205, 206, 207] of=memory+0x1fffe0
    memory.print(0x1FFFE0)

    # CHECK: data [901, 904, 907, 910, 913, 916, 919, 922] of=memory+0x7ffffff0
    memory.print(0x7FFFFFF0)

    # CHECK: data [1202, 1205, 1208, 1211, 23, 23, 23, 23] of=memory+0xfffffff0
    memory.print(0xFFFFFFF0)

    # CHECK: data [1503, 1506, 1509, 1512, 1515, 1518, 1521, 1524] of=memory+0x1001fffe0
    memory.print(-0x20)

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: free memory in=home by=app
    memory.free()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
