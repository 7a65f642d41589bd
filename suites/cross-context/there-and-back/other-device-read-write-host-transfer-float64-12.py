# Generated from templates/cross-context/buffer.py.j2; edit that, then run `zelit generate`.
# CASE: cross-context/there-and-back/other-device-read-write-host-transfer-float64-12.py
# PARAMS: route=there-and-back away=other-device access=read-write memory=host ownership=transfer dtype=float64 shape=12
# REQUIRES: fp64, host-usm, two-devices, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: create away context by=app
    away = t.context("away", device=1)

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory host in=home by=app
    memory = home.alloc_host("memory", range(1, 13), dtype="float64")
    buffer = home.make_buffer(memory, ownership="transfer")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 3, 100)

    # Z04 an allocation is used only in its own context, so a visit needs a copy there.
    # CHECK: alloc scratch{{#[0-9]+}} {{[a-z]+}} in=away by=runtime
    # S22 a buffer works in other contexts.
    # CHECK: launch affine in=away on=device1
    away.run(kernels.affine, buffer, 2, 1)

    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 5, 3)

    # CHECK: data [1038.0, 1068.0, 1098.0, 1128.0, 1158.0, 1188.0, 1218.0, 1248.0, 1278.0, 1308.0, 1338.0, 1368.0] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    # S23 under transfer the runtime frees the allocation.
    # CHECK: free memory in=home by=runtime
    buffer.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
