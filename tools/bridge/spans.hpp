// Work that needs no kernel: copies, fills, host tasks and host accessors. Each takes a span of
// 32-bit elements in one dimension, since SYCL does the other shapes with device code.
#pragma once

#include "buffers.hpp"
#include "submit.hpp"

#include <algorithm>
#include <cstdint>
#include <stdexcept>

namespace bridge {

using Element = uint32_t;
using Mode = sycl::access_mode;

// The layout is shared with zelit/harness/sycl/bridge.py.
struct Span {
  Buffer* memory;   // null for USM
  Element* address; // of USM's first element
  size_t first;     // in a buffer
  size_t count;

  sycl::buffer<Element, 1>& buffer() const {
    return dynamic_cast<TypedBuffer<Element, 1>&>(*memory).buffer;
  }

  template <Mode M> sycl::accessor<Element, 1, M> on_device(sycl::handler& handler) const {
    return {buffer(), handler, sycl::range<1>(count), sycl::id<1>(first)};
  }

  // For a host task, inside which the function gives the first element.
  template <Mode M> auto in_host_task(sycl::handler& handler) const {
    using Pointer = std::conditional_t<M == Mode::read, const Element*, Element*>;
    using Getter = std::function<Pointer()>;
    if (!memory)
      return Getter([address = address] { return address; });
    return Getter([accessor = on_device<M>(handler)] { return &accessor[0]; });
  }

  template <Mode M> sycl::host_accessor<Element, 1, M> on_host() const {
    return {buffer(), sycl::range<1>(count), sycl::id<1>(first)};
  }
};

// Of a buffer alone: on Level Zero, handler::fill of USM is device code.
ZELIT_ENTRY zelit_fill(const Submission* submission, const Span* target, Element value) {
  return guarded([&] {
    submit(*submission, [&](sycl::handler& handler) {
      handler.fill(target->on_device<Mode::write>(handler), value);
    });
  });
}

ZELIT_ENTRY zelit_copy(const Submission* submission, const Span* source, const Span* target) {
  return guarded([&] {
    submit(*submission, [&](sycl::handler& handler) {
      if (source->memory && target->memory) {
        const auto from = source->on_device<Mode::read>(handler);
        handler.copy(from, target->on_device<Mode::write>(handler));
      } else if (source->memory) {
        handler.copy(source->on_device<Mode::read>(handler), target->address);
      } else if (target->memory) {
        handler.copy(source->address, target->on_device<Mode::write>(handler));
      } else {
        handler.copy(source->address, target->address, source->count);
      }
    });
  });
}

// The next three do in a host task what the kernels of their names do. They call no Python, whose
// lock the thread that waits for them may hold.
inline void host_task(sycl::handler& handler, std::function<void()> task) {
  handler.host_task([task = std::move(task)] { task(); });
}

ZELIT_ENTRY zelit_host_affine(const Submission* submission, const Span* data, Element scale,
                              Element shift) {
  return guarded([&] {
    submit(*submission, [&](sycl::handler& handler) {
      const auto start = data->in_host_task<Mode::read_write>(handler);
      host_task(handler, [=, count = data->count] {
        std::for_each_n(start(), count, [=](Element& each) { each = each * scale + shift; });
      });
    });
  });
}

ZELIT_ENTRY zelit_host_fill(const Submission* submission, const Span* data, Element value,
                            Element step) {
  return guarded([&] {
    submit(*submission, [&](sycl::handler& handler) {
      const auto start = data->in_host_task<Mode::write>(handler);
      host_task(handler, [=, count = data->count] {
        for (Element index = 0; index < count; ++index)
          start()[index] = value + step * index;
      });
    });
  });
}

ZELIT_ENTRY zelit_host_copy(const Submission* submission, const Span* source, const Span* target) {
  return guarded([&] {
    submit(*submission, [&](sycl::handler& handler) {
      const auto from = source->in_host_task<Mode::read>(handler);
      const auto to = target->in_host_task<Mode::write>(handler);
      host_task(handler, [=, count = source->count] { std::copy_n(from(), count, to()); });
    });
  });
}

ZELIT_ENTRY zelit_read_span(const Span* source, Element* values) {
  return guarded([&] {
    const auto accessor = source->on_host<Mode::read>();
    std::copy_n(&accessor[0], source->count, values);
  });
}

ZELIT_ENTRY zelit_write_span(const Span* target, const Element* values) {
  return guarded([&] {
    const auto accessor = target->on_host<Mode::write>();
    std::copy_n(values, target->count, &accessor[0]);
  });
}

} // namespace bridge
