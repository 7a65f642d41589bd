# Generated from templates/ipc/again.py.j2; edit that, then run `zelit generate`.
# CASE: ipc/allocated-again/sycl.py
# PARAMS: api=sycl
# CATCHES: ipc-handle-stale
# REQUIRES: device-usm, sycl-ipc-memory, trace-values
# RUN: env UR_L0_DEBUG=1 SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, ipc, processes, usm

with case(start=False) as t:
    processes.fork("importer")

    if processes.turn("parent"):
        # S13 make_context builds on the devices of its list.
        # CHECK: create home context by=app
        home = t.context("home")

    if processes.turn("importer"):
        away = t.context("away")

    # Each allocation is too large for a driver's pool, and may get the address and the descriptor of
    # the one before it. The importer must still see the new memory. The second is much smaller than the
    # first, so that a driver's cache doesn't give it the very same pages.
    if processes.turn("parent"):
        # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
        # CHECK: usm first device in=home on=device0 within=scratch
        first = usm.alloc(home, "first", "device", range(1000, 2201000))
        first_handle = ipc.get(home, first, "first_handle")

    if processes.turn("importer"):
        first_mapping = ipc.open_(away, "first_handle", "first_mapping")
        t.print(first_mapping)
        first_mapping.close()

    if processes.turn("parent"):
        first_handle.put()
        first.release()

    if processes.turn("parent"):
        # CHECK: usm second device in=home on=device0 within=scratch
        second = usm.alloc(home, "second", "device", range(2000, 602000))
        second_handle = ipc.get(home, second, "second_handle")

    if processes.turn("importer"):
        second_mapping = ipc.open_(away, "second_handle", "second_mapping")
        t.print(second_mapping)
        second_mapping.close()

    if processes.turn("parent"):
        second_handle.put()
        second.release()

    if processes.turn("parent"):
        # CHECK: usm third device in=home on=device0 within=scratch
        third = usm.alloc(home, "third", "device", range(3000, 603000))
        third_handle = ipc.get(home, third, "third_handle")

    if processes.turn("importer"):
        third_mapping = ipc.open_(away, "third_handle", "third_mapping")
        t.print(third_mapping)
        third_mapping.close()

    if processes.turn("parent"):
        third_handle.put()
        third.release()

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account first freed in=home by=runtime when=released
# CHECK: account second freed in=home by=runtime when=released
# CHECK: account third freed in=home by=runtime when=released
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: in process importer
# S13 make_context builds on the devices of its list.
# CHECK: create away context by=app
# E03 a handle is of device USM; nothing is opened after a put, or used after the free.
# E01 open gives device USM that is the very memory of the handle, in any process.
# CHECK: data [1000, 1001, 1002, 1003, ... 2200000 in all, crc32 1f1b58b2] guards whole of=first_mapping
# E03 a handle is of device USM; nothing is opened after a put, or used after the free.
# E01 open gives device USM that is the very memory of the handle, in any process.
# CHECK: data [2000, 2001, 2002, 2003, ... 600000 in all, crc32 158d887d] guards whole of=second_mapping
# E03 a handle is of device USM; nothing is opened after a put, or used after the free.
# E01 open gives device USM that is the very memory of the handle, in any process.
# CHECK: data [3000, 3001, 3002, 3003, ... 600000 in all, crc32 1ddd6b53] guards whole of=third_mapping
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
