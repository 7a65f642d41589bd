"""What a backtrace says: in which layer a thread was, and beneath which calls."""

import re
from collections import deque
from dataclasses import dataclass, field

from zelit.explain.explanation import Item
from zelit.trace import layers
from zelit.trace.dialects.backtraces import NULL, UNNAMED
from zelit.trace.remarks import BacktraceStart, Frame

_KEPT = 64  # backtraces at each end of a log
_MAX_FRAMES = 512
_MAX_GAP = 12  # lines between two frames

_DRIVER_CALL = re.compile(r"(?:^|::|\.)(ze[stx]?[A-Z]\w+)$")
_RUNTIME_CALL = re.compile(r"(?:^|::)((?:ur|piext|pi)[A-Z]\w+)$")
_DYING = re.compile(r"signal handler called|^(?:__GI_)?(?:abort|raise|gsignal)$|__assert_fail")
# These frames are on the way to a death or a wait, and never its cause.
_SYSTEM = (
    r"lib(?:c|m|cxxrt|c\+\+\w*|dl|pthread|stdc\+\+|gcc_s|asan|ffi|ucs|python[\d.]*|julia[\w-]*)"
    r"[.-][\d.]*so|ld-linux"
    r"|sysdeps/|nptl/|stdlib/|assert/|malloc/|libsupc\+\+|ntdll|KERNELBASE|ucrtbase|\[vdso\]"
    r"|signal handler|^__(?:GI|cxa|cxx|pthread|libc|assert|restore|gnu)|^(?:abort|raise|gsignal) "
    r"|^std::|[Bb]acktrace|[Ss]tack[Tt]race|[Ss]ig(?:nal)?_?[Hh]andl|c10::(?:Error|detail)"
)
# For each layer, the name of a part of it, and a pattern for a frame's "function place".
_PARTS = {
    layers.REFERENCE_DEVICE: {"zelit's reference device": r"zelit[_-]refdev"},
    layers.COMPILER: {"the GPU compiler": r"libig[cd]\.|libigdfcl|opencl-clang|^IGC::"},
    layers.DRIVER: {
        "the GPU driver": r"ze_intel_gpu|igdrcl|igdgmm|^(?:\w+ )?(?:NEO|L0)::|^_ZNK?(?:3NEO|2L0)"
    },
    layers.LOADER: {
        "the Level Zero loader": r"ze_(?:loader|validation|tracing)|^(?:loader|ze_lib)::"
    },
    layers.ADAPTER: {
        "adapter v2": r"level_zero_v2|level_zero/v2/|^v2::",
        "the Level Zero adapter": r"(?:ur_adapter|pi)_level_zero|adapters/level_zero|^ur::level_z",
        "Unified Runtime": r"ur_loader|ur_adapter|libumf|^ur_\w+::|^ur[A-Z]",
    },
    layers.SYCL: {
        "the SYCL runtime": r"libsycl[.-]|sycl\d+d?\.dll|^(?:\w+ )?(?:cl::)?sycl::|^_ZNK?4sycl"
    },
    layers.LIBRARY: {
        "PyTorch": r"-packages/torch/|lib(?:torch|c10)|intel.ext(?:ension)?.",
        "Triton": r"-packages/triton/",
        "dpctl or dpnp": r"[ /](?:dpctl|dpnp)/|DPCTL",
        "oneMKL": r"libmkl_|^oneapi::mkl",
        "oneCCL": r"libccl|^ccl::",
        "oneDNN": r"libdnnl|^dnnl::",
        "MPI": r"libmpi|libfabric",
        "OpenMP's offload runtime": r"libomptarget",
        "oneAPI.jl": r"/oneAPI/",
        "a Python package": r"-packages/",
    },
}


@dataclass
class Backtrace:
    line: int
    end: int
    is_breakpoint: bool = False
    frames: list[Frame] = field(default_factory=list)

    @property
    def is_traceback(self) -> bool:
        """Python's, which the exception follows."""
        return any(frame.is_outermost_first for frame in self.frames[:1])

    @property
    def is_dying(self) -> bool:
        return any(_DYING.search(frame.function or "") for frame in self.frames)

    @property
    def is_in_the_stack(self) -> bool:
        """Whether it passes through SYCL or a layer beneath."""
        above = (layers.LIBRARY, layers.APPLICATION, layers.UNKNOWN)
        calls = self._call(_DRIVER_CALL) or self._call(_RUNTIME_CALL)
        return bool(calls) or any(_part(frame)[0] not in above for frame in self.frames)

    def describe(self, item: Item) -> str:
        """Give a finding the calls and the place that it lacks, and return the layer."""
        driver, runtime = self._call(_DRIVER_CALL), self._call(_RUNTIME_CALL)
        if not (item.call or item.runtime_call):
            item.call, item.runtime_call = driver or runtime, runtime if driver else None
        frames = self._innermost_first()
        handler = [
            at for at, each in enumerate(frames) if "signal handler" in (each.function or "")
        ]
        frames = frames[handler[0] :] if handler else frames
        telling = [
            each for each in frames if not re.search(_SYSTEM, f"{each.function} {each.place}")
        ]
        top = next((each for each in telling if _part(each)[0] != layers.UNKNOWN), None)
        if top is None:
            return layers.UNKNOWN
        layer, part = _part(top)
        name = None if top.function == UNNAMED else top.function
        where = ", ".join(filter(None, [name, re.split(r"[/\\]", top.place)[-1]]))
        where = where[:200]
        is_null = telling[0].function == NULL
        verb = "shows a call through a null pointer" if is_null else "ends"
        item.backtrace = f"the backtrace at line {self.line} {verb} in {part} ({where})"
        return layer

    def _innermost_first(self) -> list[Frame]:
        return self.frames[::-1] if self.is_traceback else self.frames

    def _call(self, pattern: re.Pattern[str]) -> str | None:
        """The outermost, since a layer's own functions can have such names too."""
        found = (pattern.search(each.function or "") for each in self._innermost_first()[::-1])
        return next((match[1] for match in found if match), None)


class Backtraces:
    def __init__(self) -> None:
        self._first: list[Backtrace] = []
        self._last: deque[Backtrace] = deque(maxlen=_KEPT)
        self._current: Backtrace | None = None

    @property
    def all(self) -> list[Backtrace]:
        return [each for each in (*self._first, *self._last) if each.frames]

    def started(self, start: BacktraceStart) -> Backtrace:
        self._current = Backtrace(start.line, start.line, start.is_breakpoint)
        (self._first if len(self._first) < _KEPT else self._last).append(self._current)
        return self._current

    def add(self, frame: Frame) -> None:
        trace = self._current
        if frame.function is None:
            if trace and trace.frames and frame.line - trace.end <= 4:
                last = trace.frames[-1]
                trace.frames[-1], trace.end = last._replace(place=frame.place), frame.line
            return
        if trace and frame.number == 0 and [each.number for each in trace.frames] == [0]:
            trace.frames.clear()  # gdb shows where it stopped, and then the same in the backtrace
        if trace is None or not _goes_on(trace, frame):
            trace = self.started(BacktraceStart(frame.line))
        if len(trace.frames) == _MAX_FRAMES:
            trace.frames.pop()
        trace.frames.append(frame)
        trace.end = frame.line


def _goes_on(trace: Backtrace, frame: Frame) -> bool:
    if frame.line - trace.end > _MAX_GAP:
        return False
    if not trace.frames:
        return True
    last = trace.frames[-1]
    is_restart = frame.number is not None and frame.number <= (last.number or 0)
    return not is_restart and last.is_outermost_first == frame.is_outermost_first


def _part(frame: Frame) -> tuple[str, str]:
    text = f"{frame.function} {frame.place}".replace("\\", "/")
    for layer, parts in _PARTS.items():
        for name, pattern in parts.items():
            if re.search(pattern, text):
                return layer, name
    if frame.function in (UNNAMED, NULL) and not frame.place:
        return layers.UNKNOWN, ""
    if _DRIVER_CALL.search(frame.function or ""):
        return layers.DRIVER, "Level Zero"
    return layers.APPLICATION, "the program or one of its libraries"
