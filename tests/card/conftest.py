import inspect
import textwrap
from pathlib import Path

import pytest

HERE = Path(__file__).parent
KERNELS = HERE.parents[1] / "suites/kernels"
FOLDERS = [str(HERE), str(HERE.parent / "refdev")]  # where the rigs are


@pytest.fixture(scope="session")
def play(on_stack):
    """play(scenario, *arguments, rig="Rig", says=(), preset="battlemage", env=None, **options)

    Calls scenario(Rig(), *arguments) in a process of its own, on Intel's driver; with rig="Node",
    on the bare card. Only the scenario's source goes there, so it does its own imports. `says` has
    a part of each line that the card must print, in order; nothing else may be printed.
    """

    def run(scenario, *arguments, rig="Rig", says=(), preset="battlemage", env=None, **options):
        source = "\n".join(
            [
                f"import sys; sys.path[:0] = {FOLDERS!r}; from {rig.lower()} import {rig}",
                textwrap.dedent(inspect.getsource(scenario)),
                f"{scenario.__name__}({rig}(), *{arguments!r})",
            ]
        )
        env = {"KERNELS": str(KERNELS), **(env or {})}
        result = on_stack(source, env=env, device=f"emulated:{preset}", **options)
        assert result.returncode == 0, result.stderr[-4000:]
        said = result.stderr.splitlines()
        assert len(said) == len(says), said
        assert all(part in line for line, part in zip(said, says, strict=True)), said
        return result

    return run


@pytest.fixture(scope="session")
def kernels(assemble):
    return assemble("kernels")
