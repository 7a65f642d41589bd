"""Rendering a case from its template, with every mistake traced back to a template's line."""

import re
import traceback
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2
import jinja2.ext
from jinja2.bccache import Bucket
from jinja2.lexer import Token, TokenStream

from zelit.cases import lint, model
from zelit.cases.family import Variant
from zelit.cases.source import Source
from zelit.errors import ZelitError
from zelit.files import read_text
from zelit.install import cache
from zelit.program import rules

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


class _Compiled(jinja2.FileSystemBytecodeCache):
    """Compiling templates takes as long as rendering them. Jinja tells when one was edited."""

    def __init__(self) -> None:
        compiler = cache.digest([jinja2.__version__, Path(__file__).read_bytes()])
        super().__init__(str(cache.scratch(f"templates/{compiler}")))

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # a damaged file can raise anything, and is compiled anew
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # generating needs no cache
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


class Renderer:
    def __init__(self, folders: Sequence[Path], shared: Mapping[str, Any]) -> None:
        """Templates are looked for in `folders`, in order. Every one of them sees `shared`."""
        self._folders = folders
        self._jinja = jinja2.Environment(
            loader=jinja2.FunctionLoader(self._load),
            undefined=jinja2.StrictUndefined,
            extensions=[_Origins, "jinja2.ext.do"],
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        with suppress(ZelitError):  # of a cache whose name no stack could do with
            self._jinja.bytecode_cache = _Compiled()
        self._jinja.globals.update(shared, cite=rules.cite)

    def render(self, variant: Variant, header: str) -> str:
        """The case's text. The template's own file is the place of a mistake in no one line."""
        try:
            template = self._jinja.get_template(variant.template)
            marked = template.render(variant.params, program=model.Program())
        except jinja2.TemplateSyntaxError as error:
            raise ZelitError(f"{error.filename}:{error.lineno}: {error.message}") from error
        except ZelitError:
            raise
        except Exception as error:  # a template is a program, and can raise anything
            raise ZelitError(f"{self._place(error)}: {_cause(error)} (in {variant.id})") from error

        if not _ORIGIN.sub("", marked).strip():
            raise ZelitError(
                f"{template.filename}:1: the template writes nothing (in {variant.id})"
            )
        lines, origins = _split(header + marked, f"{template.filename}:1")
        text = "\n".join(lines) + "\n"
        for line, cause in lint.problems(Source(text)):
            raise ZelitError(f"{origins[min(line, len(origins)) - 1]}: {cause} (in {variant.id})")
        return text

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


def _cause(error: Exception) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return f"there is no template {error.name}"
    return str(error) or type(error).__name__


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
