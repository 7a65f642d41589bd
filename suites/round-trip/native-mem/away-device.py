# Generated from templates/round-trip/native-mem.py.j2; edit that, then run `zelit generate`.
# CASE: round-trip/native-mem/away-device.py
# PARAMS: where=away memory=device
# CATCHES: stale-migration
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: create away context by=app
    away = t.context("away")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="transfer")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 3, 100)

    # S09 a buffer's or an image's native handle comes from an interop_handle.
    # S10 get_native_mem gives the pointer of an allocation, whose type can be queried.
    # CHECK: native seen is {{[a-z#0-9]+}} memory in=away
    # CHECK: type seen is {{host|shared|device}}
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=seen
    interop.get_native_mem(away, buffer, "seen")

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    # S23 under transfer the runtime frees the allocation.
    # CHECK: free memory in=home by=runtime
    buffer.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
