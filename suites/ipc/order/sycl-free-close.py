# Generated from templates/ipc/order.py.j2; edit that, then run `zelit generate`.
# CASE: ipc/order/sycl-free-close.py
# PARAMS: api=sycl order=free-close
# REQUIRES: device-usm, sycl-ipc-memory, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, ipc, kernels, processes, usm

with case(start=False) as t:
    processes.fork("importer")

    if processes.turn("parent"):
        # S13 make_context builds on the devices of its list.
        # CHECK: create home context by=app
        home = t.context("home")

        # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
        # CHECK: usm before device in=home on=device0 within=scratch
        before = usm.alloc(home, "before", "device", range(900, 912))

        # Not the first allocation, so that a pool gives it an offset.
        # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
        # CHECK: usm memory device in=home on=device0 within=scratch
        memory = usm.alloc(home, "memory", "device", range(1, 13))
        handle = ipc.get(home, memory, "handle")

    if processes.turn("importer"):
        away = t.context("away")
        mapping = ipc.open_(away, "handle", "mapping")
        away.run(kernels.affine, mapping, 3, 100)

    if processes.turn("parent"):
        # E01 open gives device USM that is the very memory of the handle, in any process.
        # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=memory
        t.print(memory)

        # A02 a kernel runs where it was submitted, and changes its data and nothing else.
        # CHECK: launch affine in=home on=device0
        usm.run(home, kernels.affine, memory, 2, 1)

        # E01 open gives device USM that is the very memory of the handle, in any process.
        # CHECK: data [207, 213, 219, 225, 231, 237, 243, 249, 255, 261, 267, 273] guards whole of=memory
        t.print(memory)
        memory.release()

    if processes.turn("importer"):
        mapping.close()

    if processes.turn("parent"):
        # A02 a kernel runs where it was submitted, and changes its data and nothing else.
        # CHECK: data [900, 901, 902, 903, 904, 905, 906, 907, 908, 909, 910, 911] guards whole of=before
        t.print(before)

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account before freed in=home by=runtime
# CHECK: account memory freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: in process importer
# S13 make_context builds on the devices of its list.
# CHECK: create away context by=app
# E03 a handle is of device USM; nothing is opened after a put, or used after the free.
# A02 a kernel runs where it was submitted, and changes its data and nothing else.
# CHECK: launch affine in=away on=device0
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
