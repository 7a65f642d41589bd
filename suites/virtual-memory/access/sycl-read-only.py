# Generated from templates/virtual-memory/access.py.j2; edit that, then run `zelit generate`.
# CASE: virtual-memory/access/sycl-read-only.py
# PARAMS: api=sycl change=read-only
# CATCHES: read-only-ignored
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

    # E06 get_access_mode gives the mode that a map was given last.
    # CHECK: access addresses at=0 is read-write
    addresses.print_access()

    # E08 unmap, free_virtual_mem and the end of a physical_mem each release their object.
    # CHECK: destroy first in=home by=runtime
    first.unmap()

    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: create source virtual-map in=home by=runtime
    source = addresses.map("source", pages, access="read-only")

    # E06 get_access_mode gives the mode that a map was given last.
    # CHECK: access addresses at=0 is read-only
    addresses.print_access()

    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: create elsewhere virtual-range in=home by=runtime
    elsewhere = virtual.reserve(home, "elsewhere")

    # CHECK: create other physical-memory in=home by=runtime
    other = virtual.physical(home, "other")

    # CHECK: create target virtual-map in=home by=runtime
    target = elsewhere.map("target", other)
    target.write(range(500, 512))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch copy in=home on=device0
    home.run(kernels.copy, source, target)

    # E05 a map is device USM for its physical memory, which keeps its data between maps.
    # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=target
    t.print(target)

    # E08 unmap, free_virtual_mem and the end of a physical_mem each release their object.
    # CHECK: destroy source in=home by=runtime
    source.unmap()

    # CHECK: destroy pages in=home by=runtime
    pages.destroy()

    # CHECK: destroy target in=home by=runtime
    target.unmap()

    # CHECK: destroy other in=home by=runtime
    other.destroy()

    # CHECK: destroy addresses in=home by=runtime
    addresses.free()

    # CHECK: destroy elsewhere in=home by=runtime
    elsewhere.free()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
