# Generated from templates/sysman/bounded.py.j2; edit that, then run `zelit generate`.
# CASE: sysman/bounded/320-mib-blocking.py
# PARAMS: mib=320 free=blocking
# REQUIRES: blocking-free, device-usm, free-memory, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")
    gauge = t.gauge("gauge")

    # A08 sysman lists each device's memory modules, and their free memory follows its use.
    # CHECK: fall gauge stays under 1024 MiB
    # Each round allocates and frees 2560 MiB, and the median round may lose less than 1024. That
    # leaves room for frees that are still under way. A driver that fills its cache, or another user
    # of the GPU, may spoil one round besides.
    for _ in range(3):
        with gauge.round():
            for _ in range(8):
                ballast = home.ballast("ballast", mib=320)
                home.make_resident(ballast)
                ballast.free(policy="blocking")
    gauge.print_fall(mark_mib=1024)

    # A reading that is constant, or has run down to nothing, is bounded too, so it must still move.
    # A08 sysman lists each device's memory modules, and their free memory follows its use.
    # CHECK: fall gauge reaches 160 MiB
    # Each round adds 320 MiB, too much to come from a driver's pool or cache. The median round
    # must show half of that, so others on the GPU may spoil two rounds, and blur the rest.
    for number in range(5):
        with gauge.round():
            home.make_resident(home.ballast(f"held{number}", mib=320))
    gauge.print_fall(mark_mib=160)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
