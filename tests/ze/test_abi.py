"""The ABI description: against itself, a compiler, and Level Zero's own headers."""

import ctypes
import re
import subprocess
from pathlib import Path

import pytest

from zelit.devices import debian
from zelit.install import native
from zelit.ze import header
from zelit.ze.abi import ABI, Abi
from zelit.ze.bindings import constant, struct

DEBIANS = ["libze-dev", "libze-intel-gpu-dev"]  # the loader's headers, and the driver's own


def compiles(tmp_path, lines, *flags):
    (tmp_path / "check.cpp").write_text("\n".join(["#include <cstddef>", *lines, ""]))
    command = [*native.compiler(), "-std=c++17", "-fsyntax-only", str(tmp_path / "check.cpp")]
    result = subprocess.run([*command, *flags], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def layout_checks(name):
    made = type(struct(name))
    yield f"static_assert(sizeof({name}) == {ctypes.sizeof(made)});"
    for field in ABI.structs[name].fields:
        place = getattr(made, field.name)
        yield f"static_assert(offsetof({name}, {field.name}) == {place.offset});"
        yield f"static_assert(sizeof({name}::{field.name}) == {place.size});"


@pytest.fixture(
    scope="module", params=["host", pytest.param("unstable", marks=pytest.mark.emulated)]
)
def headers(request):
    """The folder with Level Zero's headers: the host's, or Debian unstable's current ones."""
    root = Path("/") if request.param == "host" else debian.unpack(DEBIANS)
    if request.param == "host" and not (root / "usr/include/level_zero/ze_api.h").exists():
        pytest.skip("needs Level Zero's headers (Debian's libze-dev)")
    return root / "usr/include/level_zero"


@pytest.fixture(scope="module")
def official(headers):
    """Their text, without comments."""
    paths = [
        *headers.glob("ze*_api.h"),
        *headers.glob("ze*_ddi.h"),
        *headers.glob("*/zex_common.h"),
    ]
    return re.sub(r"//.*", "", "".join(path.read_text() for path in paths))


def test_the_c_and_ctypes_layouts_agree(tmp_path):
    checks = [line for name in ABI.structs for line in layout_checks(name)]
    compiles(tmp_path, [header.render()["ze_abi.hpp"], *checks])


def test_tables_only_grow_and_hold_every_function_once():
    for slots in ABI.tables.values():
        assert [slot.since for slot in slots] == sorted(slot.since for slot in slots)
    names = [slot.function for slots in ABI.tables.values() for slot in slots]
    assert len(names) == len(set(names))
    assert all(name in names or name.startswith("zex") for name in ABI.functions)


def test_a_mistyped_entry_is_refused():
    with pytest.raises(ValueError, match="strukt ze_thing_t"):
        Abi("strukt ze_thing_t\n    uint32_t flags\n")


def test_constants_and_layouts_match_the_official_headers(headers, official, tmp_path):
    words = set(re.findall(r"\w+", official))
    constants = [name for group in (*ABI.enums.values(), ABI.stypes) for name in group]
    checks = [f"static_assert({name} == {constant(name)});" for name in constants if name in words]
    structs = [name for name in ABI.structs if name in words]
    assert len(checks) > 100 and len(structs) > 40
    checks += [line for name in structs for line in layout_checks(name)]
    # Not zex_graph.h, whose macros give three of ze_api.h's results the driver's older numbers.
    paths = [headers / "zes_api.h", *headers.glob("*/zex_common.h")]
    compiles(tmp_path, [*(f'#include "{path}"' for path in paths), *checks], f"-I{headers.parent}")


def test_signatures_match_the_official_headers(official):
    def plain(c_type):
        c_type = re.sub(r"\w+_flags_t|ze_api_version_t|ze_memory_advice_t", "uint32_t", c_type)
        c_type = re.sub(r"zes_(?=(driver|device)_handle_t)", "ze_", c_type)
        return c_type.replace("ze_bool_t", "uint8_t").replace(" ", "")

    declared = re.findall(r"ZE_APIEXPORT (\w+) ZE_APICALL\s+(\w+)\((.*?)\);", official, re.S)
    shared = [declaration for declaration in declared if declaration[1] in ABI.functions]
    assert len(shared) > 75
    for returns, name, parameters in shared:
        theirs = [plain(re.sub(r"\w+$", "", text.strip())) for text in parameters.split(",")]
        theirs = [c_type for c_type in theirs if c_type]  # `void` leaves an empty one
        ours = ABI.functions[name]
        assert (ours.returns, [plain(p.type) for p in ours.parameters]) == (returns, theirs), name


def test_tables_match_the_official_headers(official):
    minor = re.search(r"ZE_API_VERSION_CURRENT = ZE_MAKE_VERSION\( 1, (\d+)", official)[1]
    getters = re.findall(r"\n(ze[rst]?)Get(\w+)ProcAddrTable\(.*?(\w+_t)\*", official, re.S)
    assert len(getters) > 40
    for api, name, c_type in getters:
        body = re.search(rf"struct _{c_type}\s*{{(.*?)}}", official, re.S)[1]
        theirs = [api + slot for slot in re.findall(r"_pfn(\w+)_t\s", body)]
        slots = ABI.tables[api, name]
        assert [slot.function for slot in slots[: len(theirs)]] == theirs[: len(slots)]
        assert sum(slot.since <= (1, int(minor)) for slot in slots) <= len(theirs), name
