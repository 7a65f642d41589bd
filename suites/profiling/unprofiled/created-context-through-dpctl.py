# Generated from templates/profiling/unprofiled.py.j2; edit that, then run `zelit generate`.
# CASE: profiling/unprofiled/created-context-through-dpctl.py
# PARAMS: context=created through=dpctl
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, timing, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")
    queue = timing.queue(home, profiling=False)

    # A10 a queue without profiling refuses to give times, and asks the driver for none.
    # CHECK-NOT: timestamp ze
    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm memory device in=home on=device0 within=scratch
    memory = usm.alloc(home, "memory", "device", range(1, 13))

    # A10 a queue without profiling refuses to give times, and asks the driver for none.
    # CHECK-NOT: timestamp ze
    # CHECK: launch affine in=home on=device0
    for number in range(129):
        queue.submit(kernels.affine, memory, 3, number)

    # CHECK-NOT: timestamp ze
    # CHECK: drain queue launches=129
    queue.wait()

    # CHECK-NOT: timestamp ze
    # CHECK: times records=129 valid=0 invalid=129 refused=129 of=queue
    queue.print_times(through="dpctl")

    # The queue works on after the refusals.
    # A10 a queue without profiling refuses to give times, and asks the driver for none.
    # CHECK-NOT: timestamp ze
    # CHECK: launch affine in=home on=device0
    queue.submit(kernels.affine, memory, 2, 1)

    # CHECK-NOT: timestamp ze
    # CHECK: drain queue launches=130
    queue.wait()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [-1896836473, -837325171, 222186131, 1281697433, -1953758561, -894247259, 165264043, 1224775345, -2010680649, -951169347, 108341955, 1167853257] guards whole of=memory
    t.print(memory)

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account memory freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
