# Generated from templates/explored/native-event.py.j2; edit that, then run `zelit generate`.
# CASE: explored/native-event/deferred.py
# PARAMS: variant=deferred
# REQUIRES: device-usm, trace-values, repeated
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 5))
    buffer = home.make_buffer(memory, ownership="transfer")
    gate = home.gate()

    # The launch can't reach the driver until the host task before it has run.
    with gate.opens_when_blocked():
        home.submit_host_task(kernels.affine, buffer, 2, 1, after=gate)

        # A02 a kernel runs where it was submitted, and changes its data and nothing else.
        # CHECK-DAG: launch affine in=home on=device0
        event = home.submit(kernels.affine, buffer, 3, 100, event="event")

        # S06 get_native gives the live handle behind an object, and only for its own backend.
        # CHECK-DAG: native signal is {{[a-z]+#[0-9]+}} event in=home by=runtime
        signal = interop.get_native(event, "signal")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [109, 115, 121, 127] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    # S23 under transfer the runtime frees the allocation.
    # CHECK-DAG: free memory in=home by=runtime
    buffer.release()

    # S31 get_native changes no ownership: the handle ends with its object, unless it is kept.
    # CHECK-DAG: destroy signal in=home by=runtime
    event.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
