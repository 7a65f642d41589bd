"""A log gives the same answer however it was saved, and a refusal if it is beyond a limit."""

import bz2
import gzip
import io
import json
import lzma
import random
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xopen import xopen

from zelit.errors import ZelitError
from zelit.explain import log as logs
from zelit.explain import opening, reading, rendering

NAMES = sorted(path.stem for path in (Path(__file__).parent / "logs").glob("*.log"))
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)


def each_line(form):
    return lambda text: "".join(form.format(line) + "\n" for line in text.splitlines())


def json_lines(record):
    return lambda text: "".join(json.dumps(record(line)) + "\n" for line in text.splitlines())


def zipped(**files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def zstd(text):
    packed = io.BytesIO()
    with xopen(packed, "wb", format="zst", threads=0) as file:
        file.write(text.encode())
    return packed.getvalue()


PICTURE = b"\x89PNG\r\n\x1a\n" + random.Random(0).randbytes(2000)
WAYS = {
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "zstd": zstd,
    "zip": lambda text: zipped(log=text),
    "gzip-in-zip": lambda text: zipped(log=gzip.compress(text.encode())),
    "utf-32": lambda text: text.encode("utf-32"),
    "utf-32-be": lambda text: f"\ufeff{text}".encode("utf-32-be"),
    "cr-cr-lf": lambda text: text.replace("\n", "\r\r\n"),
    "docker": json_lines(lambda line: {"log": f"{line}\r\n", "stream": "stderr"}),
    "journalctl": json_lines(lambda line: {"_PID": "7", "MESSAGE": line}),
    "journalctl-bytes": json_lines(lambda line: {"MESSAGE": list(f"\x1b[m{line}".encode())}),
    "other-json": json_lines(lambda line: {"n": 1, "output": line}),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-bare": lambda text: text.encode("utf-16-be"),
    "colours": lambda text: text.replace("[trace]", "[\x1b[37mtrace\x1b[m]"),
    "ci": each_line("2026-01-01T10:00:00.1234567Z # | {}"),
    "quote": each_line("> {}"),
    "grep-n": lambda text: "".join(f"{n}:{s}\n" for n, s in enumerate(text.splitlines(), 1)),
    "fence": lambda text: f"```{text.strip()}```",
    "html": lambda text: text.replace("<", "&lt;").replace(">", "&gt;"),
    "no-break-spaces": lambda text: text.replace(" ", "\xa0"),
    "gzip": lambda text: gzip.compress(text.encode("utf-16")),
    "windows-pointers": lambda text: re.sub(
        r"(?<=[=( ])0x([0-9a-f]+)", lambda match: f"{int(match[1], 16):016X}", text
    ),
    "stray-bytes": lambda text: text.encode().replace(b"Mem", b"M\xffem\0"),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_answer_is_the_same(captured, explained, way):
    for name in ("case-double-free", "peer-residency", "ur-one-line", "pi-leak-table"):
        assert explained(WAYS[way](captured(name))) == explained(captured(name)), name


def test_the_answer_does_not_depend_on_where_chunks_end(captured, explained, monkeypatch):
    saved = WAYS["powershell"](WAYS["colours"](captured("peer-residency")))
    monkeypatch.setattr(opening, "_CHUNK", 301)
    assert explained(saved) == explained(captured("peer-residency"))


def test_a_progress_bar_does_not_hide_the_lines_after_it(captured, explained):
    bar = "".join(f"\r{step % 100:3}%|#####     | {step}/9000 [00:01]" for step in range(9000))
    assert len(bar) > 300_000
    assert explained(f"{bar}\n{captured('case-clean')}")["verdict"] == "clean"


def test_the_files_of_an_archive_are_read_in_turn(captured, explained):
    answer = explained(zipped(first="one\ntwo", shot=PICTURE, last=captured("case-double-free")))
    (alone,) = explained(captured("case-double-free"))["findings"]
    assert [each["line"] for each in answer["findings"]] == [alone["line"] + 2]
    assert answer["notes"] == [
        "The archive's file shot is not text, and was skipped.",
        "The archive's files were read as one log: first from line 1, last from line 3.",
    ]


def test_a_line_that_docker_split_is_joined(explained):
    line = "x" * 16370 + " zeInit returned ZE_RESULT_ERROR_UNINITIALIZED\n"
    records = [json.dumps({"log": part}) for part in (line[:16384], line[16384:])]
    assert explained("\n".join(records))["findings"][0]["call"] == "zeInit"


def test_a_gzip_file_that_stops_short_is_read_as_far_as_it_goes(captured, explained):
    answer = explained(gzip.compress(captured("case-double-free").encode())[:-20])
    assert answer["findings"][0]["kind"] == "double-free" and "stops short" in answer["notes"][-1]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (lambda: b"a\n" + b"x" * (logs.MAX_LINE + 1) + b"\n", "line 2 is longer than"),
        (lambda: gzip.compress(b"\n" * (16 << 20)), "500 times its size"),
        (lambda: gzip.compress(b"")[:10] + b"\xff" * 36, "is damaged"),
        (lambda: lzma.compress(b"\n" * (16 << 20), preset=0), "500 times its size"),
        (lambda: zipped(log=b"\n" * (16 << 20)), "500 times its size"),
        (lambda: b"PK\x03\x04", "is damaged"),
        (lambda: PICTURE, r"not text \(it looks like a png file"),
        (lambda: PICTURE[8:], "not text"),
        (lambda: zipped(picture=PICTURE), "not text"),
        (lambda: Path("/bin/sh").read_bytes(), "`zelit trace` runs a program"),
        (lambda: "".join(f"[{n}] ZE ---> zeInit(0)\n" for n in range(9)), "more ranks than"),
    ],
)
def test_refusals(explained, monkeypatch, content, reason):
    monkeypatch.setattr(reading, "MAX_PROCESSES", 4)
    with pytest.raises(ZelitError, match=reason):
        explained(content())


def test_the_limit_on_unpacked_size(captured, explained, monkeypatch):
    monkeypatch.setattr(opening, "MAX_UNPACKED", 1000)
    with pytest.raises(ZelitError, match="unpacks beyond"):
        explained(gzip.compress(captured("case-clean").encode()))


def test_an_endless_line_is_refused():
    with Path("/dev/zero").open("rb") as zeros, pytest.raises(ZelitError, match="line 1 is longer"):
        reading.explain(zeros, "zeros")


@seeded
@given(st.data())
def test_no_fragment_of_a_healthy_log_is_a_fault(captured, explained, data):
    text = captured("case-clean")
    start, end = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
    assert explained(text[start:end])["findings"] == []


@seeded
@given(st.sampled_from(NAMES), st.randoms(use_true_random=False), st.binary(max_size=8))
def test_a_mangled_log_gets_an_answer_that_is_safe_to_print(captured, name, random, noise):
    lines = captured(name).encode().splitlines()
    for _ in range(30):
        index = random.randrange(len(lines))
        line, cut = lines[index], random.randrange(200)
        lines[index] = line[:cut] + noise + random.choice([line, *lines[::20]])[cut:]
    text = b"\n".join([b"log " * 2000, *lines])  # so that a short one stays mostly text
    explanation = reading.explain(io.BytesIO(text), "log")
    for output in (rendering.as_text(explanation), rendering.as_json(explanation)):
        assert re.fullmatch(r"[ -~\n]+", output)
    assert all(1 <= item.line <= explanation.lines for item in explanation.findings)


def zelit(*arguments, **options):
    command = [Path(sys.executable).with_name("zelit"), "explain", *arguments]
    return subprocess.run(command, capture_output=True, **options)


@pytest.mark.parametrize("way", ["gzip", "zip"])
def test_the_command_reads_a_pipe_and_exits_with_1_on_a_finding(captured, way):
    done = zelit("--json", input=WAYS[way](captured("case-double-free")))
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (1, "fault")


def test_the_command_prints_no_control_code_of_a_logs(tmp_path):
    (tmp_path / "log").write_text("SYCL_UR_TRACE:   device: a\x1bc\x9b\x08\u202eb\n")
    done = zelit(tmp_path / "log")
    assert done.returncode == 0 and rb"device: a\x1bc\x9b\x08\u202eb" in done.stdout


def test_the_command_exits_with_2_on_what_it_cannot_read(tmp_path):
    done = zelit(tmp_path)
    assert (done.returncode, done.stdout) == (2, b"") and b"Is a directory" in done.stderr
