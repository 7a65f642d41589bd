"""What each call means to the ledger."""

from typing import NamedTuple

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
