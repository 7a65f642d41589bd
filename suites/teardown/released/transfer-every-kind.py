# Generated from templates/teardown/exit.py.j2; edit that, then run `zelit generate`.
# CASE: teardown/released/transfer-every-kind.py
# PARAMS: objects=released ownership=transfer held=every-kind
# CATCHES: crash-at-exit
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="transfer")

    commands, code = home.immediate_list("commands"), home.module("code", kernels.affine)
    function, signal = code.kernel("function"), home.event("signal")
    signal.open()
    queue = home.make_queue(commands, ownership="transfer")
    bundle = home.make_bundle(code, ownership="transfer")
    kernel = bundle.make_kernel(function, ownership="transfer")
    event = home.make_event(signal, ownership="transfer")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch function in=home on=device0
    queue.run(kernel, buffer, 3, 100, after=event)
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
    t.print(buffer)

    buffer.release()

    for each in event, queue, kernel, bundle:
        each.release()

# A11 the process exits cleanly, whether its objects were released or are still alive.
# lit fails the case unless its process exits with status 0.
# CHECK: end of trace: 0 findings
