"""Filing a failure under its cause."""

from zelit.explore import failures
from zelit.explore.known import KNOWN
from zelit.runner.causes import Cause
from zelit.runner.crash import Crash
from zelit.runner.diagnosis import Problem
from zelit.runner.result import Result
from zelit.runner.signatures import Signature
from zelit.runner.status import Status

COPIED = Signature(
    "wrong-context", "scratch", "", "copied", "", "a", None, "host-visible", "memory"
)
HARMLESS = [each for each in KNOWN if each.name == "copy-across-contexts"]


def failed(*signatures, crash=None):
    return Result(
        Status.FAIL, problems=[Problem("", "", "", "", s) for s in signatures], crash=crash
    )


def test_all_that_a_context_holds_is_one_leak():
    held = [Signature("leak", kind, context="away", object_kind=kind) for kind in ("event", "list")]
    assert failures.cause(failed(*held), []) == Cause(symptom="leak of a context")
    assert failures.cause(failed(held[0]), []) == Cause(symptom="leak of the runtime's event")


def test_a_crash_is_filed_by_its_function_whatever_the_signal_and_the_step():
    frames = ["libc.so.6+0x1 abort", "libsycl.so.9+0x2 sycl::_V1::Graph<int>::clean(int, bool)"]
    parts = ["crash: Bus error before data a", "crash: Segmentation fault at exit"]
    results = [failed(Signature.parse(p), crash=Crash("libsycl.so", frames, [])) for p in parts]
    causes = {failures.cause(result, []) for result in results}
    assert causes == {Cause(symptom="crash in Graph::clean of libsycl.so")}


def test_a_known_fault_explains_only_its_own_symptom_and_only_where_it_is_risked():
    wrong = Signature.parse("found data [1, 2] guards whole of=buffer")
    assert failures.cause(failed(COPIED), HARMLESS) == Cause(finding="copy-across-contexts")
    assert failures.cause(failed(COPIED), []).finding is None
    assert failures.cause(failed(COPIED, wrong), HARMLESS) == Cause(symptom="wrong data")
