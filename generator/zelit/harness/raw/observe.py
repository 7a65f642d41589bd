"""`python -m zelit.harness.raw.observe FILE [weigh]`: write there what sysman says of the GPUs.

With `weigh`, it also tries whether their free memory moves.
"""

import json
import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from zelit.harness.level_zero import devices, sysman
from zelit.harness.level_zero.memory import Memory
from zelit.harness.level_zero.objects import Context

_WEIGHT = 64 << 20  # too large to come from a pool that is already counted as used


def _moves(driver: int, gpu: int, modules: list[int]) -> bool:
    with ExitStack() as cleanup:
        context = Context.create("scales", driver, cleanup)
        before = sysman.free_memory(modules)
        memory = context.adopt(Memory(context, "weight", "device", _WEIGHT, gpu, alignment=0))
        memory.make_resident(context, gpu)
        return sysman.free_memory(modules) != before


def _report(*, weigh: bool) -> dict[str, Any]:
    """Of the two GPUs that cases use."""
    modules = [sysman.modules_of(uuid) for uuid in os.environ[devices.CHOICE].split()[:2]]
    report = {"free": min(map(sysman.free_memory, modules))}
    if weigh:
        driver, gpus = devices.chosen()
        report["moves"] = all(_moves(driver, *each) for each in zip(gpus, modules, strict=False))
    return report


def main() -> None:
    sysman.prepare()
    try:
        report = _report(weigh="weigh" in sys.argv[2:])
    except sysman.LackError as lack:
        report = {"lack": str(lack)}
    Path(sys.argv[1]).write_text(json.dumps(report))


if __name__ == "__main__":
    main()
