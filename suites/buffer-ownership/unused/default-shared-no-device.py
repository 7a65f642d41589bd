# Generated from templates/buffer-ownership/buffer.py.j2; edit that, then run `zelit generate`.
# CASE: buffer-ownership/unused/default-shared-no-device.py
# PARAMS: use=unused ownership=default memory=shared-no-device
# REQUIRES: shared-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory shared in=home by=app
    memory = home.alloc_shared("memory", range(1, 13), with_device=False)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=memory
    t.print(memory)
    buffer = home.make_buffer(memory)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    # S05 a handle is transferred unless keep is stated, and the runtime then destroys it.
    # S23 under transfer the runtime frees the allocation.
    # CHECK: free memory in=home by=runtime
    buffer.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
