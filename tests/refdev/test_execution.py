"""Queues, lists, events and fences. Work is held back with events, never with sleeps."""

import pytest


def test_an_immediate_list_is_asynchronous_in_order_and_holds_up_no_other(play):
    def scenario(r):
        memory, held, gate, done = r.alloc(), r.immediate(), r.event(), r.event()
        r.fill(held, memory, b"a", 2, waits=[gate])
        r.fill(held, memory, b"b", 1, signal=done)
        r.assert_pending(held)
        r.assert_pending(done, "zeEventHostSynchronize")
        assert r.fetch(memory, 2) == r.FRESH * 2
        r.call("zeCommandListAppendSignalEvent", r.immediate(r.devices[1]), gate)
        r.call("zeEventHostSynchronize", done, r.FOREVER - 1)
        assert r.read(memory, 2) == b"ba"

    play(scenario)


def test_a_synchronous_list_returns_when_the_work_is_done(play):
    def scenario(r):
        from threading import Timer

        memory, gate = r.alloc(), r.event()
        Timer(0.02, r.signal, [gate]).start()
        r.fill(r.immediate(synchronous=True), memory, b"x", 1, waits=[gate])
        assert r.read(memory, 1) == b"x"

    play(scenario)


def test_a_regular_list_runs_each_time_that_it_is_executed(play):
    def scenario(r):
        source, target, commands, queue = r.alloc(), r.alloc(), r.regular(), r.queue()
        gate, fence = r.event(), r.call("zeFenceCreate", queue, r.struct("ze_fence_desc_t"))
        r.copy(commands, target, source, 1, waits=[gate])
        r.call("zeCommandListAppendEventReset", commands, gate)
        with r.refused("INVALID_ARGUMENT"):
            r.call("zeCommandQueueExecuteCommandLists", queue, 1, [commands], fence)
        r.call("zeCommandListClose", commands)
        for letter in (b"a", b"b"):
            r.fill(r.immediate(synchronous=True), source, letter, 1)
            r.call("zeCommandQueueExecuteCommandLists", queue, 1, [commands], fence)
            r.assert_pending(fence, "zeFenceHostSynchronize")
            r.assert_pending(queue, "zeCommandQueueSynchronize")
            r.signal(gate)
            r.call("zeFenceHostSynchronize", fence, r.FOREVER)
            assert r.read(target, 1) == letter
            r.call("zeFenceReset", fence)
            with r.refused("NOT_READY"):
                r.call("zeFenceQueryStatus", fence)
        with r.refused("INVALID_ARGUMENT"):
            r.append("Barrier", commands)
        r.call("zeCommandListReset", commands)
        r.fill(commands, target, b"c", 1)
        r.call("zeCommandListClose", commands)
        r.call("zeCommandQueueExecuteCommandLists", r.queue(synchronous=True), 1, [commands], None)
        assert r.read(target, 1) == b"c"

    play(scenario, says=["is not closed", "is closed"])


def test_pending_work_survives_its_list_and_its_event(play):
    def scenario(r):
        memory, commands = r.alloc(), r.immediate()
        gate, dropped, done = r.event(), r.event(), r.event()
        r.fill(commands, memory, b"x", 1, waits=[gate], signal=dropped)
        r.append("Barrier", commands, signal=done)
        r.call("zeCommandListDestroy", commands)
        r.call("zeEventDestroy", dropped)
        r.signal(gate)
        r.call("zeDeviceSynchronize", r.device)
        r.call("zeEventQueryStatus", done)
        assert r.read(memory, 1) == b"x"

    play(scenario)


@pytest.mark.parametrize("source", ["zex", "core", "pool"])
def test_a_wait_on_a_counter_based_event_binds_when_it_is_appended(play, source):
    def scenario(r, source):
        event, first_gate, second_gate = r.counter_event(source), r.event(), r.event()
        first, second, early, late = (r.immediate() for _ in range(4))
        r.call("zeEventQueryStatus", event)  # it starts out complete
        r.append("Barrier", first, waits=[first_gate], signal=event)
        r.append("Barrier", early, waits=[event])
        r.append("Barrier", second, waits=[second_gate], signal=event)
        r.append("Barrier", late, waits=[event])
        r.assert_pending(early)
        r.signal(first_gate)
        r.finish(early)
        r.assert_pending(late)
        r.assert_pending(event, "zeEventHostSynchronize")
        r.signal(second_gate)
        r.append("Barrier", late, waits=[event], signal=event)
        r.finish(late)

    play(scenario, source)


def test_each_run_of_a_list_renews_its_counter_based_events(play):
    def scenario(r):
        event, gate, recorded, runner = r.counter_event(), r.event(), r.regular(), r.immediate()
        r.append("Barrier", recorded, waits=[gate], signal=event)
        r.call("zeCommandListClose", recorded)
        for _ in range(2):
            done = r.event()
            r.call(
                "zeCommandListImmediateAppendCommandListsExp", runner, 1, [recorded], done, 0, []
            )
            r.assert_pending(event, "zeEventHostSynchronize")
            r.assert_pending(done, "zeEventHostSynchronize")
            r.signal(gate)
            r.call("zeEventHostSynchronize", done, r.FOREVER)
            r.call("zeEventQueryStatus", event)
            r.call("zeEventHostReset", gate)

    play(scenario)


def test_what_a_counter_based_event_refuses(play):
    def scenario(r):
        event = r.counter_event()
        for name in ("zeEventHostSignal", "zeEventHostReset"):
            with r.refused("INVALID_ARGUMENT"):
                r.call(name, event)
        with r.refused("INVALID_ARGUMENT"):
            r.append("Barrier", r.immediate(in_order=False), signal=event)

    play(scenario, says=["can't be reset", "can't be reset", "in-order"])


def test_timestamps_follow_the_order_of_the_work(play):
    def scenario(r):
        commands, gate, done, memory = r.immediate(), r.event(), r.event(), r.alloc(size=64)
        times = r.struct("ze_kernel_timestamp_result_t")
        r.fill(commands, memory, b"x", 64, waits=[gate], signal=done)
        r.append("WriteGlobalTimestamp", commands, memory)
        r.append("QueryKernelTimestamps", commands, 1, [done], memory, [32])
        with r.refused("NOT_READY"):
            r.call("zeEventQueryKernelTimestamp", done, times)
        _, before = r.call("zeDeviceGetGlobalTimestamps", r.device)
        r.signal(gate)
        r.finish(commands)
        r.call("zeEventQueryKernelTimestamp", done, times)
        written = int.from_bytes(r.read(memory, 8), "little")
        _, after = r.call("zeDeviceGetGlobalTimestamps", r.device)
        assert before <= times.context.kernelStart <= times.context.kernelEnd <= written <= after
        assert r.read(memory + 32, 32) == bytes(times)

    play(scenario)


def test_a_process_can_exit_with_work_running_and_waiting(play):
    def scenario(r):
        count, commands = 2**20, r.immediate()
        kernel, memory = r.kernel(r.module(r.spirv())), r.alloc("device", 4 * count)
        r.append("Barrier", r.immediate(), waits=[r.event()])
        for _ in range(200):
            r.launch(commands, kernel, r.affine_arguments(memory, count, 3, 1), count)

    play(scenario)


def test_threads_share_the_driver(play):
    def scenario(r):
        from concurrent.futures import ThreadPoolExecutor

        def work(number):
            device = r.devices[number % 2]
            kernel, commands = r.kernel(r.module(r.spirv())), r.immediate(device)
            for step in range(20):
                memory, copy, done = r.alloc("device", device=device), r.alloc(), r.event()
                r.fill(commands, memory, r.pack([number]), 16)
                r.launch(commands, kernel, r.affine_arguments(memory, 4, 100, step), 4)
                r.copy(commands, copy, memory, 16, signal=done)
                r.free(memory, "DEFER" if step % 2 else "BLOCKING")
                r.call("zeEventHostSynchronize", done, r.FOREVER)
                assert r.read(copy, 16) == r.pack([100 * number + step] * 4)
                r.free(copy)
                r.call("zeEventDestroy", done)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))

    play(scenario)
