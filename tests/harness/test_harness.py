import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from zelit.harness.layout import Layout
from zelit.resources import ROOT


def test_the_manuals_case_passes(run_cases, own_suite):
    case = re.search(r"```python\n(.*?)```", (ROOT / "docs/cases.md").read_text(), re.DOTALL)[1]
    (own_suite / "case.py").write_text(case)
    assert run_cases(own_suite).statuses == ["pass", "pass"]


@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_a_gate_opens_inside_a_call_only_if_the_call_blocks(ledger, adapter):
    lines = ledger(
        """
        home = t.context("home")
        idle, busy = (home.make_buffer(home.alloc_device(f"under-{name}", [1]), name=name)
                      for name in ("idle", "busy"))
        first, second = home.gate("first"), home.gate("second")
        with first.opens_when_blocked():
            idle.release()
        home.submit(kernels.affine, busy, 2, 0, after=second)
        with second.opens_when_blocked():
            busy.release()
        """,
        adapter=adapter,
    )
    order = [line for line in lines if re.match("open|released", line)]
    assert order == ["released idle", "open first", "open second", "released busy"]
    assert lines[-1] == "end of trace: 0 findings"


def test_two_contexts_on_the_one_device_are_two_native_contexts(ledger):
    lines = ledger(
        """
        for context in t.context("home"), t.context("away"):
            memory = context.alloc_device(f"at-{context.name}", [0])
            context.run(kernels.fill, context.make_buffer(memory), 1, 1)
        """,
        device="reference:integrated",
        adapter="v2",
    )
    launches = [line for line in lines if line.startswith("launch")]
    assert launches == ["launch fill in=home on=device0", "launch fill in=away on=device0"]


def test_the_runtime_is_done_with_a_context_before_the_harness_destroys_it(on_stack):
    """A race, which these rounds lose several times over if the harness takes no care."""
    rounds = """
from zelit.harness import case, kernels
for _ in range(60):
    with case() as t:
        home, away = t.context("home"), t.context("away")
        buffer = home.make_buffer(home.alloc_device("memory", range(4)))
        for context in (home, away, home, away):
            context.run(kernels.affine, buffer, 1, 1)
"""
    options = {"device": "reference:integrated", "adapter": "v2", "env": {"UR_L0_DEBUG": "1"}}
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: on_stack(rounds, **options), range(4)))
    assert [(run.returncode, run.stderr.count("not a live")) for run in runs] == [(0, 0)] * 4


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("buffer.release(); buffer.release()", "buffer was released already"),
        ("memory.free()", "memory was freed or transferred already"),
        (
            "home.run(kernels.affine, buffer)",
            "affine takes (memory, scale, shift)",
        ),
        ("buffer.sub_buffer('part', 1, 2)", "buffer has no rows 1 to 2"),
        ("home.alloc_host('two words', [1])", "a name is one word"),
        ("t.context('far', device=7)", "no device 7"),
    ],
)
def test_a_mistake_in_a_case_is_named_as_the_cases(ledger, statement, message):
    lines = ledger(f"""
        home = t.context("home")
        memory = home.alloc_host("memory", [1, 2])
        buffer = home.make_buffer(memory)
        {statement}
        """)
    assert any(line.startswith("broken ") and message in line for line in lines)
    assert lines[-1].startswith("trace cut")


@pytest.mark.parametrize("shape", [(1,), (3, 5), (2, 40, 3)])
@pytest.mark.parametrize("dtype", ["uint8", "float64"])
def test_a_change_to_any_guard_byte_shows(shape, dtype):
    payload = np.ones(shape, dtype)
    layout = Layout.around(payload)
    guard = (layout.size - payload.nbytes) // 2
    assert guard >= 64 and layout.spell_guards(layout.guarded(payload)) == "guards whole"
    for offset in (0, guard - 1, -guard, -1):
        whole = layout.guarded(payload)
        whole.reshape(-1).view(np.uint8)[offset] ^= 1
        assert layout.spell_guards(whole) == "guards broken"
