# Generated from templates/level-zero/unrelated.py.j2; edit that, then run `zelit generate`.
# CASE: level-zero/query/unrelated-heap.py
# PARAMS: pointer=heap
# REQUIRES: trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")
    heap = t.heap("heap")

    # Z07 a pointer unrelated to the context may be queried, and has the type unknown.
    # CHECK: type heap at=0 in=home is unknown
    home.print_type(heap)

    # No allocation holds it. The specification lists an error for that, and doesn't demand that one.
    # Z08 zeMemGetAddressRange gives the base and the size of an allocation.
    # CHECK: refuse zeMemGetAddressRange
    home.print_range(heap)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
