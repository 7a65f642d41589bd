"""What each call means to the ledger: which resource it creates or destroys, or that it has none.

A call that is in no table here, and is not inert by its name, is a blind spot of the ledger's.
"""

import functools
import re
from typing import NamedTuple

# The kinds of object.
CONTEXT, MEMORY, QUEUE, LIST = "context", "memory", "queue", "list"
KERNEL, MODULE, BUILD_LOG = "kernel", "module", "build-log"
POOL, EVENT = "pool", "event"
IPC_HANDLE, IPC_MAPPING = "ipc-handle", "ipc-mapping"
RANGE, MAP, PHYSICAL = "virtual-range", "virtual-map", "physical-memory"
GRAPH, EXECUTABLE = "graph", "executable-graph"
IMPORTED = "imported-pointer"

ADDRESSED = (MEMORY, IPC_MAPPING, RANGE)  # a pointer can point into these

_NOUNS = {
    MEMORY: "allocation",
    LIST: "command list",
    QUEUE: "command queue",
    POOL: "event pool",
    IPC_HANDLE: "IPC handle",
    IPC_MAPPING: "IPC mapping",
    PHYSICAL: "physical allocation",
}
_ENDED = {
    MEMORY: "freed",
    RANGE: "freed",
    MAP: "unmapped",
    IPC_MAPPING: "closed",
    IPC_HANDLE: "put back",
    IMPORTED: "released",
}


def noun(kind: str) -> str:
    """What a reader calls a kind of object."""
    return _NOUNS.get(kind) or kind.replace("-", " ")


def ended(kind: str) -> str:
    """What a reader says of an object of that kind once it is gone."""
    return _ENDED.get(kind, "destroyed")


class Creation(NamedTuple):
    kind: str
    handle: str  # the argument that holds the new handle
    parent: tuple[str, str] | None = (CONTEXT, "hContext")  # its kind, and its argument


def both(stem: str) -> tuple[str, str]:
    """An extension's call, by its experimental name and by its final one."""
    return f"{stem}Exp", f"{stem}Ext"


# async_malloc and async_free. They take a queue where the others take a context.
_ASYNC_ALLOCS = [f"urEnqueueUSM{kind}AllocExp" for kind in ("Host", "Shared", "Device")]
ASYNC = {*_ASYNC_ALLOCS, "urEnqueueUSMFreeExp"}
# UR's trace lacks the address that this gives, so opens are counted against closes by context.
UR_IPC_OPEN = "urIPCOpenMemHandleExp"

IMMEDIATE_LIST, CLONE = "zeCommandListCreateImmediate", "zeCommandListCreateCloneExp"
INSTANTIATIONS = ("zeGraphInstantiateExt", "zeCommandListInstantiateGraphExp")
# These give a new graph, unless the capture was into one that exists.
CAPTURE_ENDS = both("zeCommandListEndGraphCapture")

_CREATORS: dict[Creation, tuple[str, ...]] = {
    Creation(CONTEXT, "phContext", None): ("zeContextCreate", "zeContextCreateEx"),
    Creation(MEMORY, "pptr"): ("zeMemAllocHost", "zeMemAllocShared", "zeMemAllocDevice"),
    Creation(QUEUE, "phCommandQueue"): ("zeCommandQueueCreate",),
    Creation(LIST, "phCommandList"): ("zeCommandListCreate", IMMEDIATE_LIST),
    Creation(LIST, "phClonedCommandList", (LIST, "hCommandList")): (CLONE,),
    Creation("fence", "phFence", (QUEUE, "hCommandQueue")): ("zeFenceCreate",),
    Creation(POOL, "phEventPool"): ("zeEventPoolCreate", "zeEventPoolOpenIpcHandle"),
    Creation(EVENT, "phEvent", (POOL, "hEventPool")): ("zeEventCreate",),
    Creation(EVENT, "phEvent"): (
        *("zeEventCounterBasedCreate", "zeEventCounterBasedOpenIpcHandle"),
        *("zexCounterBasedEventCreate", "zexCounterBasedEventCreate2"),
        "zexCounterBasedEventOpenIpcHandle",
    ),
    Creation(MODULE, "phModule"): ("zeModuleCreate",),
    Creation(KERNEL, "phKernel", (MODULE, "hModule")): ("zeKernelCreate",),
    Creation("image", "phImage"): ("zeImageCreate",),
    Creation("image", "phImageView"): both("zeImageViewCreate"),
    Creation("sampler", "phSampler"): ("zeSamplerCreate",),
    Creation(IPC_MAPPING, "pptr"): ("zeMemOpenIpcHandle", "zexMemOpenIpcHandles"),
    Creation(RANGE, "pptr"): ("zeVirtualMemReserve",),
    Creation(MAP, "ptr"): ("zeVirtualMemMap",),
    Creation(PHYSICAL, "phPhysicalMemory"): ("zePhysicalMemCreate",),
    Creation(GRAPH, "phGraph"): both("zeGraphCreate"),
    Creation(GRAPH, "phGraph", (LIST, "hCommandList")): CAPTURE_ENDS,
    Creation(EXECUTABLE, "phExecutableGraph", (GRAPH, "hGraph")): INSTANTIATIONS,
    Creation(IMPORTED, "ptr", None): ("zexDriverImportExternalPointer",),
    Creation("semaphore", "phSemaphore", None): ("zeDeviceImportExternalSemaphoreExt",),
    Creation("rtas-builder", "phBuilder", None): both("zeRTASBuilderCreate"),
    Creation("rtas-operation", "phParallelOperation", None): both("zeRTASParallelOperationCreate"),
    Creation("metric-streamer", "phMetricStreamer"): ("zetMetricStreamerOpen",),
    Creation("metric-pool", "phMetricQueryPool"): ("zetMetricQueryPoolCreate",),
    Creation("metric-query", "phMetricQuery", ("metric-pool", "hMetricQueryPool")): (
        "zetMetricQueryCreate",
    ),
    Creation("metric-tracer", "phMetricTracer"): ("zetMetricTracerCreateExp",),
    Creation("metric-decoder", "phMetricDecoder", ("metric-tracer", "hMetricTracer")): (
        "zetMetricDecoderCreateExp",
    ),
    Creation("tracer", "phTracer"): ("zetTracerExpCreate",),
    Creation("debug-session", "phDebug", None): ("zetDebugAttach",),
    # The runtime's pools hide these from the driver. UR's other objects are reference-counted,
    # so a release says nothing about their end.
    Creation(MEMORY, "ppMem"): ("urUSMHostAlloc", "urUSMSharedAlloc", "urUSMDeviceAlloc"),
    Creation(MEMORY, "ppMem", None): tuple(_ASYNC_ALLOCS),
    Creation(IPC_MAPPING, "hContext"): (UR_IPC_OPEN,),
}

UNMAP = "zeVirtualMemUnmap"  # of every map in a range of addresses

# By the kind of object, and the argument that holds its handle.
_DESTROYERS: dict[tuple[str, str], tuple[str, ...]] = {
    (CONTEXT, "hContext"): ("zeContextDestroy",),
    (MEMORY, "ptr"): ("zeMemFree", "zeMemFreeExt"),
    (QUEUE, "hCommandQueue"): ("zeCommandQueueDestroy",),
    (LIST, "hCommandList"): ("zeCommandListDestroy",),
    ("fence", "hFence"): ("zeFenceDestroy",),
    (POOL, "hEventPool"): ("zeEventPoolDestroy", "zeEventPoolCloseIpcHandle"),
    (EVENT, "hEvent"): (
        "zeEventDestroy",
        *("zeEventCounterBasedCloseIpcHandle", "zexCounterBasedEventCloseIpcHandle"),
    ),
    (MODULE, "hModule"): ("zeModuleDestroy",),
    (BUILD_LOG, "hModuleBuildLog"): ("zeModuleBuildLogDestroy",),
    (KERNEL, "hKernel"): ("zeKernelDestroy",),
    ("image", "hImage"): ("zeImageDestroy",),
    ("sampler", "hSampler"): ("zeSamplerDestroy",),
    (IPC_MAPPING, "ptr"): ("zeMemCloseIpcHandle",),
    (RANGE, "ptr"): ("zeVirtualMemFree",),
    (MAP, "ptr"): (UNMAP,),
    (PHYSICAL, "hPhysicalMemory"): ("zePhysicalMemDestroy",),
    (GRAPH, "hGraph"): both("zeGraphDestroy"),
    (EXECUTABLE, "hGraph"): both("zeExecutableGraphDestroy"),
    (IMPORTED, "ptr"): ("zexDriverReleaseImportedPointer",),
    ("semaphore", "hSemaphore"): ("zeDeviceReleaseExternalSemaphoreExt",),
    ("rtas-builder", "hBuilder"): both("zeRTASBuilderDestroy"),
    ("rtas-operation", "hParallelOperation"): both("zeRTASParallelOperationDestroy"),
    ("metric-streamer", "hMetricStreamer"): ("zetMetricStreamerClose",),
    ("metric-pool", "hMetricQueryPool"): ("zetMetricQueryPoolDestroy",),
    ("metric-query", "hMetricQuery"): ("zetMetricQueryDestroy",),
    ("metric-tracer", "hMetricTracer"): ("zetMetricTracerDestroyExp",),
    ("metric-decoder", "phMetricDecoder"): ("zetMetricDecoderDestroyExp",),
    ("tracer", "hTracer"): ("zetTracerExpDestroy",),
    ("debug-session", "hDebug"): ("zetDebugDetach",),
    (MEMORY, "pMem"): ("urUSMFree", "urEnqueueUSMFreeExp"),
    (IPC_MAPPING, "hContext"): ("urIPCCloseMemHandleExp",),
}

CREATIONS = {call: made for made, names in _CREATORS.items() for call in names}
DESTRUCTIONS = {call: ended for ended, names in _DESTROYERS.items() for call in names}

# call -> the argument that holds a new log, beside whatever else the call makes
BUILD_LOGS = {
    "zeModuleCreate": "phBuildLog",
    "zeModuleDynamicLink": "phLinkLog",
    "zeModuleInspectLinkageExt": "phLog",
}

# A log shows an IPC handle's bytes only up to the first zero, so it is known by what it exports.
# call -> the kind of that object, and its argument
EXPORTS = {
    "zeMemGetIpcHandle": (MEMORY, "ptr"),
    "zeMemGetIpcHandleWithProperties": (MEMORY, "ptr"),
    "zexMemGetIpcHandles": (MEMORY, "ptr"),
    "zeEventPoolGetIpcHandle": (POOL, "hEventPool"),
}
PUTS = {"zeMemPutIpcHandle": MEMORY, "zeEventPoolPutIpcHandle": POOL}

# A call through the address that this gives bypasses the loader, and is not in its log.
LOOK_UP = "zeDriverGetExtensionFunctionAddress"
LOGGED_ALL_THE_SAME = ("zexCounterBasedEventCreate2",)  # the loader gives out a wrapper of its own

MODELLED = frozenset({*CREATIONS, *DESTRUCTIONS, *BUILD_LOGS, *EXPORTS, *PUTS, LOOK_UP})

# call -> kind, for the kinds that one call makes and one call ends, so that names can be counted
LIFETIMES = {
    call: kind
    for call, (kind, *_) in (CREATIONS | DESTRUCTIONS).items()
    if kind not in (BUILD_LOG, MAP, GRAPH)
}

LAUNCHES = {
    "zeCommandListAppendLaunchKernel",
    "zeCommandListAppendLaunchKernelWithArguments",
    "zeCommandListAppendLaunchKernelWithParameters",
    "zeCommandListAppendLaunchCooperativeKernel",
    "zeCommandListAppendLaunchKernelIndirect",
    "zeCommandListAppendLaunchMultipleKernelsIndirect",
}

COPIES = {
    "zeCommandListAppendMemoryCopy",
    "zeCommandListAppendMemoryCopyRegion",
    "zeCommandListAppendMemoryCopyWithParameters",
}

MAKE_RESIDENT = "zeContextMakeMemoryResident"
EXECUTE = "zeCommandQueueExecuteCommandLists"
CLOSE = "zeCommandListClose"

# call -> the kind and the argument of the object in whose context it uses the memory at `ptr`
USES = {
    "zeCommandListAppendMemoryFill": (LIST, "hCommandList"),
    "zeCommandListAppendMemoryFillWithParameters": (LIST, "hCommandList"),
    "zeCommandListAppendMemoryPrefetch": (LIST, "hCommandList"),
    "zeCommandListAppendMemAdvise": (LIST, "hCommandList"),
    MAKE_RESIDENT: (CONTEXT, "hContext"),
}

# Every creation of these kinds is traced, so a handle that is not live is sure to be stale.
QUEUE_ARGUMENTS = {LIST: "hCommandList", QUEUE: "hCommandQueue"}

# These return a handle or text instead of a result, and the loader logs their entry alone.
ENTRY_ONLY = {
    "zeDriverGetDefaultContext",
    "zerGetDefaultContext",
    "zerTranslateDeviceHandleToIdentifier",
    "zerTranslateIdentifierToDeviceHandle",
}

# Sysman, the loader and the runtime helpers give out nothing that has to be given back.
_INERT_APIS = re.compile(r"ze[slr][A-Z]")
_INERT_WORDS = frozenset(
    """Acknowledge Activate Append Barrier Begin Build Calculate Can Check Decode Disable Dump
    Enable Evict Execute Get Hint Init Interrupt Is Join Load Pause Query Read Reset Resident Resume
    Set Signal Suggest Synchronize Update Validate Verify Visit Write""".split()  # noqa: SIM905
)
_RESOURCE_WORDS = frozenset(
    """Acquire Alloc Attach Close Create Destroy Detach Export Free Import Instantiate Ipc Map
    Open Put Release Reserve Retain Unmap""".split()  # noqa: SIM905
)
# Inert, although their names suggest otherwise.
_LOOK_ALIKES = {
    CLOSE,
    *("zeMemGetAllocProperties", "zeImageGetAllocPropertiesExt", "zeDriverGetIpcProperties"),
    *("zeMemGetIpcHandleFromFileDescriptorExp", "zeMemGetFileDescriptorFromIpcHandleExp"),
    *("zeEventCounterBasedGetIpcHandle", "zexCounterBasedEventGetIpcHandle"),  # have no put
    "zeIntelMemMapDeviceMemToHost",  # lasts as long as the memory
    *("zexMemFreeRegisterCallbackExt", "zetMetricGroupGetExportDataExp"),
    *("zetMetricGroupCalculateMetricExportDataExp", "zetIntelMetricTracerExportExp"),
}


@functools.lru_cache(4096)
def is_inert(call: str) -> bool:
    """Whether a call neither creates nor destroys a resource.

    That takes a word in its name that says so, and none that says otherwise. So a call of a later
    API version is a blind spot unless it is plainly a query, a setting or a command.
    """
    if call in _LOOK_ALIKES or _INERT_APIS.match(call):
        return True
    words = set(re.findall(r"[A-Z][a-z]+", call))
    return call not in MODELLED and bool(words & _INERT_WORDS) and not words & _RESOURCE_WORDS
