"""Text from devices and logs stays text."""

import pytest

from zelit.probe.markup import Listing, Paragraph, Quoted, Table, markdown, text


@pytest.mark.parametrize(
    ("name", "span"),
    [
        ("<b>Arc</b> *B580* @intel #1", "`<b>Arc</b> *B580* @intel #1`"),
        ("`a`` [b](c)", "``` `a`` [b](c) ```"),
        ("one\n# two\x1b[2J\u202e", r"`one\n# two\x1b[2J\u202e`"),
        ("x" * 500, f"`{'x' * 400}...`"),
    ],
)
def test_quoted_text_is_one_code_span(name, span):
    assert markdown("t", [Paragraph(["GPU ", Quoted(name)])]) == f"## t\n\nGPU {span}\n"


def test_a_pipe_does_not_end_a_cell():
    table = markdown("t", [Table(["name"], [[Quoted("a|b")], [Quoted("c\\|d")]])])
    assert table.splitlines()[-2:] == [r"| `a\|b` |", r"| `c\ \|d` |"]


def test_a_listing_can_not_close_its_fence():
    assert markdown("t", [Listing(["```", "a\n```"])]) == "## t\n\n````\n```\na\\n```\n````\n"


def test_a_terminal_gets_no_control_characters():
    hostile = "a\x1b]0;title\x07\r\udcff"
    blocks = [Paragraph(Quoted(hostile)), Listing([hostile]), Table(["h"], [[Quoted(hostile)]])]
    assert text("t", blocks).count(r"a\x1b]0;title\x07\r\udcff") == 3
