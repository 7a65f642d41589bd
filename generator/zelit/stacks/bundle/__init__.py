"""Making a bundle: all that a run needs, in parts that work wherever they are put side by side."""

from zelit.stacks.bundle.assembly import launcher, manifest, parts
from zelit.stacks.bundle.commands import SURVEY
from zelit.stacks.bundle.part import Part

__all__ = ["SURVEY", "Part", "launcher", "manifest", "parts"]
