# Generated from templates/accounting/frees.py.j2; edit that, then run `zelit generate`.
# CASE: accounting/cycles/pooling-off-shared-keep.py
# PARAMS: scenario=cycles pooling=off memory=shared ownership=keep
# REQUIRES: shared-usm, trace-values
# RUN: env UR_L0_DEBUG=1 SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: create away context by=app
    away = t.context("away")

    # CHECK: alloc memory shared in=home by=app
    memory = home.alloc_shared("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="keep")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 2, 10)
    # CHECK: launch affine in=away on=device0
    away.run(kernels.affine, buffer, 3, 10)
    # CHECK: data [46, 52, 58, 64, 70, 76, 82, 88, 94, 100, 106, 112] guards whole of=buffer
    t.print(buffer)

    buffer.release()
    memory.free()

    # The driver may hand the same address out again, and each is an allocation of its own.
    # CHECK: alloc round2 shared in=home by=app
    round2 = home.alloc_shared("round2", range(20, 32))
    buffer = home.make_buffer(round2, ownership="keep")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 2, 10)
    # CHECK: launch affine in=away on=device0
    away.run(kernels.affine, buffer, 3, 10)
    # CHECK: data [160, 166, 172, 178, 184, 190, 196, 202, 208, 214, 220, 226] guards whole of=buffer
    t.print(buffer)

    buffer.release()
    round2.free()

    # CHECK: alloc round3 shared in=home by=app
    round3 = home.alloc_shared("round3", range(30, 42))
    buffer = home.make_buffer(round3, ownership="keep")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 2, 10)
    # CHECK: launch affine in=away on=device0
    away.run(kernels.affine, buffer, 3, 10)
    # CHECK: data [220, 226, 232, 238, 244, 250, 256, 262, 268, 274, 280, 286] guards whole of=buffer
    t.print(buffer)

    buffer.release()
    round3.free()

# S30 under keep the runtime never destroys the handle; the application does.
# CHECK: account memory freed in=home by=app
# S30 under keep the runtime never destroys the handle; the application does.
# CHECK: account round2 freed in=home by=app
# S30 under keep the runtime never destroys the handle; the application does.
# CHECK: account round3 freed in=home by=app
# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# CHECK: end of trace: 0 findings
