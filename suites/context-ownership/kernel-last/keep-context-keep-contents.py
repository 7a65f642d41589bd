# Generated from templates/context-ownership/order.py.j2; edit that, then run `zelit generate`.
# CASE: context-ownership/kernel-last/keep-context-keep-contents.py
# PARAMS: last=kernel context=keep contents=keep
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: create home context by=app
    home = t.context("home", ownership="keep")
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="keep")

    commands, code = home.immediate_list("commands"), home.module("code", kernels.affine)
    function = code.kernel("function")
    queue = home.make_queue(commands, ownership="keep")
    bundle = home.make_bundle(code, ownership="keep")
    kernel = bundle.make_kernel(function, ownership="keep")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch function in=home on=device0 via=commands
    queue.run(kernel, buffer, 3, 100)
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
    t.print(buffer)

    home.release()

    # Z11 nothing is destroyed while work refers to it, and a context goes after what is in it.
    # CHECK-NOT: destroy home
    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch function in=home on=device0 via=commands
    queue.run(kernel, buffer, 2, 1)
    # CHECK: data [207, 213, 219, 225, 231, 237, 243, 249, 255, 261, 267, 273] guards whole of=buffer
    t.print(buffer)

    bundle.release()

    # Z11 nothing is destroyed while work refers to it, and a context goes after what is in it.
    # CHECK-NOT: destroy code
    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch function in=home on=device0 via=commands
    queue.run(kernel, buffer, 2, 2)
    # CHECK: data [416, 428, 440, 452, 464, 476, 488, 500, 512, 524, 536, 548] guards whole of=buffer
    t.print(buffer)

    queue.release()
    buffer.release()
    kernel.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free memory in=home by=app
    # CHECK: destroy commands in=home by=app
    # CHECK: destroy function in=home by=app
    # CHECK: destroy code in=home by=app
    memory.free()
    for native in commands, function, code:
        native.destroy()

# S30 under keep the runtime never destroys the handle; the application does.
# CHECK: destroy home by=app

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
