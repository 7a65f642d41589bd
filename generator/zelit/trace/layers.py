"""The layers that a finding can be put down to, from the top of the stack to the bottom."""

APPLICATION = "application"
LIBRARY = "library above SYCL"  # PyTorch, oneMKL, oneCCL, dpctl and their like
SYCL = "SYCL runtime"
ADAPTER = "UR adapter"
LOADER = "Level Zero loader"
DRIVER = "GPU driver"  # in user space
COMPILER = "GPU compiler"
KERNEL = "kernel driver"
INSTALLATION = "installation"
HOST = "host"
REFERENCE_DEVICE = "zelit's reference device"
CARD = "zelit's emulated card"
CALLER = "application or SYCL runtime"
UNKNOWN = "unknown"
