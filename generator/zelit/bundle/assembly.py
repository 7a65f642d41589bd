"""Which parts a bundle needs for the selections that it is to run."""

import sys
from collections.abc import Iterator, Sequence
from importlib import metadata

from zelit.bundle import commands, devices, glibc, runtime, tool
from zelit.bundle.interpreter import Interpreter
from zelit.bundle.part import Part
from zelit.install import bundled
from zelit.runner import crash
from zelit.stacks import bridge, catalogue, loader, stack
from zelit.stacks.selection import Selection


def parts(selections: Sequence[Selection]) -> list[Part]:
    """The first selection gives the bundle its defaults. With none, it holds zelit alone."""
    if held := bundled.manifest():
        return _own_parts(held, selections)
    python = Interpreter.of(f"{sys.version_info.major}.{sys.version_info.minor}")
    imported = [tool.package(python), tool.dependencies(python)]
    tested = [part for selection in selections for part in _tested(selection)]
    by_entry = {part.entry: part for part in (python.part, *imported, *tested)}
    default = selections[0] if selections else Selection()
    described = bundled.Manifest(
        zelit=metadata.version("zelit"),
        glibc=glibc.newest(part.glibc for part in by_entry.values()),
        stack=default.stack,
        loader=default.loader,
        releases={each.stack: stack.install(each.stack).release for each in selections},
        parts={entry: part.name for entry, part in by_entry.items()},
    )
    return [*by_entry.values(), commands.make(described, python, imported)]


def launcher(parts: Sequence[Part]) -> str:
    """The path of the zelit command inside the bundle."""
    return f"{_launcher_part(parts).name}/{commands.COMMAND}"


def manifest(parts: Sequence[Part]) -> bundled.Manifest:
    return bundled.read(_launcher_part(parts).folder)


def _launcher_part(parts: Sequence[Part]) -> Part:
    return next(part for part in parts if part.entry == commands.ENTRY)


def _tested(selection: Selection) -> Iterator[Part]:
    name = selection.stack
    installed = stack.install(name)
    python = runtime.interpreter(installed)
    yield python.part
    yield runtime.stack(f"stacks/{name}", installed, python)
    yield runtime.built(f"bridges/{name}", bridge.build(installed), f"the bridge for {name}")
    yield runtime.built(crash.ENTRY, crash.handler(), "the crash handler")
    if name == catalogue.NUMBA_DPEX_RELEASE:
        yield runtime.stack(stack.NUMBA_DPEX_ENTRY, stack.install_with_numba_dpex(), python)
    if folder := loader.install(selection.loader):
        yield runtime.loader(selection.loader, folder)
    yield from devices.parts(selection)


def _own_parts(held: bundled.Manifest, selections: Sequence[Selection]) -> list[Part]:
    """A bundle can't make parts, but it can pass itself on."""
    for selection in selections:
        bundled.find(f"stacks/{selection.stack}")
        loader.install(selection.loader)
        devices.check_bundled(selection)
    return [Part(path.name, path, entry, held.glibc) for entry, path in bundled.folders().items()]
