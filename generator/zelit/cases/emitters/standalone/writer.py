"""What the tests with no zelit in them have in common, be they in C++ or in Python.

Such a test has no ledger. It prints its data for FileCheck, asserts what else it can see for
itself, and leaves the ends of objects to the Level Zero loader's own log and leak checker.
"""

import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, NoReturn

import jinja2

from zelit.cases import compiled
from zelit.cases.emitters import checks
from zelit.errors import ZelitError
from zelit.harness import kernels
from zelit.program import ending
from zelit.program.expectations import Cite, Due, Expectation, Later, Now, Weight
from zelit.program.model import PARENT, Entry, Model
from zelit.program.objects import Native
from zelit.program.rules import RULES
from zelit.program.step import Step
from zelit.trace import calls, data, dialects, records

# The kinds of object that the loader's leak checker counts.
COUNTED = (
    *(calls.CONTEXT, calls.MEMORY, calls.QUEUE, calls.LIST, calls.MODULE, calls.KERNEL),
    *(calls.POOL, calls.EVENT, "fence", "image", "sampler"),
)

_LEAK_CHECKER = {"ZE_ENABLE_VALIDATION_LAYER": "1", "ZEL_ENABLE_BASIC_LEAK_CHECKER": "1"}
_LOG = {name: value for name, value in dialects.LOADER_LOG.items() if "PATTERN" not in name}
_NAME = r"[a-z]+[_A-Z:]|dpctl|libsycl|numba"
_SAID = re.compile(r"^( *)\0(.*)\0\n?", re.MULTILINE)


class Inexpressible(ZelitError):
    """A language has no rendering of a step."""


@dataclass(frozen=True)
class Watch:
    """What a test checks beside its data, its assertions and its exit status."""

    balanced: tuple[str, ...] = COUNTED  # kinds of object, each destroyed as often as created
    followed: tuple[str, ...] = ()  # native objects that must end when the model says
    retired: tuple[str, ...] = ()  # native objects that no call may use after their end
    succeeding: tuple[tuple[str, str], ...] = ()  # calls, each with an error that it must not give
    copies: bool = False  # whether each copy must stay in its list's context


@dataclass(frozen=True)
class Test:
    __test__ = False

    name: str  # of its file
    text: str
    variables: Mapping[str, str]  # that it must run with
    prefixes: Sequence[str]  # one for each pass of FileCheck over its output
    inputs: Mapping[str, bytes]  # files that must lie beside it


@dataclass
class Paragraph:
    """A step's code, below its checks."""

    step: Step
    code: str
    comments: list[str] = field(default_factory=list)


class Writer:
    """Takes a program through a language's macros. Those call its methods through `t`."""

    LANGUAGE: str
    PRINT: str  # the statement that prints {text}
    PRINT_HANDLE: str  # and the one that prints `{name} is` and the address in {handle}

    def __init__(self, steps: Sequence[Step], watch: Watch, process: str = PARENT) -> None:
        """It writes the steps of that one process."""
        self.process = process
        self.final = Model(steps)  # for a macro that must look ahead
        self.final.switch_to(process)
        self.model = Model()  # as the step that is being written leaves it
        self.leaves_objects = self.final.exit in ("alive", "in-globals")
        may_leak = self.leaves_objects or self.final.is_short_of_memory
        self.watch = replace(watch, balanced=()) if may_leak else watch
        self.inputs: dict[str, bytes] = {}
        self.paragraphs: list[Paragraph] = []
        self.others: list[Paragraph] = []  # those of a child, which are in the same test
        self._shown = (*watch.followed, *watch.retired)

    def say(self, text: str) -> str:
        """A line that prints `text`, if a check of the model's needs that line of the ledger."""
        return f"\0{text}\0"

    def spirv(self, kernel: str) -> str:
        """The name of a file beside the test, which has that kernel."""
        self.inputs[name := f"{kernel}.spv"] = getattr(kernels, kernel).spirv()
        return name

    def refuse(self, why: str = "") -> NoReturn:
        step = type(self.model.steps[-1]).__name__
        raise Inexpressible(f"{self.LANGUAGE} has no rendering of the step {step}{why}")

    def handle(self, name: str) -> str:
        """The expression for a native object's handle."""
        raise NotImplementedError

    def take(self, step: Step, macros: Sequence[Any]) -> Paragraph:
        """`macros` are template modules. The first that has the step renders it."""
        entry, name = self.model.apply(step), type(step).__name__
        if not self._is_own(entry):
            self.paragraphs.append(Paragraph(step, ""))
            return self.paragraphs[-1]
        macro = next((getattr(each, name) for each in macros if hasattr(each, name)), None)
        code = macro(step, entry.objects) if macro else self.refuse()
        for each in entry.expected:
            if isinstance(each, Now) and (made := self._made(each.record)):
                code += "\n" + self.PRINT_HANDLE.format(name=made, handle=self.handle(made))
        self.paragraphs.append(Paragraph(step, re.sub(r"\n\s*\n", "\n", code).strip("\n")))
        return self.paragraphs[-1]

    def add_checks(self) -> list[str]:
        """Give each paragraph its comments, and return those that come after the last."""
        said = {line[1] for each in self.paragraphs for line in _SAID.findall(each.code)}
        expected = [each.expected if self._is_own(each) else () for each in self.model.entries]
        # The lines of a child follow its heading, and were given with its steps already.
        last = takewhile(lambda each: not _is_heading(each), ending.close(self.model))
        expected.append(tuple(last) if self.process == PARENT else ())
        texts = {
            str(record): text
            for record in _records(expected)
            if (text := str(record) if str(record) in said else self._text(record))
        }
        codes = [*(each.code for each in self.paragraphs), ""]
        kept = [list(_visible(*pair, texts)) for pair in zip(expected, codes, strict=True)]
        found = [
            [
                check._replace(rules=check.rules[-1:], text=check.text and texts[check.text])
                for check in own
                if check.text is None or check.text in texts
            ]
            for own in checks.checks(kept)
        ]
        needed = {check.text for own in found for check in own}

        def printing(line: re.Match[str]) -> str:
            return f"{line[1]}{self.PRINT.format(text=line[2])}\n" if line[2] in needed else ""

        comments = checks.Comments(lambda rule: sentence(RULES[rule].text))
        for paragraph, own in zip(self.paragraphs, found, strict=False):
            paragraph.code = _SAID.sub(printing, paragraph.code).strip("\n")
            paragraph.comments = list(comments.lines(own))
        return list(comments.lines(found[-1]))

    def test(self, name: str, frame: str, sign: str, **parts: Any) -> Test:
        """The test in `frame`, with the helpers that it uses. `sign` starts a comment."""
        watch, kinds = self.watch, {each.name: each.kind for each in self.final.natives}
        variables = dict(self.final.variables)
        variables |= _LEAK_CHECKER if watch.balanced or watch.retired else {}
        variables |= _LOG if self._shown or watch.succeeding else {}
        variables |= {"ZE_ENABLE_TRACING_LAYER": "1"} if watch.copies else {}
        loaders = environment().get_template("loader_checks.j2")
        ends = loaders.render(watch=watch, kinds=kinds, counted=COUNTED, destroyer=_destroyer)
        comments = [*parts.pop("closing"), *ends.strip().splitlines()]
        paragraphs = [*self.paragraphs, *self.others]
        written = "\n".join([*(line for each in paragraphs for line in each.comments), ends])
        prefixes = [*dict.fromkeys(re.findall(r"^([A-Z][A-Z0-9_]+)[-A-Z]*:", written, re.M))]
        text = environment().get_template(frame)
        return Test(
            name,
            text.render(
                t=self,
                variables=variables,
                prefixes=prefixes,
                closing="\n".join(f"{sign} {line}" if line else "" for line in comments),
                **parts,
            ),
            variables,
            prefixes,
            self.inputs,
        )

    def _is_own(self, entry: Entry) -> bool:
        return entry.step.IN_BOTH or (entry.turn or PARENT) == self.process

    def _made(self, record: records.Record) -> str | None:
        """The name of the object whose creation this is, if the checks need its handle."""
        is_new = isinstance(record, records.Alloc | records.Create)
        return record.subject if is_new and record.subject in self._shown else None

    def _text(self, record: records.Record) -> str | None:
        """What the test or the loader prints for a line of the ledger."""
        name = record.subject
        if isinstance(record, records.Data):  # all values are whole numbers, and print as such
            whole = re.sub(r"-(?=0\.0)|\.0\b", "", record.values)
            return f"{name}: {whole}"
        if name not in self.watch.followed:
            return None
        if self._made(record):
            return f"{name} is [[{name.upper()}:0x[0-9a-f]+]]"
        native = next(each for each in self.final.natives if each.name == name)
        if isinstance(record, records.Destroy):
            return f"in {_destroyer(native.kind)}{{{{.*}}}}=[[{name.upper()}]]"
        return None


def can_follow(native: Native) -> bool:
    """Whether a test has its handle from the start, and the loader logs its end."""
    is_logged = any(kind == native.kind for kind, _ in calls.DESTRUCTIONS.values())
    return native.made_by == "app" and is_logged and native.kind != calls.MAP


def sentence(text: str) -> str:
    """With a capital, unless it starts with a name from the API."""
    return text if re.match(_NAME, text) else text[:1].upper() + text[1:]


def helpers(template: str, code: str) -> list[str]:
    """The template's macros that `code` names, and those that they name, in their own order."""
    macros, used = environment().get_template(template).module, list[str]()
    names = re.findall(r"{% macro (\w+)", Path(__file__).with_name(template).read_text("utf-8"))
    for name in reversed(names):  # each can use only those above it
        if re.search(rf"(?<![\w.:]){name}\b", _without_prose("\n".join([code, *used]))):
            used.append(getattr(macros, name)().strip())
    return used[::-1]


def module(template: str, writer: Writer, **functions: Callable[..., Any]) -> Any:
    """The macros of a template, for one writer."""
    known = {"t": writer, "say": writer.say, "shown": data.SHOWN, **functions}
    return environment().get_template(template).make_module(known)


@functools.cache
def environment() -> jinja2.Environment:
    return compiled.environment(jinja2.FileSystemLoader(Path(__file__).parent))


def _without_prose(code: str) -> str:
    return re.sub(r'""".*?"""|"[^"\n]*"|(//|# )[^\n]*', "", code, flags=re.DOTALL)


def _destroyer(kind: str) -> str:
    """The call that ends an object of this kind. zeMemFree also starts zeMemFreeExt."""
    return next(call for call, (ended, _) in calls.DESTRUCTIONS.items() if ended == kind)


def _is_heading(expected: Expectation) -> bool:
    return isinstance(expected, Now) and isinstance(expected.record, records.Process)


def _records(expected: Sequence[Sequence[Expectation]]) -> Iterator[records.Record]:
    for step in expected:
        for each in step:
            if isinstance(each, Now | Later):
                yield each.record
                yield from (absent.record for absent in each.absent)


def _visible(
    expected: Sequence[Expectation], code: str, texts: Mapping[str, str]
) -> Iterator[Expectation]:
    """What is left of a step's expectations. An assertion stands for one, and gets its rule."""
    for each in expected:
        if isinstance(each, Now) and str(each.record) in texts:
            absent = tuple(absent for absent in each.absent if str(absent.record) in texts)
            if absent or each.weight is not Weight.ANCHOR:
                yield replace(each, absent=absent, in_full=None)
        elif isinstance(each, Now) and each.weight is not Weight.ANCHOR:
            if re.search(r"\b(static_assert|assert|refusal)\b", code):
                yield Cite(each.rules[-1])
        elif isinstance(each, Later | Due):
            later = each.later if isinstance(each, Due) else each
            if str(later.record) in texts:
                yield each
