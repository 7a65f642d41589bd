# Generated from templates/profiling/profiled.py.j2; edit that, then run `zelit generate`.
# CASE: profiling/profiled/default-context-one-at-a-time-in-order.py
# PARAMS: context=default pace=one-at-a-time order=in-order
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, timing, usm

with case() as t:
    # S06 get_native gives the live handle behind an object, and only for its own backend.
    # CHECK: native home is context#{{[0-9]+}} context
    home = usm.default_context(t, "home")
    queue = timing.queue(home)

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm memory device in=home on=device0 within=scratch
    memory = usm.alloc(home, "memory", "device", range(1, 13))

    # A09 each profiled launch has one timing record, and profiling adds no host wait.
    # CHECK-COUNT-129: launch affine in=home on=device0
    for number in range(129):
        queue.submit(kernels.affine, memory, 3, number)
        queue.wait()

    # A record is valid if submit <= start <= end, within what the host saw the launches take.
    # A09 each profiled launch has one timing record, and profiling adds no host wait.
    # CHECK-NOT: launch affine
    # CHECK: timestamp ze
    # CHECK: times records=129 valid=129 invalid=0 of=queue
    queue.print_times()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [-948418237, 1728821062, 111093065, -1506634932, 1170604367, -447123630, -2064851627, 612387672, -1005340325, 1671898974, 54170977, -1563557020] guards whole of=memory
    t.print(memory)

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account memory freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
