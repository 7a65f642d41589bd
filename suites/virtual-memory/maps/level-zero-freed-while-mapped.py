# Generated from templates/virtual-memory/maps.py.j2; edit that, then run `zelit generate`.
# CASE: virtual-memory/maps/level-zero-freed-while-mapped.py
# PARAMS: api=level-zero use=freed-while-mapped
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
    pages = virtual.physical(home, "pages")

    # Z22 a map is used in its own context, as its access allows.
    # Z19 a map gives its physical memory from the offset on, whatever was there before.
    # CHECK: create first virtual-map in=home by=app
    first = addresses.map("first", pages)
    first.write(range(1, 13))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, first, 3, 100)

    # Z19 a map gives its physical memory from the offset on, whatever was there before.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=first
    t.print(first)

    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: destroy addresses in=home by=app
    # Z21 freeing a range unmaps what is in it, and leaves the physical memory.
    # CHECK: type first is unknown
    addresses.free()

    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: destroy pages in=home by=app
    pages.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
