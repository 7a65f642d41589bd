# Generated from templates/graphs/outlives-kernel.py.j2; edit that, then run `zelit generate`.
# CASE: graphs/outlives/graph-transfer-kernel.py
# PARAMS:
# REQUIRES: device-usm, graphs, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, graphs, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S18 make_kernel_bundle makes an executable bundle of a linked module.
    # CHECK: create code module in=home by=app
    code = home.module("code", kernels.affine)

    # S20 make_kernel wraps a kernel of its bundle's module, and under transfer destroys it.
    # CHECK: create function kernel in=home by=app
    function = code.kernel("function")
    bundle = home.make_bundle(code, ownership="transfer")
    kernel = bundle.make_kernel(function, ownership="transfer")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 5))
    buffer = home.make_buffer(memory, ownership="transfer")

    # E23 a buffer outlives the graphs that use it, and has no host accessor until they are gone.
    # E20 recording and finalizing take each command once, and run none.
    # CHECK: record graph
    # CHECK-NOT: capture function
    # CHECK-NOT: launch function
    # CHECK: recorded graph
    with graphs.record(home) as graph:
        home.submit(kernel, buffer, 3, 100)

    # From here on only the graphs hold the kernel and its module.
    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy function in=
    # CHECK-NOT: destroy code in=
    # CHECK: released kernel
    kernel.release()

    # CHECK-NOT: destroy code in=
    # CHECK: released bundle
    bundle.release()

    # Z11 nothing is destroyed while work refers to it, and a context goes after what is in it.
    # CHECK-NOT: destroy code in=
    # E20 recording and finalizing take each command once, and run none.
    # CHECK: finalize graph as=executable
    # E23 a buffer outlives the graphs that use it, and has no host accessor until they are gone.
    # E20 recording and finalizing take each command once, and run none.
    # CHECK: capture function in=home
    # CHECK-NOT: capture function
    # CHECK-NOT: launch function
    # CHECK: finalized executable
    executable = graph.finalize()
    graph.release()

    # E22 an executable graph works after its modifiable graph and its queue are gone.
    # CHECK: replay executable
    # CHECK: {{launch.[a-z0-9_#]+|execute.unknown.work}} in=home
    # CHECK: submitted executable
    graphs.replay(home, executable)
    home.wait()

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy function in=
    # CHECK-NOT: destroy code in=
    # CHECK: release executable
    # S29 the application never destroys what it has transferred.
    # S20 make_kernel wraps a kernel of its bundle's module, and under transfer destroys it.
    # CHECK-DAG: destroy function in=home by=runtime
    # S19 under transfer the runtime destroys the module.
    # CHECK-DAG: destroy code in=home by=runtime
    executable.release()

    # E22 an executable graph works after its modifiable graph and its queue are gone.
    # CHECK-DAG: data [103, 106, 109, 112] guards whole of=buffer
    t.print(buffer)

    # S23 under transfer the runtime frees the allocation.
    # CHECK-DAG: free memory in=home by=runtime
    buffer.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
