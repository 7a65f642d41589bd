// Virtual memory. Physical memory is a file, and a map is a part of that in a reserved range.
#include "context.hpp"
#include "device.hpp"
#include "faults.hpp"
#include "lock.hpp"
#include "memory.hpp"

#include <map>
#include <sys/mman.h>

namespace refdev {
namespace {

struct Physical : Object {
  using Handle = ze_physical_mem_handle_t;
  static constexpr const char* kKind = "physical memory";

  const Context* context;
  const Device* device;
  size_t size;
  std::shared_ptr<pages::File> file;
};

struct Range {
  struct Map {
    Allocation* allocation;
    std::shared_ptr<Physical> physical;
  };

  const Context* context;
  size_t size;
  std::map<char*, Map> maps = {};
  std::map<char*, ze_memory_access_attribute_t> access = {}; // each holds up to the next

  ze_memory_access_attribute_t accessAt(char* address) const {
    const auto after = access.upper_bound(address);
    return after == access.begin() ? ZE_MEMORY_ACCESS_ATTRIBUTE_NONE : std::prev(after)->second;
  }

  // The first map that ends after the address.
  std::map<char*, Map>::iterator mapFrom(char* address) {
    const Allocation* holder = Allocation::findLive(address);
    return maps.lower_bound(holder ? holder->base() : address);
  }

  void setAccess(char* start, char* end, ze_memory_access_attribute_t wanted) {
    plantedFault().onSetAccess(wanted);
    const ze_memory_access_attribute_t beyond = accessAt(end);
    access.erase(access.lower_bound(start), access.upper_bound(end));
    access.insert({{start, wanted}, {end, beyond}});
    for (auto map = mapFrom(start); map != maps.lower_bound(end); ++map) {
      char* from = std::max(start, map->first);
      const size_t length = std::min(end, map->first + map->second.allocation->size()) - from;
      if (wanted == ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY)
        pages::setReadOnly(from, length);
      else
        pages::setAccessible(from, length, wanted == ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE);
    }
  }

  void unmap(char* start, char* end) {
    for (const char* edge : {start, end})
      if (const Allocation* cut = Allocation::findLive(edge); cut && cut->base() != edge)
        refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, hex(edge) + " is in the middle of a map");
    for (auto map = mapFrom(start); map != maps.lower_bound(end); map = maps.erase(map))
      map->second.allocation->unlist();
    pages::discard(start, end - start);
    setAccess(start, end, ZE_MEMORY_ACCESS_ATTRIBUTE_NONE);
  }
};

using Ranges = std::map<char*, Range>;

constexpr size_t kRangeAlignment = 2 << 20;

void requireWholePages(const void* start, size_t size, size_t pageSize = pages::kSize) {
  if (size == 0 || size % pageSize != 0)
    refuse(ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "the size is zero, or no multiple of the page size");
  if (reinterpret_cast<uintptr_t>(start) % pageSize != 0)
    refuse(ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT, hex(start) + " is not the start of a page");
}

void requireAccess(ze_memory_access_attribute_t access) {
  if (access > ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY)
    refuse(ZE_RESULT_ERROR_INVALID_ENUMERATION, "the access attribute is unknown");
}

// Whole pages within one range of the context.
struct Stretch {
  char* const start;
  char* const end;
  Range& range;

  Stretch(ze_context_handle_t context, const void* pointer, size_t size)
      : start(static_cast<char*>(const_cast<void*>(pointer))), end(start + size),
        range(rangeOf(lookUp<Context>(context).get(), start, size)) {}

  static Range& rangeOf(const Context* context, char* start, size_t size) {
    requireWholePages(start, size);
    Ranges& ranges = immortal<Ranges>();
    if (const auto after = ranges.upper_bound(start); after != ranges.begin()) {
      auto& [base, range] = *std::prev(after);
      if (size <= range.size && size_t(start - base) <= range.size - size &&
          range.context == context)
        return range;
    }
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, hex(start) + " is in no range of the context");
  }
};

std::shared_ptr<Physical> physicalOf(ze_context_handle_t context, ze_physical_mem_handle_t handle) {
  auto physical = lookUp<Physical>(handle);
  if (physical->context != lookUp<Context>(context).get())
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the physical memory belongs to another context");
  return physical;
}

} // namespace

ze_result_t zeVirtualMemQueryPageSize(ze_context_handle_t context, ze_device_handle_t device,
                                      size_t size, size_t* pageSize) {
  lookUp<Context>(context);
  if (size == 0)
    return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  required(pageSize) = pageSizeOn(lookUp<Device>(device).get());
  return ZE_RESULT_SUCCESS;
}

// The start is only a wish, and the driver makes its own choice.
ze_result_t zeVirtualMemReserve(ze_context_handle_t handle, const void* wish, size_t size,
                                void** out) {
  const Context* context = lookUp<Context>(handle).get();
  required(out);
  requireWholePages(wish, size);
  char* base = size < SIZE_MAX / 2 ? pages::reserve(size + pages::kSize, kRangeAlignment) : nullptr;
  if (!base)
    return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  immortal<Ranges>().emplace(base, Range{context, size});
  *out = base;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeVirtualMemFree(ze_context_handle_t context, const void* pointer, size_t size) {
  const Stretch all(context, pointer, size);
  if (size != all.range.size)
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "a range is freed whole");
  all.range.unmap(all.start, all.end);
  immortal<Ranges>().erase(all.start);
  munmap(all.start, size);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zePhysicalMemCreate(ze_context_handle_t context, ze_device_handle_t device,
                                ze_physical_mem_desc_t* desc, ze_physical_mem_handle_t* out) {
  if (required(desc).flags & ZE_PHYSICAL_MEM_FLAG_ALLOCATE_ON_HOST)
    return missingCall("zePhysicalMemCreate for host memory");
  required(out);
  const auto physical = std::make_shared<Physical>();
  physical->context = lookUp<Context>(context).get();
  physical->device = lookUp<Device>(device).get();
  physical->size = desc->size;
  requireWholePages(nullptr, desc->size, pageSizeOn(physical->device));
  if (desc->size > physical->device->unallocatedMemory())
    return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  if (!(physical->file = pages::File::create(desc->size)))
    return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  *out = publish(physical);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zePhysicalMemDestroy(ze_context_handle_t context, ze_physical_mem_handle_t handle) {
  const auto physical = physicalOf(context, handle);
  for (const auto& [base, range] : immortal<Ranges>())
    for (const auto& [start, map] : range.maps)
      if (map.physical == physical)
        refuse(ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, "it is still mapped at " + hex(start));
  return destroy<Physical>(handle);
}

ze_result_t zeVirtualMemMap(ze_context_handle_t context, const void* pointer, size_t size,
                            ze_physical_mem_handle_t handle, size_t offset,
                            ze_memory_access_attribute_t access) {
  const auto [start, end, range] = Stretch(context, pointer, size);
  const auto physical = physicalOf(context, handle);
  requireAccess(access);
  requireWholePages(start, size, pageSizeOn(physical->device));
  if (offset % pageSizeOn(physical->device) != 0)
    refuse(ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT, "the offset is no multiple of the page size");
  if (offset > physical->size || size > physical->size - offset)
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the map runs past its physical memory");
  if (range.mapFrom(start) != range.maps.lower_bound(end))
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "a part of " + hex(start) + " is mapped already");
  auto file = physical->file;
  plantedFault().onMap(start, file);
  file->mapAt(start, size, offset);
  const Allocation::Origin origin = {ZE_MEMORY_TYPE_DEVICE, range.context, physical->device,
                                     Allocation::Source::mapped};
  range.maps[start] = {Allocation::list(origin, start, size), physical};
  range.setAccess(start, end, access);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeVirtualMemUnmap(ze_context_handle_t context, const void* pointer, size_t size) {
  const auto [start, end, range] = Stretch(context, pointer, size);
  range.unmap(start, end);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeVirtualMemSetAccessAttribute(ze_context_handle_t context, const void* pointer,
                                           size_t size, ze_memory_access_attribute_t access) {
  const auto [start, end, range] = Stretch(context, pointer, size);
  requireAccess(access);
  range.setAccess(start, end, access);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeVirtualMemGetAccessAttribute(ze_context_handle_t context, const void* pointer,
                                           size_t size, ze_memory_access_attribute_t* access,
                                           size_t* alike) {
  const auto [start, end, range] = Stretch(context, pointer, size);
  required(access) = range.accessAt(start);
  auto change = range.access.upper_bound(start);
  while (change != range.access.end() && change->second == *access)
    ++change;
  required(alike) = (change == range.access.end() ? end : std::min(end, change->first)) - start;
  return ZE_RESULT_SUCCESS;
}

} // namespace refdev
