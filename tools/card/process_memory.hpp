// The driver keeps each module's zebin on the heap for as long as the module lives.
#pragma once

#include <string>
#include <vector>

namespace card {

// A copy of each zebin that starts a block of this process's heap. It reads the whole heap.
std::vector<std::string> zebinsInMemory();

} // namespace card
