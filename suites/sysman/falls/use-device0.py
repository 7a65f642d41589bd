# Generated from templates/sysman/falls.py.j2; edit that, then run `zelit generate`.
# CASE: sysman/falls/use-device0.py
# PARAMS: by=use device=0
# REQUIRES: device-usm, free-memory, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")
    gauge = t.gauge("gauge")

    # A08 sysman lists each device's memory modules, and their free memory follows its use.
    # CHECK: fall gauge reaches 160 MiB
    # Each round adds 320 MiB, too much to come from a driver's pool or cache. The median round
    # must show half of that, so others on the GPU may spoil two rounds, and blur the rest.
    for number in range(5):
        with gauge.round():
            home.touch(home.ballast(f"held{number}", mib=320))
    gauge.print_fall(mark_mib=160)

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
