"""A kernel built by dpctl from its committed SPIR-V."""

from typing import Any

import dpctl.program

from zelit.harness import kernels, ledger
from zelit.harness.layout import Layout
from zelit.harness.level_zero.module import Kernel, Module
from zelit.harness.sycl import bridge


class Program:
    def __init__(self, queue: Any, signature: kernels.Kernel, layout: Layout, flags: str) -> None:
        self._signature = signature
        binary = signature.spirv(layout.dtype.name, len(layout.shape))
        ledger.expect("zeModuleCreate", f"{signature.name}.module", "dpctl")
        self._program = dpctl.program.create_program_from_spirv(queue, binary, flags)
        ledger.expect("zeKernelCreate", signature.name, "dpctl")
        self.kernel = self._program.get_sycl_kernel(signature.name)

    def destroy(self) -> None:
        """dpctl wraps the module and the kernel with keep, and then forgets them."""
        kernel = bridge.make("native_kernel", self.kernel.addressof_ref())
        module = bridge.make("native_module", self._program.addressof_ref())
        del self.kernel, self._program
        Kernel(self._signature.name, kernel).destroy()
        Module(f"{self._signature.name}.module", module, self._signature).destroy()
