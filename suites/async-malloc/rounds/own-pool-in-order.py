# Generated from templates/async-malloc/rounds.py.j2; edit that, then run `zelit generate`.
# CASE: async-malloc/rounds/own-pool-in-order.py
# PARAMS: scenario=rounds pool=own queue=in-order
# CATCHES: async-free-lost
# REQUIRES: async-malloc, device-usm, host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, pools, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S16 on adapter v2, make_queue is given an in-order immediate list.
    # CHECK: create commands list in=home by=app
    commands = home.immediate_list("commands")
    queue = home.make_queue(commands, ownership="transfer", properties=["in-order"])
    pool = pools.new(home)

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm result1 host in=home within=scratch
    result1 = usm.alloc(home, "result1", "host", range(1, 13))

    # CHECK: usm result2 host in=home within=scratch
    result2 = usm.alloc(home, "result2", "host", range(1, 13))

    # E30 memory from async_malloc is its holder's until the work before async_free is done.
    # CHECK: usm memory1 device in=home on=device0 within=scratch
    memory1 = pools.alloc(queue, "memory1", range(10, 22), pool=pool)

    # CHECK: launch affine in=home on=device0 via=commands
    queue.submit(kernels.affine, memory1, 2, 100)

    # CHECK: launch copy in=home on=device0 via=commands
    queue.submit(kernels.copy, memory1, result1)

    # E34 memory is freed on the queue that allocated it.
    memory1.free()
    queue.wait()

    # E31 a pool's used size covers its allocations, and falls once their frees are complete.
    # CHECK: pool pool used=none reserved=enough
    pool.print_use()

    # E30 memory from async_malloc is its holder's until the work before async_free is done.
    # CHECK: usm memory2 device in=home on=device0 within=scratch
    memory2 = pools.alloc(queue, "memory2", range(20, 32), pool=pool)

    # CHECK: launch affine in=home on=device0 via=commands
    queue.submit(kernels.affine, memory2, 3, 100)

    # CHECK: launch copy in=home on=device0 via=commands
    queue.submit(kernels.copy, memory2, result2)

    # E34 memory is freed on the queue that allocated it.
    memory2.free()
    queue.wait()

    # E31 a pool's used size covers its allocations, and falls once their frees are complete.
    # CHECK: pool pool used=none reserved=enough
    pool.print_use()

    # E30 memory from async_malloc is its holder's until the work before async_free is done.
    # CHECK: usm held device in=home on=device0 within=scratch
    held = pools.alloc(queue, "held", range(1, 13), pool=pool)

    # E31 a pool's used size covers its allocations, and falls once their frees are complete.
    # CHECK: pool pool used=enough reserved=enough
    pool.print_use()

    # E30 memory from async_malloc is its holder's until the work before async_free is done.
    # CHECK: data [120, 122, 124, 126, 128, 130, 132, 134, 136, 138, 140, 142] guards whole of=result1
    t.print(result1)

    # CHECK: data [160, 163, 166, 169, 172, 175, 178, 181, 184, 187, 190, 193] guards whole of=result2
    t.print(result2)
    queue.wait()

    # E34 memory is freed on the queue that allocated it.
    held.free()
    queue.wait()
    pool.release()
    result1.release()
    result2.release()

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy commands in=
    # CHECK: release queue
    # S29 the application never destroys what it has transferred.
    # S05 a handle is transferred unless keep is stated, and the runtime then destroys it.
    # CHECK: destroy commands in=home by=runtime
    queue.release()

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account result1 freed in=home by=runtime
# CHECK: account result2 freed in=home by=runtime
# CHECK: account memory1 freed in=home by=runtime
# CHECK: account memory2 freed in=home by=runtime
# CHECK: account held freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
