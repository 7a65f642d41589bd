# Generated from templates/explored/two-readers.py.j2; edit that, then run `zelit generate`.
# CASE: explored/two-readers/then-write.py
# PARAMS: variant=then-write
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: create away context by=app
    away = t.context("away")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc data_memory device in=home by=app
    data_memory = home.alloc_device("data_memory", range(10, 14))
    data = home.make_buffer(data_memory, ownership="transfer", name="data")

    # CHECK: alloc near_memory device in=home by=app
    near_memory = home.alloc_device("near_memory", range(20, 24))
    near = home.make_buffer(near_memory, ownership="transfer", name="near")

    # CHECK: alloc far_memory device in=away by=app
    far_memory = away.alloc_device("far_memory", range(30, 34))
    far = away.make_buffer(far_memory, ownership="transfer", name="far")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch copy in=home on=device0
    home.run(kernels.copy, data, near)

    # Z04 an allocation is used only in its own context, so a visit needs a copy there.
    # CHECK: alloc scratch{{#[0-9]+}} {{[a-z]+}} in=away by=runtime
    # S22 a buffer works in other contexts.
    # CHECK: launch copy in=away on=device0
    away.run(kernels.copy, data, far)

    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, data, 3, 100)

    # CHECK: data [130, 133, 136, 139] guards whole of=data
    t.print(data)

    # CHECK: data [10, 11, 12, 13] guards whole of=far
    t.print(far)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free data_memory in=
    # CHECK: release data
    # S23 under transfer the runtime frees the allocation.
    # CHECK-DAG: free data_memory in=home by=runtime
    data.release()

    # CHECK-DAG: free near_memory in=home by=runtime
    near.release()

    # CHECK-DAG: free far_memory in=away by=runtime
    far.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
