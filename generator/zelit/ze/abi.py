"""Reads abi.txt, whose opening comment gives the format.

Every case pays for this module's imports, so it does without pathlib, re, typing and dataclasses.
For the same reason, most rows are parsed only when they are first asked for.
"""

import os
from functools import cached_property

_PATH = os.path.join(os.path.dirname(__file__), "abi.txt")  # noqa: PTH118, PTH120


class Variable:
    """A struct's field or a function's parameter, from a C declaration such as `char name[256]`."""

    def __init__(self, declaration: str, role: str = "in") -> None:
        self.declaration = declaration
        self.role = role
        self.type, _, declarator = declaration.rpartition(" ")
        self.name, _, length = declarator.rstrip("]").partition("[")
        self.length = int(length) if length else None


class Struct:
    def __init__(self, heading: list[str], rows: list[str]) -> None:
        self.stype_name = heading[0] if heading else None
        self.stype = int(heading[1], 0) if heading else None
        chained = ["uint32_t stype", "void* pNext"] if heading else []
        self._rows = chained + rows

    @cached_property
    def fields(self) -> list[Variable]:
        return [Variable(row) for row in self._rows]


class Function:
    def __init__(self, heading: list[str], rows: list[str]) -> None:
        self.returns = heading[0] if heading else "ze_result_t"
        self._rows = rows

    @cached_property
    def parameters(self) -> list[Variable]:
        split = (row.split(None, 1) for row in self._rows)
        return [Variable(declaration, role) for role, declaration in split]


class Slot:
    """A dispatch table's entry: a function, and the API version that added it."""

    def __init__(self, row: str) -> None:
        since, self.function = row.split()
        major, minor = since.split(".")
        self.since = (int(major), int(minor))


class Abi:
    """The description. Every collection keeps the file's order."""

    def __init__(self, text: str) -> None:
        self.handles: list[str] = []
        self.enums: dict[str, dict[str, int]] = {}
        self.structs: dict[str, Struct] = {}
        self.functions: dict[str, Function] = {}
        self._table_rows: dict[tuple[str, str], list[str]] = {}
        for (kind, name, *rest), rows in _entries(text):
            if kind == "handle":
                self.handles.append(name)
            elif kind == "enum":
                self.enums[name] = {key: int(value, 0) for key, value in map(str.split, rows)}
            elif kind == "struct":
                self.structs[name] = Struct(rest, rows)
            elif kind == "function":
                self.functions[name] = Function(rest, rows)
            elif kind == "table":
                self._table_rows[name, rest[0]] = rows
            else:
                raise ValueError(f"the ABI description has an unknown kind of entry: {kind} {name}")
        self.stypes = {
            struct.stype_name: struct.stype
            for struct in self.structs.values()
            if struct.stype_name is not None and struct.stype is not None
        }

    @cached_property
    def tables(self) -> dict[tuple[str, str], list[Slot]]:
        return {key: [Slot(row) for row in rows] for key, rows in self._table_rows.items()}


def _entries(text: str) -> list[tuple[list[str], list[str]]]:
    """Each entry's heading, as words, and its rows."""
    entries: list[tuple[list[str], list[str]]] = []
    for line in text.splitlines():
        content = line.strip()
        if not content or content[0] == "#":
            continue
        if line[0] == " ":
            entries[-1][1].append(content)
        else:
            entries.append((content.split(), []))
    return entries


with open(_PATH, encoding="utf-8") as _file:  # noqa: PTH123
    ABI = Abi(_file.read())
