# Generated from templates/level-zero/reach.py.j2; edit that, then run `zelit generate`.
# CASE: level-zero/two-devices/host-memory.py
# PARAMS:
# REQUIRES: host-usm, two-devices, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")
    peer = home.on(device=1)

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc memory host in=home by=app
    memory = home.alloc_host("memory", range(1, 13))

    # Z05 host memory is reachable from the host and from all of its context's devices.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, memory, 3, 100)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=memory
    t.print(memory)

    # CHECK: launch affine in=home on=device1
    peer.run(kernels.affine, memory, 2, 1)

    # CHECK: data [207, 213, 219, 225, 231, 237, 243, 249, 255, 261, 267, 273] guards whole of=memory
    t.print(memory)

    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, memory, 5, 7)

    # CHECK: data [1042, 1072, 1102, 1132, 1162, 1192, 1222, 1252, 1282, 1312, 1342, 1372] guards whole of=memory
    t.print(memory)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
