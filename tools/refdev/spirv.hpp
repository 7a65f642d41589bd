// Reads from SPIR-V what OpenCL can't report for such a program, and sets its constants.
#pragma once

#include "ze_abi.hpp"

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
    image,
    sampler,
    opaque, // a type that this reader doesn't know
  };

  Kind kind;
  size_t size; // of a value, a pointer or a handle
};

struct EntryPoint {
  std::string name;
  std::vector<Parameter> parameters;
  std::array<uint32_t, 3> requiredGroupSize = {}; // zeros where nothing is required
  uint32_t requiredSubGroupSize = 0;
};

struct Interface {
  std::vector<EntryPoint> entryPoints;
  std::vector<std::string> imports; // built-in functions and variables among them
  std::vector<std::string> exports;
};

// Each of these refuses a binary that isn't SPIR-V or is cut short.

Interface readInterface(const std::string& binary);

// The module, with these values as its specialization constants' defaults.
std::string specialize(const std::string& binary, const ze_module_constants_t& constants);

// The modules in a binary that holds one or more, end to end.
std::vector<std::string> split(const std::string& binary);

} // namespace refdev::spirv
