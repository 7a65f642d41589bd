# Generated from templates/async-malloc/pool.py.j2; edit that, then run `zelit generate`.
# CASE: async-malloc/pool/zeroed.py
# PARAMS: scenario=zeroed
# REQUIRES: async-malloc, device-usm, host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, pools

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")
    queue = home.new_queue(properties=["in-order"])
    pool = pools.new(home, zeroed=True)

    # E32 with zero_init, the memory that a pool reserves starts as zeros.
    # CHECK: data [0, 0, 0, 0] of=pool
    pools.print_fresh(queue, pool, count=4)
    pool.release()
    queue.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
