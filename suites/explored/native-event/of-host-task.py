# Generated from templates/explored/native-event.py.j2; edit that, then run `zelit generate`.
# CASE: explored/native-event/of-host-task.py
# PARAMS: variant=of-host-task
# REQUIRES: device-usm, trace-values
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
    event = home.submit_host_task(kernels.affine, buffer, 3, 100, event="event")
    event.wait()

    # Whatever backend a host task's event has, it isn't OpenCL.
    # S06 get_native gives the live handle behind an object, and only for its own backend.
    # CHECK: threw opencl_event errc=backend_mismatch
    with t.refusal():
        interop.get_opencl_native(event)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [103, 106, 109, 112] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    # S23 under transfer the runtime frees the allocation.
    # CHECK: free memory in=home by=runtime
    buffer.release()
    event.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
