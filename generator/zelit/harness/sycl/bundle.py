"""SYCL's kernel bundles and kernels. They take int32 in one dimension, as a native module does."""

from zelit.harness.kernels import Kernel
from zelit.harness.layout import Layout
from zelit.harness.level_zero.objects import Object
from zelit.harness.sycl import bridge
from zelit.harness.sycl.handle import Handle, Made, wrap


class SyclKernel(Handle):
    KIND = "kernel"

    def __init__(self, made: Made, signature: Kernel) -> None:
        super().__init__(made)
        self.signature = signature

    def pointer_for(self, layout: Layout) -> int:
        if (layout.dtype.name, len(layout.shape)) != ("int32", 1):
            raise ValueError(f"{self.name} takes int32 in one dimension")
        return self.pointer


class Bundle(Handle):
    KIND = "bundle"

    def __init__(self, made: Made, signature: Kernel) -> None:
        super().__init__(made)
        self.signature = signature

    def make_kernel(
        self, function: Object, *, ownership: str = "default", name: str = "kernel"
    ) -> SyclKernel:
        def make(code: int) -> int:
            owners = (self.pointer, self.context.pointer)
            return bridge.make("make_kernel", function.handle, *owners, code)

        return SyclKernel(wrap(self.context, name, function, ownership, make), self.signature)

    def new_kernel(self, name: str = "kernel") -> SyclKernel:
        """The kernel that the runtime creates, in a bundle that it built."""
        pointer = bridge.make("new_kernel", self.pointer, self.signature.name.encode())
        return SyclKernel(Made(self.context, name, pointer), self.signature)
