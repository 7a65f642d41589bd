"""Every form of every step compiles as C++, and passes where its case does.

A compile takes 6 s before it comes to the program, so all of them go into one.
"""

import re
import subprocess
import sysconfig
from contextlib import suppress
from pathlib import Path

import pytest

from zelit.cases import suite
from zelit.cases.emitters.standalone import cpp
from zelit.cases.emitters.standalone.writer import Inexpressible
from zelit.explore.generation import generate
from zelit.explore.programs import Bounds
from zelit.program.model import Model
from zelit.resources import SUITES
from zelit.runner.setting import Setting
from zelit.stacks import compiler, features
from zelit.stacks.observation import observe

pytestmark = pytest.mark.icpx
FILECHECK = Path(sysconfig.get_path("scripts"), "filecheck")
SET_UPS = [
    {"adapter": "v1"},
    {"adapter": "v2"},
    {"adapter": "v1", "device": "reference:tiled"},
]


def words(test):
    """Those of the code, less the names of variables."""
    return set(re.findall(r"\b[a-z]\w+|ZE_\w+|<\d>", re.sub(r'//.*|".*"', "", test.text)))


def covering(tests):
    """A few that have all the words of all of them."""
    left = {case: words(test) for case, test in tests.items()}
    while any(left.values()):
        best = max(left, key=lambda case: len(left[case]))
        yield best
        left = {case: own - left[best] for case, own in left.items()}


def one_program(tests):
    """Its argument is the number of the test to run."""
    includes = [line for test in tests for line in re.findall(r"^#include.*", test.text, re.M)]
    text = "\n".join(dict.fromkeys(includes))
    for number, test in enumerate(tests):
        code = re.sub(r"^#include.*", "", test.text, flags=re.M).replace("int main", "void main")
        text += f"\nnamespace test{number} {{\n{code}\n}}"
    mains = ", ".join(f"test{number}::main" for number in range(len(tests)))
    return f"{text}\nint main(int, char **N) {{ std::array{{{mains}}}[std::atoi(N[1])](); }}\n"


def test_each_form_passes_where_its_case_does(environment, tmp_path):
    environments = [environment(**options) for options in SET_UPS]
    settings = [Setting.of(each, observe(each), SUITES) for each in environments]
    tests, chosen = {}, {}
    for case, steps in suite.programs().items():
        needs = Model(steps).features
        fit = [
            s for s in settings if needs <= s.features and not s.baseline.expectation(case).entries
        ]
        with suppress(Inexpressible):
            if steps and fit:
                tests[case], chosen[case] = cpp.test(steps), fit[0]
    cases = list(covering(tests))
    assert len(cases) > 30

    (tmp_path / "all.cpp").write_text(one_program([tests[case] for case in cases]))
    icpx = compiler.icpx(environments[0].stack)
    flags = ["-O0", "-Xarch_device", "-O1", "-Werror", "-Wno-deprecated-declarations"]
    command = [icpx, "-fsycl", *flags, "all.cpp", "-lze_loader"]
    subprocess.run(command, cwd=tmp_path, check=True)
    failures = []
    for number, case in enumerate(cases):
        test = tests[case]
        for name, content in {**test.inputs, "test.cpp": test.text.encode()}.items():
            (tmp_path / name).write_bytes(content)
        checks = [f"$0 test.cpp --check-prefix {prefix} < log" for prefix in test.prefixes]
        done = subprocess.run(
            [
                "bash",
                "-c",
                " && ".join([f"./a.out {number} > log 2>&1", *checks]),
                FILECHECK,
            ],
            cwd=tmp_path,
            env=chosen[case].variables | test.variables,
            capture_output=True,
            text=True,
            timeout=60,
        )
        if done.returncode:
            failures.append(f"{case}: {done.stderr[:300]}\n{(tmp_path / 'log').read_text()[:300]}")
    assert not failures, "\n".join(failures)


def test_explored_programs_compile(environment, tmp_path):
    """They combine the steps as no case does."""
    bounds = Bounds(frozenset(features.OBSERVED))
    tests = {number: cpp.test(generate(1, number, bounds).steps) for number in range(60)}
    (tmp_path / "all.cpp").write_text(one_program([tests[each] for each in covering(tests)]))
    flags = ["-fsycl-device-only", "-fsyntax-only", "-Werror", "-Wno-deprecated-declarations"]
    command = [compiler.icpx(environment().stack), "-fsycl", *flags, "all.cpp"]
    subprocess.run(command, cwd=tmp_path, check=True)
