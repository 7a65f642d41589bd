"""What each planted fault does to raw Level Zero, and what it leaves alone."""

import pytest


@pytest.mark.parametrize(("fault", "result"), [("hang", "NOT_READY"), ("device-lost", "LOST")])
def test_a_launch_is_struck_and_a_copy_before_it_is_not(play, fault, result):
    def scenario(r, result, patience):
        memory, commands = r.alloc("device", data=bytes(16)), r.immediate()
        r.launch(commands, r.kernel(r.module(r.spirv())), r.affine_arguments(memory, 4, 1, 1), 4)
        with r.refused(result):
            r.call("zeCommandListHostSynchronize", commands, patience)

    play(scenario, result, 10**8 if fault == "hang" else 2**64 - 1, fault=fault)


def test_peer_residency(play):
    def scenario(r):
        home, peer = r.devices
        memory = r.alloc("device")
        assert r.call("zeDeviceCanAccessPeer", peer, home)
        r.call("zeContextMakeMemoryResident", r.context, home, memory, 16)
        r.call("zeContextMakeMemoryResident", r.context, peer, r.alloc("host"), 16)
        with r.refused("OUT_OF_DEVICE_MEMORY"):
            r.call("zeContextMakeMemoryResident", r.context, peer, memory, 16)

    play(scenario, fault="peer-residency")


@pytest.mark.parametrize("fault", ["peer-copy-corrupt", "peer-copy-refused"])
def test_only_a_copy_between_devices_is_struck(play, fault):
    def scenario(r, fault):
        source, near = r.alloc("device", data=b"abcd"), r.alloc("device")
        far, commands = r.alloc("device", device=r.devices[1]), r.immediate(synchronous=True)
        r.copy(commands, near, source, 4)
        assert r.fetch(near, 4) == b"abcd"
        if fault == "peer-copy-refused":
            with r.refused("OUT_OF_DEVICE_MEMORY"):
                r.copy(commands, far, source, 4)
        else:
            r.copy(commands, far, source, 4)
            assert r.fetch(far, 5) == bytes(255 - byte for byte in b"abcd") + r.FRESH
        r.copy(commands, far, r.fetch(source, 4), 4)
        assert r.fetch(far, 4) == b"abcd"

    play(scenario, fault, fault=fault)


def test_write_past_end(play):
    def scenario(r):
        memory, commands = r.alloc("shared", 64, data=bytes(64)), r.immediate(synchronous=True)
        kernel = r.kernel(r.module(r.spirv()))
        r.call("zeKernelSetGroupSize", kernel, 12, 1, 1)
        r.launch(commands, kernel, r.affine_arguments(memory, 16, 1, 7), 1)
        assert r.read(memory, 64) == r.pack([7] * 13 + [0] * 3)

    play(scenario, fault="write-past-end")


def test_stale_migration_strikes_only_what_a_kernel_wrote_last(play):
    def scenario(r):
        memory, commands = r.alloc("shared", data=r.pack([1, 2])), r.immediate(synchronous=True)
        r.launch(commands, r.kernel(r.module(r.spirv())), r.affine_arguments(memory, 2, 10, 0), 2)
        assert r.fetch(memory, 8) == r.pack([1, 2])
        assert r.read(memory, 8) == r.pack([10, 20])
        r.copy(commands, memory, r.pack([5]), 4)
        assert r.fetch(memory, 8) == r.pack([5, 2])

    play(scenario, fault="stale-migration")


def test_held_work_signals_early_and_still_runs(play):
    def scenario(r):
        memory, commands = r.alloc(), r.immediate()
        gate, first, second = r.event(), r.event(), r.counter_event()
        r.fill(commands, memory, b"a", 1, signal=first, waits=[gate])
        r.fill(commands, memory + 1, b"b", 1, signal=second)
        r.call("zeEventQueryStatus", first)
        r.call("zeEventQueryStatus", second)
        assert r.read(memory, 2) == r.FRESH * 2
        r.signal(gate)
        r.finish(commands)
        assert r.read(memory, 2) == b"ab"

    play(scenario, fault="event-signals-early")


@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_bad_timestamps_survive_the_adapters_correction(play, adapter):
    def scenario(r):
        import dpctl.memory

        queue = dpctl.SyclQueue(property="enable_profiling")
        source, target = (dpctl.memory.MemoryUSMDevice(16, queue=queue) for _ in range(2))
        event = queue.memcpy_async(target, source, 16)
        event.wait()
        assert event.profiling_info_start < event.profiling_info_submit
        assert event.profiling_info_end - event.profiling_info_start > 10**18

    play(scenario, fault="bad-timestamps", adapter=adapter)
