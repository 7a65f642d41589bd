"""What a log shows of the stack that it came from."""

import re

from zelit.explain.explanation import Version
from zelit.trace.dialects import versions
from zelit.trace.remarks import Fact

_MAX_VERSIONS = 64
_FIRST_WITH_HANDLES = (1, 28, 2)
_DRIVER_NUMBER = "driver's own number"


class Stack:
    def __init__(self) -> None:
        self.simulated = False
        self.has_dpctl = False
        self.has_sycl = False  # known from `zelit trace` alone
        self.has_libraries = False  # whether the log lists them, so that one can be absent
        self.device_at = 0  # the last line that names a Level Zero device
        self._opencl_at = 0
        self._seen: dict[tuple[str, str], Version] = {}

    @property
    def versions(self) -> list[Version]:
        seen = list(self._seen.values())
        if any(each.part == versions.DRIVER for each in seen):
            return [each for each in seen if each.part != _DRIVER_NUMBER]
        return seen

    @property
    def has_old_loader(self) -> bool:
        loaders = [each.value for each in self._seen.values() if each.part == versions.LOADER]
        numbers = [tuple(map(int, re.findall(r"\d+", loader))) for loader in loaders]
        return bool(numbers) and max(numbers) < _FIRST_WITH_HANDLES

    @property
    def notes(self) -> list[str]:
        if self.device_at or not self._opencl_at:
            return []
        return [
            f"OpenCL sees an Intel GPU (line {self._opencl_at}), but no Level Zero device is "
            "listed. Unless ONEAPI_DEVICE_SELECTOR hides it, Level Zero's driver or adapter did "
            "not load: `zelit probe` says which."
        ]

    def learn(self, fact: Fact) -> None:
        if fact.part == versions.DEVICE:
            self.device_at = fact.line
        if fact.part == versions.SIMULATED:
            self.simulated = True
        elif fact.part == versions.OPENCL_GPU:
            self._opencl_at = fact.line
        elif fact.part == versions.LIBRARY:
            self.has_dpctl = True
        elif len(self._seen) < _MAX_VERSIONS:
            self._seen.setdefault(fact[1:], Version(fact.part, fact.value, fact.line))

    def learn_driver_number(self, line: int, number: int) -> None:
        """From zeDriverGetProperties. It may differ from the version that sycl-ls gives."""
        value = f"{number >> 24}.{number >> 16 & 0xFF}.{number & 0xFFFF}"
        self.learn(Fact(line, _DRIVER_NUMBER, value))

    def learn_library(self, line: int, name: str) -> None:
        stem, _, version = name.partition(".so.")
        self.has_dpctl |= stem.startswith("libDPCTL")
        self.has_libraries = True
        self.has_sycl |= stem == "libsycl"
        if version and not stem.startswith("libDPCTL"):
            self.learn(Fact(line, stem, version))
