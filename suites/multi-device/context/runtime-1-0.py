# Generated from templates/multi-device/context.py.j2; edit that, then run `zelit generate`.
# CASE: multi-device/context/runtime-1-0.py
# PARAMS: made_by=runtime devices=1-0
# REQUIRES: device-usm, two-devices, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, peers, usm

with case() as t:
    # A05 a context of several devices works on each, and a copy between them keeps its bytes.
    # CHECK: native group is context#{{[0-9]+}} context
    # CHECK: devices device0 device1 of=group
    group = peers.context(t, "group", [1, 0], made_by="runtime")
    on1 = group.new_queue("on1", device=t.device(1))
    on0 = group.new_queue("on0", device=t.device(0))

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm memory1 device in=group on=device1 within=scratch
    memory1 = usm.alloc(on1, "memory1", "device", range(50, 62))

    # CHECK: usm memory0 device in=group on=device0 within=scratch
    memory0 = usm.alloc(on0, "memory0", "device", range(100, 112))

    # A05 a context of several devices works on each, and a copy between them keeps its bytes.
    # CHECK: launch affine in=group on=device1
    usm.run(on1, kernels.affine, memory1, 2, 7)

    # CHECK: launch affine in=group on=device0
    usm.run(on0, kernels.affine, memory0, 3, 7)

    # CHECK: data [107, 109, 111, 113, 115, 117, 119, 121, 123, 125, 127, 129] guards whole of=memory1
    t.print(memory1)

    # CHECK: data [307, 310, 313, 316, 319, 322, 325, 328, 331, 334, 337, 340] guards whole of=memory0
    t.print(memory0)

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account memory1 freed in=group by=runtime
# CHECK: account memory0 freed in=group by=runtime
# A06 the runtime may make a device's memory resident on its peers.
# CHECK: account peers resident={{[0-9]+}}
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
