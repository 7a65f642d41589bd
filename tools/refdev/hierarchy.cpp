#include "hierarchy.hpp"

#include "device.hpp"

#include <algorithm>

namespace refdev {
namespace {

enum class Hierarchy {
  composite, // cards are listed, and their tiles are sub-devices
  flat,      // tiles are listed, as devices in their own right
  combined,  // tiles are listed, and each leads to its card
};

Hierarchy hierarchyOf(const Preset& preset) {
  const std::string name = environment("ZE_FLAT_DEVICE_HIERARCHY");
  if (preset.tiles == 1 || name.empty() || name == "COMPOSITE")
    return Hierarchy::composite;
  if (name == "FLAT")
    return Hierarchy::flat;
  if (name == "COMBINED")
    return Hierarchy::combined;
  refuse(ZE_RESULT_ERROR_UNINITIALIZED, "ZE_FLAT_DEVICE_HIERARCHY is '" + name +
                                            "', which is not one of: COMPOSITE, FLAT, COMBINED");
}

bool maskLists(const std::string& entry) {
  std::string mask = environment("ZE_AFFINITY_MASK");
  mask.erase(std::remove(mask.begin(), mask.end(), ' '), mask.end());
  return mask.empty() || mask == "default" ||
         ("," + mask + ",").find("," + entry + ",") != std::string::npos;
}

// The mask counts what is listed: tiles, or cards with their tiles as CARD.TILE.
std::vector<uint32_t> tilesShown(const Preset& preset, uint32_t card, Hierarchy hierarchy) {
  std::vector<uint32_t> tiles;
  const std::string number = std::to_string(card);
  for (uint32_t tile = 0; tile < preset.tiles; ++tile)
    if (hierarchy == Hierarchy::composite
            ? maskLists(number) || maskLists(number + "." + std::to_string(tile))
            : maskLists(std::to_string(card * preset.tiles + tile)))
      tiles.push_back(tile);
  return tiles;
}

Device& createDevice(const Preset& preset, uint32_t card, std::optional<uint32_t> tile,
                     const Device* root) {
  const auto device = std::make_shared<Device>(preset, card, tile, root);
  device->handle = publish(device);
  return *device;
}

} // namespace

std::vector<ze_device_handle_t> createDevices(const Preset& preset) {
  const Hierarchy hierarchy = hierarchyOf(preset);
  std::vector<ze_device_handle_t> listed;
  for (uint32_t card = 0; card < preset.deviceCount; ++card) {
    const std::vector<uint32_t> tiles = tilesShown(preset, card, hierarchy);
    if (hierarchy == Hierarchy::flat || tiles.size() < 2) { // a lone tile stands for its card
      for (const uint32_t tile : tiles) {
        const auto part = preset.tiles > 1 ? std::optional(tile) : std::nullopt;
        listed.push_back(createDevice(preset, card, part, nullptr).handle);
      }
      continue;
    }
    Device& root = createDevice(preset, card, std::nullopt, nullptr);
    for (const uint32_t tile : tiles)
      root.subDevices.push_back(createDevice(preset, card, tile, &root).handle);
    if (hierarchy == Hierarchy::combined)
      listed.insert(listed.end(), root.subDevices.begin(), root.subDevices.end());
    else
      listed.push_back(root.handle);
  }
  return listed;
}

} // namespace refdev
