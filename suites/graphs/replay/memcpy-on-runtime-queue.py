# Generated from templates/graphs/replay.py.j2; edit that, then run `zelit generate`.
# CASE: graphs/replay/memcpy-on-runtime-queue.py
# PARAMS: memory=memcpy queue=runtime-queue
# REQUIRES: device-usm, graphs, host-usm, v2 || reference, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, graphs, kernels, usm

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")
    queue = home.new_queue(properties=["in-order"])

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 5))

    # CHECK: alloc spare host in=home by=app
    spare = home.alloc_host("spare", range(50, 54))

    # A07 USM that the runtime allocates it frees, and memory that it is only shown it leaves.
    # CHECK: import first device bytes=144 pointer=same
    first = usm.import_(memory, "first", through="queue")

    # CHECK: import second host bytes=144 pointer=same
    second = usm.import_(spare, "second", through="queue")

    # No two of these commute, and each replay changes the data again.
    # E20 recording and finalizing take each command once, and run none.
    # CHECK: record graph
    # CHECK-NOT: capture affine
    # CHECK-NOT: launch affine
    # CHECK: recorded graph
    with graphs.record(queue) as graph:
        queue.submit(kernels.affine, first, 3, 100)
        queue.submit_copy(first, second)
        queue.submit(kernels.affine, second, 2, 1)

    # CHECK: finalize graph as=executable
    # CHECK-COUNT-2: capture affine in=home
    # CHECK-NOT: capture affine
    # CHECK-NOT: launch affine
    # CHECK: finalized executable
    executable = graph.finalize()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [1, 2, 3, 4] guards whole of=first
    t.print(first)

    # E21 each replay runs every command once, in its order, on the data as it is then.
    # CHECK: replay executable
    # CHECK: {{launch.[a-z0-9_#]+|execute.unknown.work}} in=home
    # CHECK: submitted executable
    graphs.replay(queue, executable)
    queue.wait()

    # CHECK: data [207, 213, 219, 225] guards whole of=second
    t.print(second)

    # The queue takes ordinary work again, and the graph goes on from its result.
    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    usm.run(queue, kernels.affine, first, 1, 7)

    # E21 each replay runs every command once, in its order, on the data as it is then.
    # CHECK: replay executable
    # CHECK: {{launch.[a-z0-9_#]+|execute.unknown.work}} in=home
    # CHECK: submitted executable
    graphs.replay(queue, executable)

    # CHECK: replay executable
    # CHECK: {{launch.[a-z0-9_#]+|execute.unknown.work}} in=home
    # CHECK: submitted executable
    graphs.replay(queue, executable)
    queue.wait()
    graph.release()
    executable.release()

    # CHECK: data [1390, 1417, 1444, 1471] guards whole of=first
    t.print(first)

    # CHECK: data [2781, 2835, 2889, 2943] guards whole of=second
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
    queue.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
