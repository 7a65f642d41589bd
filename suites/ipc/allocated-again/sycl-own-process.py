# Generated from templates/ipc/again.py.j2; edit that, then run `zelit generate`.
# CASE: ipc/allocated-again/sycl-own-process.py
# PARAMS: api=sycl importer=own-process
# CATCHES: ipc-handle-stale
# REQUIRES: device-usm, sycl-ipc-memory, trace-values
# RUN: env UR_L0_DEBUG=1 SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, ipc, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: create away context by=app
    away = t.context("away")

    # Each allocation is too large for a driver's pool, and may get the address and the descriptor of
    # the one before it. The importer must still see the new memory. The second is much smaller than the
    # first, so that a driver's cache doesn't give it the very same pages.
    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm first device in=home on=device0 within=scratch
    first = usm.alloc(home, "first", "device", range(1000, 2201000))
    first_handle = ipc.get(home, first, "first_handle")

    # E03 a handle is of device USM; nothing is opened after a put, or used after the free.
    first_mapping = ipc.open_(away, "first_handle", "first_mapping")

    # E01 open gives device USM that is the very memory of the handle, in any process.
    # CHECK: data [1000, 1001, 1002, 1003, ... 2200000 in all, crc32 1f1b58b2] guards whole of=first_mapping
    t.print(first_mapping)
    first_mapping.close()
    first_handle.put()
    first.release()

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm second device in=home on=device0 within=scratch
    second = usm.alloc(home, "second", "device", range(2000, 602000))
    second_handle = ipc.get(home, second, "second_handle")

    # E03 a handle is of device USM; nothing is opened after a put, or used after the free.
    second_mapping = ipc.open_(away, "second_handle", "second_mapping")

    # E01 open gives device USM that is the very memory of the handle, in any process.
    # CHECK: data [2000, 2001, 2002, 2003, ... 600000 in all, crc32 158d887d] guards whole of=second_mapping
    t.print(second_mapping)
    second_mapping.close()
    second_handle.put()
    second.release()

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm third device in=home on=device0 within=scratch
    third = usm.alloc(home, "third", "device", range(3000, 603000))
    third_handle = ipc.get(home, third, "third_handle")

    # E03 a handle is of device USM; nothing is opened after a put, or used after the free.
    third_mapping = ipc.open_(away, "third_handle", "third_mapping")

    # E01 open gives device USM that is the very memory of the handle, in any process.
    # CHECK: data [3000, 3001, 3002, 3003, ... 600000 in all, crc32 1ddd6b53] guards whole of=third_mapping
    t.print(third_mapping)
    third_mapping.close()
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
# CHECK: end of trace: 0 findings
