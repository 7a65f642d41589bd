// Compiled programs, kept between processes in the folder that ZELIT_REFDEV_JIT_CACHE names.
// It only saves time, so anything that goes wrong is a miss.
#pragma once

#include <string>

namespace jit_cache {

// The binary stored under the key; empty on a miss.
std::string load(const std::string& key);

void store(const std::string& key, const std::string& binary);

} // namespace jit_cache
