"""The `tiled` preset: its hierarchies and its memory."""

import pytest

TILED = {"device": "reference:tiled"}


def describe(r):
    """Each listed device, as ROOT>DEVICE(SUB-DEVICES)."""

    def spell(device):
        properties = r.filled("zeDeviceGetProperties", "ze_device_properties_t", device)
        is_sub_device = properties.flags & r.constant("ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE")
        assert bool(is_sub_device) == bool(r.call("zeDeviceGetRootDevice", device))
        return properties.name.decode().split()[3]

    for device in r.devices:
        root, parts = (
            r.call("zeDeviceGetRootDevice", device),
            r.list("zeDeviceGetSubDevices", device),
        )
        above = f"{spell(root)}>" if root else ""
        print(above + spell(device) + (f"({','.join(map(spell, parts))})" if parts else ""))


@pytest.mark.parametrize(
    ("hierarchy", "mask", "expected"),
    [
        ("", "", "0(0.0,0.1) 1(1.0,1.1)"),
        ("COMPOSITE", "0.1,1", "0.1 1(1.0,1.1)"),
        ("COMPOSITE", "1.0,1.1,0.2", "1(1.0,1.1)"),
        ("FLAT", "", "0.0 0.1 1.0 1.1"),
        ("FLAT", "0.1,2", "1.0"),
        ("COMBINED", "0,1,3", "0>0.0 0>0.1 1.1"),
    ],
)
def test_hierarchy_and_mask(play, hierarchy, mask, expected):
    env = {"ZE_FLAT_DEVICE_HIERARCHY": hierarchy, "ZE_AFFINITY_MASK": mask}
    assert play(describe, env=env, **TILED).stdout.split() == expected.split()


def test_an_unknown_hierarchy(play):
    env = {"ZE_FLAT_DEVICE_HIERARCHY": "flat"}
    play(describe, env=env, status=1, says=["not one of: COMPOSITE, FLAT, COMBINED"], **TILED)


def test_each_tile_has_a_memory_module_and_a_card_spreads_its_memory(play):
    def scenario(r):
        r.call("zesInit", 0)
        [driver] = r.list("zesDriverGet")
        tile = r.list("zeDeviceGetSubDevices", r.device)[1]
        uuid = r.filled("zeDeviceGetProperties", "ze_device_properties_t", tile).uuid
        found = r.call("zesDriverGetDeviceByUuidExp", driver, r.struct("zes_uuid_t", id=uuid.id))
        assert found == (r.device, True, 1)
        r.alloc("device", 8192, data=b"on the card")
        r.alloc("device", 100, device=tile, data=b"on the tile")
        used = {}
        for module in r.list("zesDeviceEnumMemoryModules", r.device):
            properties = r.filled("zesMemoryGetProperties", "zes_mem_properties_t", module)
            state = r.filled("zesMemoryGetState", "zes_mem_state_t", module)
            used[properties.subdeviceId] = state.size - state.free
        assert used == {0: 4096, 1: 4196}

    play(scenario, **TILED)
