# Generated from templates/explored/queue-wait.py.j2; edit that, then run `zelit generate`.
# CASE: explored/queue-wait/after-event.py
# PARAMS: variant=after-event
# REQUIRES: device-usm, trace-values, repeated
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm written device in=home on=device0 within=scratch
    written = usm.alloc(home, "written", "device", range(1, 13))

    # CHECK: usm other device in=home on=device0 within=scratch
    other = usm.alloc(home, "other", "device", range(1, 13))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.submit(kernels.affine, written, 3, 100)

    # This copy is the queue's last command, and the program waits for it alone.
    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=other
    t.print(other)
    home.wait()

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=written
    t.print(written)
    written.release()
    other.release()

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account written freed in=home by=runtime
# CHECK: account other freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
