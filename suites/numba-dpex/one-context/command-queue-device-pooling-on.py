# Generated from templates/numba-dpex/live.py.j2; edit that, then run `zelit generate`.
# CASE: numba-dpex/one-context/command-queue-device-pooling-on.py
# PARAMS: contexts=one-context queue=command-queue memory=device pooling=on
# REQUIRES: device-usm, numba-dpex, v1, trace-values
# RUN: env UR_L0_DEBUG=1 %dpex-python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    # S15 make_queue takes a command queue or an immediate list.
    # CHECK: create home.queue queue in=home by=app
    home = t.context("home", queue="command-queue")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.call_kernel(kernels.affine, memory, 3, 100)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=memory
    t.print(memory)

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: free memory in=home by=app
    memory.free()

# S30 under keep the runtime never destroys the handle; the application does.
# CHECK: destroy home.queue in=home by=app
# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account memory freed in=home by=app
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
