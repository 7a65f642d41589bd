# Generated from templates/level-zero/arguments.py.j2; edit that, then run `zelit generate`.
# CASE: level-zero/arguments/validation-host.py
# PARAMS: layer=validation memory=host
# REQUIRES: host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 ZE_ENABLE_PARAMETER_VALIDATION=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case(sycl=False) as t:
    # The loader's validation layer answers the bad arguments here, and the driver never sees them.
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # Z06 a size of zero and an alignment that is no power of two are refused, each by name.
    # CHECK: refuse zeMemAllocHost result=ZE_RESULT_ERROR_UNSUPPORTED_SIZE
    home.try_alloc("empty", "host", size=0, alignment=64)

    # CHECK: refuse zeMemAllocHost result=ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT
    home.try_alloc("crooked", "host", size=256, alignment=3)

    # CHECK: refuse zeMemAllocHost result=ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT
    home.try_alloc("crooked", "host", size=256, alignment=96)

    # What is just inside those limits is granted.
    # Z06 a size of zero and an alignment that is no power of two are refused, each by name.
    # CHECK: alloc any host in=home by=app bytes=1
    # CHECK: granted any aligned
    home.try_alloc("any", "host", size=1, alignment=0)

    # CHECK: alloc wide host in=home by=app bytes=1
    # CHECK: granted wide aligned
    home.try_alloc("wide", "host", size=1, alignment=65536)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
