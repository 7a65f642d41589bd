"""Renders the ABI description as C++, for the reference device."""

from collections.abc import Iterator

from zelit.ze.abi import ABI

_BANNER = "// Generated from zelit/ze/abi.txt; edit that."


def render() -> dict[str, str]:
    """The files that the reference device includes, by name."""
    files = {"ze_abi.hpp": _declarations(), "ze_tables.inc": _tables()}
    return {name: "\n".join([_BANNER, *lines, ""]) for name, lines in files.items()}


def _declarations() -> Iterator[str]:
    yield from ("#pragma once", "", "#include <stddef.h>", "#include <stdint.h>", "")
    for handle in ABI.handles:
        yield f"using {handle} = struct _{handle}*;"
    for name, constants in {**ABI.enums, "ze_structure_type_t": ABI.stypes}.items():
        yield f"\nenum {name} : uint32_t {{"
        yield from (f"  {constant} = {value:#x}," for constant, value in constants.items())
        yield "};"
    for name, struct in ABI.structs.items():
        yield f"\nstruct {name} {{"
        if struct.stype_name:
            yield f"  static constexpr uint32_t kStype = {struct.stype_name};"
        yield from (f"  {field.declaration};" for field in struct.fields)
        yield "};"
    # The namespace keeps the driver's functions apart from the loader's, which have the same names.
    yield "\nnamespace refdev {"
    for name, function in ABI.functions.items():
        parameters = ", ".join(parameter.declaration for parameter in function.parameters)
        yield f"{function.returns} {name}({parameters});"
    yield "} // namespace refdev"


def _tables() -> Iterator[str]:
    yield "// The includer defines TABLE(api, name, slots...), and PRESENT and MISSING, which take"
    yield "// (major, minor, function): the API version that added the slot, and its function."
    for (api, name), slots in ABI.tables.items():
        yield f"TABLE({api}, {name},"
        for slot in slots:
            macro = "PRESENT" if slot.function in ABI.functions else "MISSING"
            yield f"      {macro}({slot.since[0]}, {slot.since[1]}, {slot.function}),"
        yield ")"
