# Generated from templates/large-allocations/granted.py.j2; edit that, then run `zelit generate`.
# CASE: large-allocations/limit/level-zero-host.py
# PARAMS: memory=host
# REQUIRES: !hardware, host-usm, relaxed-limits, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # Z30 a size up to maxMemAllocSize is granted whole, unless there is no room for it.
    # CHECK: answer {{granted|no-room}} of=largest
    home.try_size("largest", "host", "largest")

    # Z31 with the relaxed allocation limits extension, a size may exceed maxMemAllocSize.
    # CHECK: answer {{granted|no-room}} of=over
    home.try_size("over", "host", "one-more", relaxed=True)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
