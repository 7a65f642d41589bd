"""Modules and their kernels, and SYCL's bundles and kernels over them.

They hold the variant of a kernel that takes int32 in one dimension.
"""

from dataclasses import dataclass
from typing import Literal

from zelit.program.model import Model
from zelit.program.objects import Context, Handle, Lifetime, Native, Owner, Wrapper
from zelit.program.step import Ownership, Step, require
from zelit.program.steps.wrapping import check_reachable, check_wrap
from zelit.trace import records

BufferKernel = Literal["affine", "fill", "copy"]


class Module(Native):
    noun = "module"

    def __init__(self, name: str, context: Context, owner: Owner, source: str) -> None:
        super().__init__(name, "module", context, owner)
        self.source = source  # which of the kernels it has


class Function(Native):
    noun = "native kernel"
    parent: Module

    def __init__(self, name: str, module: Module, owner: Owner) -> None:
        super().__init__(name, "kernel", module.context, owner)
        self.parent = module
        self.users: list[Wrapper] = []  # the buffers and queues of its launches

    @property
    def may_linger(self) -> bool:
        """The runtime may hold a kernel for as long as anything remembers a launch of it."""
        return self.owner == "runtime" and any(user.is_alive for user in self.users)


class Bundle(Handle):
    noun = "bundle"
    LIFETIME = Lifetime(transfer="S19")
    native: Module


class Kernel(Handle):
    noun = "kernel"
    LIFETIME = Lifetime(transfer="S20")
    native: Function


def launched_on(model: Model, queue: Handle) -> list[Function]:
    """The kernels that a queue may hold until it is next waited for."""
    return [e for e in model.natives if isinstance(e, Function) and queue.wrapper in e.users]


def source_of(model: Model, kernel: str) -> str:
    """Which of the kernels it is, if it is named by a handle."""
    handle = model.objects.get(kernel)
    return handle.native.parent.source if isinstance(handle, Kernel) else kernel


@dataclass(frozen=True)
class CreateModule(Step):
    """`zeModuleCreate`, for the context's first device."""

    name: str
    context: str
    kernel: BufferKernel = "affine"

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)

    def apply(self, model: Model) -> None:
        context = model.get(self.context, Context)
        model.add(Module(self.name, context, "app", self.kernel))
        model.expect.now(records.Create(self.name, "module", context.place, "app"), "S18")


@dataclass(frozen=True)
class CreateKernel(Step):
    """`zeKernelCreate`."""

    name: str
    module: str

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        module = model.get(self.module, Module)
        model.get(module.context.name, Context)
        check_reachable(module)

    def apply(self, model: Model) -> None:
        module = model.get(self.module, Module)
        model.add(Function(self.name, module, "app"))
        model.expect.now(records.Create(self.name, "kernel", module.context.place, "app"), "S20")


@dataclass(frozen=True)
class MakeBundle(Step):
    """`make_kernel_bundle`."""

    name: str
    module: str
    ownership: Ownership = "default"

    def check(self, model: Model) -> None:
        check_wrap(model, self.name, model.get(self.module, Module), self.ownership)

    def apply(self, model: Model) -> None:
        model.add(Bundle(self.name, model.get(self.module, Module), self.ownership))


@dataclass(frozen=True)
class MakeKernel(Step):
    """`make_kernel`. The kernel holds its bundle."""

    name: str
    function: str
    bundle: str
    ownership: Ownership = "default"

    def check(self, model: Model) -> None:
        function, bundle = model.get(self.function, Function), model.get(self.bundle, Bundle)
        check_wrap(model, self.name, function, self.ownership)
        require(function.parent is bundle.native, f"{self.function} is another module's", "S20")

    def apply(self, model: Model) -> None:
        function, bundle = model.get(self.function, Function), model.get(self.bundle, Bundle)
        model.add(Kernel(self.name, function, self.ownership, bundle.wrapper))


@dataclass(frozen=True)
class NewBundle(Step):
    """Has the runtime build a bundle, for all of the context's devices."""

    name: str
    context: str
    kernel: BufferKernel = "affine"

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)

    def apply(self, model: Model) -> None:
        module = Module("", model.get(self.context, Context), "runtime", self.kernel)
        model.add(Bundle(self.name, module, None))


@dataclass(frozen=True)
class NewKernel(Step):
    """Has the runtime create the kernel of a bundle that it built."""

    name: str
    bundle: str

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        is_built = model.get(self.bundle, Bundle).wrapper.ownership is None
        require(is_built, f"{self.bundle} wraps a native module, so it takes MakeKernel")

    def apply(self, model: Model) -> None:
        bundle = model.get(self.bundle, Bundle)
        model.add(Kernel(self.name, Function("", bundle.native, "runtime"), None, bundle.wrapper))
