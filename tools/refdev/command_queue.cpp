#include "command_queue.hpp"

#include "command_list.hpp"
#include "context.hpp"
#include "faults.hpp"
#include "fence.hpp"

namespace refdev {

CommandQueue::CommandQueue(Device& device, const ze_command_queue_desc_t& desc)
    : device(device), group(desc.ordinal),
      synchronous(desc.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS) {
  device.requireQueueGroup(group);
  plantedFault().onCreateQueue();
}

ze_result_t CommandQueue::submit(std::vector<Command> commands) {
  for (Command& command : commands)
    device.worker.submit(stream, std::move(command));
  return synchronous ? stream->synchronize(kForever) : ZE_RESULT_SUCCESS;
}

std::vector<Command> CommandQueue::commandsOf(uint32_t count,
                                              const ze_command_list_handle_t* handles) const {
  if (count == 0)
    refuse(ZE_RESULT_ERROR_INVALID_SIZE, "no command list is given");
  const auto lists = lookUpAll<CommandList>(count, handles);
  for (const auto& list : lists) {
    if (list->queue || list->group != group)
      refuse(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
             "a command list is immediate, or for another queue group");
    if (!list->closed)
      refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "a command list is not closed");
  }
  std::vector<Command> commands;
  for (const auto& list : lists)
    list->replayInto(commands);
  return commands;
}

ze_result_t zeCommandQueueCreate(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_command_queue_desc_t* desc,
                                 ze_command_queue_handle_t* out) {
  lookUp<Context>(context);
  required(out);
  *out = publish(std::make_shared<CommandQueue>(*lookUp<Device>(device), required(desc)));
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandQueueDestroy(ze_command_queue_handle_t queue) {
  return destroy<CommandQueue>(queue);
}

ze_result_t zeCommandQueueExecuteCommandLists(ze_command_queue_handle_t handle, uint32_t count,
                                              ze_command_list_handle_t* lists,
                                              ze_fence_handle_t fenceHandle) {
  const auto queue = lookUp<CommandQueue>(handle);
  const auto fence = fenceHandle ? lookUp<Fence>(fenceHandle) : nullptr;
  if (fence && fence->queue.lock() != queue)
    refuse(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT, "the fence is another queue's");
  std::vector<Command> commands = queue->commandsOf(count, lists);
  if (fence) {
    *fence->signal = {};
    commands.emplace_back().signal = fence->signal;
  }
  return queue->submit(std::move(commands));
}

ze_result_t zeCommandQueueSynchronize(ze_command_queue_handle_t queue, uint64_t timeout) {
  return lookUp<CommandQueue>(queue)->stream->synchronize(timeout);
}

} // namespace refdev
