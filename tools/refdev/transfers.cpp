// The appends that copy, fill and give hints about memory.
#include "transfers.hpp"

#include "allocation.hpp"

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

// A depth of 0 marks a 2-D copy, which has no slice pitch.
Box boxInMemory(const void* base, const ze_copy_region_t& region, size_t pitch, size_t slicePitch) {
  return {base,
          {region.originX, region.originY, region.originZ},
          {region.width, region.height, std::max(region.depth, 1u)},
          pitch,
          region.depth ? slicePitch : 0};
}

size_t rowOffset(const Box& box, size_t slice, size_t row) {
  return (box.origin[2] + slice) * box.slicePitch + (box.origin[1] + row) * box.pitch +
         box.origin[0];
}

// From the base to the box's last byte.
size_t span(const Box& box) {
  return box.size[1] ? rowOffset(box, box.size[2] - 1, box.size[1] - 1) + box.size[0] : 0;
}

char* rowStart(const Box& box, size_t slice, size_t row) {
  return static_cast<char*>(const_cast<void*>(box.base)) + rowOffset(box, slice, row);
}

} // namespace

ze_result_t appendBoxCopy(ze_command_list_handle_t list, const Box& to, const Box& from,
                          const EventArguments& events) {
  if (to.size != from.size)
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the regions differ in size");
  requireRange(to.base, span(to));
  requireRange(from.base, span(from));
  Command command;
  command.kind = Command::Kind::copy;
  command.pointers = {to.base, from.base};
  if (span(to))
    command.firstRow = {rowStart(to, 0, 0), to.size[0]};
  command.work = [=] {
    for (size_t slice = 0; slice < from.size[2]; ++slice)
      for (size_t row = 0; row < from.size[1]; ++row)
        std::memmove(rowStart(to, slice, row), rowStart(from, slice, row), from.size[0]);
  };
  return lookUp<CommandList>(list)->append(std::move(command), events);
}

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
  return appendBoxCopy(list,
                       boxInMemory(destination, required(destinationRegion), destinationPitch,
                                   destinationSlicePitch),
                       boxInMemory(source, required(sourceRegion), sourcePitch, sourceSlicePitch),
                       {signal, waitCount, waits});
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
