# Generated from templates/usm/default-context.py.j2; edit that, then run `zelit generate`.
# CASE: usm/default-context/from-dpctl-cache.py
# PARAMS: source=dpctl-cache
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, usm

with case() as t:
    # The platform's default context lasts until exit, and its pool must be emptied then.
    # S06 get_native gives the live handle behind an object, and only for its own backend.
    # CHECK: native home is context#{{[0-9]+}} context
    home = usm.default_context(t, "home", cached=True)

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: usm memory device in=home on=device0 within=scratch
    memory = usm.alloc(home, "memory", "device", range(1, 13))

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    usm.run(home, kernels.affine, memory, 3, 100)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=memory
    t.print(memory)
    memory.release()

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# CHECK: account scratch live=0
# CHECK: account probe live=0
# A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
# CHECK: account memory freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
