# Generated from templates/event-ownership/event.py.j2; edit that, then run `zelit generate`.
# CASE: event-ownership/depended-on/transfer.py
# PARAMS: use=depended-on ownership=transfer
# CATCHES: transfer-leaks, double-free
# TAGS: smoke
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
    buffer = home.make_buffer(memory, ownership="keep")

    # S17 make_event is given an event from a pool of the same context.
    # CHECK: create signal event in=home by=app
    signal = home.event("signal")
    gate = home.gate()
    signal.follow(gate)
    event = home.make_event(signal, ownership="transfer")

    # A13 a made event stands for its native one, to a query, a wait and a command that depends on it.
    # CHECK: launch affine in=home on=device0
    done = home.submit(kernels.affine, buffer, 3, 100, after=event, event="done")
    with gate.opens_when_blocked():
        # CHECK: await done
        # CHECK-NOT: awaited done
        # CHECK: open gate
        # CHECK: awaited done
        done.wait()

    done.release()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    buffer.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free memory in=home by=app
    memory.free()

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy signal in=
    # CHECK: release event
    # S29 the application never destroys what it has transferred.
    # S05 a handle is transferred unless keep is stated, and the runtime then destroys it.
    # CHECK: destroy signal in=home by=runtime
    event.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
