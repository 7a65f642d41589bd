# Generated from templates/module-ownership/use.py.j2; edit that, then run `zelit generate`.
# CASE: module-ownership/unused/keep.py
# PARAMS: use=unused ownership=keep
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
    bundle = home.make_bundle(code, ownership="keep")

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK-NOT: destroy code in=
    # CHECK: released bundle
    bundle.release()

    # CHECK: destroy code in=home by=app
    code.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
