# Generated from templates/level-zero/kernel.py.j2; edit that, then run `zelit generate`.
# CASE: level-zero/work/kernel-host.py
# PARAMS: memory=host
# CATCHES: kernel-skipped, hang
# REQUIRES: host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc memory host in=home by=app
    memory = home.alloc_host("memory", range(1, 13))

    # CHECK: alloc witness host in=home by=app
    witness = home.alloc_host("witness", range(500, 512))

    # Z05 host memory is reachable from the host and from all of its context's devices.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, memory, 3, 100)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=memory
    t.print(memory)

    # A copy sees what the kernel wrote.
    # Z05 host memory is reachable from the host and from all of its context's devices.
    # CHECK: copy memory to witness in=home
    home.copy(memory, witness).wait()

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=witness
    t.print(witness)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
