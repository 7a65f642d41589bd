# Generated from templates/level-zero/unrelated.py.j2; edit that, then run `zelit generate`.
# CASE: level-zero/query/unrelated-other-context.py
# PARAMS: pointer=other-context
# REQUIRES: device-usm, host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # Z12 contexts share no memory or object, though the host may copy between them.
    # CHECK: create away context by=app
    away = t.context("away")

    # By its source, Intel's driver departs from this: it looks in one table for all of its contexts.
    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc on_host host in=away by=app
    on_host = away.alloc_host("on_host", range(1, 13))

    # Z07 a pointer unrelated to the context may be queried, and has the type unknown.
    # CHECK: type on_host at=0 in=away is host
    away.print_type(on_host)

    # CHECK: type on_host at=0 in=home is unknown
    home.print_type(on_host)

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc on_device device in=away by=app
    on_device = away.alloc_device("on_device", range(1, 13))

    # Z07 a pointer unrelated to the context may be queried, and has the type unknown.
    # CHECK: type on_device at=0 in=away is device on=device0
    away.print_type(on_device)

    # CHECK: type on_device at=0 in=home is unknown
    home.print_type(on_device)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
