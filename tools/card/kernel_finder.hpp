// Finds out which kernel a walker starts. The card is given only machine code, so it looks for the
// zebin that has the same code, and takes the SPIR-V from there.
#pragma once

#include "module.hpp"

namespace card::kernel_finder {

// Remembers the path if it is in the driver's compiler cache. Cheap for any other.
void noticeFile(const char* path);

struct Kernel {
  Module& module;
  const KernelInfo& info;
};

// `code` runs from the walker's start pointer to the end of its mapping. Stops if none matches.
Kernel find(std::string_view code);

} // namespace card::kernel_finder
