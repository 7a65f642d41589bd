# Generated from templates/context-ownership/context.py.j2; edit that, then run `zelit generate`.
# CASE: context-ownership/transfer.py
# PARAMS: ownership=transfer
# CATCHES: double-free
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home", ownership="transfer")

    # S06 get_native gives the live handle behind an object, and only for its own backend.
    # CHECK: native back is home context by=app
    interop.get_native(home, "back")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="keep")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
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

# S05 a handle is transferred unless keep is stated, and the runtime then destroys it.
# CHECK-NOT: destroy home by=
# CHECK: release home
# CHECK: destroy home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
