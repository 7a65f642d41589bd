# Generated from templates/threads/submit.py.j2; edit that, then run `zelit generate`.
# CASE: threads/one-buffer/own-queues.py
# PARAMS: queues=own-queues
# REQUIRES: device-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels, threads

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S16 on adapter v2, make_queue is given an in-order immediate list.
    # CHECK: create first_list list in=home by=app
    first_list = home.immediate_list("first_list")
    first = home.make_queue(first_list, ownership="transfer", name="first")

    # CHECK: create second_list list in=home by=app
    second_list = home.immediate_list("second_list")
    second = home.make_queue(second_list, ownership="transfer", name="second")

    # CHECK: create third_list list in=home by=app
    third_list = home.immediate_list("third_list")
    third = home.make_queue(third_list, ownership="transfer", name="third")

    # CHECK: create fourth_list list in=home by=app
    fourth_list = home.immediate_list("fourth_list")
    fourth = home.make_queue(fourth_list, ownership="transfer", name="fourth")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory device in=home by=app
    memory = home.alloc_device("memory", range(1, 5))
    buffer = home.make_buffer(memory, ownership="transfer")

    # The additions commute, and one is lost if two launches overlap.
    # S32 a handle is used by one thread at a time.
    # A51 threads may wrap, submit and release at once, and each gets what it would alone.
    # CHECK: start threads count=4
    # CHECK-COUNT-20: launch affine in=home
    # CHECK-NOT: launch affine in=home
    # CHECK: joined threads
    def each_thread(thread, queue, shared=buffer):
        for _ in thread.rounds(5):
            handle = shared.copy(thread.name("handle"))
            queue.submit(kernels.affine, handle, 1, thread.number + 1)
            handle.release()
        queue.wait()

    threads.run(each_thread, [first, second, third, fourth])

    # CHECK: data [51, 52, 53, 54] guards whole of=buffer
    t.print(buffer)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free memory in=
    # CHECK: release buffer
    # S23 under transfer the runtime frees the allocation.
    # CHECK-DAG: free memory in=home by=runtime
    buffer.release()

    # S29 the application never destroys what it has transferred.
    # S05 a handle is transferred unless keep is stated, and the runtime then destroys it.
    # CHECK-DAG: destroy first_list in=home by=runtime
    first.release()

    # CHECK-DAG: destroy second_list in=home by=runtime
    second.release()

    # CHECK-DAG: destroy third_list in=home by=runtime
    third.release()

    # CHECK-DAG: destroy fourth_list in=home by=runtime
    fourth.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
