# Generated from templates/prepared-memory/two-contexts.py.j2; edit that, then run `zelit generate`.
# CASE: prepared-memory/sycl/two-contexts.py
# PARAMS:
# REQUIRES: device-usm, host-import, two-devices, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: create away context by=app
    away = t.context("away", device=1)

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm near device in=home on=device0 within=scratch
    near = usm.alloc(home, "near", "device", range(50, 62))

    # CHECK: usm far device in=away on=device1 within=scratch
    far = usm.alloc(away, "far", "device", range(70, 82))
    array = home.host_array("array", range(1, 13))

    # A50 the driver imports prepared host memory until its release, and copies stay right.
    # CHECK: imported array in full
    array.prepare()

    # It is prepared for one context, and the other device's copies must work all the same.
    home.submit_copy(near, array)
    home.wait()
    away.submit_copy(array, far)
    away.wait()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=away on=device1
    usm.run(away, kernels.affine, far, 3, 100)
    away.submit_copy(far, array)
    away.wait()

    # E40 copies to and from host memory work while it is prepared, and after its release.
    # CHECK: data [250, 253, 256, 259, 262, 265, 268, 271, 274, 277, 280, 283] guards whole of=array
    t.print(array)

    # A50 the driver imports prepared host memory until its release, and copies stay right.
    # CHECK: imported array nowhere
    array.unprepare()

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account near freed in=home by=runtime
# CHECK: account far freed in=away by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
