# Generated from templates/async-malloc/pool.py.j2; edit that, then run `zelit generate`.
# CASE: async-malloc/pool/released-first.py
# PARAMS: scenario=released-first
# REQUIRES: async-malloc, async-submit, device-usm, host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, pools

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")
    queue = home.new_queue(properties=["in-order"])
    pool = pools.new(home)

    # E30 memory from async_malloc is its holder's until the work before async_free is done.
    # CHECK: usm memory device in=home on=device0 within=scratch
    memory = pools.alloc(queue, "memory", range(1, 13), pool=pool)
    queue.wait()
    gate = home.gate()

    # E34 memory is freed on the queue that allocated it.
    memory.free(after=gate)

    # E33 a pool lasts beyond its last handle, until all of its allocations are freed.
    # CHECK: release pool
    # CHECK-NOT: free scratch
    # CHECK: released pool
    pool.release()
    gate.open()
    queue.wait()
    queue.release()

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account memory freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
