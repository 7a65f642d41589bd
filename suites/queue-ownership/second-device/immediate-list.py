# Generated from templates/queue-ownership/second-device.py.j2; edit that, then run `zelit generate`.
# CASE: queue-ownership/second-device/immediate-list.py
# PARAMS: kind=immediate-list
# REQUIRES: device-usm, two-devices, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create away context by=app
    away = t.context("away", device=1)

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=away by=app
    memory = away.alloc_device("memory", range(1, 13))
    buffer = away.make_buffer(memory, ownership="keep")

    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home", also=[1])

    # S16 on adapter v2, make_queue is given an in-order immediate list.
    # CHECK: create commands list in=home by=app
    commands = home.immediate_list("commands", device=t.device(1))
    queue = home.make_queue(commands, ownership="transfer", device=t.device(1))

    # S14 make_queue binds to the device that it is given.
    # CHECK: queue queue properties=[] on=device1
    queue.describe()

    # S15 make_queue takes a command queue or an immediate list.
    # CHECK: launch affine in=home on=device1 via=commands
    queue.run(kernels.affine, buffer, 3, 100)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    buffer.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free memory in=away by=app
    memory.free()

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy commands in=
    # CHECK: release queue
    # S29 the application never destroys what it has transferred.
    # S05 a handle is transferred unless keep is stated, and the runtime then destroys it.
    # CHECK: destroy commands in=home by=runtime
    queue.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
