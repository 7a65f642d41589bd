# Generated from templates/queue-ownership/out-of-memory.py.j2; edit that, then run `zelit generate`.
# CASE: queue-ownership/out-of-memory.py
# PARAMS:
# REQUIRES: device-usm, emulated, trace-values, pci-e20b
# RUN: env UR_L0_DEBUG=1 UR_L0_USE_IMMEDIATE_COMMANDLISTS=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="transfer")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 3, 100)

    # A40 an allocation that fails ends in an error or a recovery, and never in a crash or lost data.
    # CHECK: fail allocation
    t.fail_allocation(1)
    queue = home.new_queue()
    queue.run(kernels.affine, buffer, 3, 100)

# A40 an allocation that fails ends in an error or a recovery, and never in a crash or lost data.
# CHECK-NOT: guards broken
# CHECK: survive failure
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
