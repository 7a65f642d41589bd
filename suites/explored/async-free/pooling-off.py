# Generated from templates/explored/async-free.py.j2; edit that, then run `zelit generate`.
# CASE: explored/async-free/pooling-off.py
# PARAMS: variant=pooling-off
# REQUIRES: async-malloc, device-usm, host-usm, trace-values, v1, discrete
# RUN: env UR_L0_DEBUG=1 SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, pools

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # E30 memory from async_malloc is its holder's until the work before async_free is done.
    # CHECK: usm memory device in=home on=device0 within=scratch
    memory = pools.alloc(home, "memory", range(1, 5))
    home.wait()

    # CHECK: data [1, 2, 3, 4] guards whole of=memory
    t.print(memory)

    # E34 memory is freed on the queue that allocated it.
    memory.free()
    home.wait()

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account memory freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
