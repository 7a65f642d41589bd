# Generated from templates/ipc/refusal.py.j2; edit that, then run `zelit generate`.
# CASE: ipc/refusal/open-without-descriptors.py
# PARAMS: refusal=open-without-descriptors
# REQUIRES: device-usm, sycl-ipc-memory, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, ipc, processes, usm

with case(start=False) as t:
    processes.fork("importer")

    if processes.turn("parent"):
        # S13 make_context builds on the devices of its list.
        # CHECK: create home context by=app
        home = t.context("home")

        # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
        # CHECK: usm memory device in=home on=device0 within=scratch
        memory = usm.alloc(home, "memory", "device", range(1, 13))
        handle = ipc.get(home, memory, "handle")

    if processes.turn("importer"):
        away = t.context("away")
        with t.refusal(), ipc.out_of_descriptors():
            ipc.open_(away, "handle", "refused")

        # The refusal has spoilt nothing.
        mapping = ipc.open_(away, "handle", "mapping")
        t.print(mapping)
        mapping.close()

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account memory freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: in process importer
# S13 make_context builds on the devices of its list.
# CHECK: create away context by=app
# A15 when the driver or the system refuses an IPC call, SYCL throws.
# CHECK: threw ipc_open errc=
# E03 a handle is of device USM; nothing is opened after a put, or used after the free.
# E01 open gives device USM that is the very memory of the handle, in any process.
# CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=mapping
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
