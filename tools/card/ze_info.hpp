// A zebin's .ze_info section: YAML, in which the GPU compiler says how each kernel is launched.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace card {

// A part of the bytes that the driver gives a kernel.
struct PayloadField {
  std::string type, addressMode, addressSpace;
  uint32_t offset = 0, size = 0;
  uint32_t argument = 0, offsetInArgument = 0;
};

struct KernelInfo {
  std::string name;
  uint32_t localIdPrologue = 0; // bytes of code, skipped if the hardware makes the local ids
  std::vector<PayloadField> payload;
};

std::vector<KernelInfo> readZeInfo(std::string_view text);

} // namespace card
