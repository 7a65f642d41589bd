"""The JUnit files that lit wrote for the shards, as one."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from zelit.files import write_atomically
from zelit.remote import request
from zelit.remote.shard import Shard
from zelit.runner.text import one_line


def merge(shards: Sequence[Shard], shortfall: str | None, file: Path) -> None:
    """A run that is not complete gets an error of its own, so that no CI takes it for a pass."""
    top = ElementTree.Element("testsuites")
    for shard in shards:
        try:
            suites = ElementTree.fromstring(shard.job.output(request.JUNIT))
        except ElementTree.ParseError:
            continue
        for suite in suites:
            suite.set("hostname", one_line(shard.node or ""))
            top.append(suite)
    if shortfall:
        suite = ElementTree.SubElement(top, "testsuite", name="zelit", tests="1", errors="1")
        case = ElementTree.SubElement(suite, "testcase", classname="zelit", name="complete")
        ElementTree.SubElement(case, "error", message=one_line(shortfall))
    write_atomically(file, ElementTree.tostring(top, "utf-8", xml_declaration=True))
