# Generated from templates/async-malloc/pool.py.j2; edit that, then run `zelit generate`.
# CASE: async-malloc/pool/shortcuts.py
# PARAMS: scenario=shortcuts
# REQUIRES: async-malloc, device-usm, host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, pools, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")
    queue = home.new_queue(properties=["in-order"])
    pool = pools.new(home)

    # E30 memory from async_malloc is its holder's until the work before async_free is done.
    # CHECK: usm round1 device in=home on=device0 within=scratch
    round1 = pools.alloc(queue, "round1", range(10, 22), shortcut=True)

    # CHECK: launch affine in=home on=device0
    usm.run(queue, kernels.affine, round1, 3, 100)

    # CHECK: data [130, 133, 136, 139, 142, 145, 148, 151, 154, 157, 160, 163] guards whole of=round1
    t.print(round1)

    # E34 memory is freed on the queue that allocated it.
    round1.free(shortcut=True)

    # E30 memory from async_malloc is its holder's until the work before async_free is done.
    # CHECK: usm round2 device in=home on=device0 within=scratch
    round2 = pools.alloc(queue, "round2", range(20, 32), shortcut=True)

    # CHECK: launch affine in=home on=device0
    usm.run(queue, kernels.affine, round2, 3, 100)

    # CHECK: data [160, 163, 166, 169, 172, 175, 178, 181, 184, 187, 190, 193] guards whole of=round2
    t.print(round2)

    # E34 memory is freed on the queue that allocated it.
    round2.free(shortcut=True)

    # E30 memory from async_malloc is its holder's until the work before async_free is done.
    # CHECK: usm round3 device in=home on=device0 within=scratch
    round3 = pools.alloc(queue, "round3", range(30, 42), pool=pool, shortcut=True)

    # CHECK: launch affine in=home on=device0
    usm.run(queue, kernels.affine, round3, 3, 100)

    # CHECK: data [190, 193, 196, 199, 202, 205, 208, 211, 214, 217, 220, 223] guards whole of=round3
    t.print(round3)

    # E34 memory is freed on the queue that allocated it.
    round3.free(shortcut=True)
    queue.wait()
    pool.release()
    queue.release()

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account round1 freed in=home by=runtime
# CHECK: account round2 freed in=home by=runtime
# CHECK: account round3 freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
