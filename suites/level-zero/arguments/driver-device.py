# Generated from templates/level-zero/arguments.py.j2; edit that, then run `zelit generate`.
# CASE: level-zero/arguments/driver-device.py
# PARAMS: layer=driver memory=device
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 ZE_ENABLE_PARAMETER_VALIDATION=0 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case(sycl=False) as t:
    # The driver answers here: the validation layer only logs. The specification lets a driver leave
    # bad arguments to that layer, and Intel's leaves it the alignment, so that is not tried.
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # Z06 a size of zero and an alignment that is no power of two are refused, each by name.
    # CHECK: refuse zeMemAllocDevice result=ZE_RESULT_ERROR_UNSUPPORTED_SIZE
    home.try_alloc("empty", "device", size=0, alignment=64)

    # What is just inside those limits is granted.
    # Z06 a size of zero and an alignment that is no power of two are refused, each by name.
    # CHECK: alloc any device in=home by=app bytes=1
    # CHECK: granted any aligned
    home.try_alloc("any", "device", size=1, alignment=0)

    # CHECK: alloc wide device in=home by=app bytes=1
    # CHECK: granted wide aligned
    home.try_alloc("wide", "device", size=1, alignment=65536)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
