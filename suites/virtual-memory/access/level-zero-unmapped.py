# Generated from templates/virtual-memory/access.py.j2; edit that, then run `zelit generate`.
# CASE: virtual-memory/access/level-zero-unmapped.py
# PARAMS: api=level-zero change=unmapped
# REQUIRES: virtual-memory, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, virtual

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # Z19 a map gives its physical memory from the offset on, whatever was there before.
    # CHECK: create addresses virtual-range in=home by=app
    addresses = virtual.reserve(home, "addresses", chunks=2)

    # CHECK: create pages physical-memory in=home by=app
    pages = virtual.physical(home, "pages", chunks=2)

    # Z20 each page has the access that it was given last, and none while it has no map.
    # CHECK: access addresses at=0 is none
    addresses.print_access()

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

    # Z20 each page has the access that it was given last, and none while it has no map.
    # CHECK: access addresses at=0 is none
    addresses.print_access()

    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: destroy pages in=home by=app
    pages.destroy()

    # CHECK: destroy addresses in=home by=app
    addresses.free()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
