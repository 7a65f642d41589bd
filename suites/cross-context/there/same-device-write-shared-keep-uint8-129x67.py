# Generated from templates/cross-context/buffer.py.j2; edit that, then run `zelit generate`.
# CASE: cross-context/there/same-device-write-shared-keep-uint8-129x67.py
# PARAMS: route=there away=same-device access=write memory=shared ownership=keep dtype=uint8 shape=129x67
# REQUIRES: shared-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: create away context by=app
    away = t.context("away")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory shared in=home by=app
    memory = home.alloc_shared("memory", range(1, 8644), dtype="uint8", shape=(129, 67))
    buffer = home.make_buffer(memory, ownership="keep")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 3, 100)

    # Z04 an allocation is used only in its own context, so a visit needs a copy there.
    # CHECK: alloc scratch{{#[0-9]+}} {{[a-z]+}} in=away by=runtime
    # S22 a buffer works in other contexts.
    # CHECK: launch fill in=away on=device0
    away.run(kernels.fill, buffer, 20, 5)

    # CHECK: data [20, 25, 30, 35, ... 8643 in all, crc32 3f85b078] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    buffer.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK-NOT: free memory in=
    # CHECK: kept memory
    # S37 under keep the contents may or may not be written back.
    # CHECK-SAME: guards whole
    t.print_kept(memory)

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free memory in=home by=app
    memory.free()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
