"""Real runs on the reference device: each status, and the message that goes with it."""

import pytest

from zelit.resources import SUITES

TRANSFER = "buffer-ownership/used/transfer-shared.py"
KEEP = "buffer-ownership/used/keep-device.py"
COUNTED = "accounting/raw/pooling-off-shared-same-device.py"
READ_AWAY = "cross-context/there/same-device-read-device-keep-float64-2x3x2.py"
LEAKS_ON_V2 = "buffer-ownership/used/transfer-host.py"


@pytest.fixture
def variant(own_suite):
    """variant(case, old, new): a committed case with one edit, under the same id."""

    def write(case, old="", new=""):
        text = (SUITES / case).read_text()
        assert old in text
        (own_suite / case).parent.mkdir(parents=True, exist_ok=True)
        (own_suite / case).write_text(text.replace(old, new, 1))
        return own_suite / case

    return write


@pytest.mark.parametrize(
    ("end", "status", "signature"),
    [
        ("import os; os.abort()", "crash", "crash: Aborted before data mapping"),
        ("raise KeyError", "error", "broken: KeyError: before data mapping"),
    ],
)
def test_a_childs_bad_end_is_the_cases_and_is_placed_among_its_own_checks(
    run_cases, variant, end, status, signature
):
    case = variant("ipc/order/level-zero-close-free.py", "t.print(mapping)", end)
    [test] = run_cases(case, "--adapter", "v2").tests
    assert (test["status"], test["signature"]) == (status, signature)


def test_a_run_records_each_adapter_apart(run_cases):
    done = run_cases(LEAKS_ON_V2)
    assert done.returncode == 0
    assert (done.record["schema"], done.record["simulated"]) == (1, True)
    assert "SIMULATED" in done.stderr
    v1, v2 = done.tests
    assert (v1["id"], v1["adapter"], v1["status"], v1["signature"]) == (
        LEAKS_ON_V2,
        "v1",
        "pass",
        None,
    )
    assert (v2["adapter"], v2["status"], v2["signature"]) == ("v2", "xfail", "leak of memory")
    assert v1["params"] == {"use": "used", "ownership": "transfer", "memory": "host"}
    assert "S23" in v1["rules"] and v1["seconds"] > 0
    assert b"in zeMemFree(hContext=0x" in (done.folder / v1["trace"]).read_bytes()
    adapters = done.record["stack"]["adapters"]
    assert adapters["v2"]["platform"].endswith("V2")
    assert any("libur_adapter_level_zero_v2" in path for path in adapters["v2"]["libraries"])


@pytest.mark.parametrize(
    ("fault", "case", "rule", "subject", "observed"),
    [
        ("transfer-leaks", TRANSFER, "S23", "memory", "allocation `memory` was never freed"),
        ("keep-freed", KEEP, "S30", "memory", "free memory in=home by=runtime"),
        ("double-free", TRANSFER, "A01", "memory", "allocation `memory` was freed twice"),
        ("kernel-skipped", KEEP, "A02", "buffer", "data [1, 2, 3, "),
    ],
)
def test_a_planted_fault_fails_with_its_rule_and_object(
    run_cases, fault, case, rule, subject, observed
):
    done = run_cases(case, "--fault", fault, "-v")
    assert (done.returncode, done.statuses) == (1, ["fail", "fail"])
    message = done.stdout.split("FAILED ********************\n")[1]
    first, expected, seen = message.split("\n")[:3]
    assert first.startswith(f"{rule} ") and first.endswith(f"(object: {subject})")
    assert expected.split()[0] == "expected" and seen.startswith(f"  observed  {observed}")
    parts = [
        "  ledger ",
        "  stack     SIMULATED",
        f"  rerun     zelit run {case}",
        "  trace ",
        "error:",
    ]
    places = [message.index(part) for part in parts]
    assert places == sorted(places) and f"--fault {fault}" in message
    assert first in done.stdout.rpartition("Total Discovered Tests")[2]  # and again in the summary


@pytest.mark.parametrize(
    ("fault", "case", "signature"),
    [
        ("transfer-leaks", COUNTED, "-1 lines of zeMemFree"),
        ("double-free", COUNTED, "+1 lines of zeMemFree"),
        ("keep-freed", "accounting/cycles/pooling-on-device-keep.py", "found account round3 freed"),
        ("kernel-skipped", READ_AWAY, "of=result"),
    ],
)
def test_the_other_families_can_fail_too(run_cases, fault, case, signature):
    [test] = run_cases(case, "--fault", fault, "--adapter", "v1").tests
    assert test["status"] == "fail" and signature in test["signature"]


def test_a_second_failure_of_a_known_case_is_not_excused(run_cases):
    done = run_cases(LEAKS_ON_V2, "--adapter", "v2", "--fault", "kernel-skipped")
    [test] = done.tests
    assert (done.returncode, test["status"]) == (1, "fail")
    assert "leak of memory" in test["signature"] and test["summary"].startswith("A02")


def test_a_failure_after_the_excused_check_is_not_hidden_by_it(run_cases, variant):
    case = variant(LEAKS_ON_V2, "# CHECK: end of", "# CHECK: destroy nothing\n# CHECK: end of")
    [test] = run_cases(case, "--adapter", "v2").tests
    assert (test["status"], test["unexcused"]) == ("fail", ["missing destroy nothing"])


@pytest.mark.parametrize(
    ("statement", "status", "signature"),
    [
        ("import ctypes; ctypes.string_at(0)", "crash", "crash: Segmentation fault before release"),
        ("import atexit, os; atexit.register(os.abort)", "crash", "crash: Aborted at exit"),
        ("import os; os._exit(0)", "fail", "missing end of trace"),
        ("import time; time.sleep(600)", "timeout", "timeout before release"),
        ("no_such_name", "error", "broken: NameError"),
    ],
)
def test_an_early_end_of_a_known_case_is_not_excused(
    run_cases, variant, statement, status, signature
):
    case = variant(LEAKS_ON_V2, "    buffer.release()", f"    {statement}\n    buffer.release()")
    timeout = ["--timeout", 8] if status == "timeout" else []
    done = run_cases(case, "--adapter", "v2", *timeout)
    assert done.returncode == (2 if status == "error" else 1)
    assert done.statuses == [status] and signature in done.tests[0]["signature"]


def test_an_unexpected_pass_fails_the_run(run_cases, variant):
    done = run_cases(variant(LEAKS_ON_V2, "alloc_host", "alloc_shared"), "--adapter", "v1")
    assert done.statuses == ["fail"]  # the edit alone doesn't pass
    case = variant(LEAKS_ON_V2)
    case.write_text((SUITES / TRANSFER).read_text())
    done = run_cases(case, "--adapter", "v2")
    assert (done.returncode, done.statuses) == (1, ["xpass"])
    assert "v2-discrete.toml" in done.stdout


def test_a_call_that_the_device_lacks_is_an_error_even_if_the_checks_pass(run_cases, variant):
    call = "import ctypes; ctypes.CDLL('libze_loader.so.1').zeContextSystemBarrier"
    arguments = "*map(ctypes.c_void_p, (home.context.native.handle, home.device.handle))"
    case = variant(KEEP, "    buffer.release()", f"    {call}({arguments})\n    buffer.release()")
    case.write_text(case.read_text().replace("0 findings", ""))
    done = run_cases(case, "--adapter", "v1")
    assert (done.returncode, done.statuses) == (2, ["error"])
    assert "zeContextSystemBarrier" in done.tests[0]["summary"]


def test_a_case_without_its_trace_fails(run_cases, variant):
    done = run_cases(variant(KEEP, "env UR_L0_DEBUG=1 ", ""), "--adapter", "v1")
    assert (done.returncode, done.statuses) == (1, ["fail"])


def test_a_pass_at_the_second_try_is_flaky(run_cases, variant, tmp_path):
    tried = repr(str(tmp_path / "tried"))
    once = f"import os\nif not os.path.exists({tried}):\n    os.mkdir({tried}); exit(1)\n"
    case = variant(KEEP, "from zelit", f"# ALLOW_RETRIES: 1\n{once}from zelit")
    assert run_cases(case, "--adapter", "v1").statuses == ["flaky"]


def test_a_run_in_which_nothing_ran_fails_and_says_why(run_cases):
    done = run_cases("numba-dpex/one-context", "--adapter", "v1")
    assert (done.returncode, set(done.statuses)) == (2, {"unsupported"})
    assert (
        "nothing ran" in done.stderr and "numba-dpex works on stack 2024.2.1 alone" in done.stderr
    )


@pytest.mark.parametrize("preset", ["discrete", "integrated"])
def test_a_sample_of_every_family_ends_well(run_cases, preset):
    sample = {"LIT_NUM_SHARDS": "13", "LIT_RUN_SHARD": "1", "LIT_OPTS": "--order=lexical"}
    done = run_cases("--device", f"reference:{preset}", env=sample)
    assert done.returncode == 0, done.stdout
    assert done.statuses.count("pass") >= 10


def test_a_free_while_a_handle_is_left_fails_though_the_accounts_balance(run_cases, variant):
    free = "memory.context.handle, memory.handle"
    early = f"    from zelit.harness.level_zero.calls import call; call('zeMemFree', {free})\n"
    case = "accounting/one-context/pooling-off-device-transfer.py"
    edited = variant(case, "    buffer.release()", f"{early}    buffer.release()")
    # Under this fault the runtime leaves the free to us, so there is exactly one.
    [test] = run_cases(edited, "--adapter", "v2", "--fault", "transfer-leaks").tests
    assert test["status"] == "fail"
    assert test["signature"].split("; ") == [
        "early-free of memory",
        "found free memory in=home by=runtime",  # before the release
        "missing free memory in=home by=runtime",  # after it
    ]
    assert test["summary"].startswith("S35")


def test_a_count_that_the_case_lacks_is_never_taken_for_checked(run_cases, variant):
    case = variant(COUNTED)
    lines = case.read_text().splitlines(keepends=True)
    case.write_text("".join(line for line in lines if "# RAW-" not in line))
    [test] = run_cases(case, "--adapter", "v1", "--device", "reference:integrated").tests
    assert test["status"] == "unsupported" and "zelit generate" in test["summary"]

    case.write_text("".join(line for line in lines if "# LAUNCHES" not in line))
    [test] = run_cases(case, "--adapter", "v1", "--device", "reference:integrated").tests
    assert test["status"] == "error"
