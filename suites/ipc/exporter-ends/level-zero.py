# Generated from templates/ipc/exporter-ends.py.j2; edit that, then run `zelit generate`.
# CASE: ipc/exporter-ends/level-zero.py
# PARAMS: api=level-zero
# REQUIRES: device-usm, ipc-memory, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, ipc, kernels, processes

with case(sycl=False) as t:
    processes.fork("exporter")

    if processes.turn("exporter"):
        home = t.context("home")
        memory = home.alloc_device("memory", range(1, 13))
        handle = ipc.get(home, memory, "handle")

    if processes.turn("parent"):
        # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
        # CHECK: create away context by=app
        away = t.context("away")

        # Z18 a handle is of device or host memory, and is opened before its put or the free.
        # Z15 an opened IPC handle gives the exporter's memory, in any context, on a peer too.
        # CHECK: create mapping ipc-mapping in=away by=app
        mapping = ipc.open_(away, "handle", "mapping")

        # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=mapping
        t.print(mapping)

    processes.join()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=away on=device0
    away.run(kernels.affine, mapping, 3, 100)

    # Z17 exported memory lasts until its last mapping is closed.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=mapping
    t.print(mapping)

    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: destroy mapping in=away by=app
    mapping.close()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: in process exporter
# CHECK: create home context by=app
# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: alloc memory device in=home by=app
# Z15 an opened IPC handle gives the exporter's memory, in any context, on a peer too.
# CHECK: create handle ipc-handle in=home by=app
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
