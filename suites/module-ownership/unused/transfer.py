# Generated from templates/module-ownership/use.py.j2; edit that, then run `zelit generate`.
# CASE: module-ownership/unused/transfer.py
# PARAMS: use=unused ownership=transfer
# REQUIRES: trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S18 make_kernel_bundle makes an executable bundle of a linked module.
    # CHECK: create code module in=home by=app
    code = home.module("code", kernels.affine)
    bundle = home.make_bundle(code, ownership="transfer")

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy code in=
    # CHECK: release bundle
    # S29 the application never destroys what it has transferred.
    # S19 under transfer the runtime destroys the module.
    # CHECK: destroy code in=home by=runtime
    bundle.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
