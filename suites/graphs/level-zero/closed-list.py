# Generated from templates/graphs/raw.py.j2; edit that, then run `zelit generate`.
# CASE: graphs/level-zero/closed-list.py
# PARAMS: scenario=closed-list
# CATCHES: write-past-end
# REQUIRES: device-usm, host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc first device in=home by=app
    first = home.alloc_device("first", range(1, 5))

    # CHECK: alloc second host in=home by=app
    second = home.alloc_host("second", range(50, 54))

    # Z40 a closed list runs all its commands each time that it is executed, and never before.
    # CHECK: record commands
    # CHECK-COUNT-2: capture affine in=home
    # CHECK-NOT: capture affine
    # CHECK-NOT: launch affine
    # CHECK: recorded commands
    with home.record_list("commands") as commands:
        commands.launch(kernels.affine, first, 3, 100)
        commands.copy(first, second)
        commands.launch(kernels.affine, second, 2, 1)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [50, 51, 52, 53] guards whole of=second
    t.print(second)

    # Z40 a closed list runs all its commands each time that it is executed, and never before.
    # CHECK: replay commands
    # CHECK-COUNT-2: launch affine in=home on=device0
    # CHECK-NOT: launch affine
    # CHECK: submitted commands
    commands.execute()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, first, 1, 7)

    # Z40 a closed list runs all its commands each time that it is executed, and never before.
    # CHECK: replay commands
    # CHECK-COUNT-2: launch affine in=home on=device0
    # CHECK-NOT: launch affine
    # CHECK: submitted commands
    # CHECK: replay commands
    # CHECK-COUNT-2: launch affine in=home on=device0
    # CHECK-NOT: launch affine
    # CHECK: submitted commands
    commands.execute(times=2)

    # CHECK: data [2781, 2835, 2889, 2943] guards whole of=second
    t.print(second)

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: free first in=home by=app
    first.free()

    # CHECK: free second in=home by=app
    second.free()

    # Z40 a closed list runs all its commands each time that it is executed, and never before.
    # CHECK: destroy commands in=home by=app
    commands.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
