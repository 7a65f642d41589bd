"""A run's verdict as `git bisect run` wants it."""

from zelit import progress
from zelit.runner.launch import LitExit
from zelit.runner.text import one_line
from zelit.triage.bisect import sighting
from zelit.triage.bisect.sighting import State
from zelit.triage.recorded import Recorded

ABORT = 128  # git takes our usual 2 for "bad", and would blame a commit for a slip of the hand

_STATUSES = {State.GOOD: 0, State.BAD: 1, State.SKIP: 125}


def exit_status(ending: LitExit, pattern: str | None) -> int:
    closing = ending.closing
    if closing is None or ending.status >= ABORT:
        return max(ending.status, ABORT)
    run = Recorded(closing.run.folder)
    if not run.outcomes and not closing.set_up_failure:
        return ABORT  # nothing was selected, and no other commit will change that
    state, note = sighting.in_run(run, pattern or sighting.ANY)
    progress.say(f"for git bisect: {state}{f' ({one_line(note)})' if note else ''}")
    return _STATUSES[state]
