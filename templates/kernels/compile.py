"""Write numba-dpex's own SPIR-V for every variant of every kernel: `python compile.py FOLDER`.

This runs in numba-dpex's interpreter. `zelit kernels` calls it, then repairs what it wrote.
"""

import itertools
import sys
from pathlib import Path
from typing import Any

from elementwise import PARAMETERS
from numba import types
from numba_dpex.core.types import DpnpNdArray
from numba_dpex.core.types.kernel_api.index_space_ids import ItemType

ELEMENT_TYPES = ("uint8", "int32", "int64", "float32", "float64")
DIMENSIONS = (1, 2, 3)


def compile_variant(kernel: Any, element_type: str, dimensions: int) -> bytes:
    value = getattr(types, element_type)
    kinds = {
        "array": DpnpNdArray(ndim=dimensions, dtype=value, layout="C"),
        "index": types.int64,
        "value": value,
    }
    signature = (ItemType(dimensions), *(kinds[kind] for kind in PARAMETERS[kernel]))
    kernel.compile(signature)
    return bytes(kernel.overloads[signature].kernel_device_ir_module.kernel_bitcode)


def main(folder: Path) -> None:
    for kernel, element_type, dimensions in itertools.product(
        PARAMETERS, ELEMENT_TYPES, DIMENSIONS
    ):
        path = folder / f"{kernel.__name__}-{element_type}-{dimensions}d.spv"
        path.write_bytes(compile_variant(kernel, element_type, dimensions))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
