# Generated from templates/level-zero/peers.py.j2; edit that, then run `zelit generate`.
# CASE: level-zero/two-devices/copy-direct.py
# PARAMS: route=direct
# CATCHES: peer-residency, peer-copy-corrupt, peer-copy-refused
# REQUIRES: device-usm, peer-access, two-devices, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")
    peer = home.on(device=1)

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc near device in=home by=app
    near = home.alloc_device("near", range(1, 4097))

    # CHECK: alloc far device in=home by=app
    far = peer.alloc_device("far", range(50000, 54096))
    home.make_resident(far)
    peer.make_resident(near)

    # A05 a context of several devices works on each, and a copy between them keeps its bytes.
    # CHECK: copy near to far in=home
    home.copy(near, far).wait()

    # CHECK: data [1, 2, 3, 4, ... 4096 in all, crc32 fe44e4d6] guards whole of=far
    t.print(far)

    # And back, with other values.
    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device1
    peer.run(kernels.affine, far, 3, 100)

    # A05 a context of several devices works on each, and a copy between them keeps its bytes.
    # CHECK: copy far to near in=home
    peer.copy(far, near).wait()

    # CHECK: data [103, 106, 109, 112, ... 4096 in all, crc32 c0656de1] guards whole of=near
    t.print(near)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
