# Generated from templates/level-zero/out-of-memory.py.j2; edit that, then run `zelit generate`.
# CASE: level-zero/out-of-memory/spare-command-buffer.py
# PARAMS: lacking=spare-command-buffer
# REQUIRES: emulated, host-usm, trace-values, pci-e20b
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc memory host in=home by=app
    memory = home.alloc_host("memory", range(1, 13))

    # A40 an allocation that fails ends in an error or a recovery, and never in a crash or lost data.
    # CHECK: fail allocation
    t.fail_allocation(14)
    home.run(kernels.affine, memory, 3, 100)

# A40 an allocation that fails ends in an error or a recovery, and never in a crash or lost data.
# CHECK-NOT: guards broken
# CHECK: survive failure
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
