# Generated from templates/explored/cross-context-wait.py.j2; edit that, then run `zelit generate`.
# CASE: explored/cross-context-wait/then-release.py
# PARAMS: variant=then-release
# REQUIRES: device-usm, trace-values, repeated
# RUN: env UR_L0_DEBUG=1 GLIBC_TUNABLES="glibc.malloc.perturb=165:glibc.malloc.tcache_count=0" %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # The use of freed memory is a crash only if another object has taken that memory by then.
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: create away context by=app
    away = t.context("away")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc near_memory device in=home by=app
    near_memory = home.alloc_device("near_memory", range(1, 5))
    near = home.make_buffer(near_memory, ownership="transfer", name="near")

    # CHECK: alloc far_memory device in=away by=app
    far_memory = away.alloc_device("far_memory", range(1, 5))
    far = away.make_buffer(far_memory, ownership="transfer", name="far")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    first = home.submit(kernels.affine, near, 2, 1, event="first")

    # A13 a made event stands for its native one, to a query, a wait and a command that depends on it.
    # CHECK: launch affine in=away on=device0
    away.run(kernels.affine, far, 3, 100, after=first)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [103, 106, 109, 112] guards whole of=far
    t.print(far)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free far_memory in=
    # CHECK: release far
    far.release()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [3, 5, 7, 9] guards whole of=near
    t.print(near)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free near_memory in=
    # CHECK: release near
    # S23 under transfer the runtime frees the allocation.
    # CHECK: free near_memory in=home by=runtime
    near.release()
    first.release()

# S23 under transfer the runtime frees the allocation.
# CHECK: account far_memory freed in=away by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
