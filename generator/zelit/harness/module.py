"""Modules and their kernels, native and as SYCL's bundles and kernels.

They hold the variant of a kernel that takes int32 in one dimension.
"""

from typing import TYPE_CHECKING

from zelit.harness import bridge, native
from zelit.harness.handle import Handle
from zelit.harness.kernels import Kernel
from zelit.harness.layout import Layout
from zelit.harness.ownership import Native
from zelit.harness.program import spirv
from zelit.ze.bindings import constant, struct

if TYPE_CHECKING:
    from zelit.harness.context import Context
    from zelit.harness.native_context import NativeContext

_VARIANT = ("int32", 1)


class Module(Native):
    _signature: Kernel

    def kernel(self, name: str) -> Native:
        description = struct("ze_kernel_desc_t", pKernelName=self._signature.name)
        handle = native.create("zeKernelCreate", name, self._handle, description)
        return Native(name, handle, "zeKernelDestroy")


class Bundle(Handle):
    _KIND = "bundle"
    _signature: Kernel

    def make_kernel(
        self, function: Native, *, ownership: str = "default", name: str = "kernel"
    ) -> "SyclKernel":
        def make(code: int) -> int:
            owners = (self._live, self._context._pointer)
            return bridge.make("make_kernel", function._handle, *owners, code)

        kernel = SyclKernel._wrapping(self._context, name, function, ownership, make)
        kernel._signature = self._signature
        return kernel

    def new_kernel(self, name: str = "kernel") -> "SyclKernel":
        """The kernel that the runtime creates, in a bundle that it built."""
        pointer = bridge.make("new_kernel", self._live, self._signature.name.encode())
        kernel = SyclKernel(self._context, name, pointer)
        kernel._signature = self._signature
        return kernel


class SyclKernel(Handle):
    _KIND = "kernel"
    _signature: Kernel

    def _for(self, layout: Layout) -> int:
        if (layout.dtype.name, len(layout.shape)) != _VARIANT:
            raise ValueError(f"{self.name} takes int32 in one dimension")
        return self._live


def create(context: "NativeContext", name: str, kernel: Kernel) -> Module:
    binary = spirv(kernel, *_VARIANT)
    description = struct(
        "ze_module_desc_t",
        format=constant("ZE_MODULE_FORMAT_IL_SPIRV"),
        inputSize=len(binary),
        pInputModule=binary,
    )
    native.expect("zeModuleCreate", name, "app")
    place = (context._handle, context._device._handle)
    handle, log = native.call("zeModuleCreate", *place, description)
    native.call("zeModuleBuildLogDestroy", log)
    module = Module(name, handle, "zeModuleDestroy")
    module._signature = kernel
    return module


def build(context: "Context", name: str, kernel: Kernel) -> Bundle:
    binary = spirv(kernel, *_VARIANT)
    bundle = Bundle(context, name, bridge.make("new_bundle", context._pointer, binary, len(binary)))
    bundle._signature = kernel
    return bundle
