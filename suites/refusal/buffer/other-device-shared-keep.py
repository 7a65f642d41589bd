# Generated from templates/refusal/buffer.py.j2; edit that, then run `zelit generate`.
# CASE: refusal/buffer/other-device-shared-keep.py
# PARAMS: pointer=other-device memory=shared ownership=keep
# REQUIRES: shared-usm, two-devices, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # The native context has every device, and the SYCL context only the first.
    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory shared in=home by=app
    memory = home.alloc_shared("memory", range(1, 13), device=t.device(1))

    # A04 what the runtime can't wrap it refuses, and the refusal frees and leaks nothing.
    # CHECK-NOT: free memory in=
    # CHECK: threw make_buffer errc=
    with t.refusal():
        home.make_buffer(memory, ownership="keep", name="refused")

    # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=memory
    t.print(memory)

    # CHECK: free memory in=home by=app
    memory.free()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
