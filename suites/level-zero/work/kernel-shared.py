# Generated from templates/level-zero/kernel.py.j2; edit that, then run `zelit generate`.
# CASE: level-zero/work/kernel-shared.py
# PARAMS: memory=shared
# CATCHES: stale-migration, device-lost
# REQUIRES: host-usm, shared-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case(sycl=False) as t:
    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: alloc memory shared in=home by=app
    memory = home.alloc_shared("memory", range(1, 13))

    # CHECK: alloc witness host in=home by=app
    witness = home.alloc_host("witness", range(500, 512))

    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, memory, 3, 100)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=memory
    t.print(memory)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # A copy sees what the kernel wrote.
    # CHECK: copy memory to witness in=home
    home.copy(memory, witness).wait()

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=witness
    t.print(witness)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
