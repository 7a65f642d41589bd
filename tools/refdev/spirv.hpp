// Reads kernels' signatures from SPIR-V; OpenCL can't report them for such a program.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace refdev::spirv {

struct Parameter {
  enum class Kind {
    value,   // a scalar, vector or struct
    pointer, // to global or constant memory
    local,   // the argument is a size
    opaque,  // an image, a sampler, or a type that this reader doesn't know
  };

  Kind kind;
  size_t size; // of a value or a pointer
};

struct EntryPoint {
  std::string name;
  std::vector<Parameter> parameters;
  std::array<uint32_t, 3> requiredGroupSize = {}; // zeros where nothing is required
  uint32_t requiredSubGroupSize = 0;
};

// Refuses a binary that isn't SPIR-V or is cut short.
std::vector<EntryPoint> readEntryPoints(const std::string& binary);

} // namespace refdev::spirv
