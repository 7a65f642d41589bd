"""Building the bridge, once for each stack."""

from pathlib import Path

from zelit.install import native
from zelit.resources import TOOLS
from zelit.stacks.stack import Stack


def build(stack: Stack) -> Path:
    libsycl = stack.libraries[0] / "libsycl.so"
    # Releases up to 2025.0 look for CL/ inside the SYCL headers' own folder.
    includes = [stack.headers, stack.headers / "sycl"]
    return native.build(
        f"bridges/{stack.lender or stack.name}",
        "libzelit_bridge.so",
        f"the bridge for {stack.name}",
        native.sources(TOOLS / "bridge"),
        compile_flags=[f"-isystem{folder}" for folder in includes],
        link_flags=[f"-L{libsycl.parent}", "-lsycl"],
        depends=[str(libsycl.stat().st_mtime_ns)],  # a user's prefix may be rebuilt in place
    )
