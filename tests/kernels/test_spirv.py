"""The repair, on a real capture of numba-dpex's output."""

import struct

import pytest

from zelit.cases import spirv
from zelit.cases.spirv import Instruction, Module, Op, repair
from zelit.errors import ZelitError

GLOBAL_INVOCATION_ID, GLOBAL_SIZE = 28, 31
OP_BITCAST = 124


@pytest.fixture
def raw(capture):
    return Module.parse(capture.read_bytes())


def repaired(module, name="fill", dimensions=2):
    return Module.parse(repair(bytes(module), name, dimensions))


def storage_classes(module):
    return {variable.operands[2] for variable in module.declared(Op.VARIABLE)}


def built_in(module, kind):
    (target,) = (d.operands[0] for d in module.decorations(spirv.BUILT_IN) if d.operands[2] == kind)
    return next(each for each in module.declared(Op.VARIABLE) if each.result == target)


def components_read(module, kind):
    loads = module.users(built_in(module, kind))
    return [extract.operands[3] for load in loads for extract in module.users(load)]


def add_use(module, value):
    module.code.insert(-1, Instruction(OP_BITCAST, [module.new_id(), module.new_id(), value]))


def test_parsing_loses_nothing(capture, raw):
    assert bytes(raw) == capture.read_bytes()


def test_only_input_variables_are_left_at_module_scope(raw):
    assert spirv.FUNCTION_STORAGE in storage_classes(raw)
    assert storage_classes(repaired(raw)) == {spirv.INPUT_STORAGE}


def test_a_built_in_is_loaded_whole(raw):
    module = repaired(raw)
    assert [use.opcode for use in raw.users(built_in(raw, GLOBAL_SIZE))] == [Op.PTR_ACCESS_CHAIN]
    assert [use.opcode for use in module.users(built_in(module, GLOBAL_SIZE))] == [Op.LOAD]


@pytest.mark.parametrize(("dimensions", "ids", "sizes"), [(2, [1, 0], [0]), (3, [2, 1], [1])])
def test_the_last_dimension_is_component_zero(raw, dimensions, ids, sizes):
    assert components_read(raw, GLOBAL_INVOCATION_ID) == [0, 1]
    module = repaired(raw, dimensions=dimensions)
    assert components_read(module, GLOBAL_INVOCATION_ID) == ids
    assert components_read(module, GLOBAL_SIZE) == sizes


def test_overflow_is_defined(raw):
    assert raw.decorations(spirv.NO_SIGNED_WRAP)
    assert not repaired(raw).decorations(spirv.NO_SIGNED_WRAP, spirv.NO_UNSIGNED_WRAP)


@pytest.mark.parametrize(("name", "text"), [("fill", b"fill\0\0\0\0"), ("affine", b"affine\0\0")])
def test_the_entry_point_has_the_plain_name_and_lists_its_inputs(raw, name, text):
    module = repaired(raw, name)
    (entry_point,) = module.declared(Op.ENTRY_POINT)
    inputs = [variable.result for variable in module.declared(Op.VARIABLE)]
    assert entry_point.operands[2:] == [*struct.unpack("<2I", text), *inputs]


def test_the_compiling_device_leaves_no_mark(capture):
    here = capture.read_bytes()
    elsewhere = here.replace(b"opencl_cpu", b"opencl_gpu")
    assert elsewhere != here
    assert repair(elsewhere, "fill", 2) == repair(here, "fill", 2)


@pytest.mark.parametrize("junk", [b"", b"\x03\x02\x23\x07", b"not SPIR-V, but in whole words.\n"])
def test_other_files_are_refused(junk):
    with pytest.raises(ZelitError, match="of fill: it is not little-endian SPIR-V"):
        repair(junk, "fill", 2)


def test_a_cut_module_is_refused(capture):
    binary = capture.read_bytes()
    for length in range(4 * spirv.HEADER_WORDS, len(binary), 4):
        with pytest.raises(ZelitError, match="cut short"):
            repair(binary[:length], "fill", 2)


def test_missing_operands_are_refused(raw):
    raw.declared(Op.VARIABLE)[0].operands.clear()
    with pytest.raises(ZelitError, match="malformed"):
        repaired(raw)


def test_a_second_repair_is_refused(raw):
    """It would reverse the dimensions again."""
    with pytest.raises(ZelitError, match="inputs already"):
        repaired(repaired(raw))


def test_a_variable_in_use_is_not_dropped(raw):
    variables = raw.declared(Op.VARIABLE)
    add_use(raw, next(v.result for v in variables if v.operands[2] == spirv.FUNCTION_STORAGE))
    with pytest.raises(ZelitError, match="is in use"):
        repaired(raw)


@pytest.mark.parametrize("kind", [GLOBAL_INVOCATION_ID, GLOBAL_SIZE])
@pytest.mark.parametrize("direct", [True, False])
def test_an_unknown_use_of_a_built_in_is_refused(raw, kind, direct):
    variable = built_in(raw, kind)
    add_use(raw, variable.result if direct else raw.users(variable)[0].result)
    with pytest.raises(ZelitError, match="constant dimension"):
        repaired(raw)


def test_a_global_variable_is_refused(raw):
    raw.remove(*raw.decorations(spirv.BUILT_IN))
    with pytest.raises(ZelitError, match="not a built-in"):
        repaired(raw)


def test_a_dimension_beyond_the_range_is_refused(raw):
    with pytest.raises(ZelitError, match="dimension 1 of a 1-D range"):
        repaired(raw, dimensions=1)


def test_a_module_with_no_entry_point_is_refused(raw):
    raw.remove(*raw.declared(Op.ENTRY_POINT))
    with pytest.raises(ZelitError, match="0 entry points"):
        repaired(raw)
