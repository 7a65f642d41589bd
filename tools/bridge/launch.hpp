// Submitting a kernel whose arguments include buffers and images, which dpctl's submit can't take.
#pragma once

#include "memory.hpp"
#include "submit.hpp"

#include <cstdint>
#include <stdexcept>

namespace bridge {

// The layout is shared with zelit/harness/sycl/bridge.py.
struct Argument {
  Memory* buffer; // or an image
  Rows rows;
  void* address; // of USM. With neither this nor a buffer, it is a scalar.
  Access access;
  uint32_t size; // of a scalar, in bytes
  uint64_t bits;
};

inline void set_argument(sycl::handler& handler, int index, const Argument& argument) {
  if (argument.buffer)
    return argument.buffer->bind(handler, index, argument.access, argument.rows);
  if (argument.address)
    return handler.set_arg(index, static_cast<void*>(argument.address));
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

ZELIT_ENTRY zelit_launch(const Submission* submission, const sycl::kernel* kernel, int count,
                         const Argument* arguments, int dimensions, const size_t* shape) {
  return guarded([&] {
    submit(*submission, [&](sycl::handler& handler) {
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
