# Generated from templates/multi-device/host-memory.py.j2; edit that, then run `zelit generate`.
# CASE: multi-device/host-memory/runtime.py
# PARAMS: made_by=runtime
# REQUIRES: host-usm, two-devices, trace-values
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
    # CHECK: usm memory host in=group within=scratch
    memory = usm.alloc(on0, "memory", "host", range(1, 13))

    # Z05 host memory is reachable from the host and from all of its context's devices.
    # CHECK: launch affine in=group on=device0
    usm.run(on0, kernels.affine, memory, 3, 100)

    # CHECK: launch affine in=group on=device1
    usm.run(on1, kernels.affine, memory, 2, 1)

    # CHECK: data [207, 213, 219, 225, 231, 237, 243, 249, 255, 261, 267, 273] guards whole of=memory
    t.print(memory)

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account memory freed in=group by=runtime
# A06 the runtime may make a device's memory resident on its peers.
# CHECK: account peers resident={{[0-9]+}}
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
