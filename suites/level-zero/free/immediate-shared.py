# Generated from templates/level-zero/free.py.j2; edit that, then run `zelit generate`.
# CASE: level-zero/free/immediate-shared.py
# PARAMS: policy=immediate memory=shared
# REQUIRES: host-usm, immediate-free, shared-usm, trace-values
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

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: copy memory to witness in=home
    home.copy(memory, witness).wait()

    # Z01 memory is freed only when no device refers to it.
    # Z10 a driver need have only the immediate policy of freeing, and lists its others.
    # CHECK: freeing memory policy=immediate
    # Z09 a blocking free waits for the commands that use the memory; a deferred one doesn't.
    # CHECK: free memory in=home by=app
    memory.free(policy="immediate")

    # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=witness
    t.print(witness)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
