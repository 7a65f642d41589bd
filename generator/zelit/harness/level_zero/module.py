"""Modules and their kernels. A module holds one of `kernels`, for int32 in one dimension."""

import ctypes
from typing import Any

from zelit.harness import kernels
from zelit.harness.level_zero import calls
from zelit.harness.level_zero.objects import Context, Object
from zelit.ze.bindings import constant, struct


class Kernel(Object):
    DESTROY = "zeKernelDestroy"

    def prepare(self, arguments: list[Any], count: int) -> Any:
        """Set its arguments, which are ctypes values. Give the groups for `count` work-items."""
        for index, value in enumerate(arguments):
            calls.call("zeKernelSetArgumentValue", self.handle, index, ctypes.sizeof(value), value)
        calls.call("zeKernelSetGroupSize", self.handle, 1, 1, 1)
        return struct("ze_group_count_t", groupCountX=count, groupCountY=1, groupCountZ=1)


class Module(Object):
    DESTROY = "zeModuleDestroy"

    def __init__(
        self, name: str, handle: int, signature: kernels.Kernel, *, is_ours: bool = True
    ) -> None:
        super().__init__(name, handle, is_ours=is_ours)
        self.signature = signature

    @classmethod
    def create(
        cls, context: Context, name: str, device: int, signature: kernels.Kernel
    ) -> "Module":
        binary = signature.spirv()
        description = struct(
            "ze_module_desc_t",
            format=constant("ZE_MODULE_FORMAT_IL_SPIRV"),
            inputSize=len(binary),
            pInputModule=binary,
            pBuildFlags=context.build_flags or None,
        )
        handle, log = calls.create("zeModuleCreate", name, context.handle, device, description)
        calls.call("zeModuleBuildLogDestroy", log)
        return cls(name, handle, signature)

    def kernel(self, name: str) -> Kernel:
        description = struct("ze_kernel_desc_t", pKernelName=self.signature.name)
        return Kernel(name, calls.create("zeKernelCreate", name, self.handle, description))


def build_kernel(context: Context, device: int, signature: kernels.Kernel) -> Kernel:
    """In a module of its own. Both go with the context."""
    module = context.adopt(Module.create(context, f"{signature.name}.module", device, signature))
    return context.adopt(module.kernel(signature.name))
