# Generated from templates/virtual-memory/maps.py.j2; edit that, then run `zelit generate`.
# CASE: virtual-memory/maps/sycl-moved.py
# PARAMS: api=sycl use=moved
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
    pages = virtual.physical(home, "pages")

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

    # The same memory at another address, which the range's end doesn't affect.
    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: create elsewhere virtual-range in=home by=runtime
    elsewhere = virtual.reserve(home, "elsewhere", chunks=2)

    # E08 unmap, free_virtual_mem and the end of a physical_mem each release their object.
    # CHECK: destroy first in=home by=runtime
    first.unmap()

    # CHECK: destroy addresses in=home by=runtime
    addresses.free()

    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: create second virtual-map in=home by=runtime
    second = elsewhere.map("second", pages, at=1)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, second, 2, 1)

    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: data [207, 213, 219, 225, 231, 237, 243, 249, 255, 261, 267, 273] guards whole of=second
    t.print(second)

    # E08 unmap, free_virtual_mem and the end of a physical_mem each release their object.
    # CHECK: destroy second in=home by=runtime
    second.unmap()

    # CHECK: destroy pages in=home by=runtime
    pages.destroy()

    # CHECK: destroy elsewhere in=home by=runtime
    elsewhere.free()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
