import textwrap

import pytest

from zelit.trace.ledger import Ledger

POOLING_OFF = {"SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR": "1"}


@pytest.fixture
def ledger(on_stack):
    def run(body, env=None):
        source = "from zelit.harness import case, kernels, ledger, usm\nwith case() as t:\n"
        source += textwrap.indent('home = t.context("home")' + textwrap.dedent(body), "    ")
        done = on_stack(source, env={"UR_L0_DEBUG": "1"} | (env or {}))
        return list(Ledger().read(done.stderr.encode().splitlines()))

    return run


def test_each_pointer_is_tied_to_the_free_of_its_own_allocation(ledger):
    lines = ledger(
        """
        import ctypes
        from zelit.harness.level_zero import calls
        prompt, late, leaked, early = (
            usm.alloc(home, name, "device", [1]) for name in ("prompt", "late", "leaked", "early")
        )
        prompt.release()
        holder = late.dpctl
        late.release()
        del holder
        for memory in (leaked, early):
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(memory.dpctl))
        calls.call("zeMemFree", home.context.native.handle, early.dpctl._pointer)
        home.context.native.is_ours = False
        """,
        POOLING_OFF,
    )
    assert [line for line in lines if line.startswith("account")][2:] == [
        "account prompt freed in=home by=runtime when=released",
        "account late freed in=home by=runtime when=later",
        "account leaked live",
        "account early freed-early in=home by=runtime",
    ]


def test_a_pointer_must_lie_in_an_allocation_and_apart_from_the_others(ledger):
    lines = ledger(
        """
        from zelit.trace import markers
        first, second = (usm.alloc(home, name, "device", [1]) for name in ("first", "second"))
        start = first.dpctl._pointer
        for name, pointer, size in [("inside", start + 8, 8), ("long", start, 2**30), ("no", 8, 8)]:
            markers.write(markers.USM, f"given {name} {pointer:#x} {size}")
        """
    )
    assert [line for line in lines if line.startswith("usm")] == [
        "usm first device in=home on=device0 within=scratch#1",
        "usm second device in=home on=device0 within=scratch#1",
        "usm inside overlaps first",
        "usm long lies in no one allocation",
        "usm no lies in no one allocation",
    ]
    assert lines[-1] == "end of trace: 0 findings"


def test_a_runtime_that_frees_imported_memory_is_caught(run_cases):
    done = run_cases("usm/imported/device-through-queue.py", "--fault", "keep-freed")
    assert done.statuses == ["fail", "fail"]
    assert all("found free memory in=home by=runtime" in test["signature"] for test in done.tests)


def test_a_mistake_in_a_case_names_its_cause(ledger):
    lines = ledger(
        """
        from zelit.harness import peers
        short, long, gone = (usm.alloc(home, f"m{n}", "host", range(n)) for n in (1, 2, 3))
        gone.release()
        for mistake in (
            lambda: usm.alloc(home, "memory", "managed", [1]),
            lambda: usm.alloc(home, "two words", "host", [1]),
            lambda: usm.copy(home, short, long),
            lambda: usm.copy(home, gone, gone),
            lambda: usm.run(home, kernels.affine, short, 1),
            lambda: peers.context(t, "group", [0, 0]),
            lambda: peers.context(t, "group", [0, 9]),
            lambda: peers.context(t, "group", made_by="opencl"),
        ):
            try:
                mistake()
            except (ValueError, TypeError, IndexError, RuntimeError) as error:
                ledger.say(f"mistake {error}")
        """
    )
    causes = ["'managed'", "'two words'", "differ", "released already", "affine takes"]
    causes += ["all different", "no device 9", "'opencl'"]
    mistakes = [line for line in lines if line.startswith("mistake")]
    assert all(cause in line for cause, line in zip(causes, mistakes, strict=True))
