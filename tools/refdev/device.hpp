#pragma once

#include "handles.hpp"
#include "preset.hpp"
#include "worker.hpp"

namespace refdev {

constexpr uint64_t kDeviceMemorySize = uint64_t{8} << 30;
constexpr uint64_t kMaxAllocationSize = uint64_t{4} << 30;
constexpr uint32_t kMaxGroupSize = 512;
constexpr uint32_t kSubGroupSizes[] = {8, 16, 32};

// Queue groups, by ordinal. Only a discrete device has the second.
constexpr uint32_t kComputeGroup = 0;
constexpr uint32_t kCopyGroup = 1;

// A device lives as long as the process, so other objects hold plain pointers to it.
struct Device : Object {
  using Handle = ze_device_handle_t;
  static constexpr const char* kKind = "device";

  Device(const Preset& preset, uint32_t index) : preset(preset), index(index) {}

  uint32_t queueGroupCount() const { return preset.integrated ? 1 : 2; }
  void requireQueueGroup(uint32_t ordinal) const;
  ze_device_uuid_t uuid() const;
  uint64_t unallocatedMemory() const;
  uint64_t freeMemory() const; // as sysman tells it

  const Preset& preset;
  const uint32_t index; // before ZE_AFFINITY_MASK
  Handle handle = nullptr;
  zes_mem_handle_t memoryModule = nullptr; // made when sysman first asks
  Worker worker{*this};
};

ze_device_handle_t createDevice(const Preset& preset, uint32_t index);

// The devices' clock, in nanoseconds. It is the host's too.
uint64_t deviceTime();

} // namespace refdev
