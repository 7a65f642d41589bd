# Generated from templates/virtual-memory/access.py.j2; edit that, then run `zelit generate`.
# CASE: virtual-memory/access/level-zero-read-only.py
# PARAMS: api=level-zero change=read-only
# CATCHES: read-only-ignored
# REQUIRES: virtual-memory, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, virtual

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # Z19 a map gives its physical memory from the offset on, whatever was there before.
    # CHECK: create addresses virtual-range in=home by=app
    addresses = virtual.reserve(home, "addresses", chunks=2)

    # CHECK: create pages physical-memory in=home by=app
    pages = virtual.physical(home, "pages", chunks=2)

    # Z22 a map is used in its own context, as its access allows.
    # Z19 a map gives its physical memory from the offset on, whatever was there before.
    # CHECK: create first virtual-map in=home by=app
    first = addresses.map("first", pages)
    first.write(range(1, 13))

    # Z20 each page has the access that it was given last, and none while it has no map.
    # CHECK: access addresses at=0 is read-write
    addresses.print_access()

    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: destroy first in=home by=app
    first.unmap()

    # Z19 a map gives its physical memory from the offset on, whatever was there before.
    # CHECK: create source virtual-map in=home by=app
    source = addresses.map("source", pages, access="read-only")

    # Z20 each page has the access that it was given last, and none while it has no map.
    # CHECK: access addresses at=0 is read-only
    addresses.print_access()

    # Z19 a map gives its physical memory from the offset on, whatever was there before.
    # CHECK: create elsewhere virtual-range in=home by=app
    elsewhere = virtual.reserve(home, "elsewhere")

    # CHECK: create other physical-memory in=home by=app
    other = virtual.physical(home, "other")

    # CHECK: create target virtual-map in=home by=app
    target = elsewhere.map("target", other)
    target.write(range(500, 512))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch copy in=home on=device0
    home.run(kernels.copy, source, target)

    # Z19 a map gives its physical memory from the offset on, whatever was there before.
    # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=target
    t.print(target)

    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: destroy source in=home by=app
    source.unmap()

    # CHECK: destroy pages in=home by=app
    pages.destroy()

    # CHECK: destroy target in=home by=app
    target.unmap()

    # CHECK: destroy other in=home by=app
    other.destroy()

    # CHECK: destroy addresses in=home by=app
    addresses.free()

    # CHECK: destroy elsewhere in=home by=app
    elsewhere.free()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
