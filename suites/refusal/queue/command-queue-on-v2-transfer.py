# Generated from templates/refusal/queue.py.j2; edit that, then run `zelit generate`.
# CASE: refusal/queue/command-queue-on-v2-transfer.py
# PARAMS: cause=command-queue-on-v2 ownership=transfer
# REQUIRES: device-usm, v2, trace-values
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

    # S15 make_queue takes a command queue or an immediate list.
    # CHECK: create commands queue in=home by=app
    commands = home.command_queue("commands")

    # S16 on adapter v2, make_queue is given an in-order immediate list.
    # A04 what the runtime can't wrap it refuses, and the refusal frees and leaks nothing.
    # CHECK: threw make_queue errc=
    with t.refusal():
        home.make_queue(commands, ownership="transfer")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 3, 100)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    buffer.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free memory in=home by=app
    memory.free()

    # A04 what the runtime can't wrap it refuses, and the refusal frees and leaks nothing.
    # CHECK: destroy commands in=home by=app
    commands.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
