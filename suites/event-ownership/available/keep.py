# Generated from templates/event-ownership/event.py.j2; edit that, then run `zelit generate`.
# CASE: event-ownership/available/keep.py
# PARAMS: use=available ownership=keep
# REQUIRES: device-usm, trace-values, async-submit
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))

    # A driver's first launch is slow, and could be taken for a wait at the gate.
    # CHECK: alloc other device in=home by=app
    other = home.alloc_device("other", range(1))
    warm = home.make_buffer(other, ownership="keep", name="warm")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, warm, 1, 1)
    warm.release()
    other.free()

    # S17 make_event is given an event from a pool of the same context.
    # CHECK: create signal event in=home by=app
    signal = home.event("signal")
    gate = home.gate()
    signal.follow(gate)
    event = home.make_event(signal, ownership="keep")

    # S24 a buffer waits for its available event before it uses the memory.
    # CHECK-NOT: awaited done
    # CHECK: open gate
    # CHECK: awaited done
    with gate.opens_when_blocked():
        buffer = home.make_buffer(memory, ownership="keep", available=event)

        done = home.submit(kernels.affine, buffer, 3, 100, event="done")
        done.wait()
    done.release()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
    t.print(buffer)

    buffer.release()
    memory.free()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK-NOT: destroy signal in=
    # CHECK: released event
    event.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: destroy signal in=home by=app
    signal.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
