# Generated from templates/graphs/native-command.py.j2; edit that, then run `zelit generate`.
# CASE: graphs/native-command/in-graph.py
# PARAMS: place=in-graph
# REQUIRES: device-usm, graphs, native-commands, trace-values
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

    # CHECK: alloc spare device in=home by=app
    spare = home.alloc_device("spare", range(50, 54))

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: import first device bytes=144 pointer=same
    first = usm.import_(memory, "first", through="queue")

    # CHECK: import second device bytes=144 pointer=same
    second = usm.import_(spare, "second", through="queue")

    # The application's own copy must come between the two kernels, in each replay.
    # E20 recording and finalizing take each command once, and run none.
    # CHECK: record graph
    # CHECK-NOT: capture affine
    # CHECK-NOT: launch affine
    # CHECK: recorded graph
    with graphs.record(queue) as graph:
        queue.submit(kernels.affine, first, 3, 100)
        graphs.native_copy(queue, first, second)
        queue.submit(kernels.affine, second, 2, 1)

    # E25 a native command gets its graph's list, and its work runs in order in each replay.
    # CHECK: finalize graph as=executable
    # CHECK-COUNT-2: capture affine in=home
    # CHECK-NOT: capture affine
    # CHECK-NOT: launch affine
    # CHECK: finalized executable
    executable = graph.finalize()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [50, 51, 52, 53] guards whole of=second
    t.print(second)

    # E25 a native command gets its graph's list, and its work runs in order in each replay.
    # CHECK: replay executable
    # CHECK: {{launch.[a-z0-9_#]+|execute.unknown.work}} in=home
    # CHECK: submitted executable
    graphs.replay(queue, executable)

    # CHECK: finalize graph as=again
    # CHECK-COUNT-2: capture affine in=home
    # CHECK-NOT: capture affine
    # CHECK-NOT: launch affine
    # CHECK: finalized again
    again = graph.finalize("again")

    # CHECK: replay again
    # CHECK: {{launch.[a-z0-9_#]+|execute.unknown.work}} in=home
    # CHECK: submitted again
    graphs.replay(queue, again)
    queue.wait()

    # CHECK: data [819, 837, 855, 873] guards whole of=second
    t.print(second)

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK-NOT: free memory in=
    # CHECK: released first
    first.release()

    # CHECK: free memory in=home by=app
    memory.free()

    # CHECK-NOT: free spare in=
    # CHECK: released second
    second.release()

    # CHECK: free spare in=home by=app
    spare.free()

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy commands in=
    # CHECK: release queue
    # S29 the application never destroys what it has transferred.
    # S05 a handle is transferred unless keep is stated, and the runtime then destroys it.
    # CHECK: destroy commands in=home by=runtime
    queue.release()
    graph.release()
    executable.release()
    again.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
