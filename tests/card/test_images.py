"""Images and samplers, through Intel's driver."""

import pytest

pytestmark = pytest.mark.emulated


@pytest.mark.parametrize("ordinal", [0, 1], ids=["compute", "copy"])
def test_either_engine_reads_a_region_of_what_a_kernel_wrote(play, ordinal):
    def scenario(r, ordinal):
        import ctypes

        commands, data = r.immediate(synchronous=True, ordinal=ordinal), bytes(range(60))
        kinds = {k: r.constant(f"ZE_IMAGE_TYPE_{k}") for k in ("1D", "2D", "1DARRAY", "2DARRAY")}
        # On the copy engine the driver aborts if a side that the type ignores is 0.
        for shape, fields, corner, expected in [
            ((60, 1, 1), {"type": kinds["1D"]}, (7, 0, 0), [7, 8]),
            ((5, 12, 1), {"type": kinds["2D"]}, (1, 3, 0), [16, 17]),
            ((5, 4, 3), {}, (1, 3, 2), [56, 57]),
            ((5, 4, 1), {"type": kinds["2DARRAY"], "arraylevels": 3}, (1, 3, 2), [56, 57]),
            ((5, 1, 1), {"type": kinds["1DARRAY"], "arraylevels": 12}, (1, 3, 0), [16, 17]),
        ]:
            image, out = r.image(shape, data=data, **fields), r.alloc()
            origin = dict(zip(["originX", "originY", "originZ"], corner, strict=True))
            region = r.struct("ze_image_region_t", **origin, width=2, height=1, depth=1)
            r.append("ImageCopyToMemory", commands, out, image, region)
            assert list(ctypes.string_at(out, 2)) == expected, (shape, fields)

    play(scenario, ordinal)


def test_a_kernel_reads_and_writes_images(play, assemble):
    def scenario(r, binary):
        description, values = ((5, 3), "32_32_32_32", "FLOAT"), range(60)
        source, target = r.image(*description, data=r.pack(values, "f")), r.image(*description)
        r.run(r.kernel(r.module(binary), "twice"), source, target, groups=(5, 3, 1))
        assert r.pixels(target, 240) == r.pack([2 * value for value in values], "f")

    play(scenario, assemble("twice", dimensions=2, pixel="float4", add="OpFAdd"))


def test_samplers(play, assemble):
    def scenario(r, binary):
        kernel, out = r.kernel(r.module(binary), "sample"), r.alloc()
        image = r.image((4,), "32", "FLOAT", data=r.pack([10, 20, 30, 40], "f"))
        for mode, linear, x, expected in [("CLAMP", 1, 0.25, 15), ("MIRROR", 0, 1.3, 30)]:
            addressing = r.constant(f"ZE_SAMPLER_ADDRESS_MODE_{mode}")
            fields = {"addressMode": addressing, "filterMode": linear, "isNormalized": True}
            desc = r.struct("ze_sampler_desc_t", **fields)
            sampler = r.call("zeSamplerCreate", r.context, r.device, desc)
            r.run(kernel, image, sampler, r.pack([x], "f"), out)
            assert r.read(out, 4) == r.pack([expected], "f"), mode

    play(scenario, assemble("sample"))


def test_a_format_that_the_card_lacks_is_unsupported_and_loses_the_device(play, assemble):
    def scenario(r, binary):
        kernel, commands = r.kernel(r.module(binary), "twice"), r.immediate()
        images = [r.pack([r.image((4, 4), "10_10_10_2", "UNORM")], "Q") for _ in range(2)]
        r.launch(commands, kernel, images, 1)
        with r.refused("DEVICE_LOST"):
            r.finish(commands)

    binary = assemble("twice", dimensions=2, pixel="float4", add="OpFAdd")
    play(scenario, binary, says=["unsupported: the emulated card lacks the image format"])
