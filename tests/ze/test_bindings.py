"""The bindings' own logic. tests/refdev puts them to work against a driver."""

import ctypes
import gc
import pickle

import pytest

from zelit.ze.bindings import Loader, ZeError, constant, struct


@pytest.fixture
def without_functions():
    return Loader("libc.so.6")


def test_a_struct_has_its_stype_and_fields():
    desc = struct("ze_event_pool_desc_t", count=3)
    assert (desc.stype, desc.pNext, desc.flags, desc.count) == (0x10, None, 0, 3)


def test_a_struct_keeps_alive_what_it_points_to():
    desc = struct(
        "ze_module_desc_t",
        pBuildFlags="-g" * 2,
        pNext=struct("ze_module_program_exp_desc_t", inputSizes=[3], pInputModules=[b"a\0c"]),
    )
    gc.collect()
    program = type(struct("ze_module_program_exp_desc_t")).from_address(desc.pNext)
    assert desc.pBuildFlags == b"-g-g"
    assert ctypes.c_size_t.from_address(program.inputSizes).value == 3
    assert ctypes.string_at(ctypes.c_void_p.from_address(program.pInputModules), 3) == b"a\0c"


def test_slips_are_refused_before_any_call(without_functions):
    with pytest.raises(TypeError, match="no field flag"):
        struct("ze_context_desc_t", flag=1)
    with pytest.raises(TypeError, match="expected a ze_module_constants_t"):
        struct("ze_module_desc_t", pConstants=struct("ze_fence_desc_t"))
    with pytest.raises(KeyError, match="ZE_NOTHING"):
        constant("ZE_NOTHING")
    with pytest.raises(TypeError, match=r"takes \(hContext, ptr\), but got 1"):
        without_functions.call("zeMemFree", 1)
    with pytest.raises(TypeError, match=r"use Loader\.list"):
        without_functions.call("zeDriverGet")
    with pytest.raises(TypeError, match=r"use Loader\.call"):
        without_functions.list("zeInit", 0)


def test_a_function_that_the_loader_lacks(without_functions):
    with pytest.raises(ZeError) as raised:
        without_functions.call("zeInit", 0)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.call, error.result) == ("zeInit", "ZE_RESULT_ERROR_UNSUPPORTED_VERSION")
    assert str(error) == "zeInit returned ZE_RESULT_ERROR_UNSUPPORTED_VERSION"


def test_importing_loads_no_costly_module(on_stack):
    result = on_stack(
        "import sys, zelit; before = set(sys.modules); import zelit.ze.bindings\n"
        "print(*set(sys.modules) - before)"
    )
    loaded = set(result.stdout.split())
    assert "zelit.ze.abi" in loaded
    assert not loaded & {"dataclasses", "pathlib", "re", "typing"}
