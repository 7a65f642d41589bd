# Generated from templates/round-trip/runtime-made.py.j2; edit that, then run `zelit generate`.
# CASE: round-trip/runtime-made/event.py
# PARAMS: object=event
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="keep")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    event = home.submit(kernels.affine, buffer, 3, 100, event="event")

    # S06 get_native gives the live handle behind an object, and only for its own backend.
    # CHECK: native signal is {{[a-z]+#[0-9]+}} event in=home by=runtime
    signal = interop.get_native(event, "signal")
    again = home.make_event(signal, ownership="keep", name="again")

    # A13 a made event stands for its native one, to a query, a wait and a command that depends on it.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 2, 1, after=again)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [207, 213, 219, 225, 231, 237, 243, 249, 255, 261, 267, 273] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    buffer.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free memory in=home by=app
    memory.free()

    # CHECK-NOT: destroy signal in=
    # CHECK: released again
    again.release()

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy signal in=
    # CHECK: release event
    # S31 get_native changes no ownership: the handle ends with its object, unless it is kept.
    # CHECK: destroy signal in=home by=runtime
    event.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
