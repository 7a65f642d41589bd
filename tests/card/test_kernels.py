"""Kernels, through Intel's driver and its compiler."""

from concurrent.futures import ThreadPoolExecutor

import pytest

pytestmark = pytest.mark.emulated


def computes(r):
    for kind in ("host", "device", "shared"):
        assert r.run_affine(kind) == [12, 22, 32, 42]


@pytest.mark.parametrize(
    ("preset", "pci_id", "count"),
    [("battlemage", 0xE20B, 2), ("b70", 0xE223, 2), ("lunar-lake", 0x64A0, 1)],
)
def test_each_model_computes(play, preset, pci_id, count):
    def scenario(r, pci_id, count):
        found = [r.filled("zeDeviceGetProperties", "ze_device_properties_t", d) for d in r.devices]
        assert [each.deviceId for each in found] == [pci_id] * count
        r.device = r.devices[-1]
        for kind in ("host", "device", "shared"):
            assert r.run_affine(kind) == [12, 22, 32, 42]

    play(scenario, pci_id, count, preset=preset)


def test_the_affinity_mask_is_the_drivers(play):
    def scenario(r):
        [device] = r.devices
        pci = r.filled("zeDevicePciGetPropertiesExt", "ze_pci_ext_properties_t", device)
        assert pci.address.bus == 0xE2

    play(scenario, env={"ZE_AFFINITY_MASK": "1"})


def test_a_kernel_is_found_without_the_compilers_cache(play):
    def scenario(r):
        native = r.ze.bytes("zeModuleGetNativeBinary", r.module(r.spirv()))
        r.spirv = lambda: native
        assert r.run_affine(format=1) == [12, 22, 32, 42]

    play(scenario, env={"NEO_CACHE_PERSISTENT": "0"})


def test_pointers_in_a_struct_and_in_memory(play, kernels):
    def scenario(r, binary):
        kernel = r.kernel(r.module(binary), "follow")
        r.call("zeKernelSetIndirectAccess", kernel, 7)
        for kinds in [("device", "host"), ("host", "shared"), ("shared", "device")]:
            first, second = (r.alloc(kind, data=r.pack([20])) for kind in kinds)
            table = r.alloc("device", data=r.pack([second], "Q"))
            r.run(kernel, r.pack([0, first], "Q"), table)
            assert (r.fetch(second, 4), r.fetch(table, 8)) == (r.pack([40]), r.pack([first], "Q"))

    play(scenario, kernels)


def test_local_memory_and_barriers(play, kernels):
    def scenario(r, binary):
        kernel, commands = r.kernel(r.module(binary), "reverse"), r.immediate(synchronous=True)
        for size in (3, 64, 1024):
            data = r.alloc("device", 8 * size, data=r.pack(range(2 * size)))
            r.call("zeKernelSetGroupSize", kernel, size, 1, 1)
            for index in (1, 2):
                r.call("zeKernelSetArgumentValue", kernel, index, 4 * size, None)
            r.launch(commands, kernel, [r.pack([data], "Q")], 2)
            expected = [*reversed(range(size)), *reversed(range(size, 2 * size))]
            assert r.fetch(data, 8 * size) == r.pack(expected)

    play(scenario, kernels)


def test_specialization_constants(play, kernels):
    def scenario(r, binary):
        out = r.alloc()
        for given, expected in [({}, [70, 90]), ({7: 1}, [1, 90]), ({9: 3 << 32, 7: 2}, [2, 3])]:
            constants = r.struct(
                "ze_module_constants_t",
                numConstants=len(given),
                pConstantIds=[*given],
                pConstantValues=[r.pack([value], "Q") for value in given.values()],
            )
            r.run(r.kernel(r.module(binary, pConstants=constants), "constants"), out)
            assert r.read(out, 8) == r.pack(expected), given

    play(scenario, kernels)


@pytest.mark.parametrize("target", ["far past the end", "ordinary host memory", "null"])
def test_a_stray_store_is_a_page_fault_that_loses_the_device(play, kernels, target):
    def scenario(r, binary, target):
        import ctypes

        ordinary = ctypes.create_string_buffer(4)
        table = {"far past the end": (r.alloc("device"), 1 << 34), "null": (0, 1)}
        kernel, commands = r.kernel(r.module(binary), "poke"), r.immediate()
        arguments = table.get(target, (ctypes.addressof(ordinary), 0))
        r.launch(commands, kernel, [r.pack([each], "Q") for each in arguments], 1)
        with r.refused("DEVICE_LOST"):
            r.finish(commands)
        assert ordinary.raw == bytes(4)

    play(scenario, kernels, target, says=["page fault: kernel poke wrote to 0x"])


def test_timestamps_lie_between_the_clocks_readings(play):
    def scenario(r):
        desc = r.struct("ze_event_pool_desc_t", count=1, flags=5)  # host-visible, with timestamps
        pool = r.call("zeEventPoolCreate", r.context, desc, 0, None)
        done = r.call("zeEventCreate", pool, r.struct("ze_event_desc_t"))
        kernel, commands = r.kernel(r.module(r.spirv())), r.immediate()
        _, before = r.call("zeDeviceGetGlobalTimestamps", r.device)
        r.launch(commands, kernel, r.affine_arguments(r.alloc(), 4, 1, 1), 4, signal=done)
        r.call("zeEventHostSynchronize", done, r.FOREVER)
        _, after = r.call("zeDeviceGetGlobalTimestamps", r.device)
        times = r.filled("zeEventQueryKernelTimestamp", "ze_kernel_timestamp_result_t", done)
        assert before <= times.context.kernelStart < times.context.kernelEnd <= after

    play(scenario)


def test_processes_share_empty_caches(play, tmp_path):
    env = dict.fromkeys(
        ["ZELIT_CARD_CACHE", "ZELIT_REFDEV_JIT_CACHE", "NEO_CACHE_DIR"], str(tmp_path)
    )
    play(computes)  # provisions, which the threads must not race to do
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: play(computes, env=env), range(2)))
    assert [path.name for path in tmp_path.glob("battlemage*")] == ["battlemage"]


def test_a_process_may_exit_with_work_in_flight(play):
    def scenario(r):
        kernel, memory = r.kernel(r.module(r.spirv())), r.alloc()
        r.launch(r.immediate(), kernel, r.affine_arguments(memory, 4, 1, 1), 4)

    play(scenario)
