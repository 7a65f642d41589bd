# Generated from templates/multi-device/buffer.py.j2; edit that, then run `zelit generate`.
# CASE: multi-device/buffer/runtime-device.py
# PARAMS: made_by=runtime memory=device
# CATCHES: stale-migration
# REQUIRES: device-usm, two-devices, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, peers

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="keep")

    # A05 a context of several devices works on each, and a copy between them keeps its bytes.
    # CHECK: native group is context#{{[0-9]+}} context
    # CHECK: devices device0 device1 of=group
    group = peers.context(t, "group", [0, 1], made_by="runtime")
    on0 = group.new_queue("on0", device=t.device(0))
    on1 = group.new_queue("on1", device=t.device(1))

    # One kernel, which the runtime builds for both devices.
    bundle = group.new_bundle(kernels.affine)
    kernel = bundle.new_kernel()

    # Each launch must see what the one before it wrote on the other device.
    # A05 a context of several devices works on each, and a copy between them keeps its bytes.
    # CHECK: launch kernel#{{[0-9]+}} in=group on=device0
    on0.run(kernel, buffer, 2, 10)

    # CHECK: launch kernel#{{[0-9]+}} in=group on=device1
    on1.run(kernel, buffer, 3, 10)

    # CHECK: launch kernel#{{[0-9]+}} in=group on=device0
    on0.run(kernel, buffer, 4, 10)

    # CHECK: launch kernel#{{[0-9]+}} in=group on=device1
    on1.run(kernel, buffer, 5, 10)

    # CHECK: data [980, 1100, 1220, 1340, 1460, 1580, 1700, 1820, 1940, 2060, 2180, 2300] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    buffer.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free memory in=home by=app
    memory.free()

# S30 under keep the runtime never destroys the handle; the application does.
# CHECK: account memory freed in=home by=app
# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A06 the runtime may make a device's memory resident on its peers.
# CHECK: account peers resident={{[0-9]+}}
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
