# Generated from templates/event-ownership/event.py.j2; edit that, then run `zelit generate`.
# CASE: event-ownership/waited-for/keep.py
# PARAMS: use=waited-for ownership=keep
# REQUIRES: async-submit, independent-gates, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S17 make_event is given an event from a pool of the same context.
    # CHECK: create signal event in=home by=app
    signal = home.event("signal")
    gate = home.gate()
    signal.follow(gate)
    event = home.make_event(signal, ownership="keep")

    # A13 a made event stands for its native one, to a query, a wait and a command that depends on it.
    # CHECK: status event pending
    event.print_status()
    with gate.opens_when_blocked():
        # CHECK: await event
        # CHECK-NOT: awaited event
        # CHECK: open gate
        # CHECK: awaited event
        event.wait()

    # CHECK: status event complete
    event.print_status()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK-NOT: destroy signal in=
    # CHECK: released event
    event.release()

    # CHECK: destroy signal in=home by=app
    signal.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
