"""A case's status."""

from enum import StrEnum


class Status(StrEnum):
    """From best to worst."""

    PASS = "pass"
    FLAKY = "flaky"
    XFAIL = "xfail"
    UNSUPPORTED = "unsupported"
    XPASS = "xpass"
    FAIL = "fail"
    CRASH = "crash"
    TIMEOUT = "timeout"
    ERROR = "error"  # our set-up, or a call that the reference device lacks

    @property
    def is_finding(self) -> bool:
        return self in (Status.XPASS, Status.FAIL, Status.CRASH, Status.TIMEOUT)

    @property
    def is_verdict(self) -> bool:
        """Whether the case ran, and so says something about the stack."""
        return self not in (Status.UNSUPPORTED, Status.ERROR)

    @property
    def rank(self) -> int:
        return list(Status).index(self)
