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
