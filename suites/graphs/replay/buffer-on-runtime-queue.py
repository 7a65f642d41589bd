# Generated from templates/graphs/replay.py.j2; edit that, then run `zelit generate`.
# CASE: graphs/replay/buffer-on-runtime-queue.py
# PARAMS: memory=buffer queue=runtime-queue
# REQUIRES: device-usm, graphs, shared-usm, v2 || reference, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, graphs, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")
    queue = home.new_queue()

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 5))

    # CHECK: alloc spare shared in=home by=app
    spare = home.alloc_shared("spare", range(50, 54))
    first = home.make_buffer(memory, ownership="transfer", name="first")
    second = home.make_buffer(spare, ownership="keep", name="second")

    # No two of these commute, and each replay changes the data again.
    # E23 a buffer outlives the graphs that use it, and has no host accessor until they are gone.
    # E20 recording and finalizing take each command once, and run none.
    # CHECK: record graph
    # CHECK-NOT: capture {{affine|copy}}
    # CHECK-NOT: launch {{affine|copy}}
    # CHECK: recorded graph
    with graphs.record(queue) as graph:
        queue.submit(kernels.affine, first, 3, 100)
        queue.submit(kernels.copy, first, second)
        queue.submit(kernels.affine, second, 2, 1)

    # CHECK: finalize graph as=executable
    # E23 a buffer outlives the graphs that use it, and has no host accessor until they are gone.
    # E20 recording and finalizing take each command once, and run none.
    # CHECK-COUNT-3: capture {{affine|copy}} in=home
    # CHECK-NOT: capture {{affine|copy}}
    # CHECK-NOT: launch {{affine|copy}}
    # CHECK: finalized executable
    executable = graph.finalize()

    # E21 each replay runs every command once, in its order, on the data as it is then.
    # CHECK: replay executable
    # CHECK: {{launch.[a-z0-9_#]+|execute.unknown.work}} in=home
    # CHECK: submitted executable
    graphs.replay(queue, executable)
    queue.wait()

    # The queue takes ordinary work again, and the graph goes on from its result.
    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    queue.run(kernels.affine, first, 1, 7)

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

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release first
    first.release()

    # CHECK-NOT: free spare in=
    # CHECK: release second
    second.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free spare in=home by=app
    spare.free()
    queue.release()

# S23 under transfer the runtime frees the allocation.
# CHECK: account memory freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
