// sycl_ext_oneapi_inter_process_communication, where the release has it.
#pragma once

#include "bridge.hpp"

#include <algorithm>

namespace bridge {

#if __has_include(<sycl/ext/oneapi/experimental/ipc_memory.hpp>)

#if __has_include(<sycl/ext/oneapi/experimental/detail/ipc_common.hpp>)
namespace ipc = sycl::ext::oneapi::experimental::ipc::memory;
#else
namespace ipc = sycl::ext::oneapi::experimental::ipc_memory;
#endif

using IpcHandle = decltype(ipc::get(nullptr, std::declval<sycl::context>()));

ZELIT_ENTRY zelit_has_ipc_memory(const sycl::device* device, bool* out) {
  return guarded([&] { *out = device->has(sycl::aspect::ext_oneapi_ipc_memory); });
}

ZELIT_ENTRY zelit_ipc_get(void* pointer, const sycl::context* context, IpcHandle** out) {
  return guarded([&] { *out = new IpcHandle(ipc::get(pointer, *context)); });
}

// Gives the whole size, whatever room there is.
ZELIT_ENTRY zelit_ipc_data(const IpcHandle* handle, std::byte* bytes, size_t room, size_t* size) {
  return guarded([&] {
    const auto data = handle->data();
    *size = data.size();
    std::copy_n(data.begin(), std::min(room, data.size()), bytes);
  });
}

ZELIT_ENTRY zelit_ipc_put(IpcHandle* handle, const sycl::context* context) {
  return guarded([&] {
    ipc::put(*handle, *context);
    delete handle;
  });
}

ZELIT_ENTRY zelit_ipc_open(const std::byte* bytes, size_t size, const sycl::context* context,
                           const sycl::device* device, void** out) {
  return guarded(
      [&] { *out = ipc::open(std::vector<std::byte>(bytes, bytes + size), *context, *device); });
}

ZELIT_ENTRY zelit_ipc_close(void* pointer, const sycl::context* context) {
  return guarded([&] { ipc::close(pointer, *context); });
}

#else

ZELIT_ENTRY zelit_has_ipc_memory(const sycl::device*, bool* out) {
  return guarded([&] { *out = false; });
}

#endif

} // namespace bridge
