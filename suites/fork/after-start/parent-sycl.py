# Generated from templates/fork/parent.py.j2; edit that, then run `zelit generate`.
# CASE: fork/after-start/parent-sycl.py
# PARAMS: api=sycl
# CATCHES: kernel-skipped
# REQUIRES: device-usm, host-usm, shared-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, processes, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm on_host host in=home within=scratch
    on_host = usm.alloc(home, "on_host", "host", range(1, 13))

    # CHECK: usm on_shared shared in=home on=device0 within=scratch
    on_shared = usm.alloc(home, "on_shared", "shared", range(1, 13))

    # CHECK: usm on_device device in=home on=device0 within=scratch
    on_device = usm.alloc(home, "on_device", "device", range(1, 13))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    usm.run(home, kernels.affine, on_device, 2, 1)

    # While the child lives, the parent's host pages are copied when they are written.
    processes.fork("child", late=True)

    if processes.turn("parent"):
        # A02 a kernel runs where it was submitted, and changes its data and nothing else.
        # CHECK: launch affine in=home on=device0
        usm.run(home, kernels.affine, on_host, 3, 100)

        # A16 a forked child that submits nothing leaves its parent's work and data alone.
        # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=on_host
        t.print(on_host)

        # A02 a kernel runs where it was submitted, and changes its data and nothing else.
        # CHECK: launch affine in=home on=device0
        usm.run(home, kernels.affine, on_shared, 3, 100)

        # A16 a forked child that submits nothing leaves its parent's work and data alone.
        # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=on_shared
        t.print(on_shared)

        # A02 a kernel runs where it was submitted, and changes its data and nothing else.
        # CHECK: launch affine in=home on=device0
        usm.run(home, kernels.affine, on_device, 3, 100)

        # A16 a forked child that submits nothing leaves its parent's work and data alone.
        # CHECK: data [109, 115, 121, 127, 133, 139, 145, 151, 157, 163, 169, 175] guards whole of=on_device
        t.print(on_device)

    processes.join()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    usm.run(home, kernels.affine, on_host, 3, 100)

    # A16 a forked child that submits nothing leaves its parent's work and data alone.
    # CHECK: data [409, 418, 427, 436, 445, 454, 463, 472, 481, 490, 499, 508] guards whole of=on_host
    t.print(on_host)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    usm.run(home, kernels.affine, on_shared, 3, 100)

    # A16 a forked child that submits nothing leaves its parent's work and data alone.
    # CHECK: data [409, 418, 427, 436, 445, 454, 463, 472, 481, 490, 499, 508] guards whole of=on_shared
    t.print(on_shared)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    usm.run(home, kernels.affine, on_device, 3, 100)

    # A16 a forked child that submits nothing leaves its parent's work and data alone.
    # CHECK: data [427, 445, 463, 481, 499, 517, 535, 553, 571, 589, 607, 625] guards whole of=on_device
    t.print(on_device)

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account on_host freed in=home by=runtime
# CHECK: account on_shared freed in=home by=runtime
# CHECK: account on_device freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: in process child
# CHECK: end of trace: 0 findings
