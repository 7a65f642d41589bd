"""Programs that know nothing of zelit: SYCL ones that icpx builds, and dpctl's own tests."""

import re
import runpy
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SOURCES = HERE / "sycl"
ADAPTERS = pytest.mark.parametrize("adapter", ["v1", "v2"])
STACK = "2025.3.3"  # the compiler's series
REVERSED_IN_FOURS = [3, 2, 1, 0, 7, 6, 5, 4]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    icpx = runpy.run_path(str(HERE.parents[1] / "tools/bench/icpx.py"))

    def run(name, *flags):
        program = tmp_path_factory.mktemp("sycl") / name
        icpx["build"](SOURCES / f"{name}.cpp", program, flags)
        return program

    return run


@pytest.fixture(scope="module")
def features(build):
    return build("features")


@pytest.fixture(scope="module")
def linking(build):
    apart = ["-fsycl-device-code-split=per_kernel", "-fsycl-allow-device-image-dependencies"]
    return build("linking", str(SOURCES / "library.cpp"), *apart)


@pytest.fixture
def check(environment, tmp_path):
    """check(program, {feature: values}, **options): with an empty JIT cache, then a full one."""

    def run(program, expected, **options):
        variables = environment(stack=STACK, **options).variables
        env = variables | {"ZELIT_REFDEV_JIT_CACHE": str(tmp_path)}
        lines = [f"{name}: {' '.join(map(str, values))}" for name, values in expected.items()]
        for _ in range(2):
            done = subprocess.run([program, *expected], env=env, capture_output=True, text=True)
            assert (done.returncode, done.stderr, done.stdout.splitlines()) == (0, "", lines)

    return run


@pytest.mark.icpx
@ADAPTERS
@pytest.mark.parametrize("preset", ["discrete", "integrated"])
def test_ordinary_features(check, features, preset, adapter):
    expected = {
        "constants": [5 * 10 - 3, 7 * 10 - 3],
        "local": REVERSED_IN_FOURS,
        "reduction": [sum(range(10000)), 9999],
        "sub-groups": [sum(range(8)), sum(range(8, 16))],
        "images": [4, 4, 12, 15],
        "region-2d": [4 * y + x for y in (2, 3) for x in (2, 3)],
        "region-3d": [16 * z + 4 * y + x for z in (2, 3) for y in (2, 3) for x in (2, 3)],
    }
    check(features, expected, device=f"reference:{preset}", adapter=adapter)


@pytest.mark.icpx
@ADAPTERS
def test_a_sub_device(check, features, adapter):
    # v2 refuses a context that has only the sub-device: see docs/findings.md.
    names = ["tile", "tile-alone"] if adapter == "v1" else ["tile"]
    expected = dict.fromkeys(names, REVERSED_IN_FOURS)
    check(features, expected, device="reference:tiled", adapter=adapter)


@pytest.mark.icpx
@ADAPTERS
def test_linked_modules(check, linking, tmp_path, adapter):
    expected = {
        "external": [0, 3, 6, 9],
        "linked": [11, 33],
        "library": [25 * n * n + 2**n for n in range(4)],
    }
    check(linking, expected, adapter=adapter)
    # A cache entry holds its sources: these modules did reach the device apart.
    spirv = (0x07230203).to_bytes(4, "little")
    assert sum(entry.read_bytes().count(spirv) > 1 for entry in tmp_path.iterdir()) >= 2


@pytest.mark.icpx
def test_device_globals(check, build):
    program = build("globals")
    for adapter in ("v1", "v2"):
        check(program, {"globals": [10 + 2 * 1, 20 + 2 * 2]}, adapter=adapter)


@pytest.mark.stacks
@ADAPTERS
@pytest.mark.parametrize("device", ["reference:discrete", "reference:tiled"])
def test_dpctls_own_tests(zelit, tmp_path, device, adapter):
    command = ["python", "-m", "pytest", "-q", "--capture=sys", "--pyargs", "dpctl.tests"]
    done = zelit("exec", "--device", device, "--adapter", adapter, "--", *command, cwd=tmp_path)
    assert done.returncode == 0, done.stdout[-4000:]
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) > 1700
    assert "missing call" not in done.stderr
