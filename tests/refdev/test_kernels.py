"""Modules, launches, the JIT cache and the planted fault."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest


def computes(r, flags=None):
    assert r.run_affine(pBuildFlags=flags) == [12, 22, 32, 42]


@pytest.mark.parametrize(
    ("element", "code", "value"), [("int64", "q", 2**40 + 1), ("float64", "d", 1 + 2**-40)]
)
def test_wide_types_through_the_launch_with_arguments(play, element, code, value):
    def scenario(r, element, code, value):
        kernel = r.kernel(r.module(r.spirv(f"affine-{element}-1d")))
        memory = r.alloc("device", 64, data=r.pack([value] * 8, code))
        groups = r.struct("ze_group_count_t", groupCountX=3, groupCountY=1, groupCountZ=1)
        size = r.struct("ze_group_size_t", groupSizeX=2, groupSizeY=1, groupSizeZ=1)
        r.call("zeKernelSetGlobalOffsetExp", kernel, 1, 0, 0)
        launch = (kernel, groups, size, r.affine_arguments(memory, 8, 2, 1, code), None)
        r.append("LaunchKernelWithArguments", r.immediate(synchronous=True), *launch)
        assert r.fetch(memory, 64) == r.pack([value, *[value * 2 + 1] * 6, value], code)

    play(scenario, element, code, value)


def test_a_launch_keeps_its_arguments_and_its_code(play):
    def scenario(r):
        module, commands, gate = r.module(r.spirv()), r.immediate(), r.event()
        kernel, memory = r.kernel(module), r.alloc(data=r.pack([1, 2]))
        r.launch(commands, kernel, r.affine_arguments(memory, 2, 10, 0), 2, waits=[gate])
        r.launch(commands, kernel, r.affine_arguments(memory, 2, 1, 5), 1)
        r.call("zeKernelDestroy", kernel)
        r.call("zeModuleDestroy", module)
        r.signal(gate)
        r.finish(commands)
        assert r.read(memory, 8) == r.pack([15, 20])

    play(scenario)


def test_a_kernel_leaves_nothing_in_memory_that_was_freed_under_it(play):
    def scenario(r):
        kernel, commands, gate = r.kernel(r.module(r.spirv())), r.immediate(), r.event()
        memory = r.alloc()
        r.launch(commands, kernel, r.affine_arguments(memory, 4, 0, 7), 4, waits=[gate])
        r.free(memory)
        r.signal(gate)
        r.finish(commands)
        assert r.read(memory, 16) == r.FREED * 16

    play(scenario, says=["after it was freed"])


def test_a_kernel_faults_on_ordinary_host_memory(play):
    def scenario(r):
        import ctypes
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ordinary = ctypes.create_string_buffer(16)
        arguments = r.affine_arguments(ctypes.addressof(ordinary), 4, 1, 1)
        r.launch(r.immediate(synchronous=True), r.kernel(r.module(r.spirv())), arguments, 4)

    play(scenario, says=["is not Level Zero memory"], status=-signal.SIGSEGV)


def test_queries_and_refusals(play):
    def scenario(r):
        module = r.module(r.spirv())
        kernel = r.kernel(r.module(r.ze.bytes("zeModuleGetNativeBinary", module), format=1))
        assert r.list("zeModuleGetKernelNames", module) == [b"affine"]
        assert r.ze.bytes("zeKernelGetName", kernel) == b"affine\0"
        assert (
            r.filled("zeKernelGetProperties", "ze_kernel_properties_t", kernel).numKernelArgs == 8
        )
        assert r.call("zeKernelSuggestGroupSize", kernel, 1000, 7, 4) == (500, 1, 1)
        with r.refused("INVALID_KERNEL_NAME"):
            r.kernel(module, "absent")
        with r.refused("ARGUMENT_INDEX"):
            r.call("zeKernelSetArgumentValue", kernel, 8, 4, bytes(4))
        with r.refused("ARGUMENT_SIZE"):
            r.call("zeKernelSetArgumentValue", kernel, 7, 8, bytes(8))
        with r.refused("GROUP_SIZE_DIMENSION"):
            r.call("zeKernelSetGroupSize", kernel, 512, 2, 1)
        with r.refused("COMMAND_LIST_TYPE"):
            r.launch(r.immediate(ordinal=1), kernel, [], 1)

    play(scenario, says=["no argument 8", "4 bytes, not 8", "group size", "copy engine"])


def test_a_bad_module_fails_with_a_log(play):
    def scenario(r):
        from zelit.ze.bindings import ZeError

        for binary in (b"no SPIR-V, but long enough to be", r.spirv()[:-4], r.spirv()[:-5]):
            try:
                r.module(binary)
            except ZeError as error:
                assert error.result == "ZE_RESULT_ERROR_MODULE_BUILD_FAILURE"
                print(r.ze.bytes("zeModuleBuildLogGetString", error.outputs[1])[:-1].decode())

    reasons = ["the module is not SPIR-V", "the module is cut short", "the module is cut short"]
    assert play(scenario, says=reasons).stdout.splitlines() == reasons


def test_opencl_is_needed_only_for_modules(play, tmp_path):
    def scenario(r):
        assert r.fetch(r.alloc("device", data=b"fine"), 4) == b"fine"
        with r.refused("DEPENDENCY_UNAVAILABLE"):
            r.module(r.spirv())

    play(scenario, env={"ZELIT_REFDEV_OPENCL": str(tmp_path / "absent.so")}, says=["absent.so"])


def test_the_jit_cache_under_a_race_a_hit_damage_and_other_options(play, tmp_path):
    env = {"ZELIT_REFDEV_JIT_CACHE": str(tmp_path / "jit")}
    play(computes)  # provisions, which the threads must not race to do
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: play(computes, env=env), range(3)))
    [entry] = (tmp_path / "jit").iterdir()
    whole, inode = entry.read_bytes(), entry.stat().st_ino

    play(computes, env=env)
    assert entry.stat().st_ino == inode  # a miss would have replaced the file

    for damaged in (whole[:-100] + bytes(byte ^ 1 for byte in whole[-100:]), whole[:5]):
        entry.write_bytes(damaged)
        play(computes, env=env)
        assert entry.read_bytes() != damaged

    play(computes, "-ze-opt-level=2 -cl-mad-enable", env=env)
    assert len(list(entry.parent.iterdir())) == 2


def test_a_jit_cache_that_cannot_be_written(play, tmp_path):
    (tmp_path / "file").touch()  # root could write to a folder that is only read-only
    play(computes, env={"ZELIT_REFDEV_JIT_CACHE": str(tmp_path / "file/jit")})


def test_the_fault_kernel_skipped(play):
    def scenario(r):
        assert r.run_affine() == [1, 2, 3, 4]

    play(scenario, fault="kernel-skipped")


def test_another_layers_fault_is_ignored(play):
    play(computes, env={"ZELIT_FAULT": "transfer-leaks"})
