"""Modules that are linked, and their specialization constants."""

import pytest


@pytest.fixture(scope="module")
def halves(assemble):
    return assemble("caller"), assemble("callee")


def test_static_linking_with_constants_and_again_from_the_native_binary(play, halves):
    def scenario(r, caller, callee):
        out = r.alloc()
        for values, expected in [
            ({}, 42),
            ({1: r.pack([2**40], "q"), 9: b"no such constant"}, 2**40),
            ({2: b"\xf0\xff\xff\xff", 3: b"\0"}, 0xF0),
        ]:
            constants = r.struct(
                "ze_module_constants_t",
                numConstants=len(values),
                pConstantIds=[*values],
                pConstantValues=[*values.values()],
            )
            program = r.struct(
                "ze_module_program_exp_desc_t",
                count=2,
                inputSizes=[len(caller), len(callee)],
                pInputModules=[caller, callee],
                pConstants=[None, constants],
            )
            linked = r.module(b"ignored", pNext=program)
            reloaded = r.module(r.ze.bytes("zeModuleGetNativeBinary", linked), format=1)
            for module in (linked, reloaded):
                r.fill(r.immediate(synchronous=True), out, b"\0", 8)
                r.run(r.kernel(module, "ask"), out)
                assert r.read(out, 8) == r.pack([expected], "q")

    play(scenario, *halves)


def test_dynamic_linking(play, halves):
    def scenario(r, *binaries):
        caller, callee = modules = [r.module(binary) for binary in binaries]

        def imports():
            return r.filled("zeModuleGetProperties", "ze_module_properties_t", caller).flags

        with r.refused("MODULE_UNLINKED"):
            r.kernel(caller, "ask")
        with r.refused("LINK_FAILURE"):
            r.call("zeModuleDynamicLink", 1, [caller])
        assert imports()
        r.call("zeModuleDynamicLink", 2, modules)
        assert not imports()
        r.call("zeModuleDestroy", callee)
        out = r.alloc()
        r.run(r.kernel(caller, "ask"), out)
        assert r.read(out, 8) == r.pack([42], "q")
        with r.refused("GLOBAL_NAME"):
            r.call("zeModuleGetGlobalPointer", caller, "absent")

    play(scenario, *halves, says=["still imports answer", "no module exports answer"])
