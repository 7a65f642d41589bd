#pragma once

#include "handles.hpp"
#include "preset.hpp"
#include "worker.hpp"

#include <optional>

namespace refdev {

constexpr uint64_t kTileMemorySize = uint64_t{8} << 30;
constexpr uint64_t kMaxAllocationSize = uint64_t{4} << 30;
constexpr uint32_t kMaxGroupSize = 512;
constexpr uint32_t kSubGroupSizes[] = {8, 16, 32};

// Queue groups, by ordinal. Only a discrete device has the second.
constexpr uint32_t kComputeGroup = 0;
constexpr uint32_t kCopyGroup = 1;

// A card, or one tile of it. It lives as long as the process, so others hold plain pointers to it.
struct Device : Object {
  using Handle = ze_device_handle_t;
  static constexpr const char* kKind = "device";

  Device(const Preset& preset, uint32_t card, std::optional<uint32_t> tile, const Device* root)
      : preset(preset), card(card), tile(tile), root(root) {}

  uint32_t queueGroupCount() const { return preset.integrated ? 1 : 2; }
  void requireQueueGroup(uint32_t ordinal) const;
  std::string number() const; // as ZE_AFFINITY_MASK spells it
  ze_device_uuid_t uuid() const;

  uint32_t tileCount() const { return subDevices.empty() ? 1 : subDevices.size(); }
  // A bit for each of the machine's tiles that is part of this device.
  uint32_t tileBits() const;
  // Whether they are one device, or a card and its tile.
  bool overlaps(const Device& other) const { return tileBits() & other.tileBits(); }
  bool reaches(const Device& other) const { return preset.peers || card == other.card; }

  uint64_t memorySize() const { return kTileMemorySize * tileCount(); }
  // This device's part of so many bytes on `home`. A card spreads its memory over its tiles.
  uint64_t share(uint64_t bytes, const Device* home) const;
  uint64_t unallocatedMemory() const;
  uint64_t freeMemory() const; // as sysman tells it

  const Preset& preset;
  const uint32_t card; // counted before ZE_AFFINITY_MASK
  const std::optional<uint32_t> tile;
  const Device* const root; // null unless this is a sub-device
  std::vector<Handle> subDevices;
  Handle handle = nullptr;
  zes_mem_handle_t memoryModule = nullptr; // made when sysman first asks
  Worker worker{*this};
};

// The devices' clock, in nanoseconds. It is the host's too.
uint64_t deviceTime();

} // namespace refdev
