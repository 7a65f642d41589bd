# Generated from templates/explored/graph.py.j2; edit that, then run `zelit generate`.
# CASE: explored/graph/two-writes.py
# PARAMS: variant=two-writes
# REQUIRES: device-usm, graphs, trace-values, repeated
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, graphs, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 5))
    buffer = home.make_buffer(memory, ownership="transfer")

    # The queue is not in order, so only the accessors say which write comes last.
    # E23 a buffer outlives the graphs that use it, and has no host accessor until they are gone.
    # E20 recording and finalizing take each command once, and run none.
    # CHECK: record graph
    # CHECK-NOT: capture fill
    # CHECK-NOT: launch fill
    # CHECK: recorded graph
    with graphs.record(home) as graph:
        home.submit(kernels.fill, buffer, 10, 1)
        home.submit(kernels.fill, buffer, 20, 1)

    # CHECK: finalize graph as=executable
    # E23 a buffer outlives the graphs that use it, and has no host accessor until they are gone.
    # E20 recording and finalizing take each command once, and run none.
    # CHECK-COUNT-2: capture fill in=home
    # CHECK-NOT: capture fill
    # CHECK-NOT: launch fill
    # CHECK: finalized executable
    executable = graph.finalize()

    # E21 each replay runs every command once, in its order, on the data as it is then.
    # CHECK: replay executable
    # CHECK: {{launch.[a-z0-9_#]+|execute.unknown.work}} in=home
    # CHECK: submitted executable
    graphs.replay(home, executable)
    home.wait()
    executable.release()
    graph.release()

    # CHECK: data [20, 21, 22, 23] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    # S23 under transfer the runtime frees the allocation.
    # CHECK: free memory in=home by=runtime
    buffer.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
