# Generated from templates/fork/child.py.j2; edit that, then run `zelit generate`.
# CASE: fork/after-start/child-init-drivers.py
# PARAMS: call=init-drivers
# CATCHES: fork-loses-driver
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, processes

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, memory, 2, 1)

    # The child submits nothing. It shares its parent's address space and queues on the GPU, so its work
    # could hang the GPU, and no specification says what it may use.
    processes.fork("child", late=True)

    if processes.turn("child"):
        processes.print_drivers("zeInitDrivers")

    processes.join()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, memory, 3, 100)

    # A16 a forked child that submits nothing leaves its parent's work and data alone.
    # CHECK: data [109, 115, 121, 127, 133, 139, 145, 151, 157, 163, 169, 175] guards whole of=memory
    t.print(memory)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: in process child
# Z23 a forked process starts Level Zero for itself, and has each driver once.
# CHECK: gpus zeInitDrivers missing=0 repeated=0
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
