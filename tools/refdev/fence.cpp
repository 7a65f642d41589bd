#include "fence.hpp"

#include "command_queue.hpp"

namespace refdev {

ze_result_t zeFenceCreate(ze_command_queue_handle_t queue, const ze_fence_desc_t* desc,
                          ze_fence_handle_t* out) {
  const auto fence = std::make_shared<Fence>();
  fence->queue = lookUp<CommandQueue>(queue);
  fence->signal->set = required(desc).flags & ZE_FENCE_FLAG_SIGNALED;
  required(out);
  *out = publish(fence);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeFenceDestroy(ze_fence_handle_t fence) {
  return destroy<Fence>(fence);
}

ze_result_t zeFenceHostSynchronize(ze_fence_handle_t fence, uint64_t timeout) {
  const auto signal = lookUp<Fence>(fence)->signal;
  return hostWait([&] { return signal->set; }, timeout);
}

ze_result_t zeFenceQueryStatus(ze_fence_handle_t fence) {
  return zeFenceHostSynchronize(fence, 0);
}

ze_result_t zeFenceReset(ze_fence_handle_t fence) {
  *lookUp<Fence>(fence)->signal = {};
  return ZE_RESULT_SUCCESS;
}

} // namespace refdev
