# Generated from templates/accounting/frees.py.j2; edit that, then run `zelit generate`.
# CASE: accounting/cycles/pooling-off-host-transfer.py
# PARAMS: scenario=cycles pooling=off memory=host ownership=transfer
# REQUIRES: host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: create away context by=app
    away = t.context("away")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory host in=home by=app
    memory = home.alloc_host("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="transfer")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 2, 10)

    # Z04 an allocation is used only in its own context, so a visit needs a copy there.
    # CHECK: alloc scratch{{#[0-9]+}} {{[a-z]+}} in=away by=runtime
    # S22 a buffer works in other contexts.
    # CHECK: launch affine in=away on=device0
    away.run(kernels.affine, buffer, 3, 10)

    # CHECK: data [46, 52, 58, 64, 70, 76, 82, 88, 94, 100, 106, 112] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    buffer.release()

    # The driver may hand the same address out again, and each is an allocation of its own.
    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc round2 host in=home by=app
    round2 = home.alloc_host("round2", range(20, 32))
    buffer = home.make_buffer(round2, ownership="transfer")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 2, 10)

    # S22 a buffer works in other contexts.
    # CHECK: launch affine in=away on=device0
    away.run(kernels.affine, buffer, 3, 10)

    # CHECK: data [160, 166, 172, 178, 184, 190, 196, 202, 208, 214, 220, 226] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free round2 in=
    # CHECK: release buffer
    buffer.release()

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc round3 host in=home by=app
    round3 = home.alloc_host("round3", range(30, 42))
    buffer = home.make_buffer(round3, ownership="transfer")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 2, 10)

    # S22 a buffer works in other contexts.
    # CHECK: launch affine in=away on=device0
    away.run(kernels.affine, buffer, 3, 10)

    # CHECK: data [220, 226, 232, 238, 244, 250, 256, 262, 268, 274, 280, 286] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free round3 in=
    # CHECK: release buffer
    # S23 under transfer the runtime frees the allocation.
    # CHECK: free round3 in=home by=runtime
    buffer.release()

# S23 under transfer the runtime frees the allocation.
# CHECK: account memory freed in=home by=runtime
# CHECK: account round2 freed in=home by=runtime
# CHECK: account round3 freed in=home by=runtime
# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
