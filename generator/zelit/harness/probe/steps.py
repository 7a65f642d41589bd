"""The steps of an arm. Each returns a remark, or raises."""

import itertools
import random
from array import array
from collections.abc import Callable
from typing import Any, NamedTuple

from zelit.harness.probe import plan
from zelit.harness.probe.api import Api, Gpu
from zelit.harness.probe.plan import Request, StepError, UnsupportedError

_MIB = 1 << 20
_SIZE = _MIB
_BALLAST = 256 * _MIB  # too large to come from a pool that is already counted as used
_UNCOUNTED_SHARE = 8  # at most an eighth lies above the cap; on an A770 it is a twentieth
_ELEMENTS = 1024
_SCALE, _SHIFT = 3, 7


class _Member(NamedTuple):
    number: int  # among the GPUs that this process sees
    group: int
    gpu: Gpu


class Steps:
    def __init__(self, api: Api, asked: Request) -> None:
        self._api = api
        self._request = asked
        self._members: list[_Member] = []
        self._memory: dict[int, Any] = {}
        self._random = random.Random(0)
        self.by_name: dict[str, Callable[[], str | None]] = {
            plan.START: self._start,
            plan.CONTEXT: self._context,
            plan.ALLOCATION: self._allocation,
            plan.KERNEL: self._kernel,
            plan.PEER_COPY: self._peer_copy,
            plan.FREE_MEMORY: self._free_memory,
            plan.EXIT: self._exit,
        }

    def _start(self) -> None:
        count = sum(map(len, self._api.groups))
        if count == 0:
            raise StepError("no GPU is listed")
        if count < self._request.gpu_count:
            raise StepError(f"{count} of Level Zero's {self._request.gpu_count} GPUs are listed")

    def _context(self) -> None:
        for group, devices in enumerate(self._api.groups):
            for shared in [[each] for each in devices] if self._request.context_each else [devices]:
                for gpu in self._api.open(shared):
                    self._members.append(_Member(len(self._members), group, gpu))

    def _allocation(self) -> None:
        for member in self._members:
            self._memory[member.number] = member.gpu.allocate(_SIZE)
            self._expect(member, self._scramble(member), f"a round trip to {self._name(member)}")

    def _kernel(self) -> None:
        for member in self._members:
            memory = self._memory[member.number]
            member.gpu.write(memory, array("i", range(2 * _ELEMENTS)).tobytes())
            member.gpu.affine(memory, _ELEMENTS, _SCALE, _SHIFT)
            mapped = [n * _SCALE + _SHIFT for n in range(_ELEMENTS)]
            expected = array("i", [*mapped, *range(_ELEMENTS, 2 * _ELEMENTS)])
            self._expect(member, expected.tobytes(), f"a kernel on {self._name(member)}")

    def _peer_copy(self) -> str:
        staged = self._request.staged or self._request.context_each
        pairs = [
            (source, target)
            for source, target in itertools.permutations(self._members, 2)
            if staged or (source.group == target.group and source.gpu.reaches(target.gpu))
        ]
        if not pairs:
            raise UnsupportedError("no GPU has access to another")
        for source, target in pairs:
            data = self._scramble(source)
            near, far = self._memory[source.number], self._memory[target.number]
            if staged:
                target.gpu.write(far, source.gpu.read(near, _SIZE))
            else:
                source.gpu.copy(far, near, _SIZE)
            self._expect(target, data, f"a copy from {self._name(source)} to {self._name(target)}")
        return f"{len(pairs)} copies{' through the host' if staged else ''}"

    def _free_memory(self) -> str:
        readings, lacks = [], []
        for member in self._members:
            try:
                readings.append(self._weigh(member))
            except UnsupportedError as lack:
                lacks.append(str(lack))
        if not readings:
            raise UnsupportedError(lacks[0])
        return "; ".join(readings + lacks)

    def _weigh(self, member: _Member) -> str:
        """Other processes move the reading too, so only one that stands still is called wrong."""
        before = member.gpu.free_memory()
        if before < 2 * _BALLAST:
            raise UnsupportedError(f"only {before // _MIB} MiB are free, too little to test with")
        # A reading at its cap moves only once the part of the card above the cap is used up.
        is_capped = before == member.gpu.free_memory_cap()
        ballast = []
        for _ in range(1 + (before // _UNCOUNTED_SHARE // _BALLAST if is_capped else 0)):
            ballast.append(member.gpu.allocate(_BALLAST))
            member.gpu.write(ballast[-1], bytes(4096))  # a driver may commit it at its first use
            if (after := member.gpu.free_memory()) != before:
                return f"{before // _MIB} MiB, then {after // _MIB} MiB"
        allocated = len(ballast) * _BALLAST // _MIB
        stuck = f"free memory stayed at {before // _MIB} MiB with {allocated} MiB allocated"
        if self._request.exact_free_memory:
            raise StepError(stuck)
        raise UnsupportedError(f"{stuck}, as it may without CAP_PERFMON")

    def _exit(self) -> None:
        self._memory.clear()
        self._members.clear()
        self._api.close()

    def _scramble(self, member: _Member) -> bytes:
        """Fill its memory with bytes that no earlier step has left anywhere."""
        data = self._random.randbytes(_SIZE)
        member.gpu.write(self._memory[member.number], data)
        return data

    def _expect(self, member: _Member, expected: bytes, what: str) -> None:
        found = member.gpu.read(self._memory[member.number], len(expected))
        if found != expected:
            wrong = sum(ours != theirs for ours, theirs in zip(expected, found, strict=True))
            raise StepError(f"{what} left {wrong} of {len(expected)} bytes wrong")

    def _name(self, member: _Member) -> str:
        return "the GPU" if len(self._members) == 1 else f"device {member.number}"
