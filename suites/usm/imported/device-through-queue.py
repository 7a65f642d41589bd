# Generated from templates/usm/imported.py.j2; edit that, then run `zelit generate`.
# CASE: usm/imported/device-through-queue.py
# PARAMS: memory=device through=queue
# CATCHES: keep-freed
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm other device in=home on=device0 within=scratch
    other = usm.alloc(home, "other", "device", range(50, 62))

    # CHECK: import view device bytes=176 pointer=same
    view = usm.import_(memory, "view", through="queue")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    usm.run(home, kernels.affine, view, 3, 100)
    usm.copy(home, view, other)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=other
    t.print(other)

    # CHECK: launch affine in=home on=device0
    usm.run(home, kernels.affine, other, 2, 1)
    usm.copy(home, other, view)

    # CHECK: data [207, 213, 219, 225, 231, 237, 243, 249, 255, 261, 267, 273] guards whole of=view
    t.print(view)

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK-NOT: free memory in=
    # CHECK: released view
    view.release()

    # CHECK-NOT: free memory in=
    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [207, 213, 219, 225, 231, 237, 243, 249, 255, 261, 267, 273] guards whole of=memory
    t.print(memory)

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: free memory in=home by=app
    memory.free()
    other.release()

# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account memory freed in=home by=app
# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account other freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
