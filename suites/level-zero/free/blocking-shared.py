# Generated from templates/level-zero/free.py.j2; edit that, then run `zelit generate`.
# CASE: level-zero/free/blocking-shared.py
# PARAMS: policy=blocking memory=shared
# REQUIRES: blocking-free, host-usm, shared-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc memory shared in=home by=app
    memory = home.alloc_shared("memory", range(1, 13))

    # CHECK: alloc witness host in=home by=app
    witness = home.alloc_host("witness", range(500, 512))
    gate = home.gate()

    # Z14 a command waits for its wait events, and signals its own only when its work is done.
    # CHECK: copy memory to witness in=home
    done = home.copy(memory, witness, after=gate)
    with gate.opens_when_blocked():
        # Z10 a driver need have only the immediate policy of freeing, and lists its others.
        # Z09 a blocking free waits for the commands that use the memory; a deferred one doesn't.
        # CHECK: freeing memory policy=blocking
        # CHECK-NOT: free memory in=
        # CHECK: open gate
        # CHECK: free memory in=home by=app
        memory.free(policy="blocking")

    done.wait()

    # The copy found the memory as it was. When the memory really goes is up to the driver.
    # Z09 a blocking free waits for the commands that use the memory; a deferred one doesn't.
    # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=witness
    t.print(witness)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
