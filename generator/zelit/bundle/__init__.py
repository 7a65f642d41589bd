"""Making a bundle: all that a run needs, in parts that work wherever they are put side by side."""

from zelit.bundle.assembly import launcher, manifest, parts
from zelit.bundle.commands import SURVEY
from zelit.bundle.part import Part

__all__ = ["SURVEY", "Part", "launcher", "manifest", "parts"]
