// Which devices the driver shows, by ZE_FLAT_DEVICE_HIERARCHY and ZE_AFFINITY_MASK.
#pragma once

#include "preset.hpp"

#include <vector>

namespace refdev {

// Creates the preset's devices, and returns those that zeDeviceGet lists.
std::vector<ze_device_handle_t> createDevices(const Preset& preset);

} // namespace refdev
