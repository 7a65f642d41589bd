# Generated from templates/usm/out-of-memory.py.j2; edit that, then run `zelit generate`.
# CASE: usm/out-of-memory/event-pool.py
# PARAMS: lacking=event-pool
# REQUIRES: emulated, shared-usm, trace-values, v1, pci-e20b
# RUN: env UR_L0_DEBUG=1 SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR=1 UR_L0_USE_IMMEDIATE_COMMANDLISTS=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # A40 an allocation that fails ends in an error or a recovery, and never in a crash or lost data.
    # CHECK: fail allocation
    t.fail_allocation(7)
    memory = usm.alloc(home, "memory", "shared", range(1, 13))

# A40 an allocation that fails ends in an error or a recovery, and never in a crash or lost data.
# CHECK-NOT: guards broken
# CHECK: survive failure
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
