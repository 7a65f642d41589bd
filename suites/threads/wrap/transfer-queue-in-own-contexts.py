# Generated from templates/threads/wrap.py.j2; edit that, then run `zelit generate`.
# CASE: threads/wrap/transfer-queue-in-own-contexts.py
# PARAMS: wraps=queue ownership=transfer contexts=own-contexts
# REQUIRES: device-usm, v2 || reference || repeated, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, threads

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create first context by=app
    first = t.context("first")

    # CHECK: create second context by=app
    second = t.context("second")

    # CHECK: create third context by=app
    third = t.context("third")

    # CHECK: create fourth context by=app
    fourth = t.context("fourth")

    # S32 a handle is used by one thread at a time.
    # A51 threads may wrap, submit and release at once, and each gets what it would alone.
    # CHECK: start threads count=4
    # CHECK-COUNT-12: launch affine
    # CHECK-NOT: launch affine
    # CHECK: joined threads
    # CHECK: data [5, 32, 59, 86, 113, 140, 167, 194, 221, 248, 275, 302] guards whole of=thread0
    # CHECK: data [2705, 2732, 2759, 2786, 2813, 2840, 2867, 2894, 2921, 2948, 2975, 3002] guards whole of=thread1
    # CHECK: data [5405, 5432, 5459, 5486, 5513, 5540, 5567, 5594, 5621, 5648, 5675, 5702] guards whole of=thread2
    # CHECK: data [8105, 8132, 8159, 8186, 8213, 8240, 8267, 8294, 8321, 8348, 8375, 8402] guards whole of=thread3
    def each_thread(thread, context):
        values = range(100 * thread.number, 100 * thread.number + 12)
        for turn in thread.rounds(3):
            memory = context.alloc_device(thread.name("memory"), values)
            commands = context.immediate_list(thread.name("commands"))
            queue = context.make_queue(commands, ownership="transfer", name=thread.name("queue"))
            queue.run(kernels.affine, memory, 3, turn)
            values = thread.read(memory)
            queue.release()
            memory.free()

    threads.run(each_thread, [first, second, third, fourth])

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
