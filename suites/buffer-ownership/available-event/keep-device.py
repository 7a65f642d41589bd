# Generated from templates/buffer-ownership/buffer.py.j2; edit that, then run `zelit generate`.
# CASE: buffer-ownership/available-event/keep-device.py
# PARAMS: use=available-event ownership=keep memory=device
# REQUIRES: device-usm, independent-gates, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))

    # A driver's first copy and first launch are slow, and could be taken for a wait at the gate.
    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc other device in=home by=app
    other = home.alloc_device("other", range(1))
    warm = home.make_buffer(other, ownership="keep", name="warm")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, warm, 1, 1)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free other in=
    # CHECK: release warm
    warm.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free other in=home by=app
    other.free()
    gate = home.gate()
    ready = memory.write_after(gate, range(41, 53))
    with gate.opens_when_blocked():
        buffer = home.make_buffer(memory, ownership="keep", available=ready)

        # S24 a buffer waits for its available event before it uses the memory.
        # CHECK: launch affine in=home on=device0
        home.run(kernels.affine, buffer, 3, 100)

    # CHECK: data [223, 226, 229, 232, 235, 238, 241, 244, 247, 250, 253, 256] guards whole of=buffer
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
