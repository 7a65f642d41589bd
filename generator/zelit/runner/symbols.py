"""The function at an address of a library, from a symbol table that the dynamic linker ignores."""

import functools
import struct
from pathlib import Path

_SYMBOL = struct.Struct("<IBBHQQ")  # Elf64_Sym: name, kind, visibility, section, address, size


def function_at(library: Path, address: int) -> bytes:
    """Its mangled name. That is empty if the library is stripped, or is no longer there."""
    symbols, names = _tables(library)
    for name, _, _, _, start, size in _SYMBOL.iter_unpack(symbols):
        if start <= address < start + size:
            return names[name : names.index(0, name)]
    return b""


@functools.lru_cache(maxsize=16)
def _tables(library: Path) -> tuple[bytes, bytes]:
    """As bytes, since pyelftools takes seconds to make objects of libsycl's symbols."""
    from elftools.common.exceptions import ELFError  # few runs need these
    from elftools.elf.elffile import ELFFile

    try:
        with library.open("rb") as file:
            symbols, names = map(ELFFile(file).get_section_by_name, (".symtab", ".strtab"))
            return (symbols.data(), names.data()) if symbols and names else (b"", b"")
    except (OSError, ELFError):
        return b"", b""
