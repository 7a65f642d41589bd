# Generated from templates/explored/peer-map.py.j2; edit that, then run `zelit generate`.
# CASE: explored/peer-map/launch.py
# PARAMS: variant=launch
# REQUIRES: peer-access, sycl-virtual-memory, two-devices, trace-values, repeated
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, peers, virtual

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create group context by=app
    # CHECK: devices device0 device1 of=group
    group = peers.context(t, "group", [0, 1], made_by="app")
    on0 = group.new_queue("on0", device=t.device(0))
    on1 = group.new_queue("on1", device=t.device(1))
    peers.enable_access(on1, on0)

    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: create addresses virtual-range in=group by=runtime
    addresses = virtual.reserve(group, "addresses")

    # CHECK: create physical physical-memory in=group by=runtime
    physical = virtual.physical(group, "physical")

    # E07 a map is used in its own context, as its mode allows, and is unmapped first.
    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: create mapped virtual-map in=group by=runtime
    mapped = addresses.map("mapped", physical)
    mapped.write(range(1, 13))

    # The physical memory is device 0's.
    # A05 a context of several devices works on each, and a copy between them keeps its bytes.
    # CHECK: launch affine in=group on=device1
    on1.run(kernels.affine, mapped, 3, 100)

    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=mapped
    t.print(mapped)
    on0.release()
    on1.release()

    # E08 unmap, free_virtual_mem and the end of a physical_mem each release their object.
    # CHECK: destroy mapped in=group by=runtime
    mapped.unmap()

    # CHECK: destroy physical in=group by=runtime
    physical.destroy()

    # CHECK: destroy addresses in=group by=runtime
    addresses.free()

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A06 the runtime may make a device's memory resident on its peers.
# CHECK: account peers resident={{[0-9]+}}
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
