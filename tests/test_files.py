import os

import pytest

from zelit import files
from zelit.errors import ZelitError

TEXT = 'format = 1\n# naïve\nname = "x"\n'


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.rstrip().encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "a.toml").write_bytes(content)
    assert files.read_toml(tmp_path / "a.toml", version=1) == {"name": "x"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TEXT.encode("latin-1"), "a.toml:2: not UTF-8"),
        (TEXT.replace("ï", "i").encode("utf-16-le"), "NUL bytes"),
        (b'name = "x"', "must start with `format = 1`"),
        (b"format = 2", "format 2, but this zelit reads format 1"),
        (b"format = 1\nname = ", "a.toml: Invalid value"),
        (b"#" * (files.MAX_BYTES + 1), "limit of 4 MiB"),
    ],
    ids=["latin-1", "no-bom", "no-format", "newer", "syntax", "huge"],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(ZelitError, match=cause):
        files.read_toml(tmp_path / "a.toml", version=1)


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(ZelitError, match="can't write"):
        files.write_atomically(tmp_path / "taken", "text")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_a_link_or_a_pipe_is_written_through_and_not_replaced(tmp_path):
    (tmp_path / "link").symlink_to("file")
    files.write_atomically(tmp_path / "link", "text", durable=True)
    assert (tmp_path / "link").is_symlink() and (tmp_path / "file").read_text() == "text"

    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    files.write_atomically(tmp_path / "pipe", "text")
    assert os.read(reader, 9) == b"text"
    os.close(reader)


@pytest.mark.parametrize(("durable", "synced"), [(False, []), (True, [False, True])])
def test_a_durable_file_is_synced_and_then_its_name(tmp_path, monkeypatch, durable, synced):
    in_place = []
    monkeypatch.setattr(os, "fsync", lambda _: in_place.append((tmp_path / "file").exists()))
    files.write_atomically(tmp_path / "file", "text", durable=durable)
    assert in_place == synced
