"""What a kernel or a copy may be given, and what each kernel computes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zelit.errors import unknown
from zelit.harness import kernels
from zelit.program import work
from zelit.program.model import Model
from zelit.program.objects import Context, Storage, View
from zelit.program.step import Refusal, require
from zelit.program.steps.buffers import Buffer, Image, Range
from zelit.program.steps.mapped import Mapped
from zelit.program.steps.memory import Allocation, check_alike, check_known
from zelit.program.steps.queues import Queue
from zelit.program.steps.usm import Usm
from zelit.program.work import Values, Work

SIGNATURES: dict[str, kernels.Kernel] = {name: getattr(kernels, name) for name in kernels.__all__}


class Operand(NamedTuple):
    name: str
    storage: Storage
    view: View | None  # none if the kernel is given the pointer itself

    @property
    def rows(self) -> slice:
        return self.view.rows if self.view else slice(None)

    @property
    def values(self) -> Values:
        return self.storage.contents.values[self.rows]

    @property
    def is_tracked(self) -> bool:
        """Whether the runtime orders the work on it, and moves it to where that runs."""
        return isinstance(self.view, Buffer | Image)


def operands(model: Model, names: Sequence[str]) -> list[Operand]:
    if not model.has_sycl:
        return [Operand(name, model.get(name, Allocation, Mapped), None) for name in names]
    return [_operand(model, name) for name in names]


def _operand(model: Model, name: str) -> Operand:
    found = model.get(name, Buffer, Image, Usm, Range, Mapped)
    if isinstance(found, Mapped):
        return Operand(name, found, None)
    view = found.view if isinstance(found, Range) else found
    assert isinstance(view, View)
    return Operand(name, view.native, view)


def check_one_kind(given: list[Operand]) -> None:
    require(
        len({each.view and each.view.noun for each in given}) == 1,
        "the operands are of different kinds",
    )


def check_operands(
    given: list[Operand], queue: Context | Queue, awaited: Sequence[Work] = ()
) -> None:
    """`awaited` is the work that the command is told to wait for."""
    require(
        len({each.storage.contents for each in given}) == len(given),
        "two operands share their memory",
    )
    check_alike(*(each.values for each in given))
    for name, storage, view in given:
        check_known(storage)
        is_at_home = storage.context.native is queue.context.native
        if isinstance(view, Image):
            is_at_home &= queue.device == storage.context.device
            require(is_at_home, f"{name} belongs to another context or device", "S26")
        elif not isinstance(view, Buffer):
            require(is_at_home, f"{name} belongs to another context", "Z04")
            is_ordered = all(each in awaited for each in work.pending(storage.work))
            require(is_ordered, f"work on {name} may be pending")
            assert isinstance(storage, Allocation | Mapped)
            is_near = storage.device in (None, queue.device)
            # Peer access says nothing of shared memory, which migrates.
            is_shared = isinstance(storage, Allocation) and storage.type == "shared"
            is_enabled = (queue.device, storage.device) in queue.context.peers
            is_reached = is_near or (is_enabled and not is_shared)
            require(is_reached, f"{queue.device.name} has no access to {name}, which is its peer's")


def check_arguments(kernel: str, given: list[Operand], scalars: Sequence[int]) -> None:
    if kernel not in SIGNATURES:
        raise Refusal(str(unknown("kernel", kernel, SIGNATURES)))
    signature = SIGNATURES[kernel]
    require(
        (len(given), len(scalars)) == (len(signature.buffers), len(signature.scalars)),
        f"{kernel} takes {len(signature.buffers)} operands and {len(signature.scalars)} scalars",
    )
    require(all(abs(scalar) < 2**31 for scalar in scalars), "a scalar must fit in an int32")
    is_image = isinstance(given[0].view, Image)
    require(is_image == (kernel == "shift"), "shift is the kernel for images, and only for those")


def check_exact(kernel: str, given: list[Operand], scalars: Sequence[int]) -> None:
    """Below this size, a device's fused multiply-add gives the very same bits."""
    dtype = given[-1].values.dtype
    if dtype.kind == "f":
        results = [compute(kernel, given, scalars), compute(kernel, given, [*map(abs, scalars)])]
        is_exact = np.abs(results).max() < 2 ** np.finfo(dtype).nmant
        require(is_exact, f"{given[-1].name} grows too large for {dtype} to be exact")


def compute(kernel: str, given: list[Operand], scalars: Sequence[int]) -> Values:
    """The new values of the last operand. Integers wrap, as on a device."""
    source = given[0].values
    first, second = np.array([*scalars, 0, 0][:2]).astype(source.dtype)
    result: Values
    match kernel:
        case "affine":
            result = source * first + second
        case "fill":
            result = first + second * work.ramp(0, source.shape, source.dtype)
        case "shift":
            result = source + first
        case _:
            result = source
    return result
