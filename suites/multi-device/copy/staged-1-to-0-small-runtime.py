# Generated from templates/multi-device/copy.py.j2; edit that, then run `zelit generate`.
# CASE: multi-device/copy/staged-1-to-0-small-runtime.py
# PARAMS: route=staged direction=1-to-0 size=small made_by=runtime
# REQUIRES: device-usm, host-usm, two-devices, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, peers, usm

with case() as t:
    # A05 a context of several devices works on each, and a copy between them keeps its bytes.
    # CHECK: native group is context#{{[0-9]+}} context
    # CHECK: devices device0 device1 of=group
    group = peers.context(t, "group", [0, 1], made_by="runtime")
    on0 = group.new_queue("on0", device=t.device(0))
    on1 = group.new_queue("on1", device=t.device(1))

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm source device in=group on=device1 within=scratch
    source = usm.alloc(on1, "source", "device", range(1, 13))

    # CHECK: usm target device in=group on=device0 within=scratch
    target = usm.alloc(on0, "target", "device", range(50, 62))

    # A05 a context of several devices works on each, and a copy between them keeps its bytes.
    # CHECK: launch affine in=group on=device1
    usm.run(on1, kernels.affine, source, 3, 100)

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm stage host in=group within=scratch
    stage = usm.alloc(on1, "stage", "host", range(900, 912))
    usm.copy(on1, source, stage)
    usm.copy(on0, stage, target)

    # A05 a context of several devices works on each, and a copy between them keeps its bytes.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=target
    t.print(target)

    # CHECK: launch affine in=group on=device0
    usm.run(on0, kernels.affine, target, 2, 1)

    # CHECK: data [207, 213, 219, 225, 231, 237, 243, 249, 255, 261, 267, 273] guards whole of=target
    t.print(target)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=source
    t.print(source)

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account source freed in=group by=runtime
# CHECK: account target freed in=group by=runtime
# CHECK: account stage freed in=group by=runtime
# A06 the runtime may make a device's memory resident on its peers.
# CHECK: account peers resident={{[0-9]+}}
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
