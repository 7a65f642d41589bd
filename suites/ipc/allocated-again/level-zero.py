# Generated from templates/ipc/again.py.j2; edit that, then run `zelit generate`.
# CASE: ipc/allocated-again/level-zero.py
# PARAMS: api=level-zero
# CATCHES: ipc-handle-stale
# REQUIRES: device-usm, ipc-memory, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, ipc, processes

with case(sycl=False) as t:
    processes.fork("importer")

    if processes.turn("parent"):
        # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
        # CHECK: create home context by=app
        home = t.context("home")

    if processes.turn("importer"):
        away = t.context("away")

    # Each allocation is too large for a driver's pool, and may get the address and the descriptor of
    # the one before it. The importer must still see the new memory. The second is much smaller than the
    # first, so that a driver's cache doesn't give it the very same pages.
    if processes.turn("parent"):
        # A01 every allocation is freed exactly once, in its own context, and nothing else is.
        # CHECK: alloc first device in=home by=app
        first = home.alloc_device("first", range(1000, 2201000))

        # Z15 an opened IPC handle gives the exporter's memory, in any context, on a peer too.
        # CHECK: create first_handle ipc-handle in=home by=app
        first_handle = ipc.get(home, first, "first_handle")

    if processes.turn("importer"):
        first_mapping = ipc.open_(away, "first_handle", "first_mapping")
        t.print(first_mapping)
        first_mapping.close()

    if processes.turn("parent"):
        # Z18 a handle is of device or host memory, and is opened before its put or the free.
        # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
        # CHECK: destroy first_handle in=home by=app
        first_handle.put()

        # A01 every allocation is freed exactly once, in its own context, and nothing else is.
        # CHECK: free first in=home by=app
        first.free()

    if processes.turn("parent"):
        # CHECK: alloc second device in=home by=app
        second = home.alloc_device("second", range(2000, 602000))

        # Z15 an opened IPC handle gives the exporter's memory, in any context, on a peer too.
        # CHECK: create second_handle ipc-handle in=home by=app
        second_handle = ipc.get(home, second, "second_handle")

    if processes.turn("importer"):
        second_mapping = ipc.open_(away, "second_handle", "second_mapping")
        t.print(second_mapping)
        second_mapping.close()

    if processes.turn("parent"):
        # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
        # CHECK: destroy second_handle in=home by=app
        second_handle.put()

        # A01 every allocation is freed exactly once, in its own context, and nothing else is.
        # CHECK: free second in=home by=app
        second.free()

    if processes.turn("parent"):
        # CHECK: alloc third device in=home by=app
        third = home.alloc_device("third", range(3000, 603000))

        # Z15 an opened IPC handle gives the exporter's memory, in any context, on a peer too.
        # CHECK: create third_handle ipc-handle in=home by=app
        third_handle = ipc.get(home, third, "third_handle")

    if processes.turn("importer"):
        third_mapping = ipc.open_(away, "third_handle", "third_mapping")
        t.print(third_mapping)
        third_mapping.close()

    if processes.turn("parent"):
        # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
        # CHECK: destroy third_handle in=home by=app
        third_handle.put()

        # A01 every allocation is freed exactly once, in its own context, and nothing else is.
        # CHECK: free third in=home by=app
        third.free()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: in process importer
# CHECK: create away context by=app
# Z18 a handle is of device or host memory, and is opened before its put or the free.
# Z15 an opened IPC handle gives the exporter's memory, in any context, on a peer too.
# CHECK: create first_mapping ipc-mapping in=away by=app
# CHECK: data [1000, 1001, 1002, 1003, ... 2200000 in all, crc32 1f1b58b2] guards whole of=first_mapping
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: destroy first_mapping in=away by=app
# Z15 an opened IPC handle gives the exporter's memory, in any context, on a peer too.
# CHECK: create second_mapping ipc-mapping in=away by=app
# CHECK: data [2000, 2001, 2002, 2003, ... 600000 in all, crc32 158d887d] guards whole of=second_mapping
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: destroy second_mapping in=away by=app
# Z15 an opened IPC handle gives the exporter's memory, in any context, on a peer too.
# CHECK: create third_mapping ipc-mapping in=away by=app
# CHECK: data [3000, 3001, 3002, 3003, ... 600000 in all, crc32 1ddd6b53] guards whole of=third_mapping
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: destroy third_mapping in=away by=app
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
