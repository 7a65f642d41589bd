// The bytes that the driver gives a kernel, turned back into the kernel's arguments.
#pragma once

#include "images.hpp"
#include "ze_info.hpp"

#include <optional>

namespace card {

using Size3 = std::array<size_t, 3>;

struct Payload {
  const KernelInfo& kernel;
  std::string bytes; // long enough for each of the kernel's fields

  size_t localMemory;              // the size of all that a group has
  uint64_t bindingTable, samplers; // their addresses

  std::vector<opencl::Argument> arguments(const spirv::EntryPoint& entry, const Streamer& streamer,
                                          Images& images) const;

  // 0 if there is no such field.
  uint64_t address(const std::string& type) const;

  // A field with a number for each axis. It may leave out the last ones, which are then `rest`.
  std::optional<Size3> triple(const std::string& type, size_t rest) const;
};

} // namespace card
