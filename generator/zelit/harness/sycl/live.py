"""Kernels that numba-dpex compiles and launches itself, on memory from Level Zero."""

import functools
import runpy
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import dpctl.tensor
import numba_dpex

from zelit.harness import ledger
from zelit.harness.guarded import GuardedMemory
from zelit.harness.kernels import Kernel
from zelit.harness.layout import to_array
from zelit.resources import TEMPLATES


def call_kernel(queue: Any, kernel: Kernel, memory: GuardedMemory, scalars: Sequence[Any]) -> None:
    layout = memory.layout
    interface = {
        "data": (memory.handle, False),
        "shape": layout.whole_shape,
        "strides": None,
        "typestr": layout.dtype.str,
        "version": 1,
        "syclobj": queue,
    }
    array = dpctl.tensor.asarray(
        SimpleNamespace(__sycl_usm_array_interface__=interface), copy=False
    )
    values = [to_array(scalar, layout.dtype)[()] for scalar in scalars]
    ledger.expect("zeModuleCreate", f"{kernel.name}.module", "numba-dpex")
    ledger.expect("zeKernelCreate", kernel.name, "numba-dpex")
    source = _sources()[kernel.name]
    numba_dpex.call_kernel(
        source, numba_dpex.Range(*layout.shape), array, layout.guard_rows, *values
    )


@functools.cache
def _sources() -> dict[str, Any]:
    return runpy.run_path(str(TEMPLATES / "kernels/elementwise.py"))
