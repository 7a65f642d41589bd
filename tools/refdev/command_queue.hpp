#pragma once

#include "device.hpp"

namespace refdev {

// An immediate command list has one of these too, with no handle.
struct CommandQueue : Object {
  using Handle = ze_command_queue_handle_t;
  static constexpr const char* kKind = "command queue";

  CommandQueue(Device& device, const ze_command_queue_desc_t& desc);

  // Returns at once, unless the queue is synchronous.
  ze_result_t submit(std::vector<Command> commands);

  // The commands of closed lists, for one run on this queue.
  std::vector<Command> commandsOf(uint32_t count, const ze_command_list_handle_t* lists) const;

  Device& device;
  const uint32_t group;
  const bool synchronous;
  const std::shared_ptr<Stream> stream = std::make_shared<Stream>();
};

} // namespace refdev
