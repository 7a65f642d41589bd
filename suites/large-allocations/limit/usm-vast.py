# Generated from templates/large-allocations/usm.py.j2; edit that, then run `zelit generate`.
# CASE: large-allocations/limit/usm-vast.py
# PARAMS: size=vast
# REQUIRES: device-usm, host-usm, shared-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # A31 USM is granted up to max_mem_alloc_size, and refused past it: UR's specification says so.
    # CHECK: answer null of=on_device
    home.try_size("on_device", "device", "vast")

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm next_device device in=home on=device0 within=scratch
    next_device = usm.alloc(home, "next_device", "device", range(1, 13))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=next_device
    t.print(next_device)

    # A31 USM is granted up to max_mem_alloc_size, and refused past it: UR's specification says so.
    # CHECK: answer null of=on_shared
    home.try_size("on_shared", "shared", "vast")

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm next_shared shared in=home on=device0 within=scratch
    next_shared = usm.alloc(home, "next_shared", "shared", range(1, 13))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=next_shared
    t.print(next_shared)

    # A31 USM is granted up to max_mem_alloc_size, and refused past it: UR's specification says so.
    # CHECK: answer null of=on_host
    home.try_size("on_host", "host", "vast")

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm next_host host in=home within=scratch
    next_host = usm.alloc(home, "next_host", "host", range(1, 13))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=next_host
    t.print(next_host)

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account next_device freed in=home by=runtime
# CHECK: account next_shared freed in=home by=runtime
# CHECK: account next_host freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
