"""A kernel built by dpctl from its committed SPIR-V."""

from typing import Any

import dpctl.program

from zelit.harness import bridge, native
from zelit.harness.kernels import Kernel
from zelit.harness.layout import Layout
from zelit.resources import SUITES


def spirv(kernel: Kernel, dtype: str, dimensions: int) -> bytes:
    return (SUITES / "kernels" / f"{kernel.name}-{dtype}-{dimensions}d.spv").read_bytes()


class Program:
    def __init__(self, queue: Any, kernel: Kernel, layout: Layout) -> None:
        self._name = kernel.name
        binary = spirv(kernel, layout.dtype.name, len(layout.shape))
        native.expect("zeModuleCreate", f"{self._name}.module", "dpctl")
        self._program = dpctl.program.create_program_from_spirv(queue, binary)
        native.expect("zeKernelCreate", self._name, "dpctl")
        self.kernel = self._program.get_sycl_kernel(kernel.name)

    def destroy(self) -> None:
        """dpctl wraps the module and the kernel with keep, and then forgets them."""
        kernel = bridge.make("native_kernel", self.kernel.addressof_ref())
        module = bridge.make("native_module", self._program.addressof_ref())
        del self.kernel, self._program
        native.destroy("zeKernelDestroy", self._name, kernel)
        native.destroy("zeModuleDestroy", f"{self._name}.module", module)
