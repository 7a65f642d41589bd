# Generated from templates/event-ownership/event.py.j2; edit that, then run `zelit generate`.
# CASE: event-ownership/unused/transfer.py
# PARAMS: use=unused ownership=transfer
# REQUIRES: trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S17 make_event is given an event from a pool of the same context.
    # CHECK: create signal event in=home by=app
    signal = home.event("signal")
    signal.open()
    event = home.make_event(signal, ownership="transfer")

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy signal in=
    # CHECK: release event
    # S29 the application never destroys what it has transferred.
    # S05 a handle is transferred unless keep is stated, and the runtime then destroys it.
    # CHECK: destroy signal in=home by=runtime
    event.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
