# Generated from templates/ipc/use.py.j2; edit that, then run `zelit generate`.
# CASE: ipc/use/level-zero-other-device.py
# PARAMS: api=level-zero use=other-device
# REQUIRES: device-usm, ipc-memory, peer-access, two-devices, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, ipc, kernels, processes

with case(sycl=False) as t:
    processes.fork("importer")

    if processes.turn("parent"):
        # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
        # CHECK: create home context by=app
        home = t.context("home")

        # A01 every allocation is freed exactly once, in its own context, and nothing else is.
        # CHECK: alloc memory device in=home by=app
        memory = home.alloc_device("memory", range(1, 13))

        # Z15 an opened IPC handle gives the exporter's memory, in any context, on a peer too.
        # CHECK: create handle ipc-handle in=home by=app
        handle = ipc.get(home, memory, "handle")

    if processes.turn("importer"):
        away = t.context("away", device=1)
        mapping = ipc.open_(away, "handle", "mapping")
        away.run(kernels.affine, mapping, 3, 100)
        t.print(mapping)
        mapping.close()

    if processes.turn("parent"):
        # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=memory
        t.print(memory)

        # Z18 a handle is of device or host memory, and is opened before its put or the free.
        # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
        # CHECK: destroy handle in=home by=app
        handle.put()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: in process importer
# CHECK: create away context by=app
# Z18 a handle is of device or host memory, and is opened before its put or the free.
# Z15 an opened IPC handle gives the exporter's memory, in any context, on a peer too.
# CHECK: create mapping ipc-mapping in=away by=app
# A02 a kernel runs where it was submitted, and changes its data and nothing else.
# CHECK: launch affine in=away on=device1
# Z15 an opened IPC handle gives the exporter's memory, in any context, on a peer too.
# CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=mapping
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: destroy mapping in=away by=app
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
