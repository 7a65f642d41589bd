// The bytes that the driver gives a kernel, turned back into the kernel's arguments.
#pragma once

#include "opencl.hpp"
#include "ze_info.hpp"

#include <optional>

namespace card {

using Size3 = std::array<size_t, 3>;

struct Payload {
  const KernelInfo& kernel;
  std::string bytes; // long enough for each of the kernel's fields

  // `localMemory` is the size of all that the group has.
  std::vector<opencl::Argument> arguments(const spirv::EntryPoint& entry, size_t localMemory) const;

  // A field with a number for each axis. It may leave out the last ones, which are then `rest`.
  std::optional<Size3> triple(const std::string& type, size_t rest) const;
};

} // namespace card
