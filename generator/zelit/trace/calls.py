"""What each call means to the ledger."""

import re
from typing import NamedTuple

from zelit.trace.events import SUCCESS

CONTEXT, MEMORY, LIST, KERNEL, MODULE = "context", "memory", "list", "kernel", "module"


class Creation(NamedTuple):
    kind: str
    handle: str  # the argument that holds the new handle
    parent: tuple[str, str] | None = (CONTEXT, "hContext")  # its kind, and its argument


CREATIONS = {
    "zeContextCreate": Creation(CONTEXT, "phContext", None),
    "zeContextCreateEx": Creation(CONTEXT, "phContext", None),
    "zeMemAllocHost": Creation(MEMORY, "pptr"),
    "zeMemAllocShared": Creation(MEMORY, "pptr"),
    "zeMemAllocDevice": Creation(MEMORY, "pptr"),
    "zeCommandQueueCreate": Creation("queue", "phCommandQueue"),
    "zeCommandListCreate": Creation(LIST, "phCommandList"),
    "zeCommandListCreateImmediate": Creation(LIST, "phCommandList"),
    "zeCommandListCreateCloneExp": Creation(LIST, "phClonedCommandList", (LIST, "hCommandList")),
    "zeFenceCreate": Creation("fence", "phFence", ("queue", "hCommandQueue")),
    "zeEventPoolCreate": Creation("pool", "phEventPool"),
    "zeEventCreate": Creation("event", "phEvent", ("pool", "hEventPool")),
    "zeEventCounterBasedCreate": Creation("event", "phEvent"),
    "zexCounterBasedEventCreate2": Creation("event", "phEvent"),
    "zeModuleCreate": Creation(MODULE, "phModule"),
    "zeKernelCreate": Creation(KERNEL, "phKernel", (MODULE, "hModule")),
    "zeImageCreate": Creation("image", "phImage"),
    "zeImageViewCreateExt": Creation("image", "phImageView"),
    "zeSamplerCreate": Creation("sampler", "phSampler"),
    # UR's other objects are reference-counted, so a release says nothing about their end.
    "urUSMHostAlloc": Creation(MEMORY, "ppMem"),
    "urUSMSharedAlloc": Creation(MEMORY, "ppMem"),
    "urUSMDeviceAlloc": Creation(MEMORY, "ppMem"),
}

# call -> the kind of object, and the argument that holds its handle
DESTRUCTIONS = {
    "zeContextDestroy": (CONTEXT, "hContext"),
    "zeMemFree": (MEMORY, "ptr"),
    "zeMemFreeExt": (MEMORY, "ptr"),
    "zeCommandQueueDestroy": ("queue", "hCommandQueue"),
    "zeCommandListDestroy": (LIST, "hCommandList"),
    "zeFenceDestroy": ("fence", "hFence"),
    "zeEventPoolDestroy": ("pool", "hEventPool"),
    "zeEventDestroy": ("event", "hEvent"),
    "zeModuleDestroy": (MODULE, "hModule"),
    "zeKernelDestroy": (KERNEL, "hKernel"),
    "zeImageDestroy": ("image", "hImage"),
    "zeSamplerDestroy": ("sampler", "hSampler"),
    "urUSMFree": (MEMORY, "pMem"),
}

LAUNCHES = {
    "zeCommandListAppendLaunchKernel",
    "zeCommandListAppendLaunchKernelWithArguments",
    "zeCommandListAppendLaunchKernelWithParameters",
    "zeCommandListAppendLaunchCooperativeKernel",
}

COPIES = {"zeCommandListAppendMemoryCopy", "zeCommandListAppendMemoryCopyRegion"}

MAKE_RESIDENT = "zeContextMakeMemoryResident"

# call -> the kind and the argument of the object in whose context it uses the memory at `ptr`
USES = {
    "zeCommandListAppendMemoryFill": (LIST, "hCommandList"),
    "zeCommandListAppendMemoryPrefetch": (LIST, "hCommandList"),
    "zeCommandListAppendMemAdvise": (LIST, "hCommandList"),
    MAKE_RESIDENT: (CONTEXT, "hContext"),
}

# Every creation of these kinds is traced, so a handle that is not live is sure to be stale.
QUEUE_ARGUMENTS = {LIST: "hCommandList", "queue": "hCommandQueue"}

# These return a handle or text instead of a result, and the loader logs their entry alone.
ENTRY_ONLY = {
    "zeDriverGetDefaultContext",
    "zerGetDefaultContext",
    "zerTranslateDeviceHandleToIdentifier",
    "zerTranslateIdentifierToDeviceHandle",
}

# A healthy runtime finds out what a driver has by asking, and takes no for an answer.
_QUESTION = re.compile(r"ze(s|Init|\w+Get|DeviceCanAccessPeer)")
_EXPECTED = {
    ("zeDeviceSynchronize", "ZE_RESULT_ERROR_UNSUPPORTED_FEATURE"),
    ("zeDeviceSynchronize", "ZE_RESULT_ERROR_UNSUPPORTED_VERSION"),
    ("zeKernelCreate", "ZE_RESULT_ERROR_INVALID_KERNEL_NAME"),
}

DEVICE_LOST, NOT_READY = "ZE_RESULT_ERROR_DEVICE_LOST", "ZE_RESULT_NOT_READY"
UNEVENTFUL = (SUCCESS, NOT_READY)


def is_harmless(call: str, result: str) -> bool:
    if result in UNEVENTFUL or (call, result) in _EXPECTED:
        return True
    return result != DEVICE_LOST and _QUESTION.match(call) is not None
