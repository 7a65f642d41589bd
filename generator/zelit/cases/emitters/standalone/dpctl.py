"""A program as a test in Python with no zelit in it, for a fault in dpctl or numba-dpex.

dpctl has no buffers and can wrap nothing, so dpctl_steps.j2 has only the steps around USM.
"""

import builtins
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from zelit.cases.emitters.standalone.writer import Test, Watch, Writer, helpers, module
from zelit.program.step import Step
from zelit.trace import calls

_RESERVED = {
    *("ctypes", "struct", "types", "pathlib", "numpy", "dpctl", "dpex", "devices", "event"),
    *("main", "native", "allocate", "free", "view", "usm", "launch", "build", "show", "ze"),
    *("array", "refuses", "show_digest", "zlib"),
    *vars(builtins),
}
# dpctl never destroys these: see dpctl-leaks-programs in docs/findings.md.
_ALWAYS_LEAKED = (calls.MODULE, calls.KERNEL)


def test(steps: Sequence[Step], watch: Watch | None = None, about: str = "") -> Test:
    """`about` is for the docstring."""
    watch = watch or Watch()
    balanced = tuple(kind for kind in watch.balanced if kind not in _ALWAYS_LEAKED)
    writer = _Writer(steps, replace(watch, balanced=balanced, copies=False))
    macros = [module("dpctl_steps.j2", writer, v=writer.handle)]
    for step in steps:
        writer.take(step, macros)
    closing = writer.add_checks()

    lines = []
    for each in writer.paragraphs:
        lines += [""] * bool(each.comments) + [f"# {line}" for line in each.comments]
        lines += each.code.splitlines()
    body = textwrap.indent("\n".join(lines).strip() or "pass", "    ")
    code = "\n\n\n".join([*helpers("dpctl_helpers.j2", body), f"def main():\n{body}"])
    about = textwrap.fill(about, 96)
    return writer.test("test.py", "dpctl_test.j2", "#", about=about, code=code, closing=closing)


class _Writer(Writer):
    LANGUAGE = "Python with dpctl alone"
    PRINT = 'print("{text}")'
    PRINT_HANDLE = 'print("{name} is", hex({handle}))'

    def handle(self, name: str) -> str:
        return f"{name}_" if name in _RESERVED else name
