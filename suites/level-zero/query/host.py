# Generated from templates/level-zero/query.py.j2; edit that, then run `zelit generate`.
# CASE: level-zero/query/host.py
# PARAMS: memory=host
# REQUIRES: host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # Two, since a driver may cut both from one pool.
    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc memory host in=home by=app
    memory = home.alloc_host("memory", range(1, 13))

    # CHECK: alloc neighbour host in=home by=app
    neighbour = home.alloc_host("neighbour", range(1, 501))

    # The first byte, one inside, and the last.
    # Z08 zeMemGetAddressRange gives the base and the size of an allocation.
    # CHECK: range memory at=0 base=+0 whole
    # CHECK: range memory at=101 base=+0 whole
    # CHECK: range memory at=-1 base=+0 whole
    for at in (0, 101, -1):
        home.print_range(memory, at=at)

    # CHECK: range neighbour at=0 base=+0 whole
    # CHECK: range neighbour at=101 base=+0 whole
    # CHECK: range neighbour at=-1 base=+0 whole
    for at in (0, 101, -1):
        home.print_range(neighbour, at=at)

    # One of the context's own has its true type.
    # Z07 a pointer unrelated to the context may be queried, and has the type unknown.
    # CHECK: type memory at=0 in=home is host
    # CHECK: type memory at=101 in=home is host
    # CHECK: type memory at=-1 in=home is host
    for at in (0, 101, -1):
        home.print_type(memory, at=at)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
