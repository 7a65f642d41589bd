# Generated from templates/usm/owned.py.j2; edit that, then run `zelit generate`.
# CASE: usm/neighbours/pooling-on-host.py
# PARAMS: scenario=neighbours pooling=on memory=host
# REQUIRES: host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # A pool puts these side by side. Neither may overlap the other, or go when the other does.
    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm first host in=home within=scratch
    first = usm.alloc(home, "first", "host", range(1, 13))

    # CHECK: usm second host in=home within=scratch
    second = usm.alloc(home, "second", "host", range(50, 62))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    usm.run(home, kernels.affine, first, 3, 100)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=first
    t.print(first)

    # CHECK: data [50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61] guards whole of=second
    t.print(second)
    usm.copy(home, first, second)
    first.release()

    # CHECK: launch affine in=home on=device0
    usm.run(home, kernels.affine, second, 2, 1)

    # CHECK: data [207, 213, 219, 225, 231, 237, 243, 249, 255, 261, 267, 273] guards whole of=second
    t.print(second)
    second.release()

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account first freed in=home by=runtime
# CHECK: account second freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
