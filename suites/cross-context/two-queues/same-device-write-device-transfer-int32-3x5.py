# Generated from templates/cross-context/buffer.py.j2; edit that, then run `zelit generate`.
# CASE: cross-context/two-queues/same-device-write-device-transfer-int32-3x5.py
# PARAMS: route=two-queues away=same-device access=write memory=device ownership=transfer dtype=int32 shape=3x5
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: create away context by=app
    away = t.context("away")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 16), shape=(3, 5))
    buffer = home.make_buffer(memory, ownership="transfer")

    # The gate holds home's kernel back, so that away's is submitted while that one is pending.
    gate = home.gate()
    with gate.opens_when_blocked():
        # A02 a kernel runs where it was submitted, and changes its data and nothing else.
        # CHECK-DAG: launch affine in=home on=device0
        home.submit(kernels.affine, buffer, 3, 100, after=gate)

        # Z04 an allocation is used only in its own context, so a visit needs a copy there.
        # CHECK-DAG: alloc scratch{{#[0-9]+}} {{[a-z]+}} in=away by=runtime
        # S22 a buffer works in other contexts.
        # CHECK-DAG: launch fill in=away on=device0
        away.submit(kernels.fill, buffer, 20, 5)
        away.wait()
        home.wait()

    # CHECK: data [20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85, 90] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    # S23 under transfer the runtime frees the allocation.
    # CHECK: free memory in=home by=runtime
    buffer.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
