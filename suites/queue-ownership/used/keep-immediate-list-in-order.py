# Generated from templates/queue-ownership/queue.py.j2; edit that, then run `zelit generate`.
# CASE: queue-ownership/used/keep-immediate-list-in-order.py
# PARAMS: use=used ownership=keep kind=immediate-list properties=in-order
# CATCHES: keep-freed
# TAGS: smoke
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: create home context by=app
    home = t.context("home")

    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="keep")

    # S16 on adapter v2, make_queue is given an in-order immediate list.
    # CHECK: create commands list in=home by=app
    commands = home.immediate_list("commands")

    # S15 make_queue takes a command queue or an immediate list.
    # CHECK: queue queue properties=[in-order] on=device0
    queue = home.make_queue(commands, ownership="keep", properties=["in-order"])
    queue.describe()

    # S15 make_queue takes a command queue or an immediate list.
    # CHECK: launch affine in=home on=device0 via=commands
    queue.run(kernels.affine, buffer, 3, 100)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
    t.print(buffer)

    buffer.release()
    memory.free()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK-NOT: destroy commands in=
    # CHECK: released queue
    queue.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: destroy commands in=home by=app
    commands.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
