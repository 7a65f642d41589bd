# Generated from templates/cross-context/buffer.py.j2; edit that, then run `zelit generate`.
# CASE: cross-context/two-queues/same-device-read-device-keep-int64-12.py
# PARAMS: route=two-queues away=same-device access=read memory=device ownership=keep dtype=int64 shape=12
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
    memory = home.alloc_device("memory", range(1, 13), dtype="int64")
    buffer = home.make_buffer(memory, ownership="keep")

    # CHECK: alloc other device in=away by=app
    other = away.alloc_device("other", range(7, 19), dtype="int64")
    result = away.make_buffer(other, ownership="keep", name="result")

    # The gate holds home's kernel back, so that away's is submitted while that one is pending.
    gate = home.gate()
    with gate.opens_when_blocked():
        # A02 a kernel runs where it was submitted, and changes its data and nothing else.
        # CHECK-DAG: launch affine in=home on=device0
        home.submit(kernels.affine, buffer, 3, 100, after=gate)

        # Z04 an allocation is used only in its own context, so a visit needs a copy there.
        # CHECK-DAG: alloc scratch{{#[0-9]+}} {{[a-z]+}} in=away by=runtime
        # S22 a buffer works in other contexts.
        # CHECK-DAG: launch copy in=away on=device0
        away.submit(kernels.copy, buffer, result)
        away.wait()
        home.wait()

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=result
    t.print(result)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free other in=
    # CHECK: release result
    result.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free other in=away by=app
    other.free()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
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
