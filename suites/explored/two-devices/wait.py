# Generated from templates/explored/two-devices.py.j2; edit that, then run `zelit generate`.
# CASE: explored/two-devices/wait.py
# PARAMS: variant=wait
# REQUIRES: device-usm, two-devices, trace-values, peer-access, repeated
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, peers

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 5))
    buffer = home.make_buffer(memory, ownership="transfer")

    # S13 make_context builds on the devices of its list.
    # CHECK: create group context by=app
    # CHECK: devices device0 device1 of=group
    group = peers.context(t, "group", [0, 1], made_by="app")
    on0 = group.new_queue("on0", device=t.device(0))
    on1 = group.new_queue("on1", device=t.device(1))
    gate = group.gate()

    # A05 a context of several devices works on each, and a copy between them keeps its bytes.
    # CHECK: launch affine in=group on=device0
    on0.run(kernels.affine, buffer, 5, 7)
    with gate.opens_when_blocked():
        # CHECK-DAG: launch affine in=group on=device0
        on0.submit(kernels.affine, buffer, 2, 1, after=gate)

        # CHECK-DAG: launch affine in=group on=device1
        on1.run(kernels.affine, buffer, 3, 100)

    # CHECK: data [175, 205, 235, 265] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    # S23 under transfer the runtime frees the allocation.
    # CHECK: free memory in=home by=runtime
    buffer.release()
    on0.release()
    on1.release()

# S23 under transfer the runtime frees the allocation.
# CHECK: account memory freed in=home by=runtime
# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A06 the runtime may make a device's memory resident on its peers.
# CHECK: account peers resident={{[0-9]+}}
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
