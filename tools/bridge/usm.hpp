// Unified shared memory, where older releases of dpctl lack a call.
#pragma once

#include "bridge.hpp"

namespace bridge {

ZELIT_ENTRY zelit_enable_peer_access(const sycl::queue* queue, const sycl::queue* peer) {
  return guarded([&] { queue->get_device().ext_oneapi_enable_peer_access(peer->get_device()); });
}

ZELIT_ENTRY zelit_copy_bytes(sycl::queue* queue, void* target, const void* source, size_t size) {
  return guarded([&] { queue->memcpy(target, source, size).wait_and_throw(); });
}

} // namespace bridge
