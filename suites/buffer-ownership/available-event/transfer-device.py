# Generated from templates/buffer-ownership/buffer.py.j2; edit that, then run `zelit generate`.
# CASE: buffer-ownership/available-event/transfer-device.py
# PARAMS: use=available-event ownership=transfer memory=device
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    # A driver's first copy and first launch are slow, and could be taken for a wait at the gate.
    # CHECK: alloc other device in=home by=app
    other = home.alloc_device("other", range(1))
    warm = home.make_buffer(other, ownership="keep", name="warm")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, warm, 1, 1)
    warm.release()
    other.free()

    gate = home.gate()
    ready = memory.write_after(gate, range(41, 53))

    # S24 a buffer waits for its available event before it uses the memory.
    with gate.opens_when_blocked():
        buffer = home.make_buffer(memory, ownership="transfer", available=ready)

        # CHECK: launch affine in=home on=device0
        home.run(kernels.affine, buffer, 3, 100)

    # CHECK: data [223, 226, 229, 232, 235, 238, 241, 244, 247, 250, 253, 256] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory
    # CHECK: release buffer
    buffer.release()

    # S23 under transfer the runtime frees the allocation.
    # CHECK: free memory in=home by=runtime

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
