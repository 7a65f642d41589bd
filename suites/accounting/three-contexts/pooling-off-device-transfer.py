# Generated from templates/accounting/frees.py.j2; edit that, then run `zelit generate`.
# CASE: accounting/three-contexts/pooling-off-device-transfer.py
# PARAMS: scenario=three-contexts pooling=off memory=device ownership=transfer
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: create away context by=app
    away = t.context("away")

    # CHECK: create third context by=app
    third = t.context("third")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="transfer")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 2, 10)

    # Z04 an allocation is used only in its own context, so a visit needs a copy there.
    # CHECK: alloc scratch{{#[0-9]+}} {{[a-z]+}} in=away by=runtime
    # S22 a buffer works in other contexts.
    # CHECK: launch affine in=away on=device0
    away.run(kernels.affine, buffer, 3, 10)

    # Z04 an allocation is used only in its own context, so a visit needs a copy there.
    # CHECK: alloc scratch{{#[0-9]+}} {{[a-z]+}} in=third by=runtime
    # S22 a buffer works in other contexts.
    # CHECK: launch affine in=third on=device0
    third.run(kernels.affine, buffer, 4, 10)

    # CHECK: data [194, 218, 242, 266, 290, 314, 338, 362, 386, 410, 434, 458] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    # S23 under transfer the runtime frees the allocation.
    # CHECK: free memory in=home by=runtime
    buffer.release()

# S23 under transfer the runtime frees the allocation.
# CHECK: account memory freed in=home by=runtime
# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
