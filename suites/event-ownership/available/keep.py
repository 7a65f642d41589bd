# Generated from templates/event-ownership/event.py.j2; edit that, then run `zelit generate`.
# CASE: event-ownership/available/keep.py
# PARAMS: use=available ownership=keep
# REQUIRES: async-submit, device-usm, independent-gates, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))

    # A driver's first launch is slow, and could be taken for a wait at the gate.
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

    # S17 make_event is given an event from a pool of the same context.
    # CHECK: create signal event in=home by=app
    signal = home.event("signal")
    gate = home.gate()
    signal.follow(gate)
    event = home.make_event(signal, ownership="keep")
    with gate.opens_when_blocked():
        buffer = home.make_buffer(memory, ownership="keep", available=event)
        done = home.submit(kernels.affine, buffer, 3, 100, event="done")

        # A13 a made event stands for its native one, to a query, a wait and a command that depends on it.
        # CHECK-NOT: awaited done
        # CHECK: open gate
        # CHECK: awaited done
        done.wait()

    done.release()

    # S24 a buffer waits for its available event before it uses the memory.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    buffer.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free memory in=home by=app
    memory.free()

    # CHECK-NOT: destroy signal in=
    # CHECK: released event
    event.release()

    # CHECK: destroy signal in=home by=app
    signal.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
