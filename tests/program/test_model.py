import pytest

from zelit.cases import suite
from zelit.cases.emitters import python
from zelit.cases.source import Source
from zelit.errors import ZelitError
from zelit.program.model import Model
from zelit.program.step import Refusal
from zelit.program.steps import STEPS
from zelit.resources import SUITES

BUFFER = 'CreateContext("home"), Alloc("memory", "home"), MakeBuffer("buffer", "memory", "keep")'
AFFINE = '"affine", ["buffer"], [3, 1]'
GATED = f'{BUFFER}, CreateGate("gate", "home"), Submit("home", {AFFINE}, after="gate")'
MODULE = 'CreateContext("home"), CreateModule("code", "home"), CreateKernel("function", "code")'
RAW = 'WithoutSycl(), CreateContext("home"), Alloc("near", "home")'


def model(steps):
    return Model(eval(f"[{steps}]", dict(STEPS)))


def checks(steps):
    found = Source(python.case(model(steps))).checks
    return [(check.rule, f"{check.suffix} {check.text}".strip()) for check in found]


def data(memory, launch):
    steps = (
        f'CreateContext("home"), Alloc("memory", "home", {memory}), MakeBuffer("buffer", "memory")'
    )
    return model(f'{steps}, {launch}, Print("buffer")').entries[-1].expected[-1].record.values


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ('MakeBuffer("b", "m", "tranfser")', "unknown ownership 'tranfser'. Did you mean transfer"),
        ('MakeQueue("q", "c", "keep", ["in_order"])', "Did you mean in-order"),
        ('Release("b", rule="S99")', "there is no rule 'S99'"),
        ('Alloc("m", "home", shape="twelve")', "shape can't be 'twelve'"),
        ('CreateContext("for")', "reserved"),
        ('CreateContext("a b")', "is no name"),
        ('SetVariable("A", "$(x)")', "can't carry"),
        (f'{BUFFER}, Print("bufer")', "Did you mean buffer"),
        (f'{BUFFER}, Run("home", "affine", ["memory"], [1, 1])', "memory is an allocation, and"),
        (f'{BUFFER}, Run("home", "afine", ["buffer"])', "Did you mean affine"),
        (f'{BUFFER}, Run("home", "affine", ["buffer"], [1])', "takes 1 operands and 2 scalars"),
        (f'{BUFFER}, Release("buffer"), Run("home", {AFFINE})', "buffer was released already"),
        (f'{BUFFER}, Run("home", {AFFINE}), Release("buffer"), Print("memory")', "S37"),
        (f'{BUFFER}, Release("buffer"), Free("memory"), Alloc("memory", "home")', "used again"),
        (f'{BUFFER}, SubBuffer("part", "buffer", 8, 5)', "no rows 8 to 12"),
        (f'{GATED}, Release("buffer")', "could wait for ever, since gate is shut"),
        (f"{GATED}, EndBlock()", "no block to end"),
        (f'{MODULE}, Destroy("code")', "function must go first .Z11"),
        (f'{MODULE}, MakeBundle("bundle", "code"), Release("bundle")', "application has function"),
        ('CreateContext("c", also=[1]), Alloc("m", "c"), MakeBuffer("b", "m")', "S21"),
        (
            'CreateContext("c"), CreateContext("d"), CreateImage("p", "c"), CreateImage("q", "c"), '
            'MakeImage("i", "p"), MakeImage("j", "q"), Run("d", "shift", ["i", "j"], [1])',
            "S26",
        ),
        (
            'CreateContext("c"), NewQueue("q", "c"), GetNative("n", "q"), MakeQueue("r", "n")',
            "not the application's to transfer .S31",
        ),
        (f'{RAW}, MakeBuffer("b", "near")', "needs SYCL"),
        (f'{RAW}, CreateContext("away"), Run("away", "affine", ["near"], [1, 1])', "Z04"),
        (f'{RAW}, OnDevice("peer", "home", 1), Run("peer", "affine", ["near"], [1, 1])', "access"),
        (f'{RAW}, Submit("home", "affine", ["near"], [1, 1], event="e"), Free("near")', "Z01"),
    ],
)
def test_a_refusal_says_why(steps, reason):
    with pytest.raises(Refusal, match=reason):
        model(steps)


@pytest.mark.parametrize(
    ("steps", "reason"), [(BUFFER, "never destroys memory"), (GATED, "gate is shut")]
)
def test_a_program_that_would_leak_or_hang_at_its_end_is_refused(steps, reason):
    with pytest.raises(Refusal, match=reason):
        python.case(model(steps))


def test_integers_wrap_as_on_a_device():
    assert data('"host", [4], 100, "uint8"', f'Run("home", {AFFINE})') == "[45, 48, 51, 54]"


def test_a_kernel_on_a_sub_buffer_changes_its_rows_alone():
    launch = 'SubBuffer("part", "buffer", 1, 1), Run("home", "fill", ["part"], [70, 5])'
    assert data("shape=[3, 2]", launch) == "[1, 2, 70, 75, 5, 6]"


def test_one_wrong_element_of_a_long_array_changes_its_line():
    launch = 'SubBuffer("part", "buffer", 4321, 1), Run("home", "affine", ["part"], [1, {}])'
    before, after = (data("shape=[5000]", launch.format(shift)) for shift in (0, 1))
    assert before.startswith("[1, 2, 3, 4, ... 5000 in all") and after != before


def test_floats_that_a_device_might_round_otherwise_are_refused():
    with pytest.raises(Refusal, match="too large"):
        data('start=2**22, dtype="float32"', f'Run("home", {AFFINE})')


def test_a_program_requires_what_it_uses():
    steps = 'CreateContext("home", 1), Alloc("memory", "home", "host", dtype="float64")'
    assert model(steps).features == {"fp64", "host-usm", "two-devices"}


@pytest.mark.parametrize(
    ("ownership", "end", "expected"),
    [
        ("keep", 'Free("memory")', ("S30", "free memory in=home by=app")),
        ("transfer", "", ("S23", "free memory in=home by=runtime")),
        ("default", "", ("S23", "free memory in=home by=runtime")),
    ],
)
def test_ownership_decides_who_frees(ownership, end, expected):
    found = checks(f'{BUFFER.replace("keep", ownership)}, Release("buffer"), {end}')
    assert found[2:-1] == [("S35", "NOT free memory in="), ("S35", "release buffer"), expected]


def test_a_free_that_may_come_late_is_left_to_the_accounts():
    transferred = BUFFER.replace("keep", "transfer")
    assert checks(f'{transferred}, Release("buffer"), CreateContext("away")')[4:-1] == [
        ("S13", "create away context by=app"),
        ("S23", "account memory freed in=home by=runtime"),
    ]


def test_a_destruction_that_may_come_late_is_in_no_order_with_what_follows():
    steps = 'CreateContext("home"), CreateQueue("commands", "home"), MakeQueue("queue", "commands")'
    assert checks(f'{steps}, Release("queue"), CreateContext("away")')[4:-1] == [
        ("S05", "DAG destroy commands in=home by=runtime"),
        ("S13", "DAG create away context by=app"),
    ]


def test_a_destructor_that_must_block_has_the_gate_open_inside_it():
    block = 'OpenWhenBlocked("gate"), Release("buffer"), EndBlock(), Free("memory")'
    assert checks(f"{GATED}, {block}")[3:7] == [
        ("S36", "release buffer"),
        ("S36", "NOT released buffer"),
        ("S36", "open gate"),
        ("S36", "released buffer"),
    ]


def test_the_gates_place_is_not_checked_after_a_step_that_may_have_opened_it():
    block = 'OpenWhenBlocked("gate"), CreateContext("away"), Release("buffer"), EndBlock()'
    assert not [text for _, text in checks(f'{GATED}, {block}, Free("memory")') if "gate" in text]


def test_a_built_in_case_gives_its_program_back():
    case = "event-ownership/pending-work/transfer.py"
    assert (SUITES / case).read_text().endswith(python.case(Model(suite.program(case))))
    with pytest.raises(ZelitError, match=f"Did you mean {case}"):
        suite.program(case.replace("transfer", "transferr"))
