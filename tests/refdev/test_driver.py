"""Presets, dispatch and handles."""

import shutil

import pytest


def describe(r):
    version = r.filled("zeDriverGetProperties", "ze_driver_properties_t", r.driver).driverVersion
    print(f"{version >> 24}.{version >> 16 & 0xFF}.{version & 0xFFFF}")
    for device in r.devices:
        found = r.filled("zeDeviceGetProperties", "ze_device_properties_t", device)
        assert found.type == r.constant("ZE_DEVICE_TYPE_GPU")
        integrated = found.flags & r.constant("ZE_DEVICE_PROPERTY_FLAG_INTEGRATED")
        assert bool(integrated) == (b"integrated" in found.name)
        print(found.name.decode())


@pytest.mark.parametrize(
    ("preset", "count"), [("discrete", 2), ("integrated", 1), ("battlemage", 2)]
)
def test_presets(play, preset, count):
    version, *names = play(describe, device=f"reference:{preset}").stdout.splitlines()
    assert names == [f"zelit reference device {n} ({preset})" for n in range(count)]
    launches_with_arguments = tuple(map(int, version.split("."))) >= (1, 14, 36035)
    assert launches_with_arguments == (preset != "integrated")


@pytest.mark.parametrize(("preset", "peers"), [("battlemage", True), ("no-peers", False)])
def test_peer_access(play, preset, peers):
    def scenario(r, peers):
        for device in r.devices:
            for other in r.devices:
                expected = peers or other == device
                link = r.struct("ze_device_p2p_properties_t")
                r.call("zeDeviceGetP2PProperties", device, other, link)
                assert r.call("zeDeviceCanAccessPeer", device, other) == link.flags == expected

    play(scenario, peers, device=f"reference:{preset}")


def test_an_unknown_preset_is_named_with_the_known_ones(play):
    says = ["'huge', which is not one of: discrete, integrated"]
    result = play(describe, env={"ZELIT_REFDEV_PRESET": "huge"}, status=1, says=says)
    assert "ZE_RESULT_ERROR_UNINITIALIZED" in result.stderr


@pytest.mark.parametrize(
    ("mask", "shown"), [("1", "1"), ("0.0", "0"), ("1,0", "01"), ("7, 1,x", "1"), ("", "01")]
)
def test_affinity_mask(play, mask, shown):
    names = play(describe, env={"ZE_AFFINITY_MASK": mask}).stdout.splitlines()[1:]
    assert names == [f"zelit reference device {n} (discrete)" for n in shown]


def test_a_mask_that_hides_every_device(play):
    play(describe, env={"ZE_AFFINITY_MASK": "10"}, status=1, says=["hides every device"])


def test_a_missing_call_says_its_name_and_a_failed_look_up_does_not(play):
    def scenario(r):
        import ctypes

        with r.refused("INVALID_ARGUMENT"):
            r.call("zeDriverGetExtensionFunctionAddress", r.driver, "zexNoSuchFunction")
        handles = ctypes.c_void_p(r.context), ctypes.c_void_p(r.device)
        result = ctypes.CDLL("libze_loader.so.1").zeContextSystemBarrier(*handles)
        assert result == r.constant("ZE_RESULT_ERROR_UNSUPPORTED_FEATURE")

    result = play(scenario, says=["missing call"])
    assert result.stderr == "zelit-refdev: missing call zeContextSystemBarrier\n"


def test_tables_are_filled_only_as_far_as_the_loaders_version(play):
    def scenario(r):
        import ctypes
        import os

        from zelit.ze.abi import ABI

        library = ctypes.CDLL(os.environ["ZE_ENABLE_ALT_DRIVERS"])
        for (api, name), slots in ABI.tables.items():
            for minor in range(30):
                table = (ctypes.c_void_p * (len(slots) + 4))()
                assert library[f"{api}Get{name}ProcAddrTable"](1 << 16 | minor, table) == 0
                expected = [slot.since <= (1, minor) for slot in slots] + [False] * 4
                assert [bool(slot) for slot in table] == expected, (api, name, minor)

    play(scenario)


@pytest.mark.parametrize("intercept", ["0", "1"])
def test_a_destroyed_object_is_gone(play, intercept):
    def scenario(r):
        module, queue = r.module(r.spirv()), r.queue()
        pool_desc = r.struct("ze_event_pool_desc_t", count=1)
        objects = {
            "Kernel": r.kernel(module),
            "Module": module,
            "Fence": r.call("zeFenceCreate", queue, r.struct("ze_fence_desc_t")),
            "CommandQueue": queue,
            "CommandList": r.immediate(),
            "Event": r.event(),
            "EventPool": r.call("zeEventPoolCreate", r.context, pool_desc, 0, None),
            "Context": r.context,
        }
        for kind, handle in objects.items():
            r.call(f"ze{kind}Destroy", handle)
            with r.refused("INVALID_ARGUMENT"):
                r.call(f"ze{kind}Destroy", handle)
        with r.refused("INVALID_ARGUMENT"):
            r.alloc()
        with r.refused("INVALID_ARGUMENT"):
            r.signal(r.device)

    play(scenario, says=["is not a live"] * 10, env={"ZE_ENABLE_LOADER_INTERCEPT": intercept})


def test_handles_are_reused_but_not_at_once(play):
    def scenario(r):
        handles = []
        for _ in range(100):
            handles.append(r.new_context())
            r.call("zeContextDestroy", handles[-1])
        assert len(set(handles[:10])) == 10
        assert len(set(handles)) < 50

    play(scenario)


def test_the_default_context_is_one_and_lasts(play):
    def scenario(r):
        r.context = r.call("zeDriverGetDefaultContext", r.driver)
        assert r.context == r.call("zerGetDefaultContext")
        with r.refused("INVALID_ARGUMENT"):
            r.call("zeContextDestroy", r.context)
        assert r.alloc()

    play(scenario, says=["belongs to the driver"])


def test_beside_a_second_driver_handles_reach_extension_functions_unwrapped(
    play, environment, tmp_path
):
    def scenario(r):
        assert len(r.list("zeDriverGet")) == 2
        commands, event = r.immediate(), r.counter_event("zex")
        r.append("Barrier", commands, signal=event)
        r.call("zeEventHostSynchronize", event, r.FOREVER)
        assert r.run_affine() == [12, 22, 32, 42]

    first = environment().variables["ZE_ENABLE_ALT_DRIVERS"]
    second = shutil.copy(first, tmp_path / "libsecond.so")
    play(scenario, env={"ZE_ENABLE_ALT_DRIVERS": f"{first},{second}"})


@pytest.mark.stacks
def test_the_oldest_catalogued_loader(play):
    def scenario(r):
        assert r.run_affine("device") == [12, 22, 32, 42]

    play(scenario, loader="1.21.1")
