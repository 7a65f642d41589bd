# Generated from templates/level-zero/free.py.j2; edit that, then run `zelit generate`.
# CASE: level-zero/free/deferred-device.py
# PARAMS: policy=deferred memory=device
# REQUIRES: device-usm, host-usm, deferred-free, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case(sycl=False) as t:
    # Z09 a blocking free waits for the commands that use the memory; a deferred one doesn't.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))

    # CHECK: alloc witness host in=home by=app
    witness = home.alloc_host("witness", range(500, 512))

    gate = home.gate()

    # CHECK: copy memory to witness in=home
    done = home.copy(memory, witness, after=gate)

    # Z10 a driver need have only the immediate policy of freeing, and lists its others.
    # CHECK: freeing memory policy=deferred
    # Z09 a blocking free waits for the commands that use the memory; a deferred one doesn't.
    # A free that blocks never returns, since the gate opens only after it.
    # CHECK: free memory in=home by=app
    # CHECK: open gate
    memory.free(policy="deferred")
    gate.open()
    done.wait()

    # The copy found the memory as it was. When the memory really goes is up to the driver.
    # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=witness
    t.print(witness)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
