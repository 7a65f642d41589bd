"""What a family that was written for the first release needs, and nothing else does.

Such a template writes Python and CHECK lines itself, with the macros of steps.j2 and handles.j2
and the frame case.j2, and keeps its data in `program`. The folders here have the macros that the
built-in families then shared, which a copy of one imports. All of it stays as it was released.
"""

from pathlib import Path

from zelit.cases.released.model import Program

MACROS = Path(__file__).parent

__all__ = ["MACROS", "Program"]
