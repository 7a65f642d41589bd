"""Images and samplers."""

import pytest


@pytest.mark.parametrize("shape", [(5,), (5, 3), (5, 3, 2)])
def test_a_kernel_reads_and_writes_each_format(play, assemble, shape):
    def scenario(r, shape, on_integers, on_floats):
        import math

        for bits, kind, code in [("8", "UINT", "B"), ("32", "SINT", "i"), ("32", "FLOAT", "f")]:
            kernel = r.kernel(r.module(on_floats if kind == "FLOAT" else on_integers), "twice")
            for channels in (1, 4):
                values = [n - 9 * (bits == "32") for n in range(math.prod(shape) * channels)]
                description = shape, "_".join([bits] * channels), kind
                source = r.image(*description, data=r.pack(values, code))
                target = r.image(*description)
                r.run(kernel, source, target, groups=(*shape, 1, 1)[:3])
                expected = r.pack([2 * value for value in values], code)
                assert r.pixels(target, len(expected)) == expected, description

    kinds = [("int4", "OpIAdd"), ("float4", "OpFAdd")]
    play(
        scenario,
        shape,
        *(assemble("twice", dimensions=len(shape), pixel=p, add=a) for p, a in kinds),
    )


def test_samplers(play, assemble):
    def scenario(r, binary):
        kernel, out = r.kernel(r.module(binary), "sample"), r.alloc()
        image = r.image((4,), "32", "FLOAT", data=r.pack([10, 20, 30, 40], "f"))
        for addressing, filtering, normalized, x, expected in [
            ("NONE", "LINEAR", False, 1.0, 15),
            ("CLAMP", "NEAREST", False, 9.0, 40),
            ("CLAMP_TO_BORDER", "NEAREST", False, 9.0, 0),
            ("REPEAT", "NEAREST", True, 1.3, 20),
            ("MIRROR", "NEAREST", True, 1.3, 30),
        ]:
            desc = r.struct(
                "ze_sampler_desc_t",
                addressMode=r.constant(f"ZE_SAMPLER_ADDRESS_MODE_{addressing}"),
                filterMode=r.constant(f"ZE_SAMPLER_FILTER_MODE_{filtering}"),
                isNormalized=normalized,
            )
            sampler = r.call("zeSamplerCreate", r.context, r.device, desc)
            r.run(kernel, image, sampler, r.pack([x], "f"), out)
            assert r.read(out, 4) == r.pack([expected], "f"), addressing
            r.call("zeSamplerDestroy", sampler)
        with r.refused("INVALID_ARGUMENT"):
            r.run(kernel)

    play(scenario, assemble("sample"), says=["is not a live sampler"])


def test_copies_of_regions(play):
    def scenario(r):
        def region(x, y, z, width, height, depth):
            origin = {"originX": x, "originY": y, "originZ": z}
            return r.struct("ze_image_region_t", **origin, width=width, height=height, depth=depth)

        commands, memory = r.immediate(synchronous=True), r.alloc(data=b"." * 16)
        cube, twin = r.image((2, 2, 2), "16", data=b"aAbBcCdDeEfFgGhH"), r.image((2, 2, 2), "16")
        column = region(1, 0, 0, 1, 2, 2)
        assert r.pixels(twin, 16) == r.FRESH * 16
        r.append("ImageCopy", commands, twin, cube)
        r.append("ImageCopyRegion", commands, twin, cube, region(0, 0, 0, 1, 2, 2), column)
        assert r.pixels(twin, 16) == b"bBbBdDdDfFfFhHhH"
        r.append("ImageCopyToMemoryExt", commands, memory, cube, column, 3, 8)
        assert r.read(memory, 16) == b"bB.dD...fF.hH..."
        r.append("ImageCopyFromMemoryExt", commands, cube, b"11.22...33.44", column, 3, 8)
        assert r.pixels(cube, 16) == b"aA11cC22eE33gG44"
        layered = r.constant("ZE_IMAGE_TYPE_1DARRAY")
        array = r.image((2,), type=layered, arraylevels=3, data=b"abcdef")
        assert r.pixels(array, 2, region(1, 1, 0, 1, 2, 1)) == b"df"
        with r.refused("INVALID_ARGUMENT"):
            r.pixels(cube, 16, region(1, 0, 0, 2, 1, 1))
        with r.refused("INVALID_ARGUMENT"):
            r.append("ImageCopy", commands, array, cube)

    play(scenario, says=["runs past its image", "differ in size"])


def test_an_image_that_is_destroyed_under_pending_work(play):
    def scenario(r):
        image, memory, commands, gate = (
            r.image((4,), data=b"abcd"),
            r.alloc(),
            r.immediate(),
            r.event(),
        )
        r.append("ImageCopyToMemory", commands, memory, image, None, waits=[gate])
        r.call("zeImageDestroy", image)
        r.signal(gate)
        r.finish(commands)
        assert r.read(memory, 4) == r.FREED * 4
        with r.refused("INVALID_ARGUMENT"):
            r.call("zeImageDestroy", image)

    play(scenario, says=["after it was freed", "is not a live image"])


def test_limits_and_refusals(play):
    def scenario(r):
        limits = r.filled("zeDeviceGetImageProperties", "ze_device_image_properties_t", r.device)
        r.image((limits.maxImageDims2D, 1))
        for shape in [(limits.maxImageDims2D + 1, 1), (4, 4, 0)]:
            with r.refused("INVALID_SIZE"):
                r.image(shape)
        with r.refused("OUT_OF_DEVICE_MEMORY"):
            r.image([limits.maxImageDims3D] * 3)
        for channels in [("10_10_10_2", "UNORM"), ("8", "FLOAT")]:
            with r.refused("IMAGE_FORMAT"):
                r.image((4,), *channels)
        properties = r.struct("ze_image_properties_t")
        r.call("zeImageGetProperties", r.device, r.image_desc((4,)), properties)
        assert properties.samplerFilterFlags == r.constant("ZE_IMAGE_SAMPLER_FILTER_FLAG_POINT")

    play(scenario, says=["limits", "empty", "must be 1, 2 or 4", "that type"])


def test_the_tiled_preset_has_none(play):
    def scenario(r):
        limits = r.filled("zeDeviceGetImageProperties", "ze_device_image_properties_t", r.device)
        assert limits.maxImageDims1D == 0
        with r.refused("UNSUPPORTED_FEATURE"):
            r.image((4,))

    play(scenario, device="reference:tiled", says=["has no images"])
