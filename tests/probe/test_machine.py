"""What is read from the host."""

import pytest

from zelit.probe import machine
from zelit.stacks import sysman


@pytest.mark.parametrize(
    ("uid_map", "capabilities", "may"),
    [
        ("0 0 4294967295", 1 << 38, True),
        ("0 0 4294967295", 0xA80425FB & ~(1 << 21), False),
        ("0 1000 1", 2**41 - 1, False),
    ],
)
def test_free_memory_needs_the_capability_outside_a_user_namespace(
    tmp_path, uid_map, capabilities, may
):
    process = tmp_path / "proc/self"
    process.mkdir(parents=True)
    (process / "uid_map").write_text(f"   {uid_map}\n")
    (process / "status").write_text(f"CapPrm:\t0\nCapEff:\t{capabilities:016x}\nCapBnd:\t0\n")
    assert sysman.may_read_free_memory(tmp_path) == may


def test_a_container_and_the_boot_options_that_matter(tmp_path):
    assert not machine.describe(tmp_path)["container"]
    (tmp_path / "proc").mkdir()
    (tmp_path / "proc/cmdline").write_text("root=/dev/sda quiet iommu=pt xe.force_probe=e20b\n")
    (tmp_path / ".dockerenv").touch()
    found = machine.describe(tmp_path)
    assert (found["container"], found["boot_options"]) == (
        True,
        ["iommu=pt", "xe.force_probe=e20b"],
    )
