"""The stack's libraries that this process has loaded."""

import os
import re
from pathlib import Path

_OF_THE_STACK = re.compile(r"lib(sycl|ur_|pi_level|umf|ze|igc|igdgmm).*\.so")


def loaded() -> list[str]:
    named = map(os.path.realpath, os.environ.get("ZE_ENABLE_ALT_DRIVERS", "").split(","))
    mapped = set(re.findall("/.*", os.fsdecode(Path("/proc/self/maps").read_bytes())))
    known = {path for path in mapped if _OF_THE_STACK.match(Path(path).name)}
    return sorted(known | mapped.intersection(named))
