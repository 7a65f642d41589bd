# Generated from templates/usm/owned.py.j2; edit that, then run `zelit generate`.
# CASE: usm/cycles/pooling-off-device.py
# PARAMS: scenario=cycles pooling=off memory=device
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # The same address may come round again, and each round is accounted for by itself.
    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm round1 device in=home on=device0 within=scratch
    round1 = usm.alloc(home, "round1", "device", range(10, 22))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    usm.run(home, kernels.affine, round1, 2, 100)

    # CHECK: data [120, 122, 124, 126, 128, 130, 132, 134, 136, 138, 140, 142] guards whole of=round1
    t.print(round1)
    round1.release()

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm round2 device in=home on=device0 within=scratch
    round2 = usm.alloc(home, "round2", "device", range(20, 32))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    usm.run(home, kernels.affine, round2, 3, 100)

    # CHECK: data [160, 163, 166, 169, 172, 175, 178, 181, 184, 187, 190, 193] guards whole of=round2
    t.print(round2)
    round2.release()

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm round3 device in=home on=device0 within=scratch
    round3 = usm.alloc(home, "round3", "device", range(30, 42))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    usm.run(home, kernels.affine, round3, 4, 100)

    # CHECK: data [220, 224, 228, 232, 236, 240, 244, 248, 252, 256, 260, 264] guards whole of=round3
    t.print(round3)
    round3.release()

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account round1 freed in=home by=runtime when=released
# CHECK: account round2 freed in=home by=runtime when=released
# CHECK: account round3 freed in=home by=runtime when=released
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
