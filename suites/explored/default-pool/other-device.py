# Generated from templates/explored/default-pool.py.j2; edit that, then run `zelit generate`.
# CASE: explored/default-pool/other-device.py
# PARAMS: variant=other-device
# REQUIRES: async-malloc, device-usm, host-usm, two-devices, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, peers, pools

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create group context by=app
    # CHECK: devices device0 device1 of=group
    group = peers.context(t, "group", [0, 1], made_by="app")
    on0 = group.new_queue("on0", device=t.device(0))
    on1 = group.new_queue("on1", device=t.device(1))
    pool = pools.default(group)

    # The pool is that of device 0, and the memory is on device 1.
    # E30 memory from async_malloc is its holder's until the work before async_free is done.
    # CHECK: usm memory device in=group on=device1 within=scratch
    memory = pools.alloc(on1, "memory", range(1, 5))
    on1.wait()

    # CHECK: data [1, 2, 3, 4] guards whole of=memory
    t.print(memory)

    # E31 a pool's used size covers its allocations, and falls once their frees are complete.
    # CHECK: pool pool used=none reserved=enough
    pool.print_use()

    # E34 memory is freed on the queue that allocated it.
    memory.free()
    on1.wait()
    pool.release()
    on0.release()
    on1.release()

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account memory freed in=group by=runtime
# A06 the runtime may make a device's memory resident on its peers.
# CHECK: account peers resident={{[0-9]+}}
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
