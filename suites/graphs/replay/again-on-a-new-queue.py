# Generated from templates/graphs/race.py.j2; edit that, then run `zelit generate`.
# CASE: graphs/replay/again-on-a-new-queue.py
# PARAMS:
# REQUIRES: device-usm, graphs, repeated, trace-values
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

    # CHECK: finalize graph as=executable
    # CHECK: capture affine in=home
    # CHECK-NOT: capture affine
    # CHECK-NOT: launch affine
    # CHECK: finalized executable
    executable = graph.finalize()

    # E21 each replay runs every command once, in its order, on the data as it is then.
    # CHECK: replay executable
    # CHECK: {{launch.[a-z0-9_#]+|execute.unknown.work}} in=home
    # CHECK: submitted executable
    graphs.replay(queue, executable)
    queue.wait()
    graph.release()

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy commands in=
    # CHECK: release queue
    # S29 the application never destroys what it has transferred.
    # S05 a handle is transferred unless keep is stated, and the runtime then destroys it.
    # CHECK-DAG: destroy commands in=home by=runtime
    queue.release()

    # The new queue must not take an event that the first replay left signalled for its own.
    other = home.new_queue("other", properties=["in-order"])

    # E22 an executable graph works after its modifiable graph and its queue are gone.
    # CHECK-DAG: replay executable
    # CHECK-DAG: {{launch.[a-z0-9_#]+|execute.unknown.work}} in=home
    # CHECK-DAG: submitted executable
    graphs.replay(other, executable)
    other.wait()

    # CHECK-DAG: data [409, 418, 427, 436] guards whole of=view
    t.print(view)
    view.release()

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK-DAG: free memory in=home by=app
    memory.free()
    executable.release()
    other.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
