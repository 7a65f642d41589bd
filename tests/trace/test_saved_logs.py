"""A log gives the same answer however it was saved, and a refusal if it is beyond a limit."""

import gzip
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zelit.errors import ZelitError
from zelit.explain import reading, rendering, unpacking

NAMES = sorted(path.stem for path in (Path(__file__).parent / "logs").glob("*.log"))
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)


def each_line(form):
    return lambda text: "".join(form.format(line) + "\n" for line in text.splitlines())


WAYS = {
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
    monkeypatch.setattr(unpacking, "_CHUNK", 301)
    assert explained(saved) == explained(captured("peer-residency"))


def test_a_gzip_file_that_stops_short_is_read_as_far_as_it_goes(captured, explained):
    answer = explained(gzip.compress(captured("case-double-free").encode())[:-20])
    assert answer["findings"][0]["kind"] == "double-free" and "stops short" in answer["notes"][-1]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (lambda: b"a\n" + b"x" * (unpacking.MAX_LINE + 1) + b"\n", "line 2 is longer than"),
        (lambda: gzip.compress(b"\n" * (16 << 20)), "500 times its size"),
        (lambda: b"\x1f\x8b" + b"junk" * 9, "damaged gzip"),
        (lambda: b"PK\x03\x04", "unzip -p"),
        (lambda: "".join(f"[{n}] ZE ---> zeInit(0)\n" for n in range(9)), "more ranks than"),
    ],
)
def test_refusals(explained, monkeypatch, content, reason):
    monkeypatch.setattr(reading, "MAX_PROCESSES", 4)
    with pytest.raises(ZelitError, match=reason):
        explained(content())


def test_the_limit_on_unpacked_size(captured, explained, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_UNPACKED", 1000)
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
    explanation = reading.explain(io.BytesIO(b"\n".join([b"log", *lines])), "log")
    for output in (rendering.as_text(explanation), rendering.as_json(explanation)):
        assert re.fullmatch(r"[ -~\n]+", output)
    assert all(1 <= item.line <= explanation.lines for item in explanation.findings)


def zelit(*arguments, **options):
    command = [Path(sys.executable).with_name("zelit"), "explain", *arguments]
    return subprocess.run(command, capture_output=True, **options)


def test_the_command_reads_a_pipe_and_exits_with_1_on_a_finding(captured):
    done = zelit("--json", input=gzip.compress(captured("case-double-free").encode()))
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (1, "fault")


def test_the_command_prints_no_control_code_of_a_logs(tmp_path):
    (tmp_path / "log").write_text("SYCL_UR_TRACE:   device: a\x1bc\x9b\x08\u202eb\n")
    done = zelit(tmp_path / "log")
    assert done.returncode == 0 and rb"device: a\x1bc\x9b\x08\u202eb" in done.stdout


def test_the_command_exits_with_2_on_what_it_cannot_read(tmp_path):
    done = zelit(tmp_path)
    assert (done.returncode, done.stdout) == (2, b"") and b"Is a directory" in done.stderr
