# Generated from templates/fork/before.py.j2; edit that, then run `zelit generate`.
# CASE: fork/before-start/level-zero.py
# PARAMS: api=level-zero
# CATCHES: kernel-skipped
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, processes

with case(sycl=False) as t:
    processes.fork("child")
    # Each process starts the stack for itself. Their objects may well have the same addresses.
    if processes.turn("parent"):
        # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
        # CHECK: create home context by=app
        home = t.context("home")

        # A01 every allocation is freed exactly once, in its own context, and nothing else is.
        # CHECK: alloc memory device in=home by=app
        memory = home.alloc_device("memory", range(1000, 1012))

        # A02 a kernel runs where it was submitted, and changes its data and nothing else.
        # CHECK: launch affine in=home on=device0
        home.run(kernels.affine, memory, 3, 1)

    if processes.turn("child"):
        home = t.context("home")
        memory = home.alloc_device("memory", range(2000, 2012))
        home.run(kernels.affine, memory, 3, 2)
        t.print(memory)

    processes.join()

    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, memory, 2, 1)

    # Z23 a forked process starts Level Zero for itself, and has each driver once.
    # CHECK: data [6003, 6009, 6015, 6021, 6027, 6033, 6039, 6045, 6051, 6057, 6063, 6069] guards whole of=memory
    t.print(memory)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: in process child
# CHECK: create home context by=app
# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: alloc memory device in=home by=app
# A02 a kernel runs where it was submitted, and changes its data and nothing else.
# CHECK: launch affine in=home on=device0
# Z23 a forked process starts Level Zero for itself, and has each driver once.
# CHECK: data [6002, 6005, 6008, 6011, 6014, 6017, 6020, 6023, 6026, 6029, 6032, 6035] guards whole of=memory
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
