// The copy of a box of bytes, which memory and images share.
#pragma once

#include "command_list.hpp"

#include <array>

namespace refdev {

// One side of such a copy.
struct Box {
  const void* base;
  std::array<size_t, 3> origin, size; // in bytes, rows and slices
  size_t pitch;
  size_t slicePitch;
};

ze_result_t appendBoxCopy(ze_command_list_handle_t list, const Box& to, const Box& from,
                          const EventArguments& events);

} // namespace refdev
