// Submitting a kernel whose arguments include buffers and images, which dpctl's submit can't take.
#pragma once

#include "memory.hpp"

#include <cstdint>
#include <stdexcept>

namespace bridge {

// The layout is shared with zelit/harness/bridge.py.
struct Argument {
  Memory* buffer; // or an image; null for a scalar
  Access access;
  uint32_t size; // of a scalar, in bytes
  uint64_t bits;
};

inline void set_argument(sycl::handler& handler, int index, const Argument& argument) {
  if (argument.buffer)
    return argument.buffer->bind(handler, index, argument.access);
  switch (argument.size) {
  case 1:
    return handler.set_arg(index, static_cast<uint8_t>(argument.bits));
  case 4:
    return handler.set_arg(index, static_cast<uint32_t>(argument.bits));
  case 8:
    return handler.set_arg(index, static_cast<uint64_t>(argument.bits));
  }
  throw std::invalid_argument("a scalar has 1, 4 or 8 bytes");
}

// `done`, unless it is null, receives the launch's event.
ZELIT_ENTRY zelit_launch(sycl::queue* queue, const sycl::kernel* kernel, int count,
                         const Argument* arguments, int dimensions, const size_t* shape,
                         const sycl::event* after, sycl::event** done) {
  return guarded([&] {
    const sycl::event event = queue->submit([&](sycl::handler& handler) {
      if (after)
        handler.depends_on(*after);
      for (int index = 0; index < count; ++index)
        set_argument(handler, index, arguments[index]);
      switch (dimensions) {
      case 1:
        return handler.parallel_for(to_range<1>(shape), *kernel);
      case 2:
        return handler.parallel_for(to_range<2>(shape), *kernel);
      case 3:
        return handler.parallel_for(to_range<3>(shape), *kernel);
      }
      throw std::invalid_argument("a launch has 1 to 3 dimensions");
    });
    if (done)
      *done = new sycl::event(event);
  });
}

// dpctl's own wait swallows errors.
ZELIT_ENTRY zelit_wait(sycl::queue* queue) {
  return guarded([&] { queue->wait_and_throw(); });
}

// Has the scheduler delete the finished commands that it put aside, which hold their contexts. It
// does so whenever it is given work, and a host accessor is work that needs no device or thread.
ZELIT_ENTRY zelit_flush_scheduler() {
  return guarded([] {
    int value = 0;
    sycl::buffer<int, 1> buffer(&value, 1);
    const sycl::host_accessor accessor(buffer);
  });
}

} // namespace bridge
