# Generated from templates/virtual-memory/maps.py.j2; edit that, then run `zelit generate`.
# CASE: virtual-memory/maps/sycl-offsets.py
# PARAMS: api=sycl use=offsets
# REQUIRES: sycl-virtual-memory, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, virtual

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: create addresses virtual-range in=home by=runtime
    addresses = virtual.reserve(home, "addresses", chunks=2)

    # CHECK: create pages physical-memory in=home by=runtime
    pages = virtual.physical(home, "pages", chunks=2)

    # E07 a map is used in its own context, as its mode allows, and is unmapped first.
    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: create first virtual-map in=home by=runtime
    first = addresses.map("first", pages)
    first.write(range(1, 13))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, first, 3, 100)

    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=first
    t.print(first)

    # Other memory at the same address, and then the first again.
    # E08 unmap, free_virtual_mem and the end of a physical_mem each release their object.
    # CHECK: destroy first in=home by=runtime
    first.unmap()

    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: create second virtual-map in=home by=runtime
    second = addresses.map("second", pages, offset=1)
    second.write(range(500, 512))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, second, 2, 1)

    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: data [1001, 1003, 1005, 1007, 1009, 1011, 1013, 1015, 1017, 1019, 1021, 1023] guards whole of=second
    t.print(second)

    # E08 unmap, free_virtual_mem and the end of a physical_mem each release their object.
    # CHECK: destroy second in=home by=runtime
    second.unmap()

    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: create third virtual-map in=home by=runtime
    third = addresses.map("third", pages)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=third
    t.print(third)

    # E08 unmap, free_virtual_mem and the end of a physical_mem each release their object.
    # CHECK: destroy third in=home by=runtime
    third.unmap()

    # CHECK: destroy pages in=home by=runtime
    pages.destroy()

    # CHECK: destroy addresses in=home by=runtime
    addresses.free()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
