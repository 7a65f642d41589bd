# Generated from templates/queue-ownership/queue.py.j2; edit that, then run `zelit generate`.
# CASE: queue-ownership/outlived/keep-command-queue-plain.py
# PARAMS: use=outlived ownership=keep kind=command-queue properties=plain
# REQUIRES: device-usm, v1, trace-values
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
    t.watch("executions")
    queue = home.make_queue(commands, ownership="keep")

    # CHECK: queue queue properties=[] on=device0
    queue.describe()

    # CHECK: launch affine in=home on=device0
    # CHECK: execute commands
    queue.run(kernels.affine, buffer, 3, 100)

    # The buffer that the queue worked on outlives it, and goes on to work in another.
    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK-NOT: destroy commands in=
    # CHECK: released queue
    queue.release()

    # CHECK: destroy commands in=home by=app
    commands.destroy()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.run(kernels.affine, buffer, 2, 1)

    # CHECK: data [207, 213, 219, 225, 231, 237, 243, 249, 255, 261, 267, 273] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    buffer.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free memory in=home by=app
    memory.free()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
