"""Every step has its Python, and its row in the manual."""

import inspect
import json
import re
from typing import Literal, get_args, get_origin

from zelit.cases.recording import SHORTCUTS
from zelit.program.steps import STEPS
from zelit.resources import PACKAGE, ROOT


def choices(hint):
    if get_origin(hint) is Literal:
        return get_args(hint)
    return [word for part in get_args(hint) for word in choices(part)]


def row(name, function):
    fields = inspect.signature(function).parameters.values()
    fields = [each for each in fields if each.name not in ("model", "rule")]
    spelled = [
        each.name
        if each.default is each.empty
        else f"{each.name}={json.dumps(each.default).replace('null', 'none')}"
        for each in fields
    ]
    text = " ".join(function.__doc__.split())
    for each in fields:
        if each.name != "ownership" and (words := choices(each.annotation)):
            text += f" `{each.name}`: {', '.join(f'`{word}`' for word in words)}."
    only = {False: " Only without SYCL.", None: " With SYCL or without."}
    text += only.get(getattr(function, "SYCL", True), "")
    return f"| `{name}({', '.join(spelled)})` | {text} |"


def test_the_manual_has_each_step_as_the_code_describes_it():
    page = (ROOT / "docs/families.md").read_text()
    rows = re.findall(r"^\| `\w+\(.*", page, re.MULTILINE)
    expected = [row(name, function) for name, function in (STEPS | SHORTCUTS).items()]
    missing = "\n".join(each for each in expected if each not in rows)
    assert sorted(rows) == sorted(expected), f"docs/families.md needs these rows:\n{missing}"


def test_each_step_has_a_macro_that_writes_its_python():
    macros = (PACKAGE / "cases/emitters/python_steps.j2").read_text()
    assert sorted(re.findall(r"macro ([A-Z]\w+)\(s, o\)", macros)) == sorted(STEPS)


def test_each_module_of_steps_is_listed():
    folder = PACKAGE / "program/steps"
    sources = "\n".join(path.read_text() for path in folder.glob("*.py"))
    written = re.findall(r"^class ([A-Z]\w+)\(Step\)", sources, re.MULTILINE)
    assert [name for name in written if name not in STEPS] == [], "see steps/__init__.py"
