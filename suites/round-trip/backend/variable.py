# Generated from templates/round-trip/backend.py.j2; edit that, then run `zelit generate`.
# CASE: round-trip/backend/variable.py
# PARAMS: aspect=variable
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 ONEAPI_DEVICE_SELECTOR="level_zero:gpu" %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop, kernels

with case() as t:
    # S02 a GPU's default backend is Level Zero, and the selectors can ask for it.
    # CHECK: select chosen backend=level_zero platform=level_zero
    home = t.context("home", interop.select())
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="keep")

    # CHECK: launch affine in=home on=chosen
    home.run(kernels.affine, buffer, 3, 100)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
    t.print(buffer)

    buffer.release()
    memory.free()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
