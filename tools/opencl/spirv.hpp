// Reads from SPIR-V what OpenCL can't report for such a program, and sets its constants.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace spirv {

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
  size_t size;             // of a value, a pointer or a handle
  uint32_t dimensions = 0; // an image's; more than 3 for the kinds that aren't plain
  bool layered = false;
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

// Each of these fails on a binary that isn't SPIR-V or is cut short.

Interface readInterface(const std::string& binary);

// The module, with these values as the defaults of the specialization constants that have these
// ids.
std::string specialize(const std::string& binary, const std::map<uint32_t, const void*>& constants);

struct Instruction {
  uint32_t opcode;
  std::vector<uint32_t> operands;
};

// A module taken apart, to be rewritten.
struct Module {
  explicit Module(const std::string& binary);
  std::string binary() const;
  uint32_t newId() { return header[3]++; }

  std::vector<uint32_t> header;
  std::vector<Instruction> instructions;
};

// The modules in a binary that holds one or more, end to end.
std::vector<std::string> split(const std::string& binary);

} // namespace spirv
