# Generated from templates/queue-ownership/second-device.py.j2; edit that, then run `zelit generate`.
# CASE: queue-ownership/second-device/command-queue.py
# PARAMS: kind=command-queue
# REQUIRES: device-usm, two-devices, trace-values, v1
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: create away context by=app
    away = t.context("away", device=1)

    # CHECK: alloc memory device in=away by=app
    memory = away.alloc_device("memory", range(1, 13))
    buffer = away.make_buffer(memory, ownership="keep")

    t.watch("executions")
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home, second = t.context("home", also=[1]), t.device(1)
    # CHECK: create commands queue in=home by=app
    commands = home.command_queue("commands", device=second)

    # S14 make_queue binds to the device that it is given.
    # CHECK: queue queue properties=[] on=device1
    queue = home.make_queue(commands, ownership="transfer", device=second)
    queue.describe()

    # S15 make_queue takes a command queue or an immediate list.
    # CHECK: launch affine in=home on=device1
    # CHECK: execute commands
    queue.run(kernels.affine, buffer, 3, 100)

    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
    t.print(buffer)

    buffer.release()
    memory.free()

    # S05 a handle is transferred unless keep is stated, and the runtime then destroys it.
    # CHECK: destroy commands in=home by=runtime
    queue.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
