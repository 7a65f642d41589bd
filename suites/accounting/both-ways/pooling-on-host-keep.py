# Generated from templates/accounting/frees.py.j2; edit that, then run `zelit generate`.
# CASE: accounting/both-ways/pooling-on-host-keep.py
# PARAMS: scenario=both-ways pooling=on memory=host ownership=keep
# REQUIRES: device-usm, host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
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
    buffer = home.make_buffer(memory, ownership="keep")

    # Each context holds an allocation of its own, and a scratch copy of the other's.
    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc other device in=away by=app
    other = away.alloc_device("other", range(50, 62))
    guest = away.make_buffer(other, ownership="transfer", name="guest")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=away on=device0
    away.run(kernels.affine, guest, 2, 10)

    # S22 a buffer works in other contexts.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, guest, 3, 10)

    # CHECK: data [340, 346, 352, 358, 364, 370, 376, 382, 388, 394, 400, 406] guards whole of=guest
    t.print(guest)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 2, 10)

    # S22 a buffer works in other contexts.
    # CHECK: launch affine in=away on=device0
    away.run(kernels.affine, buffer, 3, 10)

    # CHECK: data [46, 52, 58, 64, 70, 76, 82, 88, 94, 100, 106, 112] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    buffer.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free memory in=home by=app
    memory.free()

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free other in=
    # CHECK: release guest
    # S23 under transfer the runtime frees the allocation.
    # CHECK: free other in=away by=runtime
    guest.release()

# S30 under keep the runtime never destroys the handle; the application does.
# CHECK: account memory freed in=home by=app
# S23 under transfer the runtime frees the allocation.
# CHECK: account other freed in=away by=runtime
# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
