# Generated from templates/module-ownership/order.py.j2; edit that, then run `zelit generate`.
# CASE: module-ownership/bundle-first/keep-bundle-keep-kernel.py
# PARAMS: first=bundle bundle=keep kernel=keep
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="keep")

    # S18 make_kernel_bundle makes an executable bundle of a linked module.
    # CHECK: create code module in=home by=app
    code = home.module("code", kernels.affine)
    bundle = home.make_bundle(code, ownership="keep")

    # S20 make_kernel wraps a kernel of its bundle's module, and under transfer destroys it.
    # CHECK: create function kernel in=home by=app
    function = code.kernel("function")
    kernel = bundle.make_kernel(function, ownership="keep")

    # The kernel holds its bundle.
    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy code in=
    # CHECK: released bundle
    bundle.release()

    # S18 make_kernel_bundle makes an executable bundle of a linked module.
    # CHECK-NOT: destroy code in=
    # S20 make_kernel wraps a kernel of its bundle's module, and under transfer destroys it.
    # CHECK: launch function in=home on=device0
    home.run(kernel, buffer, 3, 100)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    buffer.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free memory in=home by=app
    memory.free()

    # CHECK-NOT: destroy function in=
    # CHECK-NOT: destroy code in=
    # CHECK: released kernel
    kernel.release()

    # S19 under transfer the runtime destroys the module.
    # CHECK-NOT: destroy code in=
    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: destroy function in=home by=app
    function.destroy()

    # CHECK: destroy code in=home by=app
    code.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
