# Generated from templates/context-ownership/order.py.j2; edit that, then run `zelit generate`.
# CASE: context-ownership/queue-last/transfer-context-transfer-contents.py
# PARAMS: last=queue context=transfer contents=transfer
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home", ownership="transfer")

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
    queue = home.make_queue(commands, ownership="transfer")
    bundle = home.make_bundle(code, ownership="transfer")
    kernel = bundle.make_kernel(function, ownership="transfer")

    # S18 make_kernel_bundle makes an executable bundle of a linked module.
    # CHECK-NOT: destroy code in=
    # S20 make_kernel wraps a kernel of its bundle's module, and under transfer destroys it.
    # CHECK: launch function in=home on=device0 via=commands
    queue.run(kernel, buffer, 3, 100)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy home by=
    # CHECK: release home
    home.release()

    # Z11 nothing is destroyed while work refers to it, and a context goes after what is in it.
    # CHECK-NOT: destroy home by=
    # S18 make_kernel_bundle makes an executable bundle of a linked module.
    # CHECK-NOT: destroy code in=
    # S20 make_kernel wraps a kernel of its bundle's module, and under transfer destroys it.
    # CHECK: launch function in=home on=device0 via=commands
    queue.run(kernel, buffer, 2, 1)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [207, 213, 219, 225, 231, 237, 243, 249, 255, 261, 267, 273] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy code in=
    # CHECK: released bundle
    bundle.release()

    # S18 make_kernel_bundle makes an executable bundle of a linked module.
    # CHECK-NOT: destroy code in=
    # S20 make_kernel wraps a kernel of its bundle's module, and under transfer destroys it.
    # CHECK: launch function in=home on=device0 via=commands
    queue.run(kernel, buffer, 2, 2)

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [416, 428, 440, 452, 464, 476, 488, 500, 512, 524, 536, 548] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy function in=
    # CHECK-NOT: destroy code in=
    # CHECK: release kernel
    # S29 the application never destroys what it has transferred.
    # S20 make_kernel wraps a kernel of its bundle's module, and under transfer destroys it.
    # CHECK-DAG: destroy function in=home by=runtime
    # S19 under transfer the runtime destroys the module.
    # CHECK-DAG: destroy code in=home by=runtime
    kernel.release()

    # S23 under transfer the runtime frees the allocation.
    # CHECK-DAG: free memory in=home by=runtime
    buffer.release()

    # S05 a handle is transferred unless keep is stated, and the runtime then destroys it.
    # CHECK-DAG: destroy commands in=home by=runtime
    # CHECK: destroy home by=runtime
    queue.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
