# Generated from templates/ipc/descriptors.py.j2; edit that, then run `zelit generate`.
# CASE: ipc/descriptors/level-zero.py
# PARAMS: api=level-zero
# CATCHES: ipc-leaks-descriptor
# REQUIRES: device-usm, ipc-memory, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, ipc, processes

with case(sycl=False) as t:
    processes.fork("importer")

    if processes.turn("importer"):
        away = t.context("away")

    if processes.turn("parent"):
        # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
        # CHECK: create home context by=app
        home = t.context("home")

        # A01 every allocation is freed exactly once, in its own context, and nothing else is.
        # CHECK: alloc memory device in=home by=app
        memory = home.alloc_device("memory", range(1, 13))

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

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: in process importer
# CHECK: create away context by=app
# A14 getting, opening, closing and putting IPC handles leaves no file descriptor behind.
# CHECK: descriptors importer left=0
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
