#pragma once

#include "command.hpp"
#include "handles.hpp"

namespace refdev {

struct CommandQueue;

struct Fence : Object {
  using Handle = ze_fence_handle_t;
  static constexpr const char* kKind = "fence";

  std::weak_ptr<CommandQueue> queue;
  const std::shared_ptr<Signal> signal = std::make_shared<Signal>();
};

} // namespace refdev
