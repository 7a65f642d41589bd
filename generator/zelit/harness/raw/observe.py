"""`python -m zelit.harness.raw.observe FILE [weigh]`: write there what sysman says of the GPUs.

With `weigh`, it also tries whether their free memory moves.
"""

import json
import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from zelit.harness.native import call
from zelit.harness.raw import devices, sysman
from zelit.ze.bindings import struct

_WEIGHT = 64 << 20  # too large to come from a pool that is already counted as used


def _moves(driver: int, gpu: int, modules: list[int]) -> bool:
    with ExitStack() as cleanup:
        context = call("zeContextCreate", driver, struct("ze_context_desc_t"))
        cleanup.callback(call, "zeContextDestroy", context)
        before = sysman.free_memory(modules)
        description = struct("ze_device_mem_alloc_desc_t")
        memory = call("zeMemAllocDevice", context, description, _WEIGHT, 0, gpu)
        cleanup.callback(call, "zeMemFree", context, memory)
        call("zeContextMakeMemoryResident", context, gpu, memory, _WEIGHT)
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
