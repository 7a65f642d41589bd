# Generated from templates/round-trip/backend.py.j2; edit that, then run `zelit generate`.
# CASE: round-trip/backend/version.py
# PARAMS: aspect=version
# REQUIRES: trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop

with case() as t:
    # S39 backend_version may be any text.
    # CHECK: info backend_version is [
    interop.print_backend_version(t.device(0))

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
