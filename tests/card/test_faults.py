"""The faults that are planted beneath the driver. test_memory.py has free-not-returned."""

import pytest

pytestmark = pytest.mark.emulated


def test_kernel_skipped_spares_the_drivers_own_kernels(play):
    def scenario(r):
        assert r.run_affine() == [1, 2, 3, 4]
        memory = r.alloc("device", 1 << 16)
        r.fill(r.immediate(synchronous=True), memory, b"four", 1 << 16)
        assert r.fetch(memory, 4) == b"four"

    play(scenario, fault="kernel-skipped")


def test_write_past_end(play):
    def scenario(r):
        kernel, memory = r.kernel(r.module(r.spirv())), r.alloc(data=r.pack([1, 2, 3, 4]))
        r.launch(r.immediate(synchronous=True), kernel, r.affine_arguments(memory, 2, 10, 0), 2)
        assert r.read(memory, 16) == r.pack([10, 20, 30, 4])

    play(scenario, fault="write-past-end")


@pytest.mark.parametrize(
    ("fault", "result"), [("hang", "NOT_READY"), ("device-lost", "DEVICE_LOST")]
)
def test_a_kernel_that_never_ends(play, fault, result):
    def scenario(r, result):
        import os

        kernel, commands = r.kernel(r.module(r.spirv())), r.immediate()
        r.launch(commands, kernel, r.affine_arguments(r.alloc(), 4, 1, 1), 4)
        with r.refused(result):  # long enough for the driver to ask about a ban
            r.call("zeCommandListHostSynchronize", commands, 1_500_000_000)
        os._exit(0)  # the driver would wait for the kernel at exit

    play(scenario, result, fault=fault)


def test_peer_residency_is_refused_one_way_though_access_is_reported(play):
    def scenario(r):
        first, second = r.devices
        assert r.call("zeDeviceCanAccessPeer", first, second)
        near, far = (r.alloc("device", device=device) for device in r.devices)
        r.call("zeContextMakeMemoryResident", r.context, second, near, 16)
        with r.refused("OUT_OF_DEVICE_MEMORY"):
            r.call("zeContextMakeMemoryResident", r.context, first, far, 16)

    play(scenario, fault="peer-residency")
