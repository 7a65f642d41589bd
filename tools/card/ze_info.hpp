// A zebin's .ze_info section: YAML, in which the GPU compiler says how each kernel is launched.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace card {

// A part of the bytes that the driver gives a kernel.
struct PayloadField {
  std::string type, addressMode, addressSpace;
  uint32_t offset = 0, size = 0;
  uint32_t argument = 0, offsetInArgument = 0, sampler = 0;
};

// An argument's slot in the binding table.
struct Binding {
  uint32_t argument = 0, slot = 0;
};

struct KernelInfo {
  std::string name;
  uint32_t localIdPrologue = 0; // bytes of code, skipped if the hardware makes the local ids
  std::vector<PayloadField> payload;
  std::vector<Binding> bindings;
};

std::vector<KernelInfo> readZeInfo(std::string_view text);

// The names by which the host asks for variables, where they differ from their symbols.
std::map<std::string, std::string> readHostNames(std::string_view text);

} // namespace card
