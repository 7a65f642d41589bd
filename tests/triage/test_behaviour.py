from zelit.trace.records import Execute, Free, Launch, Said, Timestamp, Wait
from zelit.triage import lines
from zelit.triage.diff.behaviour import repeatable

WAIT, LAUNCH, STAMP = Wait("zeEventHostSynchronize"), Launch("affine", "home"), Timestamp("zeQuery")


def differ(old, new):
    return lines.first_difference(repeatable(old), repeatable(new))


def test_what_depends_on_timing_is_no_change_of_behaviour():
    quick = [LAUNCH, STAMP, LAUNCH, Execute("queue"), Said("module 0.0.0 free=9 size=9")]
    slow = [LAUNCH, WAIT, WAIT, LAUNCH, WAIT, STAMP, Said("module 0.0.0 free=8 size=9")]
    assert differ(quick, slow) is None


def test_a_change_among_waits_is_found_at_its_line_of_the_ledger():
    difference = differ([WAIT, LAUNCH], [WAIT, WAIT, LAUNCH, Free("memory")])
    assert difference == (None, lines.Line(4, Free("memory")))
