# Generated from templates/round-trip/runtime-made.py.j2; edit that, then run `zelit generate`.
# CASE: round-trip/runtime-made/bundle.py
# PARAMS: object=bundle
# CATCHES: keep-freed
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="keep")
    bundle = home.new_bundle(kernels.affine)
    kernel = bundle.new_kernel()

    # S06 get_native gives the live handle behind an object, and only for its own backend.
    # CHECK: native code is {{[a-z]+#[0-9]+}} module in=home by=runtime
    code = interop.get_native(bundle, "code")

    # CHECK: native function is {{[a-z]+#[0-9]+}} kernel in=home by=runtime
    function = interop.get_native(kernel, "function")
    spare = home.make_bundle(code, ownership="keep", name="spare")
    again = spare.make_kernel(function, ownership="keep", name="again")

    # S20 make_kernel wraps a kernel of its bundle's module, and under transfer destroys it.
    # CHECK: launch function in=home on=device0
    home.run(again, buffer, 3, 100)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch function in=home on=device0
    home.run(kernel, buffer, 2, 1)

    # CHECK: data [207, 213, 219, 225, 231, 237, 243, 249, 255, 261, 267, 273] guards whole of=buffer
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
    # CHECK: released again
    again.release()

    # CHECK-NOT: destroy code in=
    # CHECK: released spare
    spare.release()

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy function in=
    # CHECK-NOT: destroy code in=
    # CHECK: release kernel
    # S19 under transfer the runtime destroys the module.
    # CHECK-NOT: destroy code in=
    # S31 get_native changes no ownership: the handle ends with its object, unless it is kept.
    # CHECK: destroy function in=home by=runtime
    kernel.release()

    # CHECK: destroy code in=home by=runtime
    bundle.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
