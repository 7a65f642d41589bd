# Generated from templates/usm/owned.py.j2; edit that, then run `zelit generate`.
# CASE: usm/past-the-pool/pooling-on-device.py
# PARAMS: scenario=past-the-pool pooling=on memory=device
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # 5 MiB is more than any of the runtime's pools will hold.
    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm memory device in=home on=device0 within=scratch
    memory = usm.alloc(home, "memory", "device", range(1, 1310721))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    usm.run(home, kernels.affine, memory, 3, 100)

    # CHECK: data [103, 106, 109, 112, ... 1310720 in all, crc32 bf546d7a] guards whole of=memory
    t.print(memory)
    memory.release()

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account memory freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
