"""The device under the real SYCL runtime, with the loader's log on."""

import re

import pytest

from zelit.trace.dialects import LOADER_LOG


def uses_dpctl(r, on_tiles=False):
    from ctypes import c_int32, c_int64

    import dpctl
    import dpctl.memory as usm
    import dpctl.program
    import numpy

    devices = dpctl.get_devices()
    assert len(devices) == len(r.devices)
    if on_tiles:
        devices += devices[-1].create_sub_devices(partition="next_partitionable")
        assert [device.parent_device for device in devices[2:]] == [devices[1]] * 2
    for device in devices:
        names = set(dir(device)) - ({"filter_string"} if device.parent_device else set())
        queried = {name: getattr(device, name) for name in names if name[0] != "_"}
        assert queried["has_aspect_fp64"]
        for properties in (0, ("in_order", "enable_profiling")):
            # v2 launches on a sub-device only if its card is in the context: see docs/findings.md.
            context = dpctl.SyclContext([device.parent_device or device])
            queue = dpctl.SyclQueue(context, device, property=properties)
            program = dpctl.program.create_program_from_spirv(queue, r.spirv())
            for kind in (usm.MemoryUSMHost, usm.MemoryUSMShared, usm.MemoryUSMDevice):
                memory = kind(16, queue=queue)
                memory.copy_from_host(numpy.int32([1, 2, 3, 4]).view("u1"))
                layout = [c_int64(4), c_int64(4)]
                arguments = [*layout, memory, *layout, c_int64(1), c_int32(10), c_int32(2)]
                event = queue.submit(program.get_sycl_kernel("affine"), arguments, [2])
                event.wait()
                assert memory.copy_to_host().view("i4").tolist() == [1, 22, 32, 4]
        assert 0 < event.profiling_info_start <= event.profiling_info_end


def launch_calls(result):
    return set(re.findall(r"zeCommandListAppendLaunchKernel\w*", result.stderr + result.stdout))


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("preset", ["discrete", "integrated"])
def test_dpctl(play, preset, adapter):
    result = play(uses_dpctl, device=f"reference:{preset}", adapter=adapter, env=LOADER_LOG)
    suffix = "WithArguments" if (preset, adapter) == ("discrete", "v2") else ""
    assert launch_calls(result) == {f"zeCommandListAppendLaunchKernel{suffix}"}


@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_dpctl_when_the_loader_intercepts(play, adapter):
    play(uses_dpctl, adapter=adapter, env={"ZE_ENABLE_LOADER_INTERCEPT": "1"})


@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_dpctl_on_cards_and_their_sub_devices(play, adapter):
    play(uses_dpctl, True, device="reference:tiled", adapter=adapter)


@pytest.mark.stacks
@pytest.mark.parametrize("preset", ["discrete", "integrated"])
def test_dpctl_on_the_oldest_stack(play, preset):
    result = play(uses_dpctl, stack="2024.2.1", device=f"reference:{preset}", env=LOADER_LOG)
    assert launch_calls(result) == {"zeCommandListAppendLaunchKernel"}


def moves_a_buffer_between_contexts(r):
    from zelit.harness import case, kernels

    with case() as t:
        home, away = t.context("home"), t.context("away", len(r.devices) - 1)
        memory, gate = home.alloc_device("memory", range(4), shape=(2, 2)), home.gate()
        buffer = home.make_buffer(memory, ownership="transfer")
        home.submit(kernels.affine, buffer, 1, 99, after=gate)
        with gate.opens_when_blocked():
            away.run(kernels.affine, buffer, 2, 0)
        t.print(buffer)
        buffer.release()


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("preset", ["discrete", "integrated"])
def test_an_interop_buffer_behind_a_host_signalled_event(play, preset, adapter):
    options = {"device": f"reference:{preset}", "adapter": adapter, "env": LOADER_LOG}
    result = play(moves_a_buffer_between_contexts, **options)
    assert re.search(r"198\D+200\D+202\D+204", result.stdout + result.stderr)
