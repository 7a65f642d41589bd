// What buffers and images have in common.
#pragma once

#include "bridge.hpp"

#include <functional>

namespace bridge {

// The numbers are shared with zelit/harness/kernels.py.
enum class Access : int { read, write, read_write };

// Rows of a buffer, for a ranged accessor. With no rows, the accessor has all of the buffer.
struct Rows {
  size_t first;
  size_t count;
};

using NativeGetter = std::function<void*(const sycl::interop_handle&)>;

// One handle to a buffer or an image. Deleting the last handle runs its destructor.
struct Memory {
  virtual ~Memory() = default;
  virtual Memory* copy() const = 0;
  virtual void bind(sycl::handler& handler, int index, Access access, Rows rows) = 0;
  // Makes the memory a requirement of a host task, inside which the getter gives its native handle.
  virtual NativeGetter require(sycl::handler& handler) = 0;
};

template <int N> sycl::range<N> to_range(const size_t* shape) {
  if constexpr (N == 1)
    return {shape[0]};
  else if constexpr (N == 2)
    return {shape[0], shape[1]};
  else
    return {shape[0], shape[1], shape[2]};
}

ZELIT_ENTRY zelit_copy_memory(const Memory* memory, Memory** out) {
  return guarded([&] { *out = memory->copy(); });
}

ZELIT_ENTRY zelit_release_memory(Memory* memory) {
  return guarded([&] { delete memory; });
}

// Calls `visit` from a host task, with what get_native_mem gives there.
ZELIT_ENTRY zelit_visit_native_mem(sycl::queue* queue, Memory* memory, void (*visit)(void*)) {
  return guarded([&] {
    sycl::event done = queue->submit([&](sycl::handler& handler) {
      handler.host_task([visit, native = memory->require(handler)](sycl::interop_handle interop) {
        visit(native(interop));
      });
    });
    done.wait_and_throw();
  });
}

} // namespace bridge
