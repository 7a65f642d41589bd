# Generated from templates/queue-ownership/get-native.py.j2; edit that, then run `zelit generate`.
# CASE: queue-ownership/get-native/keep-immediate-list-setting-1.py
# PARAMS: kind=immediate-list setting=1 ownership=keep
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 UR_L0_USE_IMMEDIATE_COMMANDLISTS=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="keep")

    # S16 on adapter v2, make_queue is given an in-order immediate list.
    # CHECK: create commands list in=home by=app
    commands = home.immediate_list("commands")
    queue = home.make_queue(commands, ownership="keep")

    # S07 a made queue gives back the kind of handle that it got, whatever the environment says.
    # CHECK: native back is commands list in=home by=app
    interop.get_native(queue, "back")

    # S15 make_queue takes a command queue or an immediate list.
    # CHECK: launch affine in=home on=device0 via=commands
    queue.run(kernels.affine, buffer, 3, 100)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    buffer.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free memory in=home by=app
    memory.free()

    # CHECK-NOT: destroy commands in=
    # CHECK: released queue
    queue.release()

    # CHECK: destroy commands in=home by=app
    commands.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
