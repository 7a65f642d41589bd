// The appends that copy, fill and give hints about memory.
#include "allocation.hpp"
#include "command_list.hpp"

#include <algorithm>
#include <cstring>

namespace refdev {
namespace {

// Ordinary host memory may be copied too, but its bounds are not known.
void requireRange(const void* pointer, size_t size) {
  required(static_cast<const char*>(pointer));
  const Allocation* allocation = Allocation::around(pointer);
  if (allocation && !allocation->covers(pointer, size))
    refuse(ZE_RESULT_ERROR_INVALID_SIZE,
           std::to_string(size) + " bytes at " + hex(pointer) + " run past their allocation");
}

// One side of a region copy.
struct Box {
  ze_copy_region_t region;
  size_t pitch;
  size_t slicePitch;

  // A depth of 0 marks a 2-D copy, which has no slice pitch.
  size_t slices() const { return std::max(region.depth, 1u); }

  size_t rowOffset(size_t slice, size_t row) const {
    const size_t sliceOffset = region.depth ? (region.originZ + slice) * slicePitch : 0;
    return sliceOffset + (region.originY + row) * pitch + region.originX;
  }

  size_t span() const {
    return region.height ? rowOffset(slices() - 1, region.height - 1) + region.width : 0;
  }
};

} // namespace

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t list, void* destination,
                                          const void* source, size_t size, ze_event_handle_t signal,
                                          uint32_t waitCount, ze_event_handle_t* waits) {
  requireRange(destination, size);
  requireRange(source, size);
  Command command;
  command.kind = Command::Kind::copy;
  command.pointers = {destination, source};
  command.firstRow = {static_cast<char*>(destination), size};
  command.work = [=] { std::memmove(destination, source, size); };
  return lookUp<CommandList>(list)->append(std::move(command), {signal, waitCount, waits});
}

ze_result_t zeCommandListAppendMemoryCopyRegion(
    ze_command_list_handle_t list, void* destination, const ze_copy_region_t* destinationRegion,
    uint32_t destinationPitch, uint32_t destinationSlicePitch, const void* source,
    const ze_copy_region_t* sourceRegion, uint32_t sourcePitch, uint32_t sourceSlicePitch,
    ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t* waits) {
  const Box to = {required(destinationRegion), destinationPitch, destinationSlicePitch};
  const Box from = {required(sourceRegion), sourcePitch, sourceSlicePitch};
  if (to.region.width != from.region.width || to.region.height != from.region.height ||
      to.slices() != from.slices())
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the regions differ in size");
  requireRange(destination, to.span());
  requireRange(source, from.span());
  Command command;
  command.kind = Command::Kind::copy;
  command.pointers = {destination, source};
  if (to.span())
    command.firstRow = {static_cast<char*>(destination) + to.rowOffset(0, 0), to.region.width};
  command.work = [=] {
    for (size_t slice = 0; slice < from.slices(); ++slice)
      for (size_t row = 0; row < from.region.height; ++row)
        std::memmove(static_cast<char*>(destination) + to.rowOffset(slice, row),
                     static_cast<const char*>(source) + from.rowOffset(slice, row),
                     from.region.width);
  };
  return lookUp<CommandList>(list)->append(std::move(command), {signal, waitCount, waits});
}

ze_result_t zeCommandListAppendMemoryFill(ze_command_list_handle_t list, void* destination,
                                          const void* pattern, size_t patternSize, size_t size,
                                          ze_event_handle_t signal, uint32_t waitCount,
                                          ze_event_handle_t* waits) {
  requireRange(destination, size);
  if (patternSize == 0)
    refuse(ZE_RESULT_ERROR_INVALID_SIZE, "the pattern is empty");
  const std::string bytes(&required(static_cast<const char*>(pattern)), patternSize);
  Command command;
  command.kind = Command::Kind::fill;
  command.pointers = {destination};
  command.work = [start = static_cast<char*>(destination), bytes, size] {
    std::memcpy(start, bytes.data(), std::min(bytes.size(), size));
    for (size_t filled = bytes.size(); filled < size; filled *= 2)
      std::memcpy(start + filled, start, std::min(filled, size - filled));
  };
  return lookUp<CommandList>(list)->append(std::move(command), {signal, waitCount, waits});
}

// Shared memory never migrates here, so hints have nothing to act on.

ze_result_t zeCommandListAppendMemoryPrefetch(ze_command_list_handle_t list, const void* pointer,
                                              size_t size) {
  requireRange(pointer, size);
  return lookUp<CommandList>(list)->append({}, {});
}

ze_result_t zeCommandListAppendMemAdvise(ze_command_list_handle_t list, ze_device_handle_t device,
                                         const void* pointer, size_t size, uint32_t) {
  lookUp<Device>(device);
  requireRange(pointer, size);
  return lookUp<CommandList>(list)->append({}, {});
}

} // namespace refdev
