# Generated from templates/sysman/walk.py.j2; edit that, then run `zelit generate`.
# CASE: sysman/walk/after-core.py
# PARAMS: start=after-core
# TAGS: smoke
# REQUIRES: memory-modules, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case(sycl=False) as t:
    # From zesInit to zesMemoryGetState. No module has more free memory than it has memory.
    # A08 sysman lists each device's memory modules, and their free memory follows its use.
    # CHECK: walk modules overfull=0 read={{[1-9]}}
    # CHECK: match device0 has own modules
    t.match_sysman()

# A08 sysman lists each device's memory modules, and their free memory follows its use.
# CHECK-NOT: stray modules
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
