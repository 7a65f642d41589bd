# Generated from templates/graphs/order.py.j2; edit that, then run `zelit generate`.
# CASE: graphs/native-recording/counted.py
# PARAMS: recording=native-recording scenario=counted
# REQUIRES: device-usm, native-recording, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, graphs, kernels, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S16 on adapter v2, make_queue is given an in-order immediate list.
    # CHECK: create commands list in=home by=app
    commands = home.immediate_list("commands")
    queue = home.make_queue(commands, ownership="transfer", properties=["in-order"])

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 5))

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: import view device bytes=144 pointer=same
    view = usm.import_(memory, "view", through="queue")

    # E20 recording and finalizing take each command once, and run none.
    # CHECK: record graph
    # CHECK-COUNT-2: capture affine in=home
    # CHECK-NOT: capture affine
    # CHECK-NOT: launch affine
    # CHECK: recorded graph
    with graphs.record(queue, native=True) as graph:
        queue.submit(kernels.affine, view, 3, 100)
        queue.submit(kernels.affine, view, 2, 1)

    # CHECK: finalize graph as=executable
    # CHECK-NOT: capture affine
    # CHECK-NOT: launch affine
    # CHECK: finalized executable
    executable = graph.finalize()

    # E24 a native recording captures SYCL's commands and the application's own, together.
    # CHECK: replay executable
    # CHECK-COUNT-2: launch affine in=home on=device0
    # CHECK-NOT: launch affine
    # CHECK: submitted executable
    graphs.replay(queue, executable)

    # CHECK: replay executable
    # CHECK-COUNT-2: launch affine in=home on=device0
    # CHECK-NOT: launch affine
    # CHECK: submitted executable
    graphs.replay(queue, executable)

    # CHECK: replay executable
    # CHECK-COUNT-2: launch affine in=home on=device0
    # CHECK-NOT: launch affine
    # CHECK: submitted executable
    graphs.replay(queue, executable)
    queue.wait()

    # CHECK: data [8859, 9075, 9291, 9507] guards whole of=view
    t.print(view)

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK-NOT: free memory in=
    # CHECK: released view
    view.release()

    # CHECK: free memory in=home by=app
    memory.free()

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy commands in=
    # CHECK: release queue
    # S29 the application never destroys what it has transferred.
    # S05 a handle is transferred unless keep is stated, and the runtime then destroys it.
    # CHECK: destroy commands in=home by=runtime
    queue.release()
    graph.release()
    executable.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
