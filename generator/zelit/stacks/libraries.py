"""--library: a stack in which some libraries are the user's own builds, and all else is unchanged.

Such a stack's first library folder is an overlay of links. Each leads to the stack's file, but for
those of a library that is replaced.
"""

import functools
import os
import shutil
import subprocess
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from zelit import progress
from zelit.errors import ZelitError
from zelit.files import expand
from zelit.install import cache
from zelit.stacks.stack import Stack

_ADAPTERS = {"libur_adapter_level_zero.so": "v1", "libur_adapter_level_zero_v2.so": "v2"}
REPLACEABLE = (*_ADAPTERS, "libsycl.so", "libur_loader.so", "libumf.so")

ADAPTER_PATH = "UR_ADAPTERS_SEARCH_PATH"

_LOAD = "import ctypes, os, sys; ctypes.CDLL(sys.argv[1], os.RTLD_NOW)"
_SECONDS = 60


def plain_name(file_name: str) -> str:
    """A library's name less its version, which is alike in every build: libsycl.so."""
    return "".join(file_name.partition(".so")[:2])


def split(option: str | None) -> list[Path]:
    """The files of the option's value, which parts them with colons as a search path does."""
    files = [option] if option and os.path.lexists(option) else (option or "").split(os.pathsep)
    return [expand(file).absolute() for file in files if file]


def join(files: Sequence[Path]) -> str:
    for file in files:
        if os.pathsep in str(file):
            raise ZelitError(f"--library {file}: a colon parts two files, so no path may hold one")
    return os.pathsep.join(map(str, files))


def identify(option: str | None) -> dict[str, Path]:
    """Each file by its soname, so that it may be called anything."""
    found: dict[str, Path] = {}
    for file in split(option):
        soname = _soname(file)
        if plain_name(soname) not in REPLACEABLE:
            raise ZelitError(
                f"--library {file} is {soname}, and not one of {', '.join(REPLACEABLE)}. "
                "For a driver, use --driver."
            )
        if found.setdefault(soname, file) != file:
            raise ZelitError(f"--library names two builds of {soname}: {found[soname]} and {file}")
    return found


def swap_in(stack: Stack, option: str | None) -> Stack:
    builds = identify(option)
    if not builds:
        return stack
    home = stack.libraries[0]
    for soname, file in builds.items():
        if not (home / soname).exists():
            theirs = sorted(each.name for each in home.glob(f"{plain_name(soname)}.?"))
            has = f"has {theirs[0]}" if theirs else "has no such library"
            raise ZelitError(
                f"--library {file} is {soname}, but stack {stack.name} {has}. "
                "Choose the release that the build is nearest to with --stack."
            )
    replaced = {plain_name(soname): file for soname, file in builds.items()}
    return replace(stack, libraries=(_overlay(home, replaced), *stack.libraries), replaced=replaced)


def selecting(stack: Stack, variables: Mapping[str, str]) -> dict[str, str]:
    """`variables`, with what the overlay needs besides its place on the library path."""
    if not stack.replaced:
        return dict(variables)
    # UR would take the adapters that lie beside libsycl, be it the stack's or the user's.
    overlay = stack.libraries[0]
    ours = {ADAPTER_PATH: str(overlay)}
    if "libsycl.so" in stack.replaced:  # dpctl's run path would win over the library path
        ours["LD_PRELOAD"] = ":".join(filter(None, [variables.get("LD_PRELOAD"), "libsycl.so"]))
    return {**variables, **ours}


def check_loadable(stack: Stack, variables: Mapping[str, str]) -> None:
    """The runtime passes over an adapter that it can't load, and doesn't say why."""
    unloaded = {name: value for name, value in variables.items() if name != "LD_PRELOAD"}
    for name, file in stack.replaced.items():
        link = next(stack.libraries[0].glob(f"{name}*"))
        try:
            said = subprocess.run(
                [stack.python, "-I", "-S", "-c", _LOAD, link],
                env=unloaded,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_SECONDS,
                check=False,
            ).stderr
        except subprocess.TimeoutExpired:
            raise ZelitError(f"--library {file} hung for {_SECONDS} s as it was loaded") from None
        # A crash is left to the first small program, which keeps a log of it.
        if why := said.partition("\nOSError: ")[2].strip():
            why = why.removeprefix(f"{link}: ")
            raise ZelitError(f"--library {file} can't be loaded on stack {stack.name}: {why}")


def check_loaded(stack: Stack, adapter: str, mapped: Collection[str]) -> None:
    """`mapped` has the libraries of a process that ran on `adapter`."""
    for name, file in stack.replaced.items():
        ours = next(stack.libraries[0].glob(f"{name}*")).resolve()
        others = [each for each in map(Path, mapped) if plain_name(each.name) == name]
        if strangers := [each for each in others if each != ours]:
            raise ZelitError(
                f"--library {file} was asked for, but {strangers[0]} was loaded. "
                "Is LD_PRELOAD set, or has a library a run path of its own?"
            )
        if not others and _ADAPTERS.get(name, adapter) == adapter:
            raise ZelitError(f"--library {file}: stack {stack.name} never loaded {name}")


def check_tested(stack: Stack, adapters: Collection[str]) -> None:
    """The runtime loads both adapters, whichever of them it then uses."""
    built = {_ADAPTERS[name]: file for name, file in stack.replaced.items() if name in _ADAPTERS}
    if built and not built.keys() & adapters:
        adapter, file = built.popitem()
        raise ZelitError(
            f"--library {file} is adapter {adapter}, but the cases would run on "
            f"{' and '.join(adapters)} alone. Add --adapter {adapter}."
        )


def warn_of_shadowed(stack: Stack) -> None:
    """Whoever puts a build on LD_LIBRARY_PATH may believe that it is the one that is tested."""
    ours = {file.resolve() for folder in stack.libraries for file in _replaceable_in(folder)}
    ours |= {file.resolve() for file in stack.replaced.values()}
    for folder in filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)):
        by_name: dict[str, list[Path]] = {}
        for file in _replaceable_in(Path(folder)):
            by_name.setdefault(plain_name(file.name), []).append(file)
        shadowed = {
            name: files[0]
            for name, files in by_name.items()
            if ours.isdisjoint(file.resolve() for file in files)
            and any(plain_name(file.name) == name for file in ours)
        }
        if shadowed:
            _warn_once(
                f"LD_LIBRARY_PATH has {', '.join(shadowed)} in {folder}, which is not tested: "
                "the stack's libraries come first. To test a build of your own, give it as in "
                f"--library {next(iter(shadowed.values()))}"
            )


@functools.cache
def _warn_once(message: str) -> None:
    progress.say(f"warning: {message}")


def _replaceable_in(folder: Path) -> list[Path]:
    try:
        return sorted(file for file in folder.iterdir() if _name_of(file) in REPLACEABLE)
    except OSError:  # a search path may name anything
        return []


def _name_of(file: Path) -> str | None:
    return None if file.suffix == ".py" else plain_name(file.name)  # libsycl.so.9.0.0-gdb.py


def _soname(file: Path) -> str:
    from elftools.common.exceptions import ELFError  # few runs need these
    from elftools.elf.dynamic import DynamicSegment
    from elftools.elf.elffile import ELFFile

    if not file.is_file():
        why = "name the library's file, and not its folder" if file.is_dir() else "no such file"
        raise ZelitError(f"--library {file}: {why}")
    try:
        with file.open("rb") as opened:
            for segment in ELFFile(opened).iter_segments():
                if isinstance(segment, DynamicSegment):
                    tags = segment.iter_tags("DT_SONAME")
                    return next((str(vars(tag)["soname"]) for tag in tags), file.name)
    except OSError as error:
        raise ZelitError(f"--library {file}: {error.strerror}") from error
    except ELFError as error:
        raise ZelitError(f"--library {file} is no whole shared library: {error}") from error
    raise ZelitError(f"--library {file} is no shared library")


def _overlay(home: Path, replaced: Mapping[str, Path]) -> Path:
    real = {name: file.resolve() for name, file in replaced.items()}
    # Records and backtraces know a library by its file's name, so one with another is copied.
    renamed = {name: file for name, file in real.items() if plain_name(file.name) != name}
    entries = sorted(home.iterdir())

    def make(folder: Path) -> None:
        for name, file in renamed.items():
            shutil.copyfile(file, folder / name)
        for entry in (each for each in entries if each.name not in renamed):
            name = _name_of(entry) or ""
            target = Path(name) if name in renamed else real.get(name, entry)
            if name in real or not entry.name.startswith(tuple(real)):
                (folder / entry.name).symlink_to(target)
        for name in (each for each in real if not (folder / each).exists()):
            (folder / name).symlink_to(real[name])  # a bundle's stack has sonames alone

    versions = (f"{file.stat().st_mtime_ns} {file.stat().st_ctime_ns}" for file in renamed.values())
    key = map(ascii, (entries, real, *versions))
    return cache.ensure_at(cache.root() / f"overlays/library-{cache.digest(key)}", make, None)
