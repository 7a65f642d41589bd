# Generated from templates/explored/release.py.j2; edit that, then run `zelit generate`.
# CASE: explored/release/while-moving.py
# PARAMS: variant=while-moving
# REQUIRES: async-submit, device-usm, trace-values, repeated
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: create away context by=app
    away = t.context("away")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc near_memory device in=home by=app
    near_memory = home.alloc_device("near_memory", range(10, 14))
    near = home.make_buffer(near_memory, ownership="transfer", name="near")

    # CHECK: alloc far_memory device in=away by=app
    far_memory = away.alloc_device("far_memory", range(20, 24))
    far = away.make_buffer(far_memory, ownership="transfer", name="far")
    gate = home.gate()

    # The gate keeps the buffer from reaching the other context.
    with gate.opens_when_blocked():
        home.submit(kernels.affine, near, 2, 1, after=gate)
        away.submit(kernels.affine, near, 3, 100)

        # S38 under transfer the free waits until no queue uses the memory.
        # CHECK-NOT: free near_memory in=
        # CHECK: open gate
        near.release()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=away on=device0
    away.run(kernels.affine, far, 2, 1)

    # CHECK: data [41, 43, 45, 47] guards whole of=far
    t.print(far)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free far_memory in=
    # CHECK: release far
    # S23 under transfer the runtime frees the allocation.
    # CHECK: free far_memory in=away by=runtime
    far.release()

# S23 under transfer the runtime frees the allocation.
# CHECK: account near_memory freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
