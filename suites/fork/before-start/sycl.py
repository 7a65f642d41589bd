# Generated from templates/fork/before.py.j2; edit that, then run `zelit generate`.
# CASE: fork/before-start/sycl.py
# PARAMS: api=sycl
# CATCHES: kernel-skipped
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, processes, usm

with case(start=False) as t:
    processes.fork("child")
    # Each process starts the stack for itself. Their objects may well have the same addresses.
    if processes.turn("parent"):
        # S13 make_context builds on the devices of its list.
        # CHECK: create home context by=app
        home = t.context("home")

        # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
        # CHECK: usm memory device in=home on=device0 within=scratch
        memory = usm.alloc(home, "memory", "device", range(1000, 1012))

        # A02 a kernel runs where it was submitted, and changes its data and nothing else.
        # CHECK: launch affine in=home on=device0
        usm.run(home, kernels.affine, memory, 3, 1)

    if processes.turn("child"):
        home = t.context("home")
        memory = usm.alloc(home, "memory", "device", range(2000, 2012))
        usm.run(home, kernels.affine, memory, 3, 2)
        t.print(memory)

    processes.join()

    # CHECK: launch affine in=home on=device0
    usm.run(home, kernels.affine, memory, 2, 1)

    # Z23 a forked process starts Level Zero for itself, and has each driver once.
    # CHECK: data [6003, 6009, 6015, 6021, 6027, 6033, 6039, 6045, 6051, 6057, 6063, 6069] guards whole of=memory
    t.print(memory)

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account memory freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: in process child
# S13 make_context builds on the devices of its list.
# CHECK: create home context by=app
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: usm memory device in=home on=device0 within=scratch
# A02 a kernel runs where it was submitted, and changes its data and nothing else.
# CHECK: launch affine in=home on=device0
# Z23 a forked process starts Level Zero for itself, and has each driver once.
# CHECK: data [6002, 6005, 6008, 6011, 6014, 6017, 6020, 6023, 6026, 6029, 6032, 6035] guards whole of=memory
# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account memory freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
