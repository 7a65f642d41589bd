# Generated from templates/graphs/order.py.j2; edit that, then run `zelit generate`.
# CASE: graphs/replay/two-executables.py
# PARAMS: recording=replay scenario=two-executables
# REQUIRES: device-usm, graphs, trace-values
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
    # CHECK-NOT: capture affine
    # CHECK-NOT: launch affine
    # CHECK: recorded graph
    with graphs.record(queue) as graph:
        queue.submit(kernels.affine, view, 3, 100)
        queue.submit(kernels.affine, view, 2, 1)

    # CHECK: finalize graph as=executable
    # CHECK-COUNT-2: capture affine in=home
    # CHECK-NOT: capture affine
    # CHECK-NOT: launch affine
    # CHECK: finalized executable
    executable = graph.finalize()

    # Neither shares its lists or its events with the other, so one may go first.
    # E20 recording and finalizing take each command once, and run none.
    # CHECK: finalize graph as=other
    # CHECK-COUNT-2: capture affine in=home
    # CHECK-NOT: capture affine
    # CHECK-NOT: launch affine
    # CHECK: finalized other
    other = graph.finalize("other")

    # E21 each replay runs every command once, in its order, on the data as it is then.
    # CHECK: replay executable
    # CHECK: {{launch.[a-z0-9_#]+|execute.unknown.work}} in=home
    # CHECK: submitted executable
    graphs.replay(queue, executable)
    queue.wait()
    executable.release()

    # CHECK: replay other
    # CHECK: {{launch.[a-z0-9_#]+|execute.unknown.work}} in=home
    # CHECK: submitted other
    graphs.replay(queue, other)
    queue.wait()

    # CHECK: data [1443, 1479, 1515, 1551] guards whole of=view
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
    other.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
