// The GPUs that the card can stand in for, and the machines that are made of them.
#pragma once

#include <cstdint>

namespace card {

constexpr uint64_t KiB = 1024, MiB = 1024 * KiB, GiB = 1024 * MiB;

struct Model {
  uint16_t pciId;
  struct {
    uint16_t major, minor, revision;
  } ip;
  uint32_t slices, coresPerSlice;
  uint32_t l3Banks, l3BankKiB;
  uint32_t maxMHz;
  uint64_t vram; // 0 for an integrated GPU

  // As the driver and its compiler write it.
  uint32_t ipVersion() const { return ip.major << 22 | ip.minor << 14 | ip.revision; }
};

struct Preset {
  const char* name;
  const Model& model;
  uint32_t cards;
  bool peers; // whether one card maps another's VRAM
};

// The preset that ZELIT_CARD_PRESET names. Stops on an unknown one.
const Preset& selectedPreset();

} // namespace card
