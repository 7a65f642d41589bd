# Generated from templates/explored/kept-queue.py.j2; edit that, then run `zelit generate`.
# CASE: explored/kept-queue/moves-buffer.py
# PARAMS: variant=moves-buffer
# REQUIRES: device-usm, trace-values, reference
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: create away context by=app
    away = t.context("away")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 5))
    buffer = home.make_buffer(memory, ownership="transfer")

    # S16 on adapter v2, make_queue is given an in-order immediate list.
    # CHECK: create commands list in=away by=app
    commands = away.immediate_list("commands")
    queue = away.make_queue(commands, ownership="keep")

    # Z04 an allocation is used only in its own context, so a visit needs a copy there.
    # CHECK: alloc scratch{{#[0-9]+}} {{[a-z]+}} in=away by=runtime
    # S15 make_queue takes a command queue or an immediate list.
    # CHECK: launch affine in=away on=device0 via=commands
    queue.run(kernels.affine, buffer, 3, 100)

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK-NOT: destroy commands in=
    # CHECK: released queue
    queue.release()

    # CHECK: destroy commands in=away by=app
    commands.destroy()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [103, 106, 109, 112] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    # S23 under transfer the runtime frees the allocation.
    # CHECK: free memory in=home by=runtime
    buffer.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
