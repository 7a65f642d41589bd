#include "preset.hpp"

#include "diagnostics.hpp"

namespace refdev {
namespace {

constexpr uint32_t driverVersion(uint32_t major, uint32_t minor, uint32_t build) {
  return major << 24 | minor << 16 | build;
}

// The first is the default. The ids are an Arc A770's, a Tiger Lake GPU's, an Arc B580's and a Data
// Center GPU Max 1550's.
constexpr Preset kPresets[] = {
    {"discrete", 2, /*integrated=*/false, /*ddiHandles=*/true, apiVersion(1, 15),
     driverVersion(1, 14, 37020), 0x56a0, 0x030dc008},
    {"integrated", 1, /*integrated=*/true, /*ddiHandles=*/false, apiVersion(1, 6),
     driverVersion(1, 6, 33578), 0x9a49, 0x03000000},
    {"battlemage", 2, /*integrated=*/false, /*ddiHandles=*/true, apiVersion(1, 15),
     driverVersion(1, 14, 37020), 0xe20b, 0x05004000},
    {"tiled", 2, /*integrated=*/false, /*ddiHandles=*/true, apiVersion(1, 15),
     driverVersion(1, 14, 37020), 0x0bd5, 0x030f0007, /*tiles=*/2, /*images=*/false},
    {"no-peers", 2, /*integrated=*/false, /*ddiHandles=*/true, apiVersion(1, 15),
     driverVersion(1, 14, 37020), 0xe20b, 0x05004000, /*tiles=*/1, /*images=*/true,
     /*peers=*/false},
};

} // namespace

const Preset& selectedPreset() {
  const std::string name = environment("ZELIT_REFDEV_PRESET");
  std::string known;
  for (const Preset& preset : kPresets) {
    if (name.empty() || name == preset.name)
      return preset;
    known += (known.empty() ? "" : ", ") + std::string(preset.name);
  }
  refuse(ZE_RESULT_ERROR_UNINITIALIZED,
         "ZELIT_REFDEV_PRESET is '" + name + "', which is not one of: " + known);
}

} // namespace refdev
