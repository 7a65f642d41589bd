# Generated from templates/virtual-memory/maps.py.j2; edit that, then run `zelit generate`.
# CASE: virtual-memory/maps/level-zero-replaced.py
# PARAMS: api=level-zero use=replaced
# CATCHES: remap-stale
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

    # Other memory at the same address, and then the first again.
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: destroy first in=home by=app
    first.unmap()

    # Z19 a map gives its physical memory from the offset on, whatever was there before.
    # CHECK: create other physical-memory in=home by=app
    other = virtual.physical(home, "other")

    # CHECK: create second virtual-map in=home by=app
    second = addresses.map("second", other)
    second.write(range(500, 512))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, second, 2, 1)

    # Z19 a map gives its physical memory from the offset on, whatever was there before.
    # CHECK: data [1001, 1003, 1005, 1007, 1009, 1011, 1013, 1015, 1017, 1019, 1021, 1023] guards whole of=second
    t.print(second)

    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: destroy second in=home by=app
    second.unmap()

    # Z19 a map gives its physical memory from the offset on, whatever was there before.
    # CHECK: create third virtual-map in=home by=app
    third = addresses.map("third", pages)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=third
    t.print(third)

    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: destroy other in=home by=app
    other.destroy()

    # CHECK: destroy third in=home by=app
    third.unmap()

    # CHECK: destroy pages in=home by=app
    pages.destroy()

    # CHECK: destroy addresses in=home by=app
    addresses.free()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
