"""Free memory, and the runtime's start on a device for which it calls zesInit."""

import pytest


def free_memory_falls_by(r, expected, after_free=0):
    r.call("zesInit", 0)
    [driver] = r.list("zesDriverGet")
    core = r.filled("zeDeviceGetProperties", "ze_device_properties_t", r.devices[-1])
    device, on_subdevice, _ = r.call(
        "zesDriverGetDeviceByUuidExp", driver, r.struct("zes_uuid_t", id=core.uuid.id)
    )
    assert (device, on_subdevice) == (r.list("zesDeviceGet", driver)[-1], False)
    with r.refused("INVALID_ARGUMENT"):
        r.call("zesDriverGetDeviceByUuidExp", driver, r.struct("zes_uuid_t"))
    [module] = r.list("zesDeviceEnumMemoryModules", device)
    total = r.filled("zesMemoryGetProperties", "zes_mem_properties_t", module).physicalSize

    def used():
        return total - r.filled("zesMemoryGetState", "zes_mem_state_t", module).free

    memory = r.alloc("device", 4096, device=r.devices[-1])
    assert used() == 0
    r.call("zeContextMakeMemoryResident", r.context, r.devices[-1], memory, 4096)
    assert used() == expected
    r.free(memory)
    assert used() == after_free
    memory = r.alloc("shared", 4096, device=r.devices[-1], data=b"used, so resident")
    assert used() == after_free + expected


@pytest.mark.parametrize("preset", ["battlemage", "integrated"])
def test_free_memory_follows_residency(play, preset):
    play(free_memory_falls_by, 4096, device=f"reference:{preset}")


def test_free_memory_constant(play):
    play(free_memory_falls_by, 0, fault="free-memory-constant")


def test_free_not_returned(play):
    play(free_memory_falls_by, 4096, 4096, fault="free-not-returned")


def test_no_memory_modules(play):
    def scenario(r):
        r.call("zesInit", 0)
        [driver] = r.list("zesDriverGet")
        devices = r.list("zesDeviceGet", driver)
        assert [r.list("zesDeviceEnumMemoryModules", device) for device in devices] == [[], []]

    play(scenario, fault="no-memory-modules")


@pytest.mark.parametrize(("preset", "on_v2"), [("battlemage", True), ("discrete", False)])
def test_the_runtime_picks_its_adapter_by_the_ip_version(on_stack, preset, on_v2):
    source = "import dpctl; print(dpctl.get_platforms()[0].name)"
    result = on_stack(source, device=f"reference:{preset}", adapter="default")
    assert (result.stdout.strip().endswith("V2"), result.stderr) == (on_v2, "")
