# Generated from templates/large-allocations/refused.py.j2; edit that, then run `zelit generate`.
# CASE: large-allocations/limit/level-zero-refused.py
# PARAMS:
# CATCHES: size-wraps
# REQUIRES: device-usm, host-usm, relaxed-limits, shared-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # A30 a size past the limit is refused as unsupported, and one that can't be had is never granted.
    # CHECK: answer too-large of=device_over
    home.try_size("device_over", "device", "one-more")

    # CHECK: answer too-large of=device_vast
    home.try_size("device_vast", "device", "vast")

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc on_device device in=home by=app
    on_device = home.alloc_device("on_device", range(1, 13))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=on_device
    t.print(on_device)

    # A30 a size past the limit is refused as unsupported, and one that can't be had is never granted.
    # CHECK: answer {{too-large|no-room}} of=device_max_relaxed
    home.try_size("device_max_relaxed", "device", "size-max", relaxed=True)

    # CHECK: answer {{too-large|no-room}} of=device_vast_relaxed
    home.try_size("device_vast_relaxed", "device", "vast", relaxed=True)

    # CHECK: answer too-large of=shared_over
    home.try_size("shared_over", "shared", "one-more")

    # CHECK: answer too-large of=shared_vast
    home.try_size("shared_vast", "shared", "vast")

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc on_shared shared in=home by=app
    on_shared = home.alloc_shared("on_shared", range(1, 13))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=on_shared
    t.print(on_shared)

    # A30 a size past the limit is refused as unsupported, and one that can't be had is never granted.
    # CHECK: answer {{too-large|no-room}} of=shared_max_relaxed
    home.try_size("shared_max_relaxed", "shared", "size-max", relaxed=True)

    # CHECK: answer {{too-large|no-room}} of=shared_vast_relaxed
    home.try_size("shared_vast_relaxed", "shared", "vast", relaxed=True)

    # CHECK: answer too-large of=host_over
    home.try_size("host_over", "host", "one-more")

    # CHECK: answer too-large of=host_vast
    home.try_size("host_vast", "host", "vast")

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc on_host host in=home by=app
    on_host = home.alloc_host("on_host", range(1, 13))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=on_host
    t.print(on_host)

    # A30 a size past the limit is refused as unsupported, and one that can't be had is never granted.
    # CHECK: answer {{too-large|no-room}} of=host_max_relaxed
    home.try_size("host_max_relaxed", "host", "size-max", relaxed=True)

    # CHECK: answer {{too-large|no-room}} of=host_vast_relaxed
    home.try_size("host_vast_relaxed", "host", "vast", relaxed=True)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
