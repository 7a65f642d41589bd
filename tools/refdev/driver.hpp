#pragma once

#include "handles.hpp"
#include "preset.hpp"

#include <vector>

namespace refdev {

struct Driver : Object {
  using Handle = ze_driver_handle_t;
  static constexpr const char* kKind = "driver";

  explicit Driver(const Preset& preset) : preset(preset) {}

  const Preset& preset;
  Handle handle = nullptr;
  std::vector<ze_device_handle_t> devices; // those that zeDeviceGet lists
  ze_context_handle_t defaultContext = nullptr;
};

} // namespace refdev
