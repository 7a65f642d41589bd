# Generated from templates/async-malloc/pool.py.j2; edit that, then run `zelit generate`.
# CASE: async-malloc/pool/pooling-off.py
# PARAMS: scenario=pooling-off
# REQUIRES: async-malloc, async-submit, device-usm, host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, pools, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")
    queue = home.new_queue(properties=["in-order"])
    pool = pools.new(home)

    # No slab holds this memory, so a free that came early would give it back to the driver.
    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm result host in=home within=scratch
    result = usm.alloc(home, "result", "host", range(1, 13))
    gate = home.gate()

    # E30 memory from async_malloc is its holder's until the work before async_free is done.
    # CHECK: usm memory device in=home on=device0 within=scratch
    memory = pools.alloc(queue, "memory", range(10, 22), pool=pool)

    # CHECK: launch affine in=home on=device0
    queue.submit(kernels.affine, memory, 3, 100, after=gate)

    # CHECK: launch copy in=home on=device0
    queue.submit(kernels.copy, memory, result)

    # E34 memory is freed on the queue that allocated it.
    memory.free()
    gate.open()
    queue.wait()

    # E30 memory from async_malloc is its holder's until the work before async_free is done.
    # CHECK: data [130, 133, 136, 139, 142, 145, 148, 151, 154, 157, 160, 163] guards whole of=result
    t.print(result)
    pool.release()
    result.release()
    queue.release()

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account result freed in=home by=runtime when=released
# CHECK: account memory freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
