"""How long cases take: one against the same test in C++, the whole suite, and a first run."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import icpx
import measuring
from measuring import LIT, Row, Timing

from zelit.resources import ROOT, SUITES
from zelit.stacks.environment import provision
from zelit.stacks.selection import Selection
from zelit.trace.dialects import LOADER_LOG

_BUFFER_FAMILIES = [SUITES / name for name in ("buffer-ownership", "cross-context", "accounting")]
_SAMPLE = SUITES / "buffer-ownership/used"
_SCENARIO = Path(__file__).with_name("transfer_shared.cpp")


def against_cpp(scratch: Path) -> Iterator[Row]:
    options = {"stack": icpx.STACK, "adapter": "v2", "device": "reference"}
    environment = provision(Selection(**options))
    variables = environment.variables | LOADER_LOG | {"UR_L0_DEBUG": "1"}
    assert environment.loader
    linking = [f"-L{environment.loader}", f"-Wl,-rpath-link,{environment.loader}", "-lze_loader"]
    program = scratch / "test"
    icpx.install()

    def cpp() -> Timing:
        def step() -> None:
            icpx.build(_SCENARIO, program, linking)
            measuring.run([program], variables)

        return measuring.timed(step)

    def case(*arguments: object) -> Timing:
        timing, count = _lit(scratch, "-j1", *_params(**options), *arguments)
        return timing.per(count)

    case(*_BUFFER_FAMILIES)  # to fill the reference device's cache of compiled kernels
    theirs, ours = measuring.side_by_side(3, cpp, lambda: case(*_BUFFER_FAMILIES))
    fast, slow = measuring.side_by_side(
        3, lambda: case(_SAMPLE), lambda: case(_SAMPLE, "--param=fast-path=0")
    )
    ratio = theirs.seconds / ours.seconds
    yield Row("a test in C++, compiled with `icpx -fsycl` and run", str(theirs))
    yield Row("a case: the mean of `lit -j1` over the buffer families", str(ours))
    measured = f"{ratio:.0f} times ({theirs.cpu / ours.cpu:.0f} in CPU)"
    yield Row("the case is faster by", measured, "50", ratio >= 50)
    what = "`fast-path=0` against the default, on 12 cases and lit's start"
    yield Row(what, f"{slow.seconds / fast.seconds:.1f} times the time")


def on_the_card(scratch: Path) -> Iterator[Row]:
    def case(device: str) -> Timing:
        options = _params(device=device, adapter="v2")
        timing, count = _lit(scratch, "-j1", *options, _BUFFER_FAMILIES[0])
        return timing.per(count)

    sides = (lambda: case("reference:battlemage"), lambda: case("emulated:battlemage"))
    for fill_the_caches in sides:
        fill_the_caches()
    ours, intels = measuring.side_by_side(3, *sides)
    ratio = intels.seconds / ours.seconds
    yield Row("a case on Intel's driver and the emulated card", str(intels))
    measured = f"{ratio:.1f} times ({intels.cpu / ours.cpu:.1f} in CPU)"
    yield Row("against the same case on the reference device", measured, "3", ratio <= 3)


def suite(scratch: Path) -> Iterator[Row]:
    arguments = ["-j2", *_params(device="reference"), SUITES]
    smoke = [_lit(scratch, "--param=smoke=1", *arguments) for _ in range(3)]
    timing, count = measuring.median(each for each, _ in smoke), smoke[0][1]
    yield Row(f"the smoke selection, {count} results", str(timing), "20 s", timing.seconds <= 20)
    timing, count = _lit(scratch, *arguments)
    yield Row(f"the whole suite, {count} results", str(timing), "120 s", timing.seconds <= 120)


def first_run(scratch: Path) -> Iterator[Row]:
    """From a copy of the checkout and an empty cache. It takes 3 GB in `scratch`."""
    clone = scratch / "clone"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    case = clone / _SAMPLE.relative_to(ROOT) / "keep-shared.py"
    # A newcomer has neither our environment nor its uv.
    path = [each for each in os.get_exec_path() if Path(each) != measuring.SCRIPTS]
    variables = os.environ | {"ZELIT_CACHE": str(scratch / "cache"), "PATH": os.pathsep.join(path)}
    timing = measuring.run(
        [clone / "tools/run", "lit", *_params(device="reference"), case], variables
    )
    what = "from an empty cache to the first result, with the downloads"
    yield Row(what, str(timing), "90 s", timing.seconds <= 90)


def _params(**options: object) -> list[str]:
    return [f"--param={name}={value}" for name, value in options.items()]


def _lit(scratch: Path, *arguments: object) -> tuple[Timing, int]:
    """With the number of cases that ran: an unsupported one takes no time, and doesn't count."""
    timing = measuring.run([LIT, *_params(run=scratch / "run"), *arguments])
    tests = json.loads((scratch / "run/run.json").read_text())["tests"]
    shutil.rmtree(scratch / "run")
    return timing, sum(test["status"] != "unsupported" for test in tests)
