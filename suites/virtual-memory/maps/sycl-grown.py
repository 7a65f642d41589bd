# Generated from templates/virtual-memory/maps.py.j2; edit that, then run `zelit generate`.
# CASE: virtual-memory/maps/sycl-grown.py
# PARAMS: api=sycl use=grown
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

    # One kernel and one copy reach across two physical allocations.
    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: create more physical-memory in=home by=runtime
    more = virtual.physical(home, "more")

    # CHECK: create second virtual-map in=home by=runtime
    second = addresses.map("second", more, at=1)
    second.write(range(500, 512))
    across = virtual.span("across", first, second, range(1000, 1064))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, across, 2, 1)

    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: data [2001, 2003, 2005, 2007, ... 64 in all, crc32 a068f20f] guards whole of=across
    t.print(across)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=first
    t.print(first)

    # CHECK: data [500, 501, 502, 503, 504, 505, 506, 507, 508, 509, 510, 511] guards whole of=second
    t.print(second)

    # E08 unmap, free_virtual_mem and the end of a physical_mem each release their object.
    # CHECK: destroy first in=home by=runtime
    first.unmap()

    # CHECK: destroy pages in=home by=runtime
    pages.destroy()

    # CHECK: destroy second in=home by=runtime
    second.unmap()

    # CHECK: destroy more in=home by=runtime
    more.destroy()

    # CHECK: destroy addresses in=home by=runtime
    addresses.free()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
