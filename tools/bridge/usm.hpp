// Unified shared memory, and ordinary host memory, where dpctl lacks a call.
#pragma once

#include "bridge.hpp"

namespace bridge {

ZELIT_ENTRY zelit_enable_peer_access(const sycl::queue* queue, const sycl::queue* peer) {
  return guarded([&] { queue->get_device().ext_oneapi_enable_peer_access(peer->get_device()); });
}

ZELIT_ENTRY zelit_copy_bytes(sycl::queue* queue, void* target, const void* source, size_t size) {
  return guarded([&] { queue->memcpy(target, source, size).wait_and_throw(); });
}

ZELIT_ENTRY zelit_prepare_for_copy(const void* memory, size_t size, const sycl::context* context) {
  return guarded(
      [&] { sycl::ext::oneapi::experimental::prepare_for_device_copy(memory, size, *context); });
}

ZELIT_ENTRY zelit_release_from_copy(const void* memory, const sycl::context* context) {
  return guarded(
      [&] { sycl::ext::oneapi::experimental::release_from_device_copy(memory, *context); });
}

} // namespace bridge
