"""Who is to destroy a native object once SYCL wraps it."""

from collections.abc import Iterator
from contextlib import contextmanager

from zelit.harness import ledger, planting
from zelit.harness.level_zero.objects import Object
from zelit.harness.sycl import bridge


class Ownership:
    """What the SYCL handles to one wrapped object share."""

    def __init__(self, wrapped: Object, stated: str) -> None:
        """`stated` is keep, transfer or default."""
        self._wrapped, self._stated = wrapped, stated
        self._handles = 1
        self._fault = planting.faulty_owner(wrapped, stated)

    @contextmanager
    def wrapping(self, name: str) -> Iterator[int]:
        """Around the make_* call, which is to be given the ownership that this yields."""
        code = bridge.ownership(self._stated)
        ledger.say(f"wrap {self._wrapped.name} as={name} ownership={self._stated}")
        try:
            yield bridge.KEEP if self._fault else code
        except bridge.SyclError:
            ledger.say(f"unwrap {name}")
            raise
        self._wrapped.is_ours &= self._stated == "keep"

    def add_handle(self) -> None:
        self._handles += 1

    @contextmanager
    def releasing(self) -> Iterator[None]:
        """Around the release of one handle."""
        if self._fault:
            self._fault.before_release()
        yield
        self._handles -= 1
        if self._fault and not self._handles:
            self._fault.after_last_release()
