"""What every `make_*` call demands of the native object that it is given."""

from zelit.program.model import Model
from zelit.program.objects import Context, Native
from zelit.program.step import Ownership, require


def check_wrap(model: Model, name: str, native: Native, ownership: Ownership) -> None:
    model.check_name(name)
    model.get(native.context.name, Context)
    if native.made_by == "app":
        require(not native.wrappers, f"a SYCL object wraps {native.name} already")
        return
    require(ownership == "keep", f"{native.name} is not the application's to transfer", "S31")
    check_reachable(native)


def check_reachable(native: Native) -> None:
    """The runtime may destroy what it owns as soon as the program has no handle to it."""
    is_safe = native.owner != "runtime" or any(w.owns and w.handles for w in native.wrappers)
    require(is_safe, f"{native.name} is the runtime's, and its last handle is gone", "S29")
