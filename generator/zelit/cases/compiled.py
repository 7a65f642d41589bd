"""Jinja as all templates are compiled with it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import jinja2
import jinja2.ext
from jinja2.bccache import Bucket

from zelit.errors import ZelitError
from zelit.install import cache


class _Compiled(jinja2.FileSystemBytecodeCache):
    """Compiling templates takes as long as rendering them. Jinja tells when one was edited."""

    def __init__(self) -> None:
        sources = [Path(__file__), Path(__file__).with_name("rendering.py")]  # and its extension
        compiler = cache.digest([jinja2.__version__, *map(Path.read_bytes, sources)])
        super().__init__(str(cache.scratch(f"templates/{compiler}")))

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # a damaged file can raise anything, and is compiled anew
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # generating needs no cache
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


def environment(
    loader: jinja2.BaseLoader, extensions: Sequence[type[jinja2.ext.Extension]] = ()
) -> jinja2.Environment:
    jinja = jinja2.Environment(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        extensions=[*extensions, "jinja2.ext.do"],
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    with suppress(ZelitError):  # of a cache whose name no stack could do with
        jinja.bytecode_cache = _Compiled()
    return jinja
