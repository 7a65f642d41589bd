"""What the probe asks of an arm, and the words in which the arm answers."""

from collections.abc import Sequence
from typing import NamedTuple

RAW, V1, V2, DEFAULT = "raw", "v1", "v2", "default"  # raw Level Zero, or SYCL on that adapter

START = "start"
CONTEXT = "context"
ALLOCATION = "allocation"
KERNEL = "kernel"
PEER_COPY = "peer copy"
FREE_MEMORY = "free memory"
EXIT = "exit"
STEPS = (START, CONTEXT, ALLOCATION, KERNEL, PEER_COPY, FREE_MEMORY, EXIT)

PASS, FAIL, UNSUPPORTED = "pass", "fail", "unsupported"


class Request(NamedTuple):
    api: str
    steps: Sequence[str]
    gpu_count: int = 0  # at least; SYCL must see as many as Level Zero did
    peer_access: bool = True  # what to assume where dpctl is too old to ask
    exact_free_memory: bool = False  # whether a reading that never changes is a failure
    context_each: bool = False  # a context for each GPU, not one for all of a driver's
    staged: bool = False  # copy between GPUs through the host


class StepError(Exception):
    """What a step found is wrong, though no call said so."""


class UnsupportedError(Exception):
    """A step can't be tried here."""


def heading(step: str) -> str:
    """The marker's text that starts a step's part of the trace."""
    return f"probe step: {step}"
