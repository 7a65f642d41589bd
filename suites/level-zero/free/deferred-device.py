# Generated from templates/level-zero/free.py.j2; edit that, then run `zelit generate`.
# CASE: level-zero/free/deferred-device.py
# PARAMS: policy=deferred memory=device
# REQUIRES: deferred-free, device-usm, host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))

    # CHECK: alloc witness host in=home by=app
    witness = home.alloc_host("witness", range(500, 512))
    gate = home.gate()

    # Z14 a command waits for its wait events, and signals its own only when its work is done.
    # CHECK: copy memory to witness in=home
    done = home.copy(memory, witness, after=gate)

    # A free that blocks never returns, since the gate opens only after it.
    # Z10 a driver need have only the immediate policy of freeing, and lists its others.
    # CHECK: freeing memory policy=deferred
    # Z09 a blocking free waits for the commands that use the memory; a deferred one doesn't.
    # CHECK: free memory in=home by=app
    memory.free(policy="deferred")

    # CHECK: open gate
    gate.open()
    done.wait()

    # The copy found the memory as it was. When the memory really goes is up to the driver.
    # Z09 a blocking free waits for the commands that use the memory; a deferred one doesn't.
    # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=witness
    t.print(witness)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
