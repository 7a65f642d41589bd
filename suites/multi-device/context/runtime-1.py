# Generated from templates/multi-device/context.py.j2; edit that, then run `zelit generate`.
# CASE: multi-device/context/runtime-1.py
# PARAMS: made_by=runtime devices=1
# REQUIRES: device-usm, two-devices, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, peers, usm

with case() as t:
    # A05 a context of several devices works on each, and a copy between them keeps its bytes.
    # CHECK: native group is context#{{[0-9]+}} context
    # CHECK: devices device1 of=group
    group = peers.context(t, "group", [1], made_by="runtime")
    on1 = group.new_queue("on1", device=t.device(1))

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm memory1 device in=group on=device1 within=scratch
    memory1 = usm.alloc(on1, "memory1", "device", range(50, 62))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=group on=device1
    usm.run(on1, kernels.affine, memory1, 2, 7)

    # CHECK: data [107, 109, 111, 113, 115, 117, 119, 121, 123, 125, 127, 129] guards whole of=memory1
    t.print(memory1)

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account memory1 freed in=group by=runtime
# A06 the runtime may make a device's memory resident on its peers.
# CHECK: account peers resident={{[0-9]+}}
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
