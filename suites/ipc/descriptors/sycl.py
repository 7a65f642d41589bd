# Generated from templates/ipc/descriptors.py.j2; edit that, then run `zelit generate`.
# CASE: ipc/descriptors/sycl.py
# PARAMS: api=sycl
# REQUIRES: device-usm, sycl-ipc-memory, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, ipc, processes, usm

with case(start=False) as t:
    processes.fork("importer")

    if processes.turn("importer"):
        away = t.context("away")

    if processes.turn("parent"):
        # S13 make_context builds on the devices of its list.
        # CHECK: create home context by=app
        home = t.context("home")

        # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
        # CHECK: usm memory device in=home on=device0 within=scratch
        memory = usm.alloc(home, "memory", "device", range(1, 13))

    # A14 getting, opening, closing and putting IPC handles leaves no file descriptor behind.
    # CHECK: descriptors parent left=0
    for _ in processes.rounds(200):
        if processes.turn("parent"):
            _handle = ipc.get(home, memory, "round")
        if processes.turn("importer"):
            ipc.open_(away, "round", "round").close()
        if processes.turn("parent"):
            _handle.put()

    if processes.turn("parent"):
        # A02 a kernel runs where it was submitted, and changes its data and nothing else.
        # CHECK: data [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] guards whole of=memory
        t.print(memory)

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account memory freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: in process importer
# S13 make_context builds on the devices of its list.
# CHECK: create away context by=app
# A14 getting, opening, closing and putting IPC handles leaves no file descriptor behind.
# CHECK: descriptors importer left=0
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
