# Generated from templates/numba-dpex/live.py.j2; edit that, then run `zelit generate`.
# CASE: numba-dpex/two-contexts/command-queue-shared-pooling-off.py
# PARAMS: contexts=two-contexts queue=command-queue memory=shared pooling=off
# REQUIRES: numba-dpex, shared-usm, v1, trace-values
# RUN: env UR_L0_DEBUG=1 SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR=1 %dpex-python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    # S15 make_queue takes a command queue or an immediate list.
    # CHECK: create home.queue queue in=home by=app
    home = t.context("home", queue="command-queue")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory shared in=home by=app
    memory = home.alloc_shared("memory", range(1, 13))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.call_kernel(kernels.affine, memory, 3, 100)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=memory
    t.print(memory)

    # S13 make_context builds on the devices of its list.
    # CHECK: create away context by=app
    # S15 make_queue takes a command queue or an immediate list.
    # CHECK: create away.queue queue in=away by=app
    away = t.context("away", queue="command-queue")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc other shared in=away by=app
    other = away.alloc_shared("other", range(1, 13))

    # Z12 contexts share no memory or object, though the host may copy between them.
    other.copy_from(memory)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=away on=device0
    away.call_kernel(kernels.affine, other, 4, 100)

    # CHECK: data [512, 524, 536, 548, 560, 572, 584, 596, 608, 620, 632, 644] guards whole of=other
    t.print(other)

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: free memory in=home by=app
    memory.free()

    # CHECK: free other in=away by=app
    other.free()

# S30 under keep the runtime never destroys the handle; the application does.
# CHECK: destroy away.queue in=away by=app
# CHECK: destroy home.queue in=home by=app
# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account memory freed in=home by=app
# CHECK: account other freed in=away by=app
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
