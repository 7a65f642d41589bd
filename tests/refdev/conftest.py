import inspect
import json
import os
import textwrap
from pathlib import Path

import pytest

HERE = Path(__file__).parent
KERNELS = HERE.parents[1] / "suites/kernels"
# test_sanitizers.py runs these tests again, with the variables that load its build of the device.
SANITIZED = json.loads(os.environ.get("ZELIT_TEST_SANITIZED", "{}"))


@pytest.fixture(scope="session")
def play(on_stack):
    """play(scenario, *arguments, says=(), status=0, env=None, **options)

    Calls scenario(Rig(), *arguments) in a process of its own, through the real loader. Only the
    scenario's source goes there, so it does its own imports. `says` has a part of each diagnostic
    that the device must print, in order; it may print no other.
    """

    def run(scenario, *arguments, says=(), status=0, env=None, **options):
        source = "\n".join(
            [
                f"import sys; sys.path.insert(0, {str(HERE)!r}); from rig import Rig",
                textwrap.dedent(inspect.getsource(scenario)),
                f"{scenario.__name__}(Rig(), *{arguments!r})",
            ]
        )
        result = on_stack(
            source, env={"KERNELS": str(KERNELS), **SANITIZED, **(env or {})}, **options
        )
        assert result.returncode == status, result.stderr[-4000:]
        said = [line for line in result.stderr.splitlines() if "zelit-refdev: " in line]
        assert len(said) == len(says), said
        assert all(part in line for line, part in zip(said, says, strict=True)), said
        return result

    return run
