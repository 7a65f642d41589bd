# Generated from templates/explored/native-mem.py.j2; edit that, then run `zelit generate`.
# CASE: explored/native-mem/after-host-task.py
# PARAMS: variant=after-host-task
# REQUIRES: device-usm, trace-values, repeated
# RUN: env UR_L0_DEBUG=1 SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: create away context by=app
    away = t.context("away")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc near_memory device in=home by=app
    near_memory = home.alloc_device("near_memory", range(10, 14))
    near = home.make_buffer(near_memory, ownership="transfer", name="near")

    # CHECK: alloc far_memory device in=away by=app
    far_memory = away.alloc_device("far_memory", range(20, 24))
    far = away.make_buffer(far_memory, ownership="transfer", name="far")

    # Z04 an allocation is used only in its own context, so a visit needs a copy there.
    # CHECK-DAG: alloc scratch{{#[0-9]+}} {{[a-z]+}} in=away by=runtime
    # S22 a buffer works in other contexts.
    # CHECK-DAG: launch affine in=away on=device0
    away.submit(kernels.affine, near, 3, 100)
    home.submit_host_task(kernels.copy, near, far)

    # S09 a buffer's or an image's native handle comes from an interop_handle.
    # A12 get_native_mem gives the very device memory that was wrapped: upstream's tests expect it.
    # CHECK: native pointer is near_memory memory in=home by=app
    # S10 get_native_mem gives the pointer of an allocation, whose type can be queried.
    # CHECK: type pointer is {{host|shared|device}}
    # CHECK: data [130, 133, 136, 139] guards whole of=pointer
    interop.get_native_mem(home, near, "pointer")

    # S22 a buffer works in other contexts.
    # CHECK: data [130, 133, 136, 139] guards whole of=near
    t.print(near)

    # CHECK: data [130, 133, 136, 139] guards whole of=far
    t.print(far)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free near_memory in=
    # CHECK: release near
    # S23 under transfer the runtime frees the allocation.
    # CHECK-DAG: free near_memory in=home by=runtime
    near.release()

    # CHECK-DAG: free far_memory in=away by=runtime
    far.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
