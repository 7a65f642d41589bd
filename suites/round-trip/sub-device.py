# Generated from templates/round-trip/device.py.j2; edit that, then run `zelit generate`.
# CASE: round-trip/sub-device.py
# PARAMS: object=sub-device
# REQUIRES: device-usm, sub-devices, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop, kernels

with case() as t:
    # S12 make_device gives a copy of an enumerated device or sub-device.
    # CHECK: round-trip device0.1 handle=listed copy=equal enumeration=unchanged
    device = interop.make_device(t.device(0).sub_device(1))

    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home", device)

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="keep")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0.1
    home.run(kernels.affine, buffer, 3, 100)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    buffer.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free memory in=home by=app
    memory.free()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
