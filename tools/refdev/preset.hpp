// The kinds of machine that the driver can stand in for.
#pragma once

#include "ze_abi.hpp"

namespace refdev {

constexpr uint32_t apiVersion(uint32_t major, uint32_t minor) {
  return major << 16 | minor;
}

// The version of the ABI description, and so of the dispatch tables.
constexpr uint32_t kAbiVersion = apiVersion(1, 17);

struct Preset {
  const char* name;
  uint32_t deviceCount; // of cards
  bool integrated;      // else device memory is hidden from the host, and there is a copy engine
  bool ddiHandles;
  // The adapters choose their paths by these four.
  uint32_t apiVersion;
  uint32_t driverVersion;
  uint32_t pciDeviceId;
  uint32_t ipVersion;
  uint32_t tiles = 1; // on each card
  bool images = true;
  bool peers = true; // whether one card can reach another's memory

  // Intel's driver captures graphs from Battlemage on.
  bool hasGraphs() const { return ipVersion >= 0x05004000; }
};

// The preset that ZELIT_REFDEV_PRESET names. Refuses an unknown one.
const Preset& selectedPreset();

} // namespace refdev
