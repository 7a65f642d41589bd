# Generated from templates/prepared-memory/copies.py.j2; edit that, then run `zelit generate`.
# CASE: prepared-memory/level-zero/large.py
# PARAMS: through=level-zero size=large
# REQUIRES: device-usm, host-import, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(50, 1310770))
    array = home.host_array("array", range(1, 1310721))

    # A50 the driver imports prepared host memory until its release, and copies stay right.
    # CHECK: imported array in full
    array.prepare()

    # The device must see what the host writes after that, and the host what the device does.
    array.write(range(20, 1310740))
    home.copy(array, memory).wait()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, memory, 3, 100)
    home.copy(memory, array).wait()

    # A50 the driver imports prepared host memory until its release, and copies stay right.
    # CHECK: data [160, 163, 166, 169, ... 1310720 in all, crc32 d0574c55] guards whole of=array
    t.print(array)

    # CHECK: imported array nowhere
    array.unprepare()

    # The same address now has other pages, and may be prepared again.
    array.write(range(30, 1310750))
    home.copy(array, memory).wait()

    # A50 the driver imports prepared host memory until its release, and copies stay right.
    # CHECK: data [30, 31, 32, 33, ... 1310720 in all, crc32 1acbb66f] guards whole of=memory
    t.print(memory)

    # CHECK: imported array in full
    array.prepare()
    array.write(range(40, 1310760))
    home.copy(array, memory).wait()

    # CHECK: data [40, 41, 42, 43, ... 1310720 in all, crc32 30fca2f0] guards whole of=memory
    t.print(memory)

    # CHECK: imported array nowhere
    array.unprepare()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
