"""Following a failure up the layers: the driver's result, UR's above it, then an exception."""

import re

from zelit.explain.explanation import Item
from zelit.trace import findings, results
from zelit.trace.events import Return
from zelit.trace.remarks import RUNTIME_ERROR, RUNTIME_SUCCESS, Complaint, RuntimeReturn

MAX_ITEMS = 200  # unlike ones, for each rank

# As results.is_harmless, a layer up: SYCL asks, and has another way if the answer is no.
_QUESTION = re.compile(r"Get|^get|SelectBinary")
_REFUSALS = ("UNSUPPORTED_FEATURE", "INVALID_KERNEL_NAME")
_HAS_A_FALLBACK = re.compile(
    r"(?:Program(?:Build|Compile|Link)|Is[A-Z]\w+|USM(?:Import|Release))Exp$"
    r"|(?:KernelCreate|Advise|Prefetch)$"
)
_ON_THE_WAY_OUT = re.compile(r"Release|GetLastError|TearDown")
_LACKING = ("UNSUPPORTED_FEATURE", "UNSUPPORTED_VERSION", "NOT_AVAILABLE", "INVALID_KERNEL_NAME")
_THROWN = re.compile(r"what\(\)|\wError: |[Ee]xception")
_GRAVE = ("DEVICE_LOST", "UNKNOWN", "OUT_OF_HOST_MEMORY", "OUT_OF_DEVICE_MEMORY", "RESOURCES")
_TELLING = re.compile(r"\b(?:size|DeviceCount|numDevices)=\d{1,20}\b")


class Failures:
    """The findings of a rank as they arise, those that are alike as one."""

    def __init__(self) -> None:
        self.harmless = 0
        self.dropped = 0  # beyond MAX_ITEMS
        self.by_line: dict[int, Item] = {}  # what each of the first messages was taken for
        self._items: dict[tuple[str | None, ...], Item] = {}
        self._sources: dict[tuple[str | None, ...], str] = {}
        self._rising: Item | None = None  # a failure that no call of UR's has yet answered for
        self._latest: Item | None = None
        self._hidden_beneath: Return | None = None
        self._hidden_above: RuntimeReturn | None = None
        self._is_hidden_last = False  # the program has done nothing since

    @property
    def items(self) -> list[Item]:
        return list(self._items.values())

    def add(self, item: Item, source: str, cause: str | None = None) -> Item:
        key = (item.kind, item.call, item.result, item.object, cause)
        if kept := self._items.get(key):
            kept.count += self._sources[key] == source  # two dialects may show the same call
            return kept
        if len(self._items) < MAX_ITEMS:
            self._items[key], self._sources[key] = item, source
        else:
            self.dropped += 1
        return item

    def driver_failed(self, item: Item, source: str, cause: str | None = None) -> None:
        self._latest = self.add(item, source, cause)
        self._rising = self._rising or self._latest

    def driver_declined(self, event: Return) -> None:
        self.harmless += 1
        if "ExtensionFunctionAddress" not in event.call:
            self._hidden_beneath = event

    def runtime_entered(self) -> None:
        self._rising = self._hidden_beneath = None

    def runtime_returned(self, event: RuntimeReturn) -> None:
        cause, declined = self._rising, self._hidden_beneath
        if not event.is_inner:
            self.runtime_entered()
        if self._is_hidden_last and not _ON_THE_WAY_OUT.search(event.call or ""):
            self._is_hidden_last = False
        if event.result in RUNTIME_SUCCESS:
            if cause:
                self._swallowed(cause, event)
        elif cause:
            self._rose_to(cause, event)
        elif _is_harmless(event.call or "", event.result):
            self.harmless += 1
            self._hidden_above, self._is_hidden_last = event, True
        else:
            self._runtime_failed(event, declined)

    def aborted(self) -> None:
        """A refusal was not harmless if the program's next act was to abort."""
        if self._is_hidden_last:
            self._unhide()

    def complained(self, complaint: Complaint) -> None:
        item = self._drivers(complaint) if "ZE_" in complaint.result else self._urs(complaint)
        if item is None or complaint.is_debug:
            return
        if item.count == 1:
            item.quote(complaint.quote)
        if len(self.by_line) < MAX_ITEMS:
            self.by_line[complaint.line] = item

    def _drivers(self, complaint: Complaint) -> Item | None:
        line, result, call = complaint[:3]
        # A program that prints a refusal minds it, unless the driver merely lacks the query.
        is_minded = not complaint.is_debug and not result.endswith(_LACKING)
        is_minded |= _THROWN.search(complaint.quote) is not None
        if call and results.is_harmless(call, result) and "Init" not in call and not is_minded:
            self.driver_declined(Return(line, "", call, result, ""))
            return None
        if not call and (known := self._with(result)):
            return known
        kind = findings.FAILED_CALL if call else RUNTIME_ERROR
        self.driver_failed(Item(kind, line, "", call, result), "message")
        return self._latest

    def _urs(self, complaint: Complaint) -> Item | None:
        line, result, call = complaint[:3]
        if known := self._with(result):
            return known
        if self._hidden_above and self._hidden_above.result == result:
            self._unhide()
        elif (latest := self._latest) and latest.runtime_result is None and _is_drivers(latest):
            latest.runtime_result = result
        else:
            return self.add(Item(RUNTIME_ERROR, line, "", call, result), "message")
        return self._latest

    def _unhide(self) -> None:
        if self._hidden_above:
            self.harmless -= 1
            self._runtime_failed(self._hidden_above, None)
        self._hidden_above, self._is_hidden_last = None, False

    def _with(self, result: str) -> Item | None:
        items = self._items.values()
        return next((each for each in items if result in (each.result, each.runtime_result)), None)

    def _runtime_failed(self, event: RuntimeReturn, declined: Return | None) -> None:
        if declined:  # not so harmless after all
            self.harmless -= 1
            item = self.add(failed_call(declined), "runtime")
            self._rose_to(item, event)
        else:
            item = self.add(failed_call(event), "runtime")
        self._latest = item
        self._rising = item if event.is_inner else None

    def _rose_to(self, cause: Item, event: RuntimeReturn) -> None:
        if not _is_drivers(cause):
            # One of the adapter's own functions, which tells a reader less than UR's does.
            cause.call, cause.arguments = event.call, _telling(event.arguments)
        elif cause.count == 1 or cause.runtime_result in (None, *RUNTIME_SUCCESS):
            cause.runtime_call, cause.runtime_result = event.call, event.result
            cause.runtime_arguments = _telling(event.arguments)

    def _swallowed(self, cause: Item, event: RuntimeReturn) -> None:
        # An allocator that runs out of memory empties its pools, and tries again.
        is_retried = (cause.call or "").startswith("zeMemAlloc") and "Alloc" in (event.call or "")
        if is_retried or not _is_drivers(cause):
            self.harmless += 1
            cause.count -= 1
            self._items = {key: item for key, item in self._items.items() if item.count}
            self._latest = None
        elif cause.runtime_result is None:
            cause.runtime_call, cause.runtime_result = event.call, event.result


def failed_call(event: Return | RuntimeReturn) -> Item:
    arguments = _telling(event.arguments)
    size = re.search(r"size=(\d+)", arguments or "")
    item = Item(findings.FAILED_CALL, event.line, "", event.call, event.result, arguments)
    item.bytes = int(size[1]) if size else None
    return item


def _is_drivers(item: Item) -> bool:
    return (item.result or "").startswith("ZE_")


def _is_harmless(call: str, result: str) -> bool:
    if result.endswith(_GRAVE):
        return False
    if result.endswith(_REFUSALS) and _HAS_A_FALLBACK.search(call):
        return True
    return _QUESTION.search(call) is not None


def _telling(arguments: str) -> str | None:
    """The few arguments that mean something to a reader who wasn't there."""
    return ", ".join(_TELLING.findall(arguments)[:2]) or None
