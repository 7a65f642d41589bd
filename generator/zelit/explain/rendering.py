"""An explanation as text and as JSON. No character of a log gets out as a control code."""

import json
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from zelit import escapes
from zelit.explain.explanation import (
    CLEAN,
    FAULT,
    INCONCLUSIVE,
    Explanation,
    Item,
    Memory,
    counted,
    size,
)
from zelit.trace import findings

SCHEMA = 1
_SHOWN = 20  # of each list; JSON has them all
_WIDTH = 100


def as_json(explanation: Explanation, **more: object) -> str:
    def present(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return {
            name: value
            for name, value in pairs
            if value is not None and (value or name != "quotes")
        }

    document = {"schema": SCHEMA, **asdict(explanation, dict_factory=present), **more}
    for key, items in (("findings", explanation.findings), ("known", explanation.known)):
        for fields, item in zip(document[key], items, strict=True):
            said = [f'the log says "{quote}"' for quote in item.quotes]
            fields["detail"] = "; ".join([*_sentences(item), *said])
    return json.dumps(document, indent=2).replace("\x7f", "\\u007f")


def as_text(explanation: Explanation) -> str:
    is_open = explanation.verdict == INCONCLUSIVE
    used = [each for each in explanation.memory if each.peak > 1]  # allocators probe with a byte
    owners = {(each.rank, each.pid) for each in used}
    sections = {
        "Findings, most important first": list(map(_item, explanation.findings)),
        "Left at exit, and not counted": list(map(_item, explanation.known)),
        "Memory": [[_memory(each, len(owners) > 1)] for each in used],
        "Notes": [[note] for note in explanation.notes],
        ("Why, and what to do. This log can't show" if is_open else "This log can't show"): [
            [spot.what, spot.remedy, " ".join(spot.variables)] for spot in explanation.blind_spots
        ],
        "Versions": [[line] for line in _versions(explanation)],
    }
    lines = [_headline(explanation)]
    for title, entries in sections.items():
        if entries:
            lines += ["", f"{title}:"]
            lines += (line for entry in entries[:_SHOWN] for line in _indented(entry))
        if len(entries) > _SHOWN:
            lines.append(f"  and {len(entries) - _SHOWN} more, which --json lists")
    lines += ["", *textwrap.wrap(_footer(explanation), _WIDTH)]
    return "\n".join(map(printable, lines))


def printable(text: str) -> str:
    return escapes.printable(text, kept="", only_ascii=True)


def _headline(explanation: Explanation) -> str:
    label = "SIMULATED " if explanation.simulated else ""
    if explanation.verdict == FAULT:
        return f"{label}fault: {counted(len(explanation.findings), 'finding')}"
    if explanation.verdict == CLEAN:
        return f"{label}clean: the log is complete, shows each call's arguments, and has no fault"
    if explanation.lines and not explanation.dialects:
        return f"{label}inconclusive: this log is in no format that zelit knows"
    return f"{label}inconclusive: this log shows no fault, but it could be hiding one"


def _item(item: Item) -> list[str]:
    place = [f"line {item.line}"]
    place += [f"rank {item.rank}"] if item.rank else []
    place += [f"pid {item.pid}"] if item.pid else []
    if item.count > 1 and item.kind != findings.LEAK:
        place.append(f"first of {item.count:,}")
    first, *rest = _sentences(item)
    rest += (f"| {quote}" for quote in item.quotes)
    if item.layer:
        rest += [f"Likely layer: {item.layer}.", f"Next step: {item.next_step}"]
    return [f"{item.kind} ({', '.join(place)}): {first}", *rest]


def _sentences(item: Item) -> list[str]:
    call = _call(item.call, item.arguments, item.result)
    if not item.detail or item.kind == findings.FAILED_CALL or (item.result and not item.call):
        sentences = [call, item.detail]
    elif item.kind == findings.UNRETURNED_CALL:
        sentences = [f"{call} {item.detail}"]
    elif item.kind == findings.LEAK:
        sentences = [item.detail, f"made by {call}" if call and not item.owner else ""]
    else:
        sentences = [item.detail, f"in {call}" if call else ""]
    above = _call(item.runtime_call, item.runtime_arguments, item.runtime_result)
    if above:
        sentences.append(f"beneath {above}" if item.runtime_call else f"surfaces as {above}")
    return [sentence for sentence in (*sentences, item.backtrace) if sentence]


def _call(call: str | None, arguments: str | None, result: str | None) -> str:
    name = f"{call}({arguments})" if call and arguments else call
    return " -> ".join(filter(None, [name, result]))


def _indented(entry: list[str]) -> Iterator[str]:
    for index, text in enumerate(filter(None, entry)):
        indent = "    " if index else "  "
        if text.startswith("| "):  # a quote stays whole, to be searched for
            yield indent + text
            continue
        yield from textwrap.wrap(
            text,
            _WIDTH,
            initial_indent=indent,
            subsequent_indent="    ",
            break_long_words=False,
            break_on_hyphens=False,
        )


def _memory(memory: Memory, has_others: bool) -> str:
    place = ["host" if memory.device == "host" else f"device {memory.device}"]
    place += [f"rank {memory.rank}"] if memory.rank else []
    place += [f"pid {memory.pid}"] if memory.pid and has_others else []
    peak = f"{size(memory.peak)} at the peak (line {memory.peak_line})"
    return f"{', '.join(place)}: {peak}, {size(memory.live)} live at the end"


def _versions(explanation: Explanation) -> Iterator[str]:
    by_part = defaultdict(list)
    for version in explanation.versions:
        by_part[version.part].append(version.value)
    return (f"{part}: {'; '.join(values)}" for part, values in by_part.items())


def _footer(explanation: Explanation) -> str:
    read = f"Read {counted(explanation.lines, 'line')}"
    read += f", with {', '.join(explanation.dialects)}." if explanation.dialects else "."
    hidden = f" Hid {counted(explanation.harmless, 'harmless error')}."
    return read + (hidden if explanation.harmless > 0 else "")
