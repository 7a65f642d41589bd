// Rewrites SPIR-V so that each access to global memory goes through the card's MMU.
#pragma once

#include <string>

namespace card {

std::string instrument(const std::string& binary);

} // namespace card
