"""The card's description of the xe interface, against Debian unstable's kernel headers."""

import re
import subprocess

import pytest

from zelit.devices import debian
from zelit.install import native
from zelit.resources import TOOLS

pytestmark = pytest.mark.emulated
OURS = TOOLS / "card/xe_abi.hpp"


def test_each_number_size_and_offset_is_the_kernels(tmp_path):
    text = re.sub(r"//.*", "", OURS.read_text())
    constants = re.findall(r"(DRM_\w+) = (\S+),", text)
    structs = re.findall(r"struct (\w+) {(.*?)};", text, re.S)
    assert len(constants) > 45 and len(structs) > 20
    same = list(constants)
    for name, body in structs:
        same.append((f"sizeof(::{name})", f"sizeof(card::xe::{name})"))
        for field in re.findall(r"(\w+)(?:\[\d+\])?[,;]", body):
            for measure in ("offsetof({0}, {1})", "sizeof({0}::{1})"):
                same.append([measure.format(f"{s}::{name}", field) for s in ("", "card::xe")])
    lines = ["#include <cstddef>", f'#include "{OURS}"', "#include <drm/xe_drm.h>"]
    lines += [f"static_assert({theirs} == {ours});" for theirs, ours in same]
    (tmp_path / "check.cpp").write_text("\n".join(lines))

    include = debian.unpack(["linux-libc-dev"]) / "usr/include"
    folders = [f"-I{include}", f"-I{include}/x86_64-linux-gnu"]
    command = [*native.compiler(), "-std=c++17", "-fsyntax-only", *folders, "check.cpp"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
