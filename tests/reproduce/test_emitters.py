"""The text of the tests that have no zelit in them."""

import re

import pytest

from zelit.cases import suite
from zelit.cases.emitters.standalone import cpp, dpctl, writer
from zelit.cases.emitters.standalone.writer import Inexpressible, Watch
from zelit.program.steps import STEPS
from zelit.program.steps.buffers import MakeBuffer, Rows
from zelit.program.steps.contexts import CreateContext
from zelit.program.steps.handles import Release
from zelit.program.steps.launches import Run
from zelit.program.steps.memory import Alloc, Print
from zelit.program.steps.modules import NewBundle, NewKernel

# This is numba-dpex's own, and a reproducer with it is in Python.
ONLY_IN_PYTHON = {"CallKernel"}


def macros(*templates):
    loader = writer.environment().loader
    sources = [loader.get_source(None, name)[0] for name in templates]
    return set(re.findall(r"{% macro ([A-Z]\w+)\(s, o\)", "".join(sources)))


def main_of(steps, watch=None):
    text = cpp.formatted(cpp.test(steps, watch).text)
    return " ".join(text[text.index("int main") :].split())


def buffer(name, **more):
    return [Alloc(f"under_{name}", "home", **more), MakeBuffer(name, f"under_{name}")]


def test_the_steps_that_cpp_lacks():
    names = writer.environment().list_templates(filter_func=re.compile("cpp.*steps").match)
    assert set(STEPS) - macros(*names) == ONLY_IN_PYTHON
    assert macros(*names, "dpctl_steps.j2") <= set(STEPS)


@pytest.mark.parametrize(
    ("case", "refusal"),
    [
        ("numba-dpex/one-context/command-queue-host-pooling-on.py", "CallKernel"),
        ("usm/default-context/from-dpctl-cache.py", "DefaultContext with dpctl's cache"),
        ("profiling/unprofiled/created-context-through-dpctl.py", "PrintTimes through dpctl"),
    ],
)
def test_what_only_dpctl_does_is_refused_by_name_and_written_in_python(case, refusal):
    steps = suite.program(case)
    with pytest.raises(Inexpressible, match=rf"^C\+\+ has no rendering of the step {refusal}$"):
        cpp.test(steps)
    text = dpctl.test(steps).text
    compile(text, "test.py", "exec")
    assert "zelit" not in text


def test_a_test_has_the_models_data_and_only_the_helpers_that_it_uses():
    test = cpp.test(suite.program("buffer-ownership/used/transfer-host.py"))
    text = cpp.formatted(test.text)
    assert (
        "// CHECK: buffer: [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136]\n" in text
    )
    assert "// CHECK-NOT: LEAK\n" in text and "ZEL_ENABLE_BASIC_LEAK_CHECKER=1 %{run}" in text
    assert "allocHost" in text and "allocDevice" not in text and "zelit" not in text
    assert text.count("\n") < 90


def test_a_handle_is_in_a_block_unless_another_outlives_it():
    steps = [CreateContext("home"), *buffer("a"), *buffer("b"), Release("a"), Print("b")]
    main = main_of([*steps, Run("home", "affine", ("b",), (2, 1)), Release("b")])
    assert "std::optional A =" in main and "{ auto B =" in main
    assert main.index("A.reset();") < main.index("sycl::accessor Data{B,")
    main = main_of([*steps[:-2], Run("home", "copy", ("a", "b")), Release("a")])
    assert "sycl::accessor In{*A," in main


def test_names_that_would_clash_get_variables_of_their_own():
    main = main_of([CreateContext("home"), *buffer("data"), *buffer("a_1"), *buffer("a1")])
    assert re.findall(r"auto (\w+) = sycl::make_buffer", main) == ["Data2", "A1", "A12"]


def test_a_kernel_from_a_file_is_told_where_an_accessors_range_starts():
    steps = [CreateContext("home"), *buffer("a"), Rows("middle", "a", 2, 4)]
    steps += [NewBundle("bundle", "home"), NewKernel("kernel", "bundle")]
    main = main_of([*steps, Run("home", "kernel", ("middle",), (3, 1))])
    assert "set_args(12L, 4L, Data, 12L, 4L, 2L, 3, 1)" in main


def test_floats_are_checked_as_the_whole_numbers_that_the_test_prints():
    steps = [CreateContext("home"), *buffer("a", dtype="float32", shape=(3,), start=-1)]
    main = main_of([*steps, Run("home", "affine", ("a",), (-10, 0)), Print("a")])
    assert "CHECK: a: [10, 0, -10]" in main


def test_a_followed_allocation_must_last_until_its_release():
    steps = suite.program("buffer-ownership/used/transfer-host.py")
    text = cpp.test(steps, Watch(balanced=(), followed=("memory",))).text
    assert [line for line in re.findall(r"// (CHECK.*)", text) if "buffer: [" not in line] == [
        "CHECK: memory is [[MEMORY:0x[0-9a-f]+]]",
        "CHECK-NOT: in zeMemFree{{.*}}=[[MEMORY]]",
        "CHECK: release buffer",
        "CHECK: in zeMemFree{{.*}}=[[MEMORY]]",
    ]
    assert 'std::cout << "release buffer"' in text and "released" not in text
