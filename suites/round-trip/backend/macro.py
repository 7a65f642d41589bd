# Generated from templates/round-trip/backend.py.j2; edit that, then run `zelit generate`.
# CASE: round-trip/backend/macro.py
# PARAMS: aspect=macro
# REQUIRES: trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop

with case() as t:
    # S01 the feature macro tells which of the extension's calls there are; 5 has them all.
    # CHECK: macro SYCL_EXT_ONEAPI_BACKEND_LEVEL_ZERO value=[{{[5-9]}}]
    interop.print_feature_macro()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
