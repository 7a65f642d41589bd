#include "models.hpp"

#include "report.hpp"

namespace card {
namespace {

constexpr Model kArcB580 = {0xe20b, {20, 1, 0}, 5, 4, 18, 1024, 2850, 12 * GiB};
constexpr Model kArcProB70 = {0xe223, {20, 2, 0}, 8, 4, 24, 1024, 2800, 32 * GiB};
constexpr Model kLunarLake = {0x64a0, {20, 4, 4}, 2, 4, 8, 1024, 1950, 0};

// The first is the default.
constexpr Preset kPresets[] = {
    {"battlemage", kArcB580, 2, /*peers=*/true},
    {"b70", kArcProB70, 2, /*peers=*/true},
    {"no-peers", kArcB580, 2, /*peers=*/false},
    {"lunar-lake", kLunarLake, 1, /*peers=*/false},
};

} // namespace

const Preset& selectedPreset() {
  const std::string name = environment("ZELIT_CARD_PRESET");
  std::string known;
  for (const Preset& preset : kPresets) {
    if (name.empty() || name == preset.name)
      return preset;
    known += (known.empty() ? "" : ", ") + std::string(preset.name);
  }
  unknown("the preset '" + name + "': ZELIT_CARD_PRESET must be one of " + known);
}

} // namespace card
