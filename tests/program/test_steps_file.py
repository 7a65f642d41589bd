import pytest

from zelit.errors import ZelitError
from zelit.program import steps_file
from zelit.program.steps.buffers import MakeBuffer, Rows
from zelit.program.steps.contexts import CreateContext
from zelit.program.steps.handler import SubmitHostTask
from zelit.program.steps.memory import Alloc

STEPS = (
    CreateContext("home", also=(), ownership="keep"),
    Alloc("memory", "home", "shared", shape=(4,)),
    MakeBuffer("buffer", "memory", "transfer"),
    Rows("part", "buffer", 1, 2),
    SubmitHostTask("home", "affine", ("part",), (3, 1), event="done"),
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_program_comes_back_as_it_was_written(tmp_path, encoding):
    file = steps_file.beside(tmp_path / "case.py")
    file.write_text(steps_file.text(STEPS), encoding, newline="\r\n")
    assert steps_file.read(file).steps == STEPS


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"schema": 1', '"schema": 2', "schema 2, but this zelit reads schema 1"),
        ('"Rows"', '"Row"', "step 4: .*Rows"),
        ('"rows": 2', '"rows": 9', "step 4: buffer has no rows 1 to 9"),
        ('"first"', '"frist"', "step 4: .*frist"),
        ("]}\n", "", "steps.json: Expecting"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, old, new, said):
    file = tmp_path / "case.steps.json"
    file.write_text(steps_file.text(STEPS).replace(old, new))
    with pytest.raises(ZelitError, match=said):
        steps_file.read(file)
