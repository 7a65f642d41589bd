"""The work that a queue takes, and parts of buffers. One process runs all of these programs."""

import subprocess
import textwrap

import pytest

from zelit.harness import series
from zelit.trace.ledger import Ledger

START = """
from zelit.harness import case, kernels, usm
with case() as t:
    a, b = t.context("a"), t.context("b")
    x = a.make_buffer(a.alloc_device("mx", range(6)), name="x")
    y = a.make_buffer(a.alloc_device("my", range(10, 16)), name="y")
"""

# A program's body, and the data that it prints.
PROGRAMS = {
    "a launch on rows": (
        "a.run(kernels.affine, x.rows(2, 3), 10, 1); t.print(x)",
        [[0, 1, 21, 31, 41, 5]],
    ),
    "a launch on rows of two dimensions": (
        """
        z = a.make_buffer(a.alloc_device("mz", range(6), dtype="int64", shape=(3, 2)), name="z")
        a.run(kernels.fill, z.rows(1, 1), 70, 1)
        t.print(z)
        """,
        [[0, 1, 70, 71, 4, 5]],
    ),
    "host accessors": (
        "y.write(range(6, 0, -1)); y.rows(1, 2).write([-1, -2]); t.print(y.rows(2, 2)); t.print(y)",
        [[-2, 3], [6, -1, -2, 3, 2, 1]],
    ),
    "fills": (
        "a.submit_fill(x.rows(1, 2), -7); b.submit_fill(y, 9); t.print(x); t.print(y); b.wait()",
        [[0, -7, -7, 3, 4, 5], [9] * 6],
    ),
    "a copy between buffers": (
        "a.submit_copy(x.rows(1, 2), y.copy('twin').rows(4, 2)); t.print(y)",
        [[10, 11, 12, 13, 1, 2]],
    ),
    "a sub-buffer": (
        """
        z = a.make_buffer(a.alloc_device("mz", range(300)), name="z")
        part = z.sub_buffer("part", 240, 4)
        a.submit_fill(part.rows(1, 1), 7)
        a.submit_copy(x.rows(4, 1), part.rows(2, 1))
        t.print(z.rows(239, 6))
        """,
        [[239, 240, 7, 4, 243, 244]],
    ),
    "copies between buffers and USM": (
        """
        source, target = (usm.alloc(a, name, "host", [70, 71]) for name in ("source", "target"))
        a.submit_copy(source, x.rows(3, 2))
        a.submit_copy(x.rows(2, 2), target)
        a.wait()
        t.print(x); t.print(target)
        """,
        [[0, 1, 2, 70, 71, 5], [2, 70]],
    ),
    "work on USM, in the order of its events": (
        """
        near, far = usm.alloc(a, "near", "device", [1, 2]), a.alloc_device("far", [0, 0])
        gate = a.gate()
        filled = a.submit(kernels.fill, near, 5, 0, after=gate, event="filled")
        mapped = a.submit(kernels.affine, near, 3, 1, after=filled, event="mapped")
        copied = a.submit_copy(near, far, after=[filled, mapped], event="copied")
        a.submit(kernels.copy, far, x.rows(0, 2), after=copied)
        gate.open()
        t.print(x); t.print(far)
        a.wait()
        far.free()
        """,
        [[16, 16, 2, 3, 4, 5], [16, 16]],
    ),
    "host tasks that nothing waits for": (
        """
        a.submit_host_task(kernels.fill, x.rows(0, 3), -5, 2)
        a.submit(kernels.affine, x, 2, 0)
        a.submit_host_task(kernels.affine, x.rows(2, 2), 3, 100)
        a.submit_host_task(kernels.copy, x.rows(1, 3), y.rows(3, 3))
        x.release()
        t.print(y)
        """,
        [[10, 11, 12, -6, 94, 118]],
    ),
    "a host task that is waited for": (
        """
        memory = usm.alloc(a, "memory", "shared", [1, 2])
        a.submit_host_task(kernels.affine, memory, 3, 1, event="done").wait()
        t.print(memory)
        """,
        [[4, 7]],
    ),
    "readers in two contexts": (
        """
        seen = [usm.alloc(each, f"in-{each.name}", "device", [0] * 6) for each in (a, b)]
        for context, memory in zip((a, b), seen):
            context.run(kernels.copy, x, memory)
            t.print(memory)
        """,
        [[0, 1, 2, 3, 4, 5]] * 2,
    ),
    "a dependency across contexts": (
        """
        memory, gate = usm.alloc(b, "memory", "host", [1]), a.gate()
        first = a.submit(kernels.affine, x, 1, 1, after=gate, event="first")
        second = b.submit(kernels.fill, memory, 8, 0, after=[first], event="second")
        t.print(memory)
        with gate.opens_when_blocked():
            second.wait()
        t.print(memory)
        """,
        [[1], [8]],
    ),
    "a context of two devices, and a queue released with work pending": (
        """
        both = t.context("both", also=[1])
        far, gate = both.new_queue("far", device=t.device(1)), both.gate()
        memory = usm.alloc(far, "memory", "device", [1, 2])
        done = far.submit(kernels.affine, memory, 2, 1, after=gate, event="done")
        with gate.opens_when_blocked():
            far.release()
        done.wait()
        t.print(memory)
        """,
        [[3, 5]],
    ),
}

MISTAKES = {
    "x.rows(5, 2)": "x has no rows 5 to 6",
    "a.submit_copy(x.rows(0, 2), y)": "x[0:2] and y differ in element type or shape",
    "a.submit_fill(a.alloc_host('k', [1]), 1)": "k is no buffer",
    "a.submit_copy(*[a.alloc_host('l', [1], dtype='int64')] * 2)": "l has int64 of shape (1,)",
    "a.submit_copy(x, usm.alloc(a, 'm', 'device', range(6)))": "and m is on a device",
    "a.submit_host_task(kernels.fill, a.alloc_device('n', [1]), 1, 1)": "and n is on a device",
    "a.submit_host_task(kernels.shift, x, y, 1)": "affine, fill or copy, and not shift",
    "rows = x.rows(0, 1); x.release(); rows.write([1])": "x was released already",
}
MAKING_MISTAKES = f"""
for statement in {list(MISTAKES)!r}:
    try:
        exec(statement)
    except (TypeError, ValueError, RuntimeError) as error:
        from zelit.harness import ledger
        ledger.say(f"mistake {{error}}")
"""


@pytest.fixture(scope="module", params=["v1", "v2"])
def ledgers(request, environment, tmp_path_factory):
    bodies = {name: body for name, (body, _) in PROGRAMS.items()}
    bodies |= {"mistakes": MAKING_MISTAKES, "leak": "a.alloc_host('lost', [1])", "next": "pass"}
    bodies |= {"stop": "1 / 0", "unreached": "pass"}
    folder, selected = tmp_path_factory.mktemp("series"), environment(adapter=request.param)
    for name, body in bodies.items():
        (folder / name).write_text(START + textwrap.indent(textwrap.dedent(body), "    "))
    done = subprocess.run(
        [selected.python, "-P", "-m", "zelit.harness.series"],
        input="".join(f"{folder / name}\n" for name in bodies).encode(),
        env=selected.variables | {"UR_L0_DEBUG": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=120,
    )
    traces = series.traces(done.stdout.splitlines())
    return {name: list(Ledger().read(trace)) for name, trace in zip(bodies, traces, strict=False)}


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_data_is_exact_and_the_ledger_clean(ledgers, name):
    lines, (_, expected) = ledgers[name], PROGRAMS[name]
    printed = [line.partition(" of=")[0] for line in lines if line.startswith("data")]
    assert [line.removesuffix(" guards whole") for line in printed] == [
        f"data {values}" for values in expected
    ], "\n".join(lines)
    assert lines[-1] == "end of trace: 0 findings", "\n".join(lines)


def test_a_mistake_is_named(ledgers):
    said = [line for line in ledgers["mistakes"] if line.startswith("mistake")]
    assert all(cause in line for cause, line in zip(MISTAKES.values(), said, strict=True)), said


def test_each_case_of_a_series_has_a_ledger_of_its_own(ledgers):
    assert ledgers["leak"][-1] == "end of trace: 1 findings"
    assert "lost" in ledgers["leak"][-2]
    assert ledgers["next"][-1] == "end of trace: 0 findings"
    assert ledgers["stop"][-1].startswith("trace cut")
    assert "unreached" not in ledgers
