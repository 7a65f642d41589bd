# Generated from templates/round-trip/backend.py.j2; edit that, then run `zelit generate`.
# CASE: round-trip/backend/filter.py
# PARAMS: aspect=filter
# REQUIRES: trace-values
# RUN: env UR_L0_DEBUG=1 ONEAPI_DEVICE_SELECTOR="*:*" %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop

with case() as t:
    # Nothing runs on it, since it may be a GPU that the user has left out.
    # S02 a GPU's default backend is Level Zero, and the selectors can ask for it.
    # CHECK: selected backend=level_zero platform=level_zero
    interop.print_selected("level_zero:gpu")

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
