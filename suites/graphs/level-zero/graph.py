# Generated from templates/graphs/raw.py.j2; edit that, then run `zelit generate`.
# CASE: graphs/level-zero/graph.py
# PARAMS: scenario=graph
# REQUIRES: device-usm, graph-capture, host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case(sycl=False) as t:
    # A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
    # CHECK: create home context by=app
    home = t.context("home")

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: alloc first device in=home by=app
    first = home.alloc_device("first", range(1, 5))

    # CHECK: alloc second host in=home by=app
    second = home.alloc_host("second", range(50, 54))

    # Z41 a capture runs nothing, and each append of an executable graph runs all of it.
    # CHECK: record graph
    # CHECK-COUNT-2: capture affine in=home
    # CHECK-NOT: capture affine
    # CHECK-NOT: launch affine
    # CHECK: recorded graph
    with home.record_graph("graph") as graph:
        graph.launch(kernels.affine, first, 3, 100)
        graph.copy(first, second)
        graph.launch(kernels.affine, second, 2, 1)

    # CHECK: finalize graph as=executable
    # CHECK-NOT: capture affine
    # CHECK-NOT: launch affine
    # CHECK: finalized executable
    executable = graph.finalize()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [50, 51, 52, 53] guards whole of=second
    t.print(second)

    # Z41 a capture runs nothing, and each append of an executable graph runs all of it.
    # CHECK: finalize graph as=other
    # CHECK-NOT: capture affine
    # CHECK-NOT: launch affine
    # CHECK: finalized other
    other = graph.finalize("other")

    # CHECK: replay executable
    # CHECK-COUNT-2: launch affine in=home on=device0
    # CHECK-NOT: launch affine
    # CHECK: submitted executable
    done1 = home.replay(executable)
    done1.wait()

    # CHECK: replay other
    # CHECK-COUNT-2: launch affine in=home on=device0
    # CHECK-NOT: launch affine
    # CHECK: submitted other
    done2 = home.replay(other)
    done2.wait()

    # CHECK: replay executable
    # CHECK-COUNT-2: launch affine in=home on=device0
    # CHECK-NOT: launch affine
    # CHECK: submitted executable
    done3 = home.replay(executable)
    done3.wait()

    # CHECK: data [2655, 2709, 2763, 2817] guards whole of=second
    t.print(second)

    # A01 every allocation is freed exactly once, in its own context, and nothing else is.
    # CHECK: free first in=home by=app
    first.free()

    # CHECK: free second in=home by=app
    second.free()

    # S19 under transfer the runtime destroys the module.
    # CHECK-NOT: destroy graph in=
    # Z41 a capture runs nothing, and each append of an executable graph runs all of it.
    # CHECK: destroy executable in=home by=app
    executable.destroy()

    # S19 under transfer the runtime destroys the module.
    # CHECK-NOT: destroy graph in=
    # Z41 a capture runs nothing, and each append of an executable graph runs all of it.
    # CHECK: destroy other in=home by=app
    other.destroy()

    # CHECK: destroy graph in=home by=app
    graph.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: process without libsycl
# CHECK: end of trace: 0 findings
