"""The cache of compiled templates never changes what is generated."""

from zelit.cases.family import Variant
from zelit.cases.rendering import Renderer

CASE = """\
# RUN: %python "%s" | %ledger | filecheck "%s"
# A03 the trace is whole.
print({{ 6 * NUMBER }})
# CHECK: end of trace: 0 findings
"""


def render(folder, number):
    (folder / "case.py.j2").write_text(CASE.replace("NUMBER", str(number)))
    return Renderer([folder], {}).render(Variant("case.py", "case.py.j2", {}), "")


def test_an_edit_is_seen_and_a_damaged_file_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("ZELIT_CACHE", str(tmp_path / "cache"))
    assert "print(42)" in render(tmp_path, 7)
    assert "print(48)" in render(tmp_path, 8)
    [compiled] = tmp_path.glob("cache/templates/*/*")
    whole = compiled.read_bytes()
    compiled.write_bytes(whole[:25])
    assert "print(48)" in render(tmp_path, 8)
    assert len(compiled.read_bytes()) > len(whole) / 2


def test_generating_needs_no_cache(tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    for unusable in ("a file/cache", "a:b"):
        monkeypatch.setenv("ZELIT_CACHE", str(tmp_path / unusable))
        assert "print(42)" in render(tmp_path, 7)
