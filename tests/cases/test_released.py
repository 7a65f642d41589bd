import pytest

from zelit.cases.released import Program


def buffer(dtype="int32", shape="4", start=1, ownership="keep", kind="shared", device=0):
    program = Program()
    home = program.context("home", device)
    wrapped = program.alloc(home, "memory", kind, dtype, shape, start).wrap("buffer", ownership)
    return program, home, wrapped


def test_integers_wrap_as_on_a_device():
    program, home, wrapped = buffer("uint8", start=100)
    program.run(home, "affine", [wrapped], [3, 1])
    assert wrapped.data == "[45, 48, 51, 54]"


def test_a_kernel_on_a_sub_buffer_changes_its_rows_alone():
    program, home, wrapped = buffer(shape="3x2")
    program.run(home, "fill", [wrapped.sub_buffer("part", 1, 1)], [70, 5])
    assert wrapped.data == "[1, 2, 70, 75, 5, 6]"


def test_one_wrong_element_of_a_long_array_changes_its_line():
    _, _, wrapped = buffer(shape="5000")
    before = wrapped.data
    wrapped.values[4321] += 1
    assert before.startswith("[1, 2, 3, 4, ... 5000 in all") and wrapped.data != before


def test_floats_that_a_device_might_round_otherwise_are_refused():
    program, home, wrapped = buffer("float32", start=2**22)
    with pytest.raises(ValueError, match="too large"):
        program.run(home, "affine", [wrapped], [3, 1])


@pytest.mark.parametrize(
    ("ownership", "by"), [("keep", "app"), ("transfer", "runtime"), ("default", "runtime")]
)
def test_ownership_decides_who_frees(ownership, by):
    assert buffer(ownership=ownership)[2].memory.freed_by == by


def test_a_program_requires_what_it_uses():
    program, _, _ = buffer("float64", kind="host", device=1)
    assert program.requires == ["fp64", "host-usm", "two-devices"]
