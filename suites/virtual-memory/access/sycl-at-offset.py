# Generated from templates/virtual-memory/access.py.j2; edit that, then run `zelit generate`.
# CASE: virtual-memory/access/sycl-at-offset.py
# PARAMS: api=sycl change=at-offset
# REQUIRES: sycl-virtual-memory, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, virtual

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

    # E06 get_access_mode gives the mode that a map was given last.
    # CHECK: access addresses at=0 is read-write
    addresses.print_access()

    # A change of access leaves the map on the same part of its physical memory.
    # E08 unmap, free_virtual_mem and the end of a physical_mem each release their object.
    # CHECK: destroy first in=home by=runtime
    first.unmap()

    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: create second virtual-map in=home by=runtime
    second = addresses.map("second", pages, offset=1)
    second.write(range(500, 512))
    second.set_access("read-only")

    # CHECK: data [500, 501, 502, 503, 504, 505, 506, 507, 508, 509, 510, 511] guards whole of=second
    t.print(second)

    # E08 unmap, free_virtual_mem and the end of a physical_mem each release their object.
    # CHECK: destroy second in=home by=runtime
    second.unmap()

    # CHECK: destroy pages in=home by=runtime
    pages.destroy()

    # CHECK: destroy addresses in=home by=runtime
    addresses.free()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
