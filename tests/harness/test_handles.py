"""The ownership faults, on each kind of handle, and the harness's answers to a wrong call."""

import pytest

# kind -> what makes the native object `it`, and the SYCL handle `handle` to it
KINDS = {
    "queue": 'it = home.immediate_list("it"); handle = home.make_queue(it, ownership=OWNERSHIP)',
    "event": 'it = home.event("it"); it.open(); handle = home.make_event(it, ownership=OWNERSHIP)',
    "bundle": 'it = home.module("it", kernels.fill); '
    "handle = home.make_bundle(it, ownership=OWNERSHIP)",
    "kernel": 'code = home.module("code", kernels.fill); it = code.kernel("it"); '
    'handle = home.make_bundle(code, ownership="keep").make_kernel(it, ownership=OWNERSHIP)',
    "image": 'it = home.image("it", range(8), shape=(2,)); '
    "handle = home.make_image(it, ownership=OWNERSHIP)",
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("fault", "ownership", "finding"),
    [
        (None, "transfer", None),
        (None, "keep", None),
        ("transfer-leaks", "transfer", "leak"),
        ("double-free", "transfer", "double-free"),
        ("free-while-in-use", "transfer", "early-free"),
        ("keep-freed", "keep", "double-free"),
    ],
)
def test_a_fault_strikes_each_kind_of_handle(ledger, kind, fault, ownership, finding):
    lines = ledger(
        f"""
        home, OWNERSHIP = t.context("home"), "{ownership}"
        {KINDS[kind]}
        twin = handle.copy("twin")
        handle.release()
        twin.release()
        if OWNERSHIP == "keep":
            it.destroy()
        """,
        fault=fault,
        adapter="v2",
    )
    found = [line.split()[1] for line in lines if line.startswith("finding") and " of it:" in line]
    assert found == ([finding] if finding else [])


def test_a_call_that_is_not_refused_is_told_from_one_that_is(ledger):
    lines = ledger("""
        home = t.context("home")
        memory = home.alloc_device("memory", range(32))
        with t.refusal():
            home.make_buffer(memory.inside(64))
        with t.refusal():
            home.make_buffer(memory)
        """)
    told = [line.partition("=")[0] for line in lines if line.startswith(("threw", "accepted"))]
    assert told == ["threw make_buffer errc", "accepted SYCL threw nothing"]
    assert lines[-1].startswith("trace cut")


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("home.make_queue(commands); commands.destroy()", "or belongs to the runtime"),
        ("home.make_queue(commands, properties=['fast'])", "not 'fast'"),
        ("home.release(); home.new_queue()", "home was released already"),
        ("home.image('pixels', range(4), shape=())", "1 to 3 dimensions"),
        ("t.watch('everything')", "the topics are"),
    ],
)
def test_a_mistake_with_a_handle_is_named_as_the_cases(ledger, statement, message):
    lines = ledger(f"""
        home = t.context("home")
        commands = home.immediate_list("commands")
        {statement}
        """)
    assert any(line.startswith("broken ") and message in line for line in lines)


def test_keep_freed_strikes_a_context_that_the_runtime_would_leak(ledger):
    lines = ledger('t.context("home", ownership="keep")', fault="keep-freed")
    assert "destroy home by=runtime" in lines
