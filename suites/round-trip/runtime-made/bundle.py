# Generated from templates/round-trip/runtime-made.py.j2; edit that, then run `zelit generate`.
# CASE: round-trip/runtime-made/bundle.py
# PARAMS: object=bundle
# CATCHES: keep-freed
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop, kernels

with case() as t:
    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="keep")

    bundle = home.new_bundle(kernels.affine)
    kernel = bundle.new_kernel()
    # S06 get_native gives the live handle behind an object, and only for its own backend.
    # CHECK: native code is {{[a-z]+#[0-9]+}} module in=home by=runtime
    code = interop.get_native(bundle, "code")

    # S06 get_native gives the live handle behind an object, and only for its own backend.
    # CHECK: native function is {{[a-z]+#[0-9]+}} kernel in=home by=runtime
    function = interop.get_native(kernel, "function")

    spare = home.make_bundle(code, ownership="keep", name="spare")
    again = spare.make_kernel(function, ownership="keep", name="again")
    # S20 make_kernel wraps a kernel of its bundle's module, and under transfer destroys it.
    # CHECK: launch function in=home on=device0
    home.run(again, buffer, 3, 100)

    # CHECK: launch function in=home on=device0
    home.run(kernel, buffer, 2, 1)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [207, 213, 219, 225, 231, 237, 243, 249, 255, 261, 267, 273] guards whole of=buffer
    t.print(buffer)

    buffer.release()
    memory.free()

    # S31 get_native changes no ownership: the handle ends with its object, unless it is kept.
    # CHECK-NOT: destroy function
    # CHECK-NOT: destroy code
    # CHECK: release kernel
    again.release()
    spare.release()
    kernel.release()
    bundle.release()

    # CHECK: destroy function in=home by=runtime
    # CHECK: destroy code in=home by=runtime

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
