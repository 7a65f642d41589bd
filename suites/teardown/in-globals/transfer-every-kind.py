# Generated from templates/teardown/exit.py.j2; edit that, then run `zelit generate`.
# CASE: teardown/in-globals/transfer-every-kind.py
# PARAMS: objects=in-globals ownership=transfer held=every-kind
# CATCHES: crash-at-exit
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
    buffer = home.make_buffer(memory, ownership="transfer")

    # S16 on adapter v2, make_queue is given an in-order immediate list.
    # CHECK: create commands list in=home by=app
    commands = home.immediate_list("commands")

    # S18 make_kernel_bundle makes an executable bundle of a linked module.
    # CHECK: create code module in=home by=app
    code = home.module("code", kernels.affine)

    # S20 make_kernel wraps a kernel of its bundle's module, and under transfer destroys it.
    # CHECK: create function kernel in=home by=app
    function = code.kernel("function")

    # S17 make_event is given an event from a pool of the same context.
    # CHECK: create signal event in=home by=app
    signal = home.event("signal")
    signal.open()
    queue = home.make_queue(commands, ownership="transfer")
    bundle = home.make_bundle(code, ownership="transfer")
    kernel = bundle.make_kernel(function, ownership="transfer")
    event = home.make_event(signal, ownership="transfer")

    # S18 make_kernel_bundle makes an executable bundle of a linked module.
    # CHECK-NOT: destroy code in=
    # A13 a made event stands for its native one, to a query, a wait and a command that depends on it.
    # CHECK: launch function in=home on=device0 via=commands
    queue.run(kernel, buffer, 3, 100, after=event)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
    t.print(buffer)

    # lit fails the case unless its process exits with status 0.
    t.leave_alive(in_globals=True)

# S30 under keep the runtime never destroys the handle; the application does.
# CHECK-NOT: destroy home by=
# A11 the process exits cleanly, whether its objects were released or are still alive.
# CHECK: end of trace: 0 findings
