// The zeMem* calls.
#include "memory.hpp"

#include "context.hpp"
#include "device.hpp"
#include "faults.hpp"
#include "lock.hpp"
#include "query.hpp"
#include "shortage.hpp"

namespace refdev {
namespace {

constexpr size_t kDiscretePageSize = 64 << 10;

// `extensions` is the pNext chain of the description.
size_t largestSize(const void* extensions, const Device* device) {
  const auto* limits = chained<ze_relaxed_allocation_limits_exp_desc_t>(extensions);
  if (!limits || !(limits->flags & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE))
    return kMaxAllocationSize;
  return device ? device->memorySize() : kTileMemorySize;
}

ze_result_t allocate(ze_memory_type_t type, ze_context_handle_t context, const Device* device,
                     const void* extensions, size_t size, size_t alignment, void** out) {
  const Allocation::Origin origin = {type, lookUp<Context>(context).get(), device};
  required(out);
  plantedFault().onAllocationSize(size);
  if (size == 0 || size > largestSize(extensions, device))
    return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  if ((alignment & (alignment - 1)) != 0 || alignment > kMaxAllocationSize)
    return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
  if (type == ZE_MEMORY_TYPE_DEVICE && size > device->unallocatedMemory())
    return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  if (support::allocationFails(size))
    return device ? ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  Allocation* allocation =
      Allocation::create(origin, size, std::max(alignment, pageSizeOn(device)));
  if (!allocation)
    return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  plantedFault().onAllocated(*allocation);
  *out = allocation->base();
  return ZE_RESULT_SUCCESS;
}

const char* describe(Allocation::Source source) {
  switch (source) {
  case Allocation::Source::opened:
    return "an opened IPC handle";
  case Allocation::Source::mapped:
    return "a virtual map";
  default:
    return "an allocation of this process";
  }
}

} // namespace

size_t pageSizeOn(const Device* device) {
  return device && !device->preset.integrated ? kDiscretePageSize : pages::kSize;
}

Allocation& allocationAt(ze_context_handle_t handle, const void* pointer,
                         Allocation::Source source) {
  const auto context = lookUp<Context>(handle);
  if (!pointer)
    refuse(ZE_RESULT_ERROR_INVALID_NULL_POINTER, "the pointer is null");
  Allocation& allocation = Allocation::requireLive(pointer);
  if (allocation.base() != pointer)
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, hex(pointer) + " is not an allocation's start");
  if (allocation.origin().context != context.get())
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, hex(pointer) + " belongs to another context");
  if (allocation.origin().source != source)
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT,
           hex(pointer) + " is " + describe(allocation.origin().source));
  return allocation;
}

ze_result_t zeMemAllocHost(ze_context_handle_t context, const ze_host_mem_alloc_desc_t* desc,
                           size_t size, size_t alignment, void** out) {
  return allocate(ZE_MEMORY_TYPE_HOST, context, nullptr, required(desc).pNext, size, alignment,
                  out);
}

ze_result_t zeMemAllocDevice(ze_context_handle_t context, const ze_device_mem_alloc_desc_t* desc,
                             size_t size, size_t alignment, ze_device_handle_t device, void** out) {
  return allocate(ZE_MEMORY_TYPE_DEVICE, context, lookUp<Device>(device).get(),
                  required(desc).pNext, size, alignment, out);
}

ze_result_t zeMemAllocShared(ze_context_handle_t context,
                             const ze_device_mem_alloc_desc_t* deviceDesc,
                             const ze_host_mem_alloc_desc_t* hostDesc, size_t size,
                             size_t alignment, ze_device_handle_t device, void** out) {
  required(hostDesc);
  return allocate(ZE_MEMORY_TYPE_SHARED, context, device ? lookUp<Device>(device).get() : nullptr,
                  required(deviceDesc).pNext, size, alignment, out);
}

ze_result_t zeMemFree(ze_context_handle_t context, void* pointer) {
  allocationAt(context, pointer).free();
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemFreeExt(ze_context_handle_t context, const ze_memory_free_ext_desc_t* desc,
                         void* pointer) {
  Allocation& allocation = allocationAt(context, pointer);
  const uint64_t id = allocation.id();
  switch (required(desc).freePolicy) {
  case 0:
    allocation.free();
    return ZE_RESULT_SUCCESS;
  case ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE:
    allocation.freeWhenUnused();
    return ZE_RESULT_SUCCESS;
  case ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE:
    allocation.freeWhenUnused();
    // Another thread may take over the address before this one wakes.
    waitUntil([&] { return allocation.freed() || allocation.id() != id; });
    return ZE_RESULT_SUCCESS;
  default:
    refuse(ZE_RESULT_ERROR_INVALID_ENUMERATION, "the free policy is unknown");
  }
}

ze_result_t zeMemGetAllocProperties(ze_context_handle_t handle, const void* pointer,
                                    ze_memory_allocation_properties_t* out,
                                    ze_device_handle_t* deviceOut) {
  const auto context = lookUp<Context>(handle);
  auto& properties = cleared(out);
  const Allocation* allocation = Allocation::findLive(pointer);
  const Device* device = nullptr;
  if (allocation && allocation->origin().context == context.get()) {
    device = allocation->origin().device;
    properties.type = allocation->origin().type;
    properties.id = allocation->id();
    properties.pageSize = pageSizeOn(device);
  }
  if (deviceOut)
    *deviceOut = device ? device->handle : nullptr;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemGetAddressRange(ze_context_handle_t context, const void* pointer, void** base,
                                 size_t* size) {
  lookUp<Context>(context);
  const Allocation* allocation = Allocation::findLive(pointer);
  if (!allocation)
    return ZE_RESULT_ERROR_ADDRESS_NOT_FOUND;
  if (base)
    *base = allocation->base();
  if (size)
    *size = allocation->size(); // not rounded to pages, as in intel/compute-runtime
  return ZE_RESULT_SUCCESS;
}

} // namespace refdev
