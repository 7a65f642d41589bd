"""Rendering a case from its template, with every mistake traced back to a template's line."""

import re
import signal
import threading
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import jinja2
import jinja2.ext
import msgspec
from jinja2.lexer import Token, TokenStream

from zelit.cases import compiled, lint, released
from zelit.cases.emitters import python
from zelit.cases.family import Variant
from zelit.cases.recording import SHORTCUTS, Recording
from zelit.cases.source import Source
from zelit.errors import ZelitError, did_you_mean
from zelit.files import read_text
from zelit.program import rules
from zelit.program.step import Refusal, Step
from zelit.program.steps import STEPS

MAX_SECONDS = 5.0  # of processor time for one case, which ordinarily takes a few milliseconds

_ORIGIN = re.compile("\0([^\0]*)\0")


class _Origins(jinja2.ext.Extension):
    """Ends each line of output with the place in a template that it came from."""

    def filter_stream(self, stream: TokenStream) -> Iterable[Token]:
        for token in stream:
            if token.type != "data":
                yield token
                continue
            *lines, rest = token.value.split("\n")
            marked = (
                f"{line}\0{stream.filename}:{number}\0\n"
                for number, line in enumerate(lines, token.lineno)
            )
            yield Token(token.lineno, token.type, "".join(marked) + rest)


class Renderer:
    def __init__(self, folders: Sequence[Path], shared: Mapping[str, Any]) -> None:
        """Templates are looked for in `folders`, in order. Every one of them sees `shared`."""
        self._folders = [*folders, released.MACROS]
        self._recording = Recording()
        self._jinja = compiled.environment(jinja2.FunctionLoader(self._load), [_Origins])
        self._jinja.globals.update(shared, cite=rules.cite, **self._recording.functions())

    def render(self, variant: Variant, header: str) -> str:
        """The case's text. The template's own file is the place of a mistake in no one line."""
        module, filename = self._run(variant)
        marked, model = str(module), self._recording.model
        try:
            if model.entries:
                notes = self._recording.notes(marked, _ORIGIN)
                marked = python.case(model, _options(module), notes)
        except (Refusal, msgspec.ValidationError) as error:
            last = read_text(Path(filename)).rstrip().count("\n") + 1
            raise ZelitError(f"{filename}:{last}: {error} (in {variant.id})") from error

        if not _ORIGIN.sub("", marked).strip():
            raise ZelitError(f"{filename}:1: the template writes nothing (in {variant.id})")
        lines, origins = _split(header + marked, f"{filename}:1")
        text = "\n".join(lines) + "\n"
        for line, cause in lint.problems(Source(text)):
            raise ZelitError(f"{origins[min(line, len(origins)) - 1]}: {cause} (in {variant.id})")
        return text

    def steps(self, variant: Variant) -> tuple[Step, ...]:
        """The case's program. A template that writes its text itself has none."""
        self._run(variant)
        return self._recording.model.steps

    def _run(self, variant: Variant) -> tuple[Any, str]:
        """Run the template, and give its output and variables, and its file."""
        model = self._recording.restart()
        try:
            template = self._jinja.get_template(variant.template)
            with _time_limit():
                known = {"model": model, "program": released.Program(), **variant.params}
                return template.make_module(known), str(template.filename)
        except jinja2.TemplateSyntaxError as error:
            raise ZelitError(f"{error.filename}:{error.lineno}: {error.message}") from error
        except ZelitError:
            raise
        except Exception:  # a template is a program, and can raise anything
            try:
                self._jinja.handle_exception()  # which puts the template's lines in the traceback
            except Exception as error:
                place = self._place(error)
                raise ZelitError(f"{place}: {_cause(error)} (in {variant.id})") from error

    def _load(self, name: str) -> tuple[str, str, None] | None:
        path = next((folder / name for folder in self._folders if (folder / name).is_file()), None)
        return (read_text(path), str(path), None) if path else None

    def _place(self, error: Exception) -> str:
        """The innermost template line, in the first folder if the error came through it."""
        frames = traceback.extract_tb(error.__traceback__)
        for folder in self._folders:
            for frame in reversed(frames):
                if Path(frame.filename).is_relative_to(folder):
                    return f"{frame.filename}:{frame.lineno}"
        return str(self._folders[0])


def _options(module: Any) -> python.Options:
    names = [each.name for each in fields(python.Options) if hasattr(module, each.name)]
    return msgspec.convert({name: getattr(module, name) for name in names}, python.Options)


@contextmanager
def _time_limit() -> Iterator[None]:
    """Only the main thread can have one."""

    def stop(*_: object) -> None:
        raise TimeoutError(
            f"the template is still running after {MAX_SECONDS:g} s: is it a loop without end?"
        )

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, MAX_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def _cause(error: Exception) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return f"there is no template {error.name}"
    if isinstance(error, jinja2.UndefinedError) and (name := re.match(r"'(\w+)' is", str(error))):
        return f"{error}. {did_you_mean(name[1], [*STEPS, *SHORTCUTS])}".removesuffix(". ").strip()
    return str(error).replace(".__init__()", "") or type(error).__name__


def _split(marked: str, fallback: str) -> tuple[list[str], list[str]]:
    """The lines and their origins, with the blank lines that a formatter would keep."""
    lines: list[str] = []
    origins: list[str] = []
    for raw in marked.split("\n"):
        line = _ORIGIN.sub("", raw).rstrip()
        previous = lines[-1] if lines else ""
        opens_block = previous.endswith(":") and not previous.lstrip().startswith("#")
        if line or (previous and not opens_block and not previous.startswith("# PARAMS:")):
            lines.append(line)
            origins.append(next(iter(_ORIGIN.findall(raw)), fallback))
    return (lines if lines[-1] else lines[:-1]), origins
